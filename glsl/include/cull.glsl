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
    bool crossesNearPlane; // then the rest means nothing
    ivec2 first, last; // the pixels whose centres it may cover
    float nearest;
};

Footprint footprintOf(Eye eye, InstanceRecord instance, vec3 center, vec3 extent) {
    mat4 toClip = localToClip(eye, instance);
    vec4 middle = transformPoint(toClip, center);
    vec4 x = toClip[0] * extent.x, y = toClip[1] * extent.y, z = toClip[2] * extent.z;
    vec3 reach = abs(center) + extent;
    vec4 slack = ROUNDING * (abs(toClip[0]) * reach.x + abs(toClip[1]) * reach.y + abs(toClip[2]) * reach.z + abs(toClip[3]));

    // How far the innermost corner lies inside the planes x, y, z <= w and x, y >= -w.
    vec3 below = middle.w - middle.xyz + abs(x.w - x.xyz) + abs(y.w - y.xyz) + abs(z.w - z.xyz) + slack.xyz + slack.w;
    vec2 above = middle.w + middle.xy + abs(x.w + x.xy) + abs(y.w + y.xy) + abs(z.w + z.xy) + slack.xy + slack.w;
    vec2 radius = abs(x.zw) + abs(y.zw) + abs(z.zw) + slack.zw;
    float leastW = middle.w - radius.y, greatestZ = middle.z + radius.x;

    Footprint footprint;
    footprint.isOutside = any(lessThan(below, vec3(0))) || any(lessThan(above, vec2(0)));
    footprint.crossesNearPlane = greatestZ >= leastW;
    footprint.nearest = greatestZ / leastW;

    vec2 low = vec2(2), high = vec2(-2);
    [[unroll]] for (uint corner = 0; corner < 8; corner++) {
        vec4 clip = middle + ((corner & 1) == 0 ? x : -x) + ((corner & 2) == 0 ? y : -y) + ((corner & 4) == 0 ? z : -z);
        vec2 projected = clip.xy * (1 / clip.w);
        low = min(low, projected);
        high = max(high, projected);
    }
    vec2 pad = SNAP + (slack.xy + slack.w) / leastW * view.half_size;
    footprint.first = ivec2(max(ceil((low + 1) * view.half_size - 0.5 - pad), 0));
    footprint.last = ivec2(min(floor((high + 1) * view.half_size - 0.5 + pad), view.size - 1));
    return footprint;
}

bool coversNoPixel(Footprint footprint) {
    return any(greaterThan(footprint.first, footprint.last));
}

// In the first pass VERDICT_OCCLUDED is only a guess, and the caller keeps the box for the second.
uint testBox(InstanceRecord instance, vec3 center, vec3 extent, int quads) {
    Footprint footprint = footprintOf(view.cull, instance, center, extent);
    if (footprint.isOutside) return isOn(SWITCH_CULL_FRUSTUM) ? VERDICT_OUTSIDE : VERDICT_VISIBLE;
    if (footprint.crossesNearPlane) return VERDICT_VISIBLE;
    if (coversNoPixel(footprint)) return isOn(SWITCH_CULL_SUBPIXEL_BOUNDS) ? VERDICT_NO_PIXEL : VERDICT_VISIBLE;
    if (push.pass == PASS_PRE || push.pass == PASS_FIRST && !isOn(SWITCH_GUESS)) return VERDICT_VISIBLE;

    if (push.pass == PASS_FIRST && isOn(SWITCH_GUESS_IS_OLD)) {
        footprint = footprintOf(view.guess, asLastFrame(instance), center, extent);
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
    if (isOn(SWITCH_COUNT_VERDICTS)) atomicAdd(scratch.counters.verdicts[push.pass][stage][verdict], 1);
}

#endif
