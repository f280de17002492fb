// Reads the depth pyramid. Level 0 is the depth of each pixel, and a texel of level L is the farthest of a square
// of 2^L pixels. The image is padded to powers of two, so that no level loses a row or a column.
#ifndef HZB_GLSL
#define HZB_GLSL

#include "bindings.glsl"

// The farthest of the texels from `first` to `last`, which are at most 2x2.
float farthestOfQuad(ivec2 first, ivec2 last, int level) {
    vec2 texel = 1 / vec2(max(view.hzb_size >> level, 1));
    if (HZB_GATHER) {
        // The mark on the index declares the capability, and the one on the pair reaches the lookup.
        vec4 quad = textureGather(nonuniformEXT(sampler2D(hzb_levels[nonuniformEXT(level)], point_sampler)),
                                  (first + 1) * texel);
        vec2 columns = last.y > first.y ? min(quad.wz, quad.xy) : quad.wz;
        return last.x > first.x ? min(columns.x, columns.y) : columns.x;
    }
    // A reduction sampler ignores texels of zero weight. Exactly halfway, each of the texels has a fair share.
    return textureLod(sampler2D(hzb, min_sampler), (first + last + 1) * 0.5 * texel, level).x;
}

// Whether every pixel from `first` to `last` is nearer than `depth`. It reads at most `quads` quads a side, which
// is a power of two and at least 2: more of them fit the rectangle more closely.
bool isHidden(ivec2 first, ivec2 last, float depth, int quads) {
    int level = max(findMSB(max(last.x - first.x, last.y - first.y)) - findMSB(quads), 0);
    // Its size alone says too little: a rectangle that straddles texel borders spans one more.
    if (any(greaterThanEqual((last >> level) - (first >> level), ivec2(2 * quads)))) level++;
    first >>= level;
    last >>= level;
    float farthest = 1;
    [[dont_unroll]] for (int y = first.y; y <= last.y; y += 2) {
        [[unroll]] for (int quad = 0; quad < quads; quad++) {
            ivec2 corner = ivec2(min(first.x + 2 * quad, last.x), y);
            farthest = min(farthest, farthestOfQuad(corner, min(corner + 1, last), level));
        }
        if (depth >= farthest) break;
    }
    return depth < farthest;
}

#endif
