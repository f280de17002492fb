// Builds six levels of the depth pyramid at once, above `push.level`. From level 0 it reads the visibility buffer,
// and writes that level too; from a later one it reads through the sampler.
//
// This is reference/hzb_copy.comp and six runs of reference/hzb_reduce.comp, with shared memory between the levels
// in place of a barrier and a dispatch.
#version 460
#include "visibility/hzb/read.glsl"
#include "visibility/hzb/redrawn.glsl"
#include "visibility/hzb/write.glsl"
#include "visibility/pixel.glsl"

// Texels along a side of the first level that a workgroup writes. Each thread makes four of them.
const int SIDE = 1 << (HZB_LEVELS_AT_ONCE - 1);
layout(local_size_x = SIDE / 2, local_size_y = SIDE / 2) in;

// What lies off screen must hide nothing and reveal nothing: the nearest depth leaves a minimum alone.
const float OFF_SCREEN = 1;

shared float partial[SIDE][SIDE];

void writeIfItExists(ivec2 texel, int level, float depth) {
    bool exists = level < frame.hzb_levels && all(lessThan(texel, max(frame.hzb_size >> level, 1)));
    if (exists) writeHzbTexel(texel, level, depth);
}

// Copies the four pixels under a texel of level 1 to level 0, and returns the farthest.
float copyPixelsBelow(ivec2 texel) {
    float depths[4];
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        ivec2 pixel = texel * 2 + quadCorner(corner);
        depths[corner] = isOnScreen(pixel) ? readPixel(pixel).depth : OFF_SCREEN;
    }
    float farthest = OFF_SCREEN;
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        writeHzbTexel(texel * 2 + quadCorner(corner), 0, depths[corner]);
        farthest = min(farthest, depths[corner]);
    }
    return farthest;
}

// `texel` is of the level above `source`.
float farthestBelow(ivec2 texel, int source) {
    if (any(greaterThan(texel * 2, lastTexelOf(source)))) return OFF_SCREEN;
    return farthestOfQuad(texel * 2, min(texel * 2 + 1, lastTexelOf(source)), source);
}

// For each quarter of this workgroup's square. None straddles two pages, so its first pixel speaks for it.
bvec4 changedQuarters() {
    bvec4 haveChanged;
    [[unroll]] for (uint quarter = 0; quarter < 4; quarter++) {
        ivec2 pixel = (ivec2(gl_WorkGroupID.xy) * 2 + quadCorner(quarter)) * SIDE;
        haveChanged[quarter] = isInDirtyPage(pixel) && (push.pass != PASS_SECOND || isRedrawn(pixelStoredAt(pixel)));
    }
    return haveChanged;
}

void main() {
    enterView(gl_WorkGroupID.z);
    int source = int(push.level);
    bvec4 readsPixels = source == 0 ? changedQuarters() : bvec4(false);
    if (source == 0 && !any(readsPixels)) return;

    ivec2 group = ivec2(gl_WorkGroupID.xy);
    ivec2 thread = ivec2(gl_LocalInvocationID.xy);
    [[unroll]] for (uint quarter = 0; quarter < 4; quarter++) {
        ivec2 place = thread + quadCorner(quarter) * (SIDE / 2);
        ivec2 texel = group * SIDE + place;
        float farthest = readsPixels[quarter] ? copyPixelsBelow(texel) : farthestBelow(texel, source);
        partial[place.y][place.x] = farthest;
        writeIfItExists(texel, source + 1, farthest);
    }
    // A texel replaces the first of the four that it is made from, which no other thread reads in that step.
    [[unroll]] for (int step = 1; step < HZB_LEVELS_AT_ONCE; step++) {
        barrier();
        int side = SIDE >> step;
        if (max(thread.x, thread.y) >= side) continue;
        ivec2 first = thread << step;
        ivec2 last = first + (1 << (step - 1));
        float farthest = min(min(partial[first.y][first.x], partial[first.y][last.x]),
                             min(partial[last.y][first.x], partial[last.y][last.x]));
        partial[first.y][first.x] = farthest;
        writeIfItExists(group * side + thread, source + 1 + step, farthest);
    }
}
