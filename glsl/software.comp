// The software rasterizer: a workgroup takes one cluster, or several tiny ones. Its threads snap the vertices,
// sort the triangles, and then take a small one each and walk it with integer edge functions. Large triangles are
// queued for software_tiles.comp instead.
#version 460
#include "mask.glsl"
#include "queue.glsl"
#include "raster.glsl"
#include "tiles.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 5) const uint CLUSTERS = 1; // for each workgroup

// Each cluster's share of the workgroup's threads, and of its vertices and triangles.
const uint LANES = gl_WorkGroupSize.x / CLUSTERS;
const uint ROOM = MAX_CLUSTER_TRIANGLES / CLUSTERS;
const uint QUEUE = CLUSTERS == 1 ? QUEUE_SOFTWARE : QUEUE_SOFTWARE_TINY;

// One thread walks a triangle up to this many subpixels a side. 32-bit edge functions hold to about 128 pixels.
#define SMALL_SIDE int(view.tune.x * SUBPIXELS)
// Rows at least this wide are narrowed to their span before they are walked.
#define SCANLINE_WIDTH int(view.tune.y)

shared ivec2 places[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];
// About half the triangles face away or miss every pixel. Listing the rest keeps all threads busy in the walk.
// An entry has a byte for each corner, one for the triangle, and in its top bit whether it is masked.
shared uint small[MAX_CLUSTER_TRIANGLES];
shared uint small_count;

int smallDoubleArea(ivec2 a, ivec2 b, ivec2 c) {
    return (c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x);
}

// The corners are counter-clockwise.
void drawSmall(uvec3 corners, uint id, bool isMasked) {
    ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
    vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    ivec4 box = pixelsIn(min(a, min(b, c)), max(a, max(b, c)));

    // Each edge function is zero on the edge opposite one corner, and twice the area at that corner.
    ivec3 x = ivec3(b.x, c.x, a.x), y = ivec3(b.y, c.y, a.y);
    ivec3 alongX = y.yzx - y, alongY = x - x.yzx;
    ivec2 center = box.xy * SUBPIXELS + SUBPIXELS / 2;
    ivec3 bias = ivec3(edgeBias(alongX.x, alongY.x), edgeBias(alongX.y, alongY.y), edgeBias(alongX.z, alongY.z));
    ivec3 row = alongX * (center.x - x) + alongY * (center.y - y) + bias;
    alongX *= SUBPIXELS;
    alongY *= SUBPIXELS;
    vec2 slopes = (depth.yz - depth.x) / smallDoubleArea(a, b, c);

    Mask mask;
    if (MASKS && isMasked) mask = maskOf(id);
    int width = box.z - box.x;
    bool usesSpans = subgroupAny(width >= SCANLINE_WIDTH);
    vec3 pixelsPerUnit = -1 / vec3(alongX);
    for (int pixelY = box.y; pixelY <= box.w; pixelY++, row += alongY) {
        int from = 0, to = width;
        if (usesSpans) {
            // Where each edge crosses the row, a little generously: the integer test below has the last word.
            vec3 crossings = vec3(row) * pixelsPerUnit;
            vec3 starts = mix(vec3(0), crossings, greaterThan(alongX, ivec3(0)));
            vec3 ends = mix(vec3(width), crossings, lessThan(alongX, ivec3(0)));
            from = int(clamp(max(starts.x, max(starts.y, starts.z)) + 0.99, 0, width + 1));
            to = int(clamp(min(ends.x, min(ends.y, ends.z)) + 1.01, 0, width + 1)) - 1;
        }
        ivec3 edges = row + alongX * from;
        for (int pixelX = box.x + from; pixelX <= box.x + to; pixelX++, edges += alongX) {
            if ((edges.x | edges.y | edges.z) < 0 || MASKS && isMasked && !covers(mask, ivec2(pixelX, pixelY))) continue;
            precise float here = fma(float(edges.y - bias.y), slopes.x, fma(float(edges.z - bias.z), slopes.y, depth.x));
            writePixel(ivec2(pixelX, pixelY), here, id);
        }
    }
}

