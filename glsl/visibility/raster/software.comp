// The software rasterizer: a workgroup takes one cluster, or several tiny ones. Its threads snap the vertices, list
// the triangles that may show, and then take a listed one each. Large triangles are queued for tiles.comp instead.
//
// reference/software.comp is the simple form. Read that first.
#version 460
#include "visibility/raster/segments.glsl"
#include "visibility/raster/spans.glsl"
#include "visibility/raster/splat.glsl"

layout(local_size_x_id = VIEW_CONSTANT_SOFTWARE_GROUP_SIZE) in;
layout(constant_id = VIEW_CONSTANT_CLUSTERS_A_GROUP) const uint CLUSTERS = 1;

// Each cluster's share of the workgroup's threads, and of its room for vertices and triangles.
#define LANES (gl_WorkGroupSize.x / CLUSTERS)
const uint ROOM = MAX_CLUSTER_TRIANGLES / CLUSTERS;

// A thread that draws more pixels than this holds the others up. Each masked one waits for a texture.
const int MOST_PIXELS = 64;
const int MOST_MASKED_PIXELS = 8;

shared ivec2 places[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];
// The triangles that face the eye and may cover a pixel: listing them keeps threads from idling beside the rest.
shared uint listed[MAX_CLUSTER_TRIANGLES];
shared uint listed_count;

struct ListedTriangle {
    uvec3 corners; // in `places` and `depths`, counter-clockwise
    uint cluster; // of the workgroup's
    uint index; // in that cluster
    bool is_masked;
};

uint packListed(ListedTriangle triangle) {
    uint corners = triangle.corners.x | (triangle.corners.y << 8) | (triangle.corners.z << 16);
    return corners | ((triangle.cluster * ROOM + triangle.index) << 24) | (uint(triangle.is_masked) << 31);
}

ListedTriangle unpackListed(uint packed) {
    uvec3 corners = uvec3(field(packed, 0, 8), field(packed, 8, 8), field(packed, 16, 8));
    uint number = field(packed, 24, 7);
    return ListedTriangle(corners, number / ROOM, number % ROOM, MASKS && isBitSet(packed, 31));
}

// Drops a triangle or lists it, unless it is large or needs clipping: then this returns false.
bool listIfSmall(PlacedCluster placed, uint cluster, uint triangle) {
    uvec3 corners = cluster * ROOM + fetchCorners(placed, triangle);
    ivec2 a = places[corners.x];
    ivec2 b = places[corners.y];
    ivec2 c = places[corners.z];
    if (!areSnapped(a, b, c)) return false;
    if (isEmpty(pixelsRound(a, b, c))) return true;
    if (!isSmall(a, b, c)) return false;

    int doubleArea = smallDoubleArea(a, b, c);
    Facing facing = facingOf(placed, doubleArea);
    if (!facing.is_drawn) return true;
    bool hasMask = MASKS && placed.item.is_masked;
    if (abs(doubleArea) > (hasMask ? MOST_MASKED_PIXELS : MOST_PIXELS) * 2 * SUBPIXELS * SUBPIXELS) return false;
    if (facing.flips) corners = corners.xzy;
    listed[atomicAdd(listed_count, 1)] = packListed(ListedTriangle(corners, cluster, triangle, hasMask));
    return true;
}

void drawListed(ListedTriangle triangle, uint firstSlot) {
    uint slot = firstSlot + triangle.cluster;
    if (CLUSTERS > 1) enterViewOfSlot(slot);
    uvec3 corners = triangle.corners;
    vec3 cornerDepths = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    SmallTriangle small = setUpTriangle(places[corners.x], places[corners.y], places[corners.z], cornerDepths);
    uint id = pixelId(slot, triangle.index);
    if (triangle.is_masked) {
        drawMaskedSpans(small, id);
    } else {
        drawSpans(small, id);
    }
}

