// Reads the depth pyramid. Level 0 is the depth of each pixel, and a texel of level L is the farthest of a square
// of 2^L pixels. The image is padded to powers of two, so that no level loses a row or a column.
#include "visibility/view.glsl"

layout(constant_id = VIEW_CONSTANT_HZB_GATHER) const bool HZB_GATHER = false;

// Whole, and level by level. A layer is a view.
layout(set = 1, binding = VIEW_BINDING_HZB) uniform texture2DArray hzb;
layout(set = 1, binding = VIEW_BINDING_HZB_LEVELS) uniform texture2DArray hzb_levels[MAX_HZB_LEVELS];
layout(set = 1, binding = VIEW_BINDING_MIN_SAMPLER) uniform sampler min_sampler;
layout(set = 1, binding = VIEW_BINDING_POINT_SAMPLER) uniform sampler point_sampler;

float hzbTexel(ivec2 texel, int level) {
    return texelFetch(hzb, ivec3(texel, view_index), level).x;
}

// The last texel of a level that holds a part of the picture.
ivec2 lastTexelOf(int level) {
    return ivec2(frame.stored_size - 1) >> level;
}

// The farthest of the texels from `first` to `last`, which are at most 2x2.
float farthestOfQuad(ivec2 first, ivec2 last, int level) {
    vec2 texelSize = 1 / vec2(max(frame.hzb_size >> level, 1));
    if (HZB_GATHER) {
        // The mark on the index declares the capability, and the one on the pair reaches the lookup.
        vec4 quad = textureGather(nonuniformEXT(sampler2DArray(hzb_levels[nonuniformEXT(level)], point_sampler)),
                                  vec3((first + 1) * texelSize, view_index));
        vec2 topRow = quad.wz;
        vec2 bottomRow = quad.xy;
        vec2 columns = last.y > first.y ? min(topRow, bottomRow) : topRow;
        return last.x > first.x ? min(columns.x, columns.y) : columns.x;
    }
    // A reduction sampler ignores texels of zero weight. Exactly halfway, each of the texels has a fair share.
    vec2 halfway = (first + last + 1) * 0.5 * texelSize;
    return textureLod(sampler2DArray(hzb, min_sampler), vec3(halfway, view_index), level).x;
}

// Whether every pixel of `box` is nearer than `depth`. It reads `quads` quads a side, which is a power of two and at
// least 2: more of them fit the box more closely. Only a box that is too large for the coarsest level takes more.
bool isHidden(PixelBox box, float depth, int quads) {
    // The finest level at which the box is at most 2 * quads texels wide.
    ivec2 sides = box.last - box.first;
    int level = max(findMSB(max(sides.x, sides.y)) - findMSB(quads), 0);
    // Its size alone says too little: a box that straddles texel borders spans one more.
    if (any(greaterThanEqual((box.last >> level) - (box.first >> level), ivec2(2 * quads)))) level++;
    level = min(level, int(frame.coarsest_hzb_level));

    ivec2 first = box.first >> level;
    ivec2 last = box.last >> level;
    float farthest = 1;
    ivec2 start = first;
    [[dont_unroll]] while (start.y <= last.y && depth < farthest) {
        [[unroll]] for (int quad = 0; quad < quads; quad++) {
            ivec2 corner = ivec2(min(start.x + 2 * quad, last.x), start.y);
            farthest = min(farthest, farthestOfQuad(corner, min(corner + 1, last), level));
        }
        start = start.x + 2 * quads <= last.x ? start + ivec2(2 * quads, 0) : ivec2(first.x, start.y + 2);
    }
    return depth < farthest;
}
