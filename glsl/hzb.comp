// Builds five levels of the depth pyramid at once, above the level that the argument names. From level 0 it
// reads the visibility buffer, and writes that level too; from a later one it reads through the sampler.
#version 460
#include "hzb.glsl"

// Texels along a side of the first level that a workgroup writes. Each thread makes four of them.
const int SIDE = 1 << HZB_LEVELS_AT_ONCE - 1;
layout(local_size_x = SIDE / 2, local_size_y = SIDE / 2) in;

layout(binding = BINDING_HZB_TARGETS, r32f) uniform writeonly restrict image2D targets[MAX_HZB_LEVELS];

// What lies off screen must hide nothing and reveal nothing: the nearest depth leaves a minimum alone.
const float OFF_SCREEN = 1;

shared float partial[SIDE][SIDE];

ivec2 cornerOf(int corner) {
    return ivec2(corner & 1, corner >> 1);
}

void store(int level, ivec2 texel, float depth) {
    bool exists = level < view.hzb_levels && all(lessThan(texel, max(view.hzb_size >> level, 1)));
    if (exists) imageStore(targets[level], texel, vec4(depth));
}

float farthestBelow(ivec2 texel, int source) {
    ivec2 lastSource = ivec2(view.size - 1) >> source;
    float farthest = OFF_SCREEN;
    if (source > 0) {
        bool isOnScreen = all(lessThanEqual(texel * 2, lastSource));
        return isOnScreen ? farthestOfQuad(texel * 2, min(texel * 2 + 1, lastSource), source) : farthest;
    }
    float depths[4];
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 pixel = texel * 2 + cornerOf(corner);
        depths[corner] =
            all(lessThanEqual(pixel, lastSource)) ? uintBitsToFloat(uint(pixels[pixelIndex(pixel)] >> 32)) : OFF_SCREEN;
        farthest = min(farthest, depths[corner]);
    }
    [[unroll]] for (int corner = 0; corner < 4; corner++)
        imageStore(targets[0], texel * 2 + cornerOf(corner), vec4(depths[corner]));
    return farthest;
}

void main() {
    int source = int(push.argument);
    ivec2 group = ivec2(gl_WorkGroupID.xy), local = ivec2(gl_LocalInvocationID.xy);
    [[unroll]] for (int corner = 0; corner < 4; corner++) {
        ivec2 place = local + cornerOf(corner) * (SIDE / 2);
        float farthest = farthestBelow(group * SIDE + place, source);
        partial[place.y][place.x] = farthest;
        store(source + 1, group * SIDE + place, farthest);
    }
    // A texel replaces the first of the four that it is made from, which no other thread reads in that step.
    [[unroll]] for (int step = 1; step < HZB_LEVELS_AT_ONCE; step++) {
        barrier();
        if (max(local.x, local.y) >= SIDE >> step) continue;
        ivec2 first = local << step, last = first + (1 << step - 1);
        float farthest = min(min(partial[first.y][first.x], partial[first.y][last.x]),
                             min(partial[last.y][first.x], partial[last.y][last.x]));
        partial[first.y][first.x] = farthest;
        store(source + 1 + step, group * (SIDE >> step) + local, farthest);
    }
}
