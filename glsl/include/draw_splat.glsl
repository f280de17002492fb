// Rasterizes splats. Only the software rasterizer does: they are a few pixels wide, and have no edges.
#ifndef DRAW_SPLAT_GLSL
#define DRAW_SPLAT_GLSL

#include "cull.glsl"
#include "dither.glsl"
#include "splat.glsl"
#include "tiles.glsl"

// One thread draws a splat of up to this many pixels a side.
const int SMALL_SPLAT_SIDE = 16;

struct PlacedSplat {
    mat4 ball_to_clip;
    vec4 plane;
    float optical_depth;
    uint id, seed;
    ivec4 box; // its first and last pixel
};

PlacedSplat placeSplat(uint id) {
    uvec2 entry = visible_queue[id >> PIXEL_TRIANGLE_BITS];
    uint instance = entry.x & VISIBLE_INSTANCE, index = id & ((1 << PIXEL_TRIANGLE_BITS) - 1);
    Cluster cluster = clusters[entry.y];
    Splat splat = splatOf(entry.y, cluster, index);
    mat4 toClip = localToClip(view.draw, instances[instance]);

    PlacedSplat placed;
    placed.ball_to_clip = ballToClip(toClip, splat);
    Aspect aspect = aspectOf(splat, towardsEye(placed.ball_to_clip));
    placed.plane = planeOf(splat, aspect);
    placed.optical_depth = aspect.optical_depth;
    placed.id = id;
    placed.seed = hash(hash(instance + fingerprint(cluster)) + index);

    Footprint footprint = footprintOf(toClip, splat.center, vec3(splat.radius));
    placed.box = footprint.reachesEyePlane ? ivec4(0, 0, view.size - 1) : ivec4(footprint.first, footprint.last);
    if (footprint.isOutside) placed.box = ivec4(1, 1, 0, 0);
    return placed;
}

void drawSplatAt(PlacedSplat splat, ivec2 pixel) {
    Passage passage = passageAt(splat.ball_to_clip, clipPointOf(pixel));
    float inside = 1 - dot(passage.nearest, passage.nearest);
    if (!(inside > 0)) return;
    float opacity = 1 - exp(-splat.optical_depth * inside * inside);
    uint seed = hash(splat.seed + pixelIndex(pixel));
    if (!isAmong(opacity, seed, hash(~seed))) return;

    // Well inside the ball, and so inside the bounds that culling relied on.
    vec4 clip = transformPoint(splat.ball_to_clip, 0.99 * stoppingPoint(passage, splat.plane));
    if (clip.z > 0 && clip.z <= clip.w) writePixel(pixel, depthOf(clip), splat.id);
}

void drawSplatIn(PlacedSplat splat, ivec4 box) {
    [[dont_unroll]] for (ivec2 pixel = box.xy; pixel.y <= box.w && !isEmpty(box);) {
        drawSplatAt(splat, pixel);
        pixel = pixel.x < box.z ? pixel + ivec2(1, 0) : ivec2(box.x, pixel.y + 1);
    }
}

// Draws a splat, or queues it for software_tiles.comp.
void drawOrQueueSplat(uint id) {
    PlacedSplat splat = placeSplat(id);
    if (isEmpty(splat.box)) return;
    if (all(lessThan(splat.box.zw - splat.box.xy, ivec2(SMALL_SPLAT_SIDE)))) {
        drawSplatIn(splat, splat.box);
    } else {
        queueLarge(vec4(0), vec4(0), vec4(0), splat.box, id, LARGE_SPLAT);
    }
}

#endif
