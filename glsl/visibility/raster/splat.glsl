// Rasterizes splats. Only the software rasterizer does: they are a few pixels wide, and have no edges.
#include "visibility/raster/bins.glsl"
#include "visibility/raster/dither.glsl"
#include "visibility/raster/splat_view.glsl"
#include "visibility/raster/write.glsl"

// One thread draws a splat of up to this many pixels a side.
const int SMALL_SPLAT_SIDE = 16;

// With a greater optical depth, a splat's opacity varies much within a pixel. So does that of most thin ones: the bake
// gives sheets and grilles a larger error, which keeps their balls to about a pixel.
const float DENSE_DEPTH = 0.7;

struct PlacedSplat {
    SplatView seen;
    SplatPlane plane;
    float optical_depth;
    float narrowing; // how much more a ray's squared height over the plane counts in its distance from the centre
    uint id;
    uint seed;
    PixelBox box;
};

// Over the unit ball, a linear function differs from its value at the centre by up to the length of its gradient.
float greatestOverBall(vec4 plane) {
    return plane.w + length(plane.xyz);
}

bool isBesideFrustum(mat4 rows) {
    bool isOutside = false;
    [[dont_unroll]] for (int side = 0; side < 4; side++) {
        vec4 row = side < 2 ? rows[0] : rows[1];
        isOutside = isOutside || greatestOverBall(side % 2 == 0 ? rows[3] - row : rows[3] + row) < 0;
    }
    return isOutside;
}

// A splat's ellipse is not quite its ball's outline. It lies within the footprint of any box that holds the ball, but
// might reach the screen from a ball that does not: see "Splats" in docs/derivations.md.
PixelBox pixelsOf(SplatView seen) {
    mat4 rows = transpose(seen.clip_from_ball);
    bool isCenterOnScreen = max(abs(rows[0].w), abs(rows[1].w)) <= rows[3].w;
    if (!(rows[3].w > 0) || (!isCenterOnScreen && isBesideFrustum(rows))) return PixelBox(ivec2(1), ivec2(0));
    ivec2 first = ivec2(clamp(ceil(seen.place - seen.half_sides), vec2(0), vec2(frame.size)));
    ivec2 last = ivec2(clamp(floor(seen.place + seen.half_sides), vec2(-1), vec2(frame.size)));
    return overlap(PixelBox(first, last), windowOf(view.draw));
}

PlacedSplat placeSplat(PlacedCluster owner, uint id) {
    Splat splat = splatOf(owner.item.cluster, owner.cluster, triangleOf(id));
    PlacedSplat placed;
    placed.seen = viewOf(clipFromSplat(owner, blendOfSplat(owner, triangleOf(id))), splat);
    SplatLook look = lookOf(splat, placed.seen.to_eye);
    placed.plane = planeOf(splat, look, placed.seen.to_eye);
    float width = widthOf(splat, placed.plane, placed.seen.to_eye);
    placed.optical_depth = look.optical_depth / width;
    placed.narrowing = 1 / (width * width) - 1;
    placed.id = id;
    placed.seed = seedOf(owner, triangleOf(id));
    placed.box = pixelsOf(placed.seen);
    return placed;
}

void drawSplatAt(PlacedSplat splat, ivec2 pixel) {
    vec3 nearest = nearestOnRay(splat.seen, pixel);
    float height = dot(nearest, splat.plane.normal);
    float inside = max(1 - dot(nearest, nearest) - splat.narrowing * height * height, 0);
    float opacity = 1 - exp(-splat.optical_depth * inside * inside);
    uint seed = hash(splat.seed + pixelNumber(pixel));
    if (!isAmongNearby(opacity, seed, splat.plane.is_thin || splat.optical_depth > DENSE_DEPTH)) return;

    // Well inside the bounds that culling relied on, or behind them.
    vec4 clip = transformPoint(splat.seen.clip_from_ball, 0.99 * stoppingPoint(splat.seen, nearest, splat.plane));
    if (clip.z > 0 && clip.z <= clip.w) writePixel(pixel, depthOf(clip), splat.id);
}

void drawSplatIn(PlacedSplat splat, PixelBox box) {
    [[dont_unroll]] for (int y = box.first.y; y <= box.last.y; y++) {
        [[dont_unroll]] for (int x = box.first.x; x <= box.last.x; x++) drawSplatAt(splat, ivec2(x, y));
    }
}

// Draws a splat, or queues it for tiles.comp.
void drawOrQueueSplat(PlacedCluster owner, uint id) {
    PlacedSplat splat = placeSplat(owner, id);
    if (isEmpty(splat.box)) return;
    if (all(lessThan(splat.box.last - splat.box.first, ivec2(SMALL_SPLAT_SIDE)))) {
        drawSplatIn(splat, splat.box);
    } else {
        uint large = queueLarge(splat.box, id, LARGE_SPLAT);
        if (large != NO_SLOT) queueBins(queueOfCostlyBins(), large, splat.box);
    }
}
