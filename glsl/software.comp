// The software rasterizer: a workgroup a cluster. Its threads snap the vertices, then take a triangle each and
// walk it with integer edge functions. A large triangle is queued for software_tiles.comp instead.
#version 460
#include "mask.glsl"
#include "queue.glsl"
#include "raster.glsl"
#include "tiles.glsl"

layout(local_size_x_id = 0) in;

// One thread walks a triangle up to this many subpixels a side. 32-bit edge functions hold to about 128 pixels.
#define SMALL_SIDE int(view.tune.x * SUBPIXELS)
// Rows at least this wide are narrowed to their span before they are walked.
#define SCANLINE_WIDTH int(view.tune.y)

shared ivec2 places[MAX_CLUSTER_VERTICES];
shared float depths[MAX_CLUSTER_VERTICES];

// The corners are counter-clockwise, and `area` is twice what they span.
void drawSmall(ivec2 a, ivec2 b, ivec2 c, vec3 depth, int area, ivec4 box, uint id, bool isMasked) {
    // Each edge function is zero on the edge opposite one corner, and `area` at that corner.
    ivec3 x = ivec3(b.x, c.x, a.x), y = ivec3(b.y, c.y, a.y);
    ivec3 alongX = y.yzx - y, alongY = x - x.yzx;
    ivec2 center = box.xy * SUBPIXELS + SUBPIXELS / 2;
    ivec3 bias = ivec3(edgeBias(alongX.x, alongY.x), edgeBias(alongX.y, alongY.y), edgeBias(alongX.z, alongY.z));
    ivec3 row = alongX * (center.x - x) + alongY * (center.y - y) + bias;
    alongX *= SUBPIXELS;
    alongY *= SUBPIXELS;
    vec2 slopes = (depth.yz - depth.x) / area;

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

void main() {
    uint slot = slotToRead(QUEUE_SOFTWARE, DISPATCH_GROUP);
    if (slot == NO_SLOT) return;
    uvec2 entry = visible_queue[slot];
    Cluster cluster = clusters[entry.y];
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];
    bool isDoubleSided = (entry.x & VISIBLE_DOUBLE_SIDED) != 0, isMasked = (entry.x & VISIBLE_MASKED) != 0;

    mat4 toClip = localToClip(view.draw, instance);
    for (uint vertex = gl_LocalInvocationIndex; vertex < vertexCount(cluster); vertex += gl_WorkGroupSize.x) {
        vec4 clip = transformPoint(toClip, positionOf(entry.y, cluster, vertex));
        places[vertex] = snap(clip);
        depths[vertex] = depthOf(clip);
    }
    barrier();

    for (uint triangle = gl_LocalInvocationIndex; triangle < triangleCount(cluster); triangle += gl_WorkGroupSize.x) {
        uint id = slot << PIXEL_TRIANGLE_BITS | triangle;
        uvec3 corners = triangleOf(entry.y, cluster, triangle);
        ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
        ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
        ivec4 box = pixelsIn(low, high);
        bool isSnapped = low.x != UNSNAPPED;
        if (isSnapped && isEmpty(box)) continue;

        if (isSnapped && all(lessThanEqual(high - low, ivec2(SMALL_SIDE)))) {
            int area = (c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x);
            bool flips = needsFlip(area, isDoubleSided, isMirrored(instance));
            if (flips ? area >= 0 : area <= 0) continue;
            vec3 depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
            drawSmall(a, flips ? c : b, flips ? b : c, flips ? depth.xzy : depth, abs(area), box, id, isMasked);
        } else {
            // Rare, so the corners are decoded again rather than kept in registers.
            mat4 again = localToClip(view.draw, instances[entry.x & VISIBLE_INSTANCE]);
            vec4 clip[3];
            [[unroll]] for (uint corner = 0; corner < 3; corner++) clip[corner] = transformPoint(again, positionOf(entry.y, cluster, corners[corner]));
            int turn = winding(clip[0], clip[1], clip[2], a, b, c);
            bool flips = needsFlip(turn, isDoubleSided, isMirrored(instance));
            if (flips ? turn >= 0 : turn <= 0) continue;
            if (!isSnapped) box = clippedBox(clip);
            if (!isEmpty(box)) queueLarge(clip[0], flips ? clip[2] : clip[1], flips ? clip[1] : clip[2], box, id, isMasked);
        }
    }
}
