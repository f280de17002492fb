// Large triangles: a workgroup takes one 64x64 bin of one triangle. First each thread tests an 8x8 tile against
// the edges and the HZB; then the workgroup draws the tiles that are left, a thread a pixel. Of a large splat,
// each thread draws a column.
#version 460
#include "draw_splat.glsl"
#include "hzb.glsl"
#include "mask.glsl"
#include "tiles.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

shared uint tile_count;
shared uint tiles[TILE_SIDE * TILE_SIDE];

// Not negative for the points, in subpixels, that are inside.
struct Edge {
    ivec2 gradient;
    int64_t constant;
};

int64_t evaluate(Edge edge, ivec2 point) {
    return int64_t(edge.gradient.x) * point.x + int64_t(edge.gradient.y) * point.y + edge.constant;
}

vec3 homogeneous(vec4 clip, ivec2 snapped) {
    precise vec2 scaled = (clip.xy + clip.w) * (view.half_size * SUBPIXELS);
    return snapped.x == UNSNAPPED ? vec3(scaled, clip.w) : vec3(snapped, 1);
}

// Between snapped corners this is the small rasterizer's own edge. Otherwise it is the line through two
// homogeneous points, which needs no clipping. Either way a neighbour gets its exact negation, and no crack opens.
Edge edgeBetween(vec4 from, vec4 to, ivec2 snappedFrom, ivec2 snappedTo) {
    Edge edge = Edge(ivec2(snappedTo.y - snappedFrom.y, snappedFrom.x - snappedTo.x), 0);
    if (min(snappedFrom.x, snappedTo.x) == UNSNAPPED) {
        vec3 p = homogeneous(from, snappedFrom), q = homogeneous(to, snappedTo);
        precise vec3 line = q.yzx * p.zxy - q.zxy * p.yzx;
        const float RANGE = 1 << 30;
        precise vec3 scaled = line / max(max(abs(line.x), abs(line.y)), max(abs(line.z) / RANGE, 1e-37)) * RANGE;
        edge = Edge(ivec2(scaled.xy), int64_t(scaled.z));
    }
    ivec2 anchor = snappedFrom.x != UNSNAPPED ? snappedFrom : snappedTo;
    if (anchor.x != UNSNAPPED) edge.constant -= evaluate(edge, anchor);
    // The top-left rule: a pixel centre right on an edge belongs to the triangle only for a left or top edge.
    if (edge.gradient.x < 0 || edge.gradient.x == 0 && edge.gradient.y <= 0) edge.constant--;
    return edge;
}

// Depth is linear on screen. It is held within the corners' range, which is what culling relied on.
struct DepthPlane {
    vec2 origin, slope; // in pixels
    float at_origin, least, greatest;
};

float depthAt(DepthPlane plane, vec2 point) {
    precise vec2 offset = point - plane.origin;
    precise float depth = fma(plane.slope.x, offset.x, fma(plane.slope.y, offset.y, plane.at_origin));
    return clamp(depth, plane.least, plane.greatest);
}

DepthPlane depthPlane(vec4 a, vec4 b, vec4 c, ivec2 snapped[3]) {
    vec3 depth = vec3(depthOf(a), depthOf(b), depthOf(c));
    bool isInFront = min(a.w, min(b.w, c.w)) > 0;
    float least = isInFront ? min(depth.x, min(depth.y, depth.z)) : 0,
          greatest = isInFront ? max(depth.x, max(depth.y, depth.z)) : 2;
    if (areSnapped(snapped[0], snapped[1], snapped[2])) {
        vec2 toB = snapped[1] - snapped[0], toC = snapped[2] - snapped[0], rise = depth.yz - depth.x;
        vec2 slope = (rise.x * vec2(-toC.y, toC.x) + rise.y * vec2(toB.y, -toB.x)) * SUBPIXELS;
        return DepthPlane(vec2(snapped[0]) / SUBPIXELS, slope / float(doubleArea(snapped[0], snapped[1], snapped[2])),
                          depth.x, least, greatest);
    }
    startAtNearest(a, b, c);
    vec4 toB = b - a, toC = c - a;
    vec3 normal = cross(toB.xyw, toC.xyw);
    vec3 plane = (a.z * normal + toB.z * cross(toC.xyw, a.xyw) + toC.z * cross(a.xyw, toB.xyw)) / dot(normal, a.xyw);
    return DepthPlane(view.half_size, plane.xy / view.half_size, plane.z, least, greatest);
}

