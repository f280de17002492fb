// Frustum and occlusion tests of a box, the same for instances, nodes and clusters in every variant.
#ifndef CULL_GLSL
#define CULL_GLSL

#include "hzb.glsl"
#include "transform.glsl"

// Rounding moves a transformed point by less than this fraction of the terms that were summed.
const float ROUNDING = 1.0 / (1 << 20);
// Snapping moves a vertex by half of this, in pixels.
const float SNAP = 1.0 / 256;

// What a box covers on screen.
struct Footprint {
    bool isOutside;
    bool crossesNearPlane;
    bool reachesEyePlane; // then the rest means nothing; it crosses the near plane too, or lies behind it
    bool leavesGuardBand;
    ivec2 first, last; // the pixels whose centres it may cover
    float nearest;
};

Footprint footprintOf(mat4 toClip, vec3 center, vec3 extent) {
    vec4 middle = transformPoint(toClip, center);
    vec4 x = toClip[0] * extent.x, y = toClip[1] * extent.y, z = toClip[2] * extent.z;
    vec3 reach = abs(center) + extent;
    vec4 slack =
        ROUNDING * (abs(toClip[0]) * reach.x + abs(toClip[1]) * reach.y + abs(toClip[2]) * reach.z + abs(toClip[3]));

    // How far the innermost corner lies inside the planes x, y, z <= w and x, y >= -w.
    vec3 below = middle.w - middle.xyz + abs(x.w - x.xyz) + abs(y.w - y.xyz) + abs(z.w - z.xyz) + slack.xyz + slack.w;
    vec2 above = middle.w + middle.xy + abs(x.w + x.xy) + abs(y.w + y.xy) + abs(z.w + z.xy) + slack.xy + slack.w;
    vec2 radius = abs(x.zw) + abs(y.zw) + abs(z.zw) + slack.zw;
    float leastW = middle.w - radius.y, greatestZ = middle.z + radius.x;

    Footprint footprint;
    footprint.isOutside = any(lessThan(below, vec3(0))) || any(lessThan(above, vec2(0)));
    footprint.crossesNearPlane = greatestZ >= leastW;
    footprint.reachesEyePlane = !(leastW > 0);
    footprint.nearest = greatestZ / leastW;

    // A step d from the middle moves its image p by (d.xy - p d.w) / w. That bounds the box without projecting
    // eight corners, and is nearly as tight unless the box is about as deep as it is far.
    vec2 point = middle.xy / middle.w;
    vec2 spread = abs(x.xy - point * x.w) + abs(y.xy - point * y.w) + abs(z.xy - point * z.w) + slack.xy +
                  slack.w * (1 + abs(point));
    vec2 place = (point + 1) * view.half_size - 0.5, pixels = spread / leastW * view.half_size + SNAP;
    footprint.leavesGuardBand = any(greaterThan(abs(point) * view.half_size + pixels, vec2(GUARD_BAND)));
    footprint.first = ivec2(clamp(ceil(place - pixels), vec2(0), vec2(view.size)));
    footprint.last = ivec2(clamp(floor(place + pixels), vec2(-1), vec2(view.size - 1)));
    return footprint;
}

bool coversNoPixel(Footprint footprint) {
    return any(greaterThan(footprint.first, footprint.last));
}

// In the first pass VERDICT_OCCLUDED is only a guess, and the caller keeps the box for the second.
uint testBox(InstanceRecord instance, vec3 center, vec3 extent, int quads) {
    Footprint footprint = footprintOf(localToClip(view.cull, instance), center, extent);
    if (footprint.isOutside) return isOn(SWITCH_CULL_FRUSTUM) ? VERDICT_OUTSIDE : VERDICT_VISIBLE;
    if (footprint.crossesNearPlane) return VERDICT_VISIBLE;
    if (coversNoPixel(footprint)) return isOn(SWITCH_CULL_SUBPIXEL_BOUNDS) ? VERDICT_NO_PIXEL : VERDICT_VISIBLE;
    if (push.pass == PASS_PRE || push.pass == PASS_FIRST && !isOn(SWITCH_GUESS)) return VERDICT_VISIBLE;

    if (push.pass == PASS_FIRST && isOn(SWITCH_GUESS_IS_OLD)) {
        footprint = footprintOf(localToClip(view.guess, asLastFrame(instance)), center, extent);
        if (footprint.crossesNearPlane && !footprint.isOutside) return VERDICT_VISIBLE;
        // The guess knows nothing of it; the second pass will.
        if (footprint.isOutside || coversNoPixel(footprint)) return VERDICT_OCCLUDED;
    }
    return isHidden(footprint.first, footprint.last, footprint.nearest, quads) ? VERDICT_OCCLUDED : VERDICT_VISIBLE;
}

bool isKeptForSecondPass(uint verdict) {
    return verdict == VERDICT_OCCLUDED && push.pass == PASS_FIRST && isOn(SWITCH_SECOND_PASS);
}

void count(uint stage, uint verdict) {
    if (COUNT_VERDICTS) atomicAdd(scratch.counters.verdicts[push.pass][stage][verdict], 1);
}

#endif
