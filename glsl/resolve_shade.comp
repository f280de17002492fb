// Deferred shading: a thread a pixel finds its triangle, evaluates the material and lights it.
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
        vec2 point = clipPointOf(pixel);
        addSample(
            pixel,
            vec4(sky(normalize(point.x * shading.ray_right + point.y * shading.ray_down + view.draw.forward), 0.05),
                 0));
    } else {
        addSample(pixel, vec4(min(shade(surfaceAt(triangleAt(uint(seen)), pixel)), BRIGHTEST), 1));
    }
}
