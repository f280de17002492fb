// Warps the last frame's depth into this frame's visibility buffer, a thread a pixel, to make a guess from it.
#version 460
#include "triangle.glsl"

layout(local_size_x = PIXEL_GROUP_SIDE, local_size_y = PIXEL_GROUP_SIDE) in;

void main() {
    ivec2 source = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(source, view.size))) return;
    float depth = texelFetch(hzb, source, 0).x;
    vec4 clip = view.reprojection * vec4(clipPointOf(source), depth, 1);
    if (!(depth > 0 && clip.z > 0 && clip.z <= clip.w && all(lessThan(abs(clip.xy), clip.ww)))) return;

    // Four pixels, not one: a gap in a surface that comes closer would blank every level above it.
    ivec2 first = ivec2(floor((clip.xy / clip.w + 1) * view.half_size - 0.5));
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 pixel = clamp(first + ivec2(corner & 1, corner >> 1), ivec2(0), ivec2(view.size) - 1);
        atomicMax(pixels[pixelIndex(pixel)], uint64_t(floatBitsToUint(clip.z / clip.w)) << 32);
    }
}
