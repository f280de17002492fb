// What both rasterizers share: the snap, which way a triangle faces, and the write of a pixel.
#ifndef RASTER_GLSL
#define RASTER_GLSL

#include "bindings.glsl"

const int SUBPIXELS = 1 << SUBPIXEL_BITS;
const int UNSNAPPED = -1 << 30;

// A vertex's place in subpixels, or UNSNAPPED.
ivec2 snap(vec4 clip) {
    precise vec2 fromMiddle = clip.xy * (1 / clip.w) * view.half_size;
    bool isInRange = clip.z <= clip.w && all(lessThan(abs(fromMiddle), vec2(GUARD_BAND)));
    precise vec2 subpixels = roundEven(fromMiddle * SUBPIXELS);
    return isInRange ? ivec2(subpixels) + ivec2(view.size) * (SUBPIXELS / 2) : ivec2(UNSNAPPED);
}

float depthOf(vec4 clip) {
    precise float depth = clip.z * (1 / clip.w);
    return depth;
}

// What the hardware is given for a vertex. Its own divide and snap may round differently from ours, which would
// open pinholes between the rasterizers. So it gets our result, with w at 1 and in a viewport whose sides are
// powers of two, where nothing is left to round.
vec4 hardwarePosition(vec4 clip, ivec2 snapped) {
    precise vec2 exact = vec2(snapped) * view.viewport_scale - 1;
    precise vec2 unsnapped = (clip.xy + clip.w) * (view.half_size * SUBPIXELS * view.viewport_scale) - clip.w;
    return snapped.x == UNSNAPPED ? vec4(unsnapped, clip.zw) : vec4(exact, depthOf(clip), 1);
}

bool areSnapped(ivec2 a, ivec2 b, ivec2 c) {
    return min(a.x, min(b.x, c.x)) != UNSNAPPED;
}

// The first and last pixel whose centre lies in a triangle's box of subpixels; by the top-left rule, one on its
// bottom or right side does not. The first is past the last if there is none.
ivec4 pixelsIn(ivec2 low, ivec2 high) {
    ivec2 first = low + (SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS, last = high - (SUBPIXELS / 2 + 1) >> SUBPIXEL_BITS;
    return ivec4(max(first, 0), min(last, ivec2(view.size) - 1));
}

bool isEmpty(ivec4 box) {
    return any(greaterThan(box.xy, box.zw));
}

// Twice the area in square subpixels; positive if counter-clockwise on screen, where Y points down.
int64_t doubleArea(ivec2 a, ivec2 b, ivec2 c) {
    return int64_t(c.x - a.x) * (b.y - a.y) - int64_t(c.y - a.y) * (b.x - a.x);
}

// Turns a triangle so that its first corner is the nearest. Measured from a far one, two near ones may be one float.
void startAtNearest(inout vec4 a, inout vec4 b, inout vec4 c) {
    mat3x4 corners = mat3x4(a, b, c);
    vec3 distances = vec4(1) * mat3x4(abs(a), abs(b), abs(c));
    if (distances.y < min(distances.x, distances.z)) {
        corners = mat3x4(b, c, a);
    } else if (distances.z < distances.x) {
        corners = mat3x4(c, a, b);
    }
    a = corners[0];
    b = corners[1];
    c = corners[2];
}

// 1 if counter-clockwise, -1 if clockwise, 0 if edge-on.
int unsnappedWinding(vec4 a, vec4 b, vec4 c) {
    startAtNearest(a, b, c);
    return int(sign(dot(a.xyw, cross(c.xyw - a.xyw, b.xyw - a.xyw))));
}

int winding(vec4 a, vec4 b, vec4 c, ivec2 snappedA, ivec2 snappedB, ivec2 snappedC) {
    return areSnapped(snappedA, snappedB, snappedC) ? int(sign(doubleArea(snappedA, snappedB, snappedC)))
                                                    : unsnappedWinding(a, b, c);
}

// Whether to swap two corners, so that a triangle is counter-clockwise just when it is to be drawn.
bool needsFlip(int winding, bool isDoubleSided, bool isMirrored) {
    return isDoubleSided ? winding < 0 : isMirrored;
}

// Reversed depth is positive, so its bits order as it does, and the nearest surface wins in any order.
void writePixel(ivec2 pixel, float depth, uint id) {
    atomicMax(pixels[pixelIndex(pixel)], packUint2x32(uvec2(id, floatBitsToUint(depth))));
    if (COUNT_OVERDRAW) atomicAdd(overdraw[pixelIndex(pixel)], 1);
}

#endif
