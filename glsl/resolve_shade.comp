// Deferred shading: a thread a pixel finds its triangle, evaluates the material and lights it.
// The argument says whether there is an image of ambient occlusion.
#version 460
#include "color.glsl"
#include "light.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

// One stray highlight must not outweigh all of a pixel's other samples.
const float BRIGHTEST = 16;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uint64_t seen = pixels[pixelIndex(pixel)];
    if (seen >> 32 == 0) {
        vec2 point = isPerspective(view.draw) ? clipPointOf(pixel) : vec2(0);
        vec3 ray = view.draw.forward + mat2x3(shading.ray_right, shading.ray_down) * point;
        addSample(pixel, vec4(sky(normalize(ray), 0.05), 0));
    } else {
        Surface surface = surfaceAt(triangleAt(uint(seen)), pixel);
        float open = push.argument != 0 ? openSkyAt(surface, pixel) : 1;
        addSample(pixel, vec4(min(shade(surface, open), BRIGHTEST), 1));
    }
}
