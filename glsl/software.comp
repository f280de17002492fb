// The software rasterizer: a workgroup takes one cluster, or several tiny ones. Its threads snap the vertices,
// sort the triangles, and then take a small one each and write it row by row. Large triangles are queued for
// software_tiles.comp instead.
#version 460
#include "draw_splat.glsl"
#include "mask.glsl"
#include "queue.glsl"
#include "raster.glsl"
#include "tiles.glsl"

layout(local_size_x = 64) in;
layout(constant_id = CONSTANT_CLUSTERS_A_GROUP) const uint CLUSTERS = 1;

// Each cluster's share of the workgroup's threads, and of its vertices and triangles.
const uint LANES = gl_WorkGroupSize.x / CLUSTERS;
const uint ROOM = MAX_CLUSTER_TRIANGLES / CLUSTERS;
const uint QUEUE = CLUSTERS == 1 ? QUEUE_SOFTWARE : QUEUE_SOFTWARE_TINY;

// The longest side of a small triangle's box, in subpixels. Up to here `drawSmall` is exact.
const int SMALL_SIDE = 32 * SUBPIXELS;

shared ivec2 places[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];
// The triangles that face the eye and may cover a pixel: listing them keeps threads from idling beside the rest.
// An entry has a byte for each corner, one for the triangle, and in its top bit whether it is masked.
shared uint listed[MAX_CLUSTER_TRIANGLES];
shared uint listed_count;

// The first and last of the values that are chosen; if only one is, that one twice.
vec2 outerTwo(vec3 values, bvec3 isChosen) {
    float first = isChosen.x ? values.x : (isChosen.y ? values.y : values.z);
    return vec2(first, isChosen.z ? values.z : (isChosen.y ? values.y : values.x));
}

// The corners are counter-clockwise.
void drawSmall(uvec3 corners, uint id, bool isMasked) {
    ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
    ivec4 box = pixelsIn(min(a, min(b, c)), max(a, max(b, c)));

    // Integer edge functions at the box's first pixel: each is zero on the edge opposite one corner.
    ivec3 x = ivec3(b.x, c.x, a.x), y = ivec3(b.y, c.y, a.y), alongX = y.yzx - y, alongY = x - x.yzx;
    ivec2 center = box.xy * SUBPIXELS + SUBPIXELS / 2;
    ivec3 edges = alongX * (center.x - x) + alongY * (center.y - y);

    // Where each edge crosses the first row, and how that changes a row. By the top-left rule a right edge gives
    // up the pixels that lie on it; the box has dealt with level edges. A whole step changes no bit below the
    // subpixels, so those go. With a half added, no crossing comes nearer to a pixel centre than 0.5 / alongX,
    // which is more than rounding can move it: the spans are just those of an integer test at every pixel.
    bvec3 isLeft = greaterThan(alongX, ivec3(0)), isRight = lessThan(alongX, ivec3(0));
    vec3 perUnit = -1 / vec3(alongX);
    vec3 atFirstRow = (vec3(edges - ivec3(isRight) >> SUBPIXEL_BITS) + 0.5) * perUnit, aRow = vec3(alongY) * perUnit;
    vec4 crossings = vec4(outerTwo(atFirstRow, isLeft), outerTwo(atFirstRow, isRight));
    vec4 steps = vec4(outerTwo(aRow, isLeft), outerTwo(aRow, isRight));

    vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    vec2 rises = (depth.yz - depth.x) / (edges.x + edges.y + edges.z);
    vec3 plane = vec3(dot(vec2(alongX.yz), rises) * SUBPIXELS, dot(vec2(alongY.yz), rises) * SUBPIXELS,
                      depth.x + dot(vec2(edges.yz), rises));
    float nearest = max(depth.x, max(depth.y, depth.z)), width = box.z - box.x + 1, height = box.w - box.y + 1;

    Mask mask;
    if (isMasked) mask = maskOf(id);
    [[dont_unroll]] for (float row = 0; row < height; row++, box.y++) {
        vec4 here = crossings + steps * row;
        float from = ceil(max(max(here.x, here.y), 0)), to = min(min(here.z, here.w), width),
              rowDepth = plane.z + plane.y * row;
        ivec2 pixel = ivec2(box.x + int(min(from, width)), box.y);
        [[dont_unroll]] for (float column = from; column < to; column++, pixel.x++) {
            // A sliver's steep plane may round past its corners, and culling relied on those.
            if (!isMasked || covers(mask, pixel))
                writePixel(pixel, clamp(rowDepth + plane.x * column, 1e-37, nearest), id);
        }
    }
}

