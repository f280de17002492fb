// The textbook software rasterizer: a workgroup a cluster, and a thread a vertex and then a triangle. A thread tests
// the three edge functions at each pixel of its triangle's box (Pineda, 1988).
//
// It is for small clusters only. The cluster cull sends it none that has a long edge or needs clipping, so the boxes
// are short and the edge functions fit 32 bits. raster/software.comp is the tuned form.
#version 460
#include "visibility/raster/mask.glsl"
#include "visibility/raster/small_triangle.glsl"
#include "visibility/raster/splat.glsl"

layout(local_size_x = MAX_CLUSTER_THREADS) in;

shared ivec2 places[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];

// The top-left rule: a pixel centre that lies right on an edge is inside only if that is a left or a top edge. So
// of two triangles that share the edge, exactly one draws the pixel.
bool isInside(int edge, int alongX, int alongY) {
    bool isLeft = alongX > 0;
    bool isTop = alongX == 0 && alongY > 0;
    return edge > 0 || (edge == 0 && (isLeft || isTop));
}

void drawTriangle(SmallTriangle triangle, uint id, bool isMasked) {
    Mask mask;
    if (isMasked) mask = maskOf(id);
    ivec2 size = triangle.box.last - triangle.box.first + 1;
    for (int row = 0; row < size.y; row++) {
        for (int column = 0; column < size.x; column++) {
            ivec3 edges = triangle.edges + (triangle.along_x * column + triangle.along_y * row) * SUBPIXELS;
            if (!isInside(edges.x, triangle.along_x.x, triangle.along_y.x)) continue;
            if (!isInside(edges.y, triangle.along_x.y, triangle.along_y.y)) continue;
            if (!isInside(edges.z, triangle.along_x.z, triangle.along_y.z)) continue;
            ivec2 pixel = triangle.box.first + ivec2(column, row);
            if (!isMasked || covers(mask, pixel)) writePixel(pixel, depthAt(triangle.plane, vec2(column, row)), id);
        }
    }
}

void main() {
    uint slot = slotToRead(QUEUE_SOFTWARE, DISPATCH_GROUP);
    if (slot == NO_SLOT) return;
    PlacedCluster placed = placeCluster(slot);
    uint thread = gl_LocalInvocationIndex;
    if (holdsSplats(placed.cluster)) {
        if (thread < vertexCount(placed.cluster)) drawOrQueueSplat(placed, pixelId(slot, thread));
        return;
    }

    if (thread < vertexCount(placed.cluster)) {
        vec4 clip = fetchVertex(placed, thread).clip;
        places[thread] = snap(clip);
        depths[thread] = depthOf(clip);
    }
    barrier();

    if (thread >= triangleCount(placed.cluster)) return;
    uvec3 corners = fetchCorners(placed, thread);
    Facing facing = facingOf(placed, snappedWinding(places[corners.x], places[corners.y], places[corners.z]));
    if (!facing.is_drawn) return;
    if (facing.flips) corners = corners.xzy;
    vec3 cornerDepths = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    SmallTriangle triangle = setUpTriangle(places[corners.x], places[corners.y], places[corners.z], cornerDepths);
    drawTriangle(triangle, pixelId(slot, thread), MASKS && placed.item.is_masked);
}
