// Samples a texture at a point of a triangle, without the help of a fragment shader's derivatives.
#include "resident/tiles.glsl"

// The samplers have no anisotropy of their own.
layout(constant_id = SCENE_CONSTANT_SHADER_ANISOTROPY) const bool SHADER_ANISOTROPY = false;

// In the finer of its two levels a footprint is under two texels wide, so it reaches less than this many texels from
// its middle. A bilinear tap reaches half a texel more, and all of that lies within a tile's border.
const float MOST_ANISOTROPY = TEXTURE_TILE_BORDER - 0.5;

// The weights of a triangle's corners at a pixel, and their change from one pixel to the next.
struct Barycentrics {
    vec3 at;
    vec3 along_x;
    vec3 along_y;
};

// The ellipse that a pixel covers in a texture, as far as the filter follows it.
struct TexelEllipse {
    vec2 center; // in UV
    vec2 major; // from end to end
    vec2 minor;
    float anisotropy; // the one over the other, in texels
    float level; // in which the minor axis is one texel
    bool is_nearest;
};

bool hasImage(TextureRecord map) {
    return TEXTURES && map.image != NO_TEXTURE;
}

bool hasLookup(TextureRecord map, uint flag) {
    return (map.lookup & flag) != 0;
}

uint samplerFor(uvec2 wrap, bool isNearest) {
    return (uint(isNearest) * WRAP_MODES + wrap.y) * WRAP_MODES + wrap.x;
}

// A macro, since no function may return a sampler. The marks on the indices declare the capability, and the one on
// the pair reaches the lookup.
#define SAMPLED(place, isNearest) nonuniformEXT(sampler2DArray( \
    textures[nonuniformEXT(place.image)], samplers[nonuniformEXT(samplerFor(place.wrap, isNearest))]))

// Picks the map's set from both, and applies its transform.
vec2 uvStepFor(TextureRecord map, vec4 steps) {
    return mat2(map.axes) * (hasLookup(map, LOOKUP_SECOND_UVS) ? steps.zw : steps.xy);
}

vec2 uvFor(TextureRecord map, vec4 uvs) {
    return uvStepFor(map, uvs) + map.offset;
}

// `steps` are those in UV from one pixel to the next, along X and Y. The axes are their singular vectors.
TexelEllipse ellipseOf(TextureRecord map, vec2 center, mat2 steps) {
    vec2 size = vec2(map.size);
    // The limit keeps the fourth powers below finite.
    vec2 x = clamp(steps[0] * size, -1e8, 1e8);
    vec2 y = clamp(steps[1] * size, -1e8, 1e8);
    vec2 squares = x * x + y * y;
    vec2 skew = vec2((squares.x - squares.y) / 2, x.x * x.y + y.x * y.y);
    float spread = length(skew);
    vec2 along = skew.x > 0 ? vec2(spread + skew.x, skew.y) : vec2(skew.y, spread - skew.x);
    along = spread > 1e-9 ? normalize(along) : vec2(1, 0);
    float major = sqrt((squares.x + squares.y) / 2 + spread);

    TexelEllipse ellipse;
    ellipse.center = center;
    ellipse.is_nearest = hasLookup(map, major > 1 ? LOOKUP_MINIFY_NEAREST : LOOKUP_MAGNIFY_NEAREST);
    major = max(major, 1);
    bool isAnisotropic = !hasLookup(map, LOOKUP_MINIFY_NEAREST | LOOKUP_MAGNIFY_NEAREST);
    float least = max(isAnisotropic ? major / MOST_ANISOTROPY : major, 1);
    float minor = clamp(abs(determinant(mat2(x, y))) / major, least, major);
    ellipse.anisotropy = major / minor;
    if (hasLookup(map, LOOKUP_NO_MIPMAPS)) minor = 1;
    ellipse.major = along * (minor * ellipse.anisotropy) / size;
    ellipse.minor = vec2(-along.y, along.x) * minor / size;
    ellipse.level = max(log2(minor), 0);
    return ellipse;
}

// A tile has one level. In the tail, the sampler blends two by itself.
vec4 filterAt(TextureRecord map, TexelPlace place, TexelEllipse ellipse) {
    // A device may overrate a slanted gradient, and would then blend a coarser level into a magnified palette.
    float levelInTail = ellipse.level - map.tiled_levels;
    if (ellipse.anisotropy < 1.01) return textureLod(SAMPLED(place, ellipse.is_nearest), place.point, levelInTail);

    vec2 major = ellipse.major * place.point_per_uv;
    vec2 minor = ellipse.minor * place.point_per_uv;
    if (!SHADER_ANISOTROPY) return textureGrad(SAMPLED(place, ellipse.is_nearest), place.point, major, minor);

    int taps = clamp(int(ellipse.anisotropy + 0.5), 1, int(TEXTURE_TILE_BORDER));
    vec4 sum = vec4(0);
    [[dont_unroll]] for (int tap = 0; tap < taps; tap++) {
        vec3 point = place.point + vec3(major * ((tap + 0.5) / taps - 0.5), 0);
        sum += textureLod(SAMPLED(place, ellipse.is_nearest), point, levelInTail);
    }
    return sum / taps;
}

// Trilinear filtering. The share of a level that is not resident goes to the next one that is.
vec4 sampleEllipse(TextureRecord map, TexelEllipse ellipse) {
    uint finest = min(uint(ellipse.level), map.tiled_levels);
    vec4 sum = vec4(0);
    float left = 1;
    [[dont_unroll]] for (uint level = finest; left > 0; level++) {
        TexelPlace place;
        if (!findLevel(map, ellipse.center, level, place)) continue;
        float forCoarser = level == finest && !isInTail(map, level) ? fract(ellipse.level) : 0;
        sum += (left - forCoarser) * filterAt(map, place, ellipse);
        left = forCoarser;
    }
    return sum;
}

// The last level of its tail.
vec4 meanOf(TextureRecord map) {
    TexelPlace tail = TexelPlace(map.image, vec3(0.5, 0.5, 0), vec2(1), wrapOf(map));
    return textureLod(SAMPLED(tail, false), tail.point, 32);
}

// One tap in one level, with the filter for magnifying. `level` becomes the one that was read.
vec4 sampleLevel(TextureRecord map, vec2 uv, inout uint level) {
    TexelPlace place;
    [[dont_unroll]] while (!findLevel(map, uv, level, place)) level++;
    bool isNearest = hasLookup(map, LOOKUP_MAGNIFY_NEAREST);
    return textureLod(SAMPLED(place, isNearest), place.point, float(level) - map.tiled_levels);
}