// Drops a triangle or lists it, unless it is large. Its cluster's share of the arrays starts at `base`.
bool listUnlessLarge(uvec2 entry, uvec3 vertices, bool isMirrored, uint base, uint triangle) {
    uvec3 corners = base + vertices;
    ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    ivec4 box = pixelsIn(low, high);
    if (low.x == UNSNAPPED) return false;
    if (isEmpty(box)) return true;
    if (max(high.x - low.x, high.y - low.y) > SMALL_SIDE) return false;

    int area = (c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x);
    bool flips = needsFlip(area, (entry.x & VISIBLE_DOUBLE_SIDED) != 0, isMirrored);
    if (flips ? area >= 0 : area <= 0) return true;
    if (flips) corners = corners.xzy;
    uint masked = uint(MASKS && (entry.x & VISIBLE_MASKED) != 0);
    listed[atomicAdd(listed_count, 1)] =
        corners.x | corners.y << 8 | corners.z << 16 | base + triangle << 24 | masked << 31;
    return true;
}

// Rare, so everything is fetched again rather than kept in registers.
void sortLarge(uint slot, uint triangle) {
    uvec2 entry = visible_queue[slot];
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];
    Cluster cluster = clusters[entry.y];
    uvec3 vertices = triangleOf(entry.y, cluster, triangle);
    mat4 toClip = localToClip(view.draw, instance);
    vec4 clip[3];
    [[unroll]] for (uint corner = 0; corner < 3; corner++)
        clip[corner] = transformPoint(toClip, positionOf(entry.y, cluster, vertices[corner]));

    ivec2 a = snap(clip[0]), b = snap(clip[1]), c = snap(clip[2]);
    int turn = winding(clip[0], clip[1], clip[2], a, b, c);
    bool flips = needsFlip(turn, (entry.x & VISIBLE_DOUBLE_SIDED) != 0, isMirrored(instance));
    ivec4 box = areSnapped(a, b, c) ? pixelsIn(min(a, min(b, c)), max(a, max(b, c))) : clippedBox(clip);
    if ((flips ? turn >= 0 : turn <= 0) || isEmpty(box)) return;
    queueLarge(clip[0], flips ? clip[2] : clip[1], flips ? clip[1] : clip[2], box,
               slot << PIXEL_TRIANGLE_BITS | triangle, (entry.x & VISIBLE_MASKED) != 0 ? LARGE_MASKED : LARGE_OPAQUE);
}

void main() {
    uint firstSlot = slotToRead(QUEUE, DISPATCH_GROUP * CLUSTERS);
    if (firstSlot == NO_SLOT) return;
    uint share = CLUSTERS == 1 ? 0 : gl_LocalInvocationIndex / LANES, lane = gl_LocalInvocationIndex % LANES,
         base = share * ROOM;
    // Threads past the queue's end must still reach the barriers.
    bool hasCluster = CLUSTERS == 1 || slotToRead(QUEUE, DISPATCH_GROUP * CLUSTERS + share) != NO_SLOT;
    uvec2 entry = visible_queue[hasCluster ? firstSlot + share : firstSlot];
    Cluster cluster = clusters[entry.y];
    if (!hasCluster) cluster.counts = 0;
    if (holdsSplats(cluster)) {
        [[dont_unroll]] for (uint splat = lane; splat < vertexCount(cluster); splat += LANES)
            drawOrQueueSplat(((firstSlot + share) << PIXEL_TRIANGLE_BITS) | splat);
        cluster.counts = 0;
    }
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];

    if (gl_LocalInvocationIndex == 0) listed_count = 0;
    mat4 toClip = localToClip(view.draw, instance);
    [[dont_unroll]] for (uint vertex = lane; vertex < vertexCount(cluster); vertex += LANES) {
        vec4 clip = transformPoint(toClip, positionOf(entry.y, cluster, vertex));
        places[base + vertex] = snap(clip);
        depths[base + vertex] = depthOf(clip);
    }
    barrier();

    uint large = 0; // a bit for each of this thread's triangles
    [[dont_unroll]] for (uint triangle = lane; triangle < triangleCount(cluster); triangle += LANES) {
        if (!listUnlessLarge(entry, triangleOf(entry.y, cluster, triangle), isMirrored(instance), base, triangle))
            large |= 1 << triangle / LANES;
    }
    barrier();

    [[dont_unroll]] for (uint index = gl_LocalInvocationIndex; index < listed_count; index += gl_WorkGroupSize.x) {
        uint packed = listed[index];
        uvec4 fields = uvec4(packed) >> uvec4(0, 8, 16, 24) & 0x7f;
        drawSmall(fields.xyz, firstSlot + fields.w / ROOM << PIXEL_TRIANGLE_BITS | fields.w % ROOM,
                  MASKS && packed >> 31 != 0);
    }
    [[dont_unroll]] for (; large != 0; large &= large - 1)
        sortLarge(firstSlot + share, lane + findLSB(large) * LANES);
}
