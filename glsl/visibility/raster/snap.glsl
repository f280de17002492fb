// What all rasterizers must agree on: where a vertex lands, which pixels are in reach, and which way a triangle faces.
#include "visibility/visible.glsl"

const int SUBPIXELS = 1 << SUBPIXEL_BITS;
// Less than any snapped coordinate.
const int UNSNAPPED = -(1 << 30);

// A vertex's place in subpixels, or UNSNAPPED if it needs clipping.
ivec2 snap(vec4 clip) {
    precise vec2 fromMiddle = clip.xy * (1 / clip.w) * frame.half_size;
    bool isInRange = clip.z <= clip.w && all(lessThan(abs(fromMiddle), vec2(GUARD_BAND)));
    precise vec2 subpixels = roundEven(fromMiddle * SUBPIXELS);
    return isInRange ? ivec2(subpixels) + ivec2(frame.size) * (SUBPIXELS / 2) : ivec2(UNSNAPPED);
}

bool isSnapped(ivec2 place) {
    return place.x != UNSNAPPED;
}

bool areSnapped(ivec2 a, ivec2 b, ivec2 c) {
    return isSnapped(min(a, min(b, c)));
}

float depthOf(vec4 clip) {
    precise float depth = clip.z * (1 / clip.w);
    return depth;
}

// In subpixels.
ivec2 centerOf(ivec2 pixel) {
    return pixel * SUBPIXELS + SUBPIXELS / 2;
}

// From subpixels to pixels from the first pixel's centre. A float holds it exactly.
vec2 placeInPixels(ivec2 place) {
    return vec2(place) * (1.0 / SUBPIXELS) - 0.5;
}

// What the hardware is given for a vertex. Its own divide and snap may round differently from ours, which would
// open pinholes between the rasterizers. So it gets our result, with w at 1 and in a viewport whose sides are
// powers of two, where nothing is left to round.
vec4 hardwarePosition(vec4 clip, ivec2 place) {
    precise vec2 snapped = vec2(place) * frame.viewport_scale - 1;
    precise vec2 unsnapped = (clip.xy + clip.w) * (frame.half_size * SUBPIXELS * frame.viewport_scale) - clip.w;
    return isSnapped(place) ? vec4(snapped, depthOf(clip), 1) : vec4(unsnapped, clip.zw);
}

// The first pixel whose centre is not before a place in subpixels.
ivec2 firstPixelFrom(ivec2 place) {
    return (place + (SUBPIXELS / 2 - 1)) >> SUBPIXEL_BITS;
}

// The pixels on screen whose centres lie in a box of subpixels. By the top-left rule, one on its bottom or right
// side does not.
PixelBox pixelsIn(ivec2 low, ivec2 high) {
    return overlap(PixelBox(firstPixelFrom(low), firstPixelFrom(high) - 1), windowOf(view.draw));
}

// In subpixels.
ivec2 sidesRound(ivec2 a, ivec2 b, ivec2 c) {
    return max(a, max(b, c)) - min(a, min(b, c));
}

PixelBox pixelsRound(ivec2 a, ivec2 b, ivec2 c) {
    return pixelsIn(min(a, min(b, c)), max(a, max(b, c)));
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

// A winding is positive if counter-clockwise, negative if clockwise, and 0 if edge-on.
int snappedWinding(ivec2 a, ivec2 b, ivec2 c) {
    return int(sign(doubleArea(a, b, c)));
}

int unsnappedWinding(vec4 a, vec4 b, vec4 c) {
    startAtNearest(a, b, c);
    return int(sign(dot(a.xyw, cross(c.xyw - a.xyw, b.xyw - a.xyw))));
}

int windingOf(vec4 a, vec4 b, vec4 c) {
    if (areSnapped(snap(a), snap(b), snap(c))) return snappedWinding(snap(a), snap(b), snap(c));
    return unsnappedWinding(a, b, c);
}

struct Facing {
    bool is_drawn; // the eye sees a side of it that has a surface
    bool flips; // two corners must be swapped, so that it is counter-clockwise just when it is drawn
};

Facing facingOf(PlacedCluster placed, int winding) {
    bool flips = placed.item.is_double_sided ? winding < 0 : isMirrored(placed.instance);
    return Facing(flips ? winding < 0 : winding > 0, flips);
}

// A triangle's corners in the order in which the hardware, which culls clockwise ones, is to have them.
uvec3 cornersForHardware(PlacedCluster placed, uint triangle) {
    uvec3 corners = fetchCorners(placed, triangle);
    int winding = 0;
    if (placed.item.is_double_sided) {
        winding = windingOf(fetchVertex(placed, corners.x).clip,
                            fetchVertex(placed, corners.y).clip,
                            fetchVertex(placed, corners.z).clip);
    }
    return facingOf(placed, winding).flips ? corners.xzy : corners;
}