// Rare, so everything is fetched again rather than kept in registers.
void dropOrQueueLarge(uint slot, uint triangle) {
    PlacedCluster placed = placeCluster(slot);
    uvec3 corners = fetchCorners(placed, triangle);
    vec4 clip[3];
    ivec2 snapped[3];
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        clip[corner] = fetchVertex(placed, corners[corner]).clip;
        snapped[corner] = snap(clip[corner]);
    }
    Facing facing = facingOf(placed, windingOf(clip[0], clip[1], clip[2]));
    PixelBox box = pixelsRound(snapped[0], snapped[1], snapped[2]);
    if (!areSnapped(snapped[0], snapped[1], snapped[2])) box = clippedBox(clip);
    if (!facing.is_drawn || isEmpty(box) || !touchesDirtyPage(box)) return;

    if (facing.flips) clip = vec4[](clip[0], clip[2], clip[1]);
    bool hasMask = MASKS && placed.item.is_masked;
    uint large = queueLarge(box, pixelId(slot, triangle), hasMask ? LARGE_MASKED_TRIANGLE : LARGE_TRIANGLE);
    if (large == NO_SLOT) return;
    large_queue[large].plane = depthPlaneOf(clip[0], clip[1], clip[2]);
    [[unroll]] for (uint edge = 0; edge < 3; edge++) {
        large_queue[large].edges[edge] = packEdge(edgeBetween(clip[edge], clip[(edge + 1) % 3]));
    }
    if (suitsSegments(snapped[0], snapped[1], snapped[2], hasMask)) {
        queueSegments(large, box, snapped[0], snapped[1], snapped[2], hasMask);
    } else if (hasMask) {
        queueBins(queueOfCostlyBins(), large, box);
    } else {
        queueBins(QUEUE_BINS, large, box);
    }
}

void main() {
    uint firstSlot = slotToRead(push.queue, DISPATCH_GROUP * CLUSTERS);
    if (firstSlot == NO_SLOT) return;
    uint cluster = CLUSTERS == 1 ? 0 : gl_LocalInvocationIndex / LANES;
    uint lane = gl_LocalInvocationIndex % LANES;
    // Threads past the queue's end have nothing to snap or list, but must still reach the barriers.
    bool hasCluster = CLUSTERS == 1 || slotToRead(push.queue, DISPATCH_GROUP * CLUSTERS + cluster) != NO_SLOT;
    uint slot = hasCluster ? firstSlot + cluster : firstSlot;
    PlacedCluster placed = placeCluster(slot);
    uint vertices = hasCluster ? vertexCount(placed.cluster) : 0;
    uint triangles = hasCluster ? triangleCount(placed.cluster) : 0;

    if (gl_LocalInvocationIndex == 0) listed_count = 0;
    if (holdsSplats(placed.cluster)) {
        [[dont_unroll]] for (uint splat = lane; splat < vertices; splat += LANES) {
            drawOrQueueSplat(placed, pixelId(slot, splat));
        }
        triangles = 0;
    } else {
        [[dont_unroll]] for (uint vertex = lane; vertex < vertices; vertex += LANES) {
            vec4 clip = fetchVertex(placed, vertex).clip;
            places[cluster * ROOM + vertex] = snap(clip);
            depths[cluster * ROOM + vertex] = depthOf(clip);
        }
    }
    barrier();

    uint large = 0; // a bit for each of this thread's triangles
    [[dont_unroll]] for (uint triangle = lane; triangle < triangles; triangle += LANES) {
        if (!listIfSmall(placed, cluster, triangle)) large |= 1 << (triangle / LANES);
    }
    barrier();

    [[dont_unroll]] for (uint index = gl_LocalInvocationIndex; index < listed_count; index += gl_WorkGroupSize.x) {
        drawListed(unpackListed(listed[index]), firstSlot);
    }
    [[dont_unroll]] while (large != 0) {
        uint turn = findLSB(large);
        dropOrQueueLarge(slot, lane + turn * LANES);
        large ^= 1 << turn;
    }
}
