// Which pixels a masked, blended or glass triangle covers. Both rasterizers call this, so they cut the same shape.
#include "resident/material.glsl"
#include "visibility/cache/pages.glsl"
#include "visibility/decode.glsl"
#include "visibility/raster/dither.glsl"
#include "visibility/raster/glass.glsl"

// A surface that is fainter than this is not worth a layer.
const float LEAST_ALPHA = 1.0 / 512;

struct Mask {
    mat3 clip_xyw;
    mat3x4 uv_sets;
    vec3 alphas; // before the coverage map
    uint material;
    uint seed; // differs between the layers of a blended surface

    // Only layers of glass need the rest.
    uint id;
    vec3 clip_z;
    float instance_scale;
};

Mask maskOf(uint id) {
    Triangle triangle = triangleAt(id);
    Mask mask;
    mask.clip_xyw = triangle.clip_xyw;
    mask.material = materialOf(triangle.placed.instance, triangle.placed.cluster);
    mask.seed = seedOf(triangle.placed, triangle.index);
    mask.id = id;
    mask.clip_z = triangle.clip_z;
    mask.instance_scale = triangle.placed.instance.scale;
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Attributes attributes = attributesAt(triangle, corner);
        mask.alphas[corner] = attributes.color.a * materials[mask.material].base_color.a;
        mask.uv_sets[corner] = attributes.uvs;
    }
    return mask;
}

MaterialPoint pointOf(Mask mask, Barycentrics weights) {
    return pointOnTriangle(mask.material, mask.uv_sets, weights);
}

// Sample 0, which gives depth and the G-buffer, has a threshold of exactly a half, except in shadows.
bool isAmong(float share, uint seed) {
    return isAmong(share, seed, isOn(SWITCH_SHADOW) ? hash(~seed) : (1u << 31));
}

// Within half a pixel. Steps of irrational length spread it evenly over neighbouring pixels, and over the samples.
vec2 offsetInPixel(ivec2 pixel) {
    uvec2 turns = pixel.x * uvec2(0xc13fa9a9u, 0x6a09e667u) + pixel.y * uvec2(0x91e10da5u, 0xbb67ae85u) +
                  frame.sample_index * uvec2(0x9e3779b9u, 0xa54ff53au);
    return vec2(turns >> 8) / (1 << 24) - 0.5;
}

// From differences, so that an even alpha stays exactly what it is.
float vertexAlpha(Mask mask, Barycentrics weights) {
    return mask.alphas.x + dot(mask.alphas.yz - mask.alphas.x, weights.at.yz);
}

// A threshold for a pixel's first sample. Those of any aligned block of pixels are stratified, as a pixel's samples are,
// by taking the pixels in a shuffled Morton order (after Ahmed and Wonka, 2020).
uint thresholdOf(ivec2 pixel, uint seed) {
    uvec2 bits = uvec2(pixel) & 0xff;
    bits = (bits | (bits << 4)) & 0x0f0f;
    bits = (bits | (bits << 2)) & 0x3333;
    bits = (bits | (bits << 1)) & 0x5555;
    return stratified(shuffle((bits.x | (bits.y << 1)) ^ bitfieldReverse(seed), seed), seed);
}

