// Large triangles: a workgroup takes one 64x64 bin of one triangle. First each thread tests an 8x8 tile against
// the edges and the HZB; then the workgroup draws the tiles that are left, a thread a pixel.
//
// Of a large splat, each thread draws a column. Of a run of segments, each draws one.
#version 460
#include "visibility/hzb/read.glsl"
#include "visibility/raster/mask.glsl"
#include "visibility/raster/segments.glsl"
#include "visibility/raster/splat.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

shared uint tile_count;
// The three edges at a tile's first pixel, as `wholeEdge` gives them, and that pixel.
shared ivec4 tiles[TILE_SIDE * TILE_SIDE];

// An edge function in whole pixels, which keeps its sign. Far from the edge, only that sign matters within a tile.
int wholeEdge(Edge edge, ivec2 pixel) {
    const int64_t FAR = 2 * TILE_SIDE * STEEPEST_EDGE;
    return int(clamp(evaluate(edge, centerOf(pixel)) >> SUBPIXEL_BITS, -FAR, FAR));
}

// What that changes by over a step in pixels.
int changeOf(Edge edge, ivec2 step) {
    return edge.gradient.x * step.x + edge.gradient.y * step.y;
}

bool areInside(ivec3 edges) {
    return (edges.x | edges.y | edges.z) >= 0;
}

// A tile cannot be kept for later, so only the second pass's HZB, which is certain, may hide one.
bool isTileHidden(DepthPlane plane, PixelBox tile) {
    if (push.pass != PASS_SECOND || !isOn(SWITCH_CULL_OCCLUDED_TRIANGLES)) return false;
    float nearest = depthAt(plane, mix(tile.first, tile.last, greaterThan(plane.slope, vec2(0))));
    return !(nearest >= hzbTexel(stored(tile.first) / TILE_SIDE, findMSB(TILE_SIDE)));
}

PixelBox boxOf(LargeTriangle triangle) {
    return PixelBox(unpackXy(triangle.first_pixel), unpackXy(triangle.last_pixel));
}

void drawRunOfSegments(uint queue, uint run) {
    uint slot = slotToRead(queue, run * SEGMENTS_A_RUN + gl_LocalInvocationIndex);
    if (slot == NO_SLOT) return;
    Segment segment = unpackSegment(bin_queue[slot]);
    LargeTriangle triangle = large_queue[segment.large];
    enterViewOfSlot(slotOf(triangle.id));
    PixelBox box = boxOf(segment, boxOf(triangle));
    if (!touchesDirtyPage(box)) return;
    drawSegment(segment, box, triangle);
}

// `bin` is the part of it that lies in the triangle's box.
void drawBin(LargeTriangle triangle, ivec2 origin, PixelBox bin) {
    if (gl_LocalInvocationIndex == 0) tile_count = 0;
    barrier();

    Edge edges[3] = edgesOf(triangle);
    ivec2 thread = ivec2(gl_LocalInvocationID.xy);
    ivec2 tileOrigin = origin + thread * TILE_SIDE;
    PixelBox tile = overlap(bin, PixelBox(tileOrigin, tileOrigin + TILE_SIDE - 1));
    ivec3 atOrigin;
    ivec3 atInnermost;
    ivec3 toOwnPixel;
    [[unroll]] for (uint edge = 0; edge < 3; edge++) {
        ivec2 innermost = mix(tile.first, tile.last, greaterThan(edges[edge].gradient, ivec2(0)));
        atOrigin[edge] = wholeEdge(edges[edge], tileOrigin);
        atInnermost[edge] = atOrigin[edge] + changeOf(edges[edge], innermost - tileOrigin);
        toOwnPixel[edge] = changeOf(edges[edge], thread);
    }
    if (!isEmpty(tile) && areInside(atInnermost) && !isTileHidden(triangle.plane, tile)) {
        tiles[atomicAdd(tile_count, 1)] = ivec4(atOrigin, packXy(tileOrigin));
    }
    barrier();

    Mask mask;
    if (isMasked(triangle) && tile_count > 0) mask = maskOf(triangle.id);
    for (uint index = 0; index < tile_count; index++) {
        ivec2 pixel = unpackXy(tiles[index].w) + thread;
        if (!areInside(tiles[index].xyz + toOwnPixel) || any(greaterThan(pixel, bin.last))) continue;
        float depth = depthAt(triangle.plane, pixel);
        // Testing depth against 1 is all the clipping that the near plane needs.
        if (!(depth > 0 && depth <= 1)) continue;
        if (!isMasked(triangle) || covers(mask, pixel)) writePixel(pixel, depth, triangle.id);
    }
}

void main() {
    uint slot = slotToRead(push.queue, DISPATCH_GROUP);
    if (slot == NO_SLOT) return;
    uvec2 item = bin_queue[slot];
    if (item.x >= RUN_OF_SEGMENTS) {
        drawRunOfSegments(item.x - RUN_OF_SEGMENTS, item.y);
        return;
    }
    LargeTriangle triangle = large_queue[item.x];
    enterViewOfSlot(slotOf(triangle.id));
    ivec2 origin = unpackXy(item.y);
    PixelBox bin = overlap(boxOf(triangle), PixelBox(origin, origin + BIN_SIDE - 1));
    if (!touchesDirtyPage(bin)) return;
    if (SPLATS && triangle.kind == LARGE_SPLAT) {
        ivec2 top = origin + ivec2(gl_LocalInvocationIndex, 0);
        PlacedSplat splat = placeSplat(placeCluster(slotOf(triangle.id)), triangle.id);
        drawSplatIn(splat, overlap(bin, PixelBox(top, ivec2(top.x, bin.last.y))));
    } else {
        drawBin(triangle, origin, bin);
    }
}
