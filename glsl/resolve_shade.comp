// Deferred shading: a thread a pixel finds its triangle, evaluates the material and lights it.
// The argument says whether there is an image of ambient occlusion.
#version 460
#include "color.glsl"
#include "glass.glsl"
#include "light.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

// One stray highlight must not outweigh all of a pixel's other samples.
const float BRIGHTEST = 16;

// Lays a pixel's glass over the `color` of what it has `seen`, from back to front.
vec4 throughGlass(vec4 color, uint64_t seen, ivec2 pixel) {
    [[dont_unroll]] for (uint layer = view.glass_layers; layer-- > 0;) {
        uint64_t found = pixels[glassIndex(pixel, layer)];
        if ((found >> 32) <= (seen >> 32)) continue;
        Surface glass = asGlass(surfaceAt(triangleAt(uint(found)), pixel));
        vec3 through = transmitted(glass);
        color.rgb = min(shade(glass, 1), BRIGHTEST) + color.rgb * through;
        color.a = mix(1, color.a, dot(through, vec3(1.0 / 3)));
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
    if (GLASS) color = throughGlass(color, seen, pixel);
    addSample(pixel, color);
}
