// Builds five levels of the depth pyramid at once, above the level that the argument names. From level 0 it
// reads the visibility buffer, and writes that level too; from a later one it reads through the sampler.
#version 460
#include "hzb.glsl"

const int SIDE = 1 << HZB_LEVELS_AT_ONCE - 1;
layout(local_size_x = SIDE, local_size_y = SIDE) in;

layout(binding = BINDING_HZB_TARGETS, r32f) uniform writeonly restrict image2D targets[MAX_HZB_LEVELS];

// What lies off screen must hide nothing and reveal nothing: the nearest depth leaves a minimum alone.
const float OFF_SCREEN = 1;

shared float partial[SIDE][SIDE];

void store(int level, ivec2 texel, float depth) {
    bool exists = level < view.hzb_levels && all(lessThan(texel, max(view.hzb_size >> level, 1)));
    if (exists) imageStore(targets[level], texel, vec4(depth));
}

void main() {
    int source = int(push.argument);
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), local = ivec2(gl_LocalInvocationID.xy);
    ivec2 lastSource = ivec2(view.size - 1) >> source;

    float farthest = OFF_SCREEN;
    if (source == 0) {
        [[unroll]] for (int corner = 0; corner < 4; corner++) {
            ivec2 pixel = texel * 2 + ivec2(corner & 1, corner >> 1);
            float depth = uintBitsToFloat(uint(pixels[pixelIndex(min(pixel, lastSource))] >> 32));
            imageStore(targets[0], pixel, vec4(depth));
            if (all(lessThanEqual(pixel, lastSource))) farthest = min(farthest, depth);
        }
    } else if (all(lessThanEqual(texel * 2, lastSource))) {
        farthest = farthestOfQuad(texel * 2, min(texel * 2 + 1, lastSource), source);
    }
    store(source + 1, texel, farthest);

    // Each step leaves its results where the next one reads them, and nothing else in that step does.
    [[unroll]] for (int step = 1; step < HZB_LEVELS_AT_ONCE; step++) {
        int reach = 1 << step - 1;
        if (((local.x | local.y) & reach - 1) == 0) partial[local.y][local.x] = farthest;
        barrier();
        if (((local.x | local.y) & 2 * reach - 1) == 0) {
            farthest = min(min(farthest, partial[local.y][local.x + reach]),
                           min(partial[local.y + reach][local.x], partial[local.y + reach][local.x + reach]));
            store(source + 1 + step, texel >> step, farthest);
        }
    }
}