// Where a pixel spans several texels it tests any one of them, so the chance of passing is the share that do. From
// level 1 on, alpha is itself such a share, so wires and gaps keep their coverage in whichever level is read.
bool passesCutoff(Mask mask, Barycentrics weights, ivec2 pixel, uint seed) {
    TextureRecord map = materials[mask.material].maps[MAP_COVERAGE];
    float cutoff = materials[mask.material].alpha_cutoff;
    float alpha = vertexAlpha(mask, weights);
    if (!hasImage(map) || alpha < cutoff) return alpha >= cutoff;

    MaterialPoint point = pointOf(mask, weights);
    mat2 steps = stepsAt(point, map);
    vec2 texelsSpanned = vec2(length(steps[0] * map.size), length(steps[1] * map.size));
    vec2 offset = offsetInPixel(pixel) * smoothstep(1.5, 2, texelsSpanned);
    vec2 uv = uvFor(map, point.uvs) + steps * offset;

    // The level in which a pixel spans two to four texels blurs no edge. Its shares do not allow for vertex alpha.
    float width = max(min(texelsSpanned.x, texelsSpanned.y), max(texelsSpanned.x, texelsSpanned.y) / MOST_ANISOTROPY);
    bool hasVertexAlpha = mask.alphas != vec3(materials[mask.material].base_color.a);
    uint level = hasVertexAlpha ? 0 : uint(clamp(log2(width) - 1, 0, 31));
    float texel = sampleLevel(map, uv, level).a;
    return level == 0 ? alpha * texel >= cutoff : isAmong(texel, seed, thresholdOf(pixel, hash(mask.seed)));
}

float blendedAlpha(Mask mask, Barycentrics weights) {
    return vertexAlpha(mask, weights) * sampleAt(pointOf(mask, weights), MAP_COVERAGE).a;
}

void leaveLayer(Mask mask, Barycentrics weights, ivec2 pixel) {
    float depth = dot(mask.clip_z, weights.at) / dot(transpose(mask.clip_xyw)[2], weights.at);
    addGlassLayer(pixel, clamp(depth, LEAST_DEPTH, 1), mask.id);
}

bool passesAlphaTest(Mask mask, Barycentrics weights, ivec2 pixel, uint seed) {
    if (!hasFlag(mask.material, MATERIAL_BLEND)) return passesCutoff(mask, weights, pixel, seed);
    float alpha = blendedAlpha(mask, weights);
    if (isAmong(alpha, seed)) return true;
    // No other sample will show this surface.
    if (GLASS && isOn(SWITCH_LONE_SAMPLE) && alpha >= LEAST_ALPHA) leaveLayer(mask, weights, pixel);
    return false;
}

float clearShareAt(MaterialPoint point) {
    return clearShare(point, materials[point.material].metallic * sampleAt(point, MAP_METALLIC_ROUGHNESS).b);
}

// A sample that meets the clear share of a material goes on, and leaves a layer of glass behind.
bool stopsAtGlass(Mask mask, Barycentrics weights, ivec2 pixel, uint seed) {
    MaterialPoint point = pointOf(mask, weights);
    float clear = clearShareAt(point);
    if (isOn(SWITCH_SHADOW)) {
        // Shadows have no colour, but dark glass casts a dark one.
        vec3 tint = materials[mask.material].base_color.rgb * sampleAt(point, MAP_BASE_COLOR).rgb;
        clear *= dot(tint * unabsorbed(point, mask.instance_scale), vec3(1.0 / 3));
    }
    if (isAmong(1 - clear, seed)) return true;
    leaveLayer(mask, weights, pixel);
    return false;
}

// A cached page that was drawn without a tile is drawn again, and so goes on asking, until that has arrived.
void markPageProvisional(ivec2 pixel) {
    PageBox page = pagesOf(PixelBox(pixel, pixel));
    if (page.bits == 0) return;
    uint unmarked = page.bits & PAGES.dirty[page.first_row] & ~PAGES.provisional[page.first_row];
    if (unmarked != 0) atomicOr(PAGES.provisional[page.first_row], unmarked);
}

bool covers(Mask mask, ivec2 pixel) {
    has_missed_tile = false;
    Barycentrics weights = barycentricsAt(mask.clip_xyw, pixel);
    uint seed = hash(mask.seed + pixelNumber(pixel));
    bool isCovered = passesAlphaTest(mask, weights, pixel, seed);
    if (GLASS && isCovered && hasFlag(mask.material, MATERIAL_GLASS)) {
        isCovered = stopsAtGlass(mask, weights, pixel, hash(seed + 1));
    }
    if (CACHED && has_missed_tile) markPageProvisional(pixel);
    return isCovered;
}