bool mayCover(Edge edges[3], DepthPlane plane, ivec2 first, ivec2 last) {
    int64_t signs = 0;
    [[unroll]] for (uint edge = 0; edge < 3; edge++) {
        ivec2 innermost = mix(first, last, greaterThan(edges[edge].gradient, ivec2(0)));
        signs |= evaluate(edges[edge], innermost * SUBPIXELS + SUBPIXELS / 2);
    }
    if (signs < 0 || push.pass != PASS_SECOND || !isOn(SWITCH_CULL_OCCLUDED_TRIANGLES)) return signs >= 0;
    // Only the second pass's HZB, which is no guess, may hide a tile.
    float nearest = depthAt(plane, mix(first, last, greaterThan(plane.slope, vec2(0))) + 0.5);
    return nearest >= texelFetch(hzb, first / TILE_SIDE, findMSB(TILE_SIDE)).x;
}

void main() {
    uint slot = slotToRead(QUEUE_BINS, DISPATCH_GROUP);
    if (slot == NO_SLOT) return;
    uvec2 bin = bin_queue[slot];
    LargeTriangle triangle = large_queue[bin.x];
    if (SPLATS && triangle.kind == LARGE_SPLAT) {
        ivec2 top = unpackPixel(bin.y) + ivec2(gl_LocalInvocationIndex, 0);
        ivec2 bottom = min(top + ivec2(0, BIN_SIDE - 1), unpackPixel(triangle.last_pixel));
        drawSplatIn(placeSplat(triangle.id), ivec4(max(top, unpackPixel(triangle.first_pixel)), bottom));
        return;
    }
    if (gl_LocalInvocationIndex == 0) tile_count = 0;
    barrier();

    vec4 a = triangle.corners[0], b = triangle.corners[1], c = triangle.corners[2];
    ivec2 snapped[3] = {snap(a), snap(b), snap(c)};
    Edge edges[3] = {edgeBetween(a, b, snapped[0], snapped[1]), edgeBetween(b, c, snapped[1], snapped[2]),
                     edgeBetween(c, a, snapped[2], snapped[0])};
    DepthPlane plane = depthPlane(a, b, c, snapped);

    ivec2 local = ivec2(gl_LocalInvocationID.xy), lastPixel = unpackPixel(triangle.last_pixel);
    ivec2 tile = unpackPixel(bin.y) + local * TILE_SIDE;
    ivec4 box = ivec4(max(tile, unpackPixel(triangle.first_pixel)), min(tile + TILE_SIDE - 1, lastPixel));
    if (!isEmpty(box) && mayCover(edges, plane, box.xy, box.zw)) tiles[atomicAdd(tile_count, 1)] = packPixel(tile);
    barrier();

    bool isMasked = MASKS && triangle.kind == LARGE_MASKED;
    Mask mask;
    if (isMasked && tile_count > 0) mask = maskOf(triangle.id);
    for (uint index = 0; index < tile_count; index++) {
        ivec2 pixel = unpackPixel(tiles[index]) + local, center = pixel * SUBPIXELS + SUBPIXELS / 2;
        if ((evaluate(edges[0], center) | evaluate(edges[1], center) | evaluate(edges[2], center)) < 0) continue;
        float depth = depthAt(plane, pixel + 0.5);
        // Testing depth against 1 is all the clipping that the near plane needs.
        if (any(greaterThan(pixel, lastPixel)) || !(depth > 0 && depth <= 1) || isMasked && !covers(mask, pixel))
            continue;
        writePixel(pixel, depth, triangle.id);
    }
}
