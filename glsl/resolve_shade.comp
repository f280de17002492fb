// Deferred shading: a thread a pixel finds its triangle, evaluates the material and lights it.
// The argument says whether there is an image of ambient occlusion.
#version 460
#include "color.glsl"
#include "light.glsl"
#include "mask.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

// One stray highlight must not outweigh all of a pixel's other samples.
const float BRIGHTEST = 16;

// Lays glass, or a faint blended surface, over the `color` behind it.
vec4 throughLayer(vec4 color, uint id, ivec2 pixel) {
    Mask mask = maskOf(id);
    Barycentrics weights = barycentricsAt(mask.clip, pixel);
    Surface surface = surfaceAt(triangleAt(id), pixel);
    // One sample of many has met only clear glass. A lone one stands for all that the others would have met.
    bool isLone = isOn(SWITCH_LONE_SAMPLE);
    vec3 through = vec3(0);
    if (hasFlag(mask.material, MATERIAL_GLASS)) {
        float clear = isLone ? clearShareAt(MaterialPoint(mask.material, mask.uv_sets, weights)) : 1;
        through = clear * transmitted(asGlass(surface));
        surface.base_color *= 1 - clear;
        if (!isLone) surface = asGlass(surface);
    }
    vec4 covered;
    covered.rgb = min(shade(surface, 1), BRIGHTEST) + color.rgb * through;
    covered.a = mix(1, color.a, dot(through, vec3(1.0 / 3)));
    return isLone && hasFlag(mask.material, MATERIAL_BLEND) ? mix(color, covered, blendedAlpha(mask, weights)) : covered;
}

// The layers before what a pixel has `seen`, from back to front.
vec4 throughLayers(vec4 color, uint64_t seen, ivec2 pixel) {
    [[dont_unroll]] for (uint layer = view.glass_layers; layer-- > 0;) {
        uint64_t found = pixels[glassIndex(pixel, layer)];
        if ((found >> 32) > (seen >> 32)) color = throughLayer(color, uint(found), pixel);
    }
    return color;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uint64_t seen = pixels[pixelIndex(pixel)];
    vec4 color;
    if (seen >> 32 == 0) {
        vec2 point = isPerspective(view.draw) ? clipPointOf(pixel) : vec2(0);
        vec3 ray = view.draw.forward + mat2x3(shading.ray_right, shading.ray_down) * point;
        color = vec4(sky(normalize(ray), 0.05), 0);
    } else {
        Surface surface = surfaceAt(triangleAt(uint(seen)), pixel);
        float open = push.argument != 0 ? openSkyAt(surface, pixel) : 1;
        color = vec4(min(shade(surface, open), BRIGHTEST), 1);
    }
    if (GLASS) color = throughLayers(color, seen, pixel);
    addSample(pixel, color);
}