// Drops a triangle, lists it as small, or queues it as large. Its cluster's share of the arrays starts at `base`.
void sortTriangle(uint slot, uvec2 entry, Cluster cluster, bool isMirrored, uint base, uint triangle) {
    bool isDoubleSided = (entry.x & VISIBLE_DOUBLE_SIDED) != 0, isMasked = (entry.x & VISIBLE_MASKED) != 0;
    uvec3 vertices = triangleOf(entry.y, cluster, triangle), corners = base + vertices;
    ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    ivec4 box = pixelsIn(low, high);
    bool isSnapped = low.x != UNSNAPPED;
    if (isSnapped && isEmpty(box)) return;

    if (isSnapped && all(lessThanEqual(high - low, ivec2(SMALL_SIDE)))) {
        int area = smallDoubleArea(a, b, c);
        bool flips = needsFlip(area, isDoubleSided, isMirrored);
        if (flips ? area >= 0 : area <= 0) return;
        if (flips) corners = corners.xzy;
        small[atomicAdd(small_count, 1)] = corners.x | corners.y << 8 | corners.z << 16 | base + triangle << 24 | uint(isMasked) << 31;
        return;
    }
    // Rare, so the corners are decoded again rather than kept in registers.
    mat4 toClip = localToClip(view.draw, instances[entry.x & VISIBLE_INSTANCE]);
    vec4 clip[3];
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        clip[corner] = transformPoint(toClip, positionOf(entry.y, cluster, vertices[corner]));
    }
    int turn = winding(clip[0], clip[1], clip[2], a, b, c);
    bool flips = needsFlip(turn, isDoubleSided, isMirrored);
    if (!isSnapped) box = clippedBox(clip);
    if ((flips ? turn >= 0 : turn <= 0) || isEmpty(box)) return;
    queueLarge(clip[0], flips ? clip[2] : clip[1], flips ? clip[1] : clip[2], box, slot << PIXEL_TRIANGLE_BITS | triangle, isMasked);
}

void main() {
    uint firstSlot = slotToRead(QUEUE, DISPATCH_GROUP * CLUSTERS);
    if (firstSlot == NO_SLOT) return;
    uint share = CLUSTERS == 1 ? 0 : gl_LocalInvocationIndex / LANES, lane = gl_LocalInvocationIndex % LANES, base = share * ROOM;
    // Threads past the queue's end must still reach the barriers.
    bool hasCluster = slotToRead(QUEUE, DISPATCH_GROUP * CLUSTERS + share) != NO_SLOT;
    uvec2 entry = visible_queue[hasCluster ? firstSlot + share : firstSlot];
    Cluster cluster = clusters[entry.y];
    if (!hasCluster) cluster.counts = 0;
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];

    if (gl_LocalInvocationIndex == 0) small_count = 0;
    mat4 toClip = localToClip(view.draw, instance);
    for (uint vertex = lane; vertex < vertexCount(cluster); vertex += LANES) {
        vec4 clip = transformPoint(toClip, positionOf(entry.y, cluster, vertex));
        places[base + vertex] = snap(clip);
        depths[base + vertex] = depthOf(clip);
    }
    barrier();

    for (uint triangle = lane; triangle < triangleCount(cluster); triangle += LANES) {
        sortTriangle(firstSlot + share, entry, cluster, isMirrored(instance), base, triangle);
    }
    barrier();

    for (uint index = gl_LocalInvocationIndex; index < small_count; index += gl_WorkGroupSize.x) {
        uvec4 fields = uvec4(small[index]) >> uvec4(0, 8, 16, 24) & 0x7f;
        drawSmall(fields.xyz, firstSlot + fields.w / ROOM << PIXEL_TRIANGLE_BITS | fields.w % ROOM, small[index] >> 31 != 0);
    }
}
