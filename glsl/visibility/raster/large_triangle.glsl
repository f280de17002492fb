// Sets up a triangle of any size, with 64-bit edge functions. One that crosses the near plane is never cut: its edges
// and its depth come from homogeneous coordinates (Olano and Greer, 1997).
#include "visibility/raster/small_triangle.glsl"

// Not negative for the points, in subpixels, that are inside.
struct Edge {
    ivec2 gradient;
    int64_t constant;
};

// No gradient is greater, so that an edge's change across a tile, in whole pixels, fits 31 bits.
const int STEEPEST_EDGE = 1 << 26;

uvec4 packEdge(Edge edge) {
    return uvec4(edge.gradient, highWord(uint64_t(edge.constant)), lowWord(uint64_t(edge.constant)));
}

Edge unpackEdge(uvec4 packed) {
    return Edge(ivec2(packed.xy), int64_t(joinWords(packed.z, packed.w)));
}

bool isMasked(LargeTriangle triangle) {
    return MASKS && triangle.kind == LARGE_MASKED_TRIANGLE;
}

Edge[3] edgesOf(LargeTriangle triangle) {
    return Edge[](unpackEdge(triangle.edges[0]), unpackEdge(triangle.edges[1]), unpackEdge(triangle.edges[2]));
}

int64_t evaluate(Edge edge, ivec2 point) {
    return int64_t(edge.gradient.x) * point.x + int64_t(edge.gradient.y) * point.y + edge.constant;
}

bool isInside(Edge edges[3], ivec2 point) {
    int64_t signs = evaluate(edges[0], point) | evaluate(edges[1], point) | evaluate(edges[2], point);
    return signs >= 0;
}

// Swapping the two gives exactly the negation.
vec3 preciseCross(vec3 a, vec3 b) {
    precise vec3 product = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// In subpixels, times w.
vec3 homogeneous(vec4 clip, ivec2 place) {
    precise vec2 scaled = (clip.xy + clip.w) * (frame.half_size * SUBPIXELS);
    return isSnapped(place) ? vec3(place, 1) : vec3(scaled, clip.w);
}

// Between snapped corners this is a small triangle's own edge. Otherwise it is the line through two homogeneous
// points, which is their cross product. Either way a neighbour gets its exact negation, and no crack opens.
Edge edgeBetween(vec4 from, vec4 to) {
    ivec2 fromPlace = snap(from);
    ivec2 toPlace = snap(to);
    Edge edge = Edge(ivec2(toPlace.y - fromPlace.y, fromPlace.x - toPlace.x), 0);
    if (!isSnapped(fromPlace) || !isSnapped(toPlace)) {
        vec3 p = homogeneous(from, fromPlace);
        vec3 q = homogeneous(to, toPlace);
        vec3 line = preciseCross(q, p);
        // Scaled so that the constant fits 64 bits too.
        precise float size = max(max(abs(line.x), abs(line.y)), max(abs(line.z) / (1 << 30), 1e-37));
        precise vec3 scaled = line / size * STEEPEST_EDGE;
        edge = Edge(ivec2(scaled.xy), int64_t(scaled.z));
    }
    // It passes exactly through a snapped end.
    ivec2 anchor = isSnapped(fromPlace) ? fromPlace : toPlace;
    if (isSnapped(anchor)) edge.constant -= evaluate(edge, anchor);
    // The top-left rule: a pixel centre right on an edge belongs to the triangle only for a left or top edge.
    bool isTopOrLeft = edge.gradient.x > 0 || (edge.gradient.x == 0 && edge.gradient.y > 0);
    if (!isTopOrLeft) edge.constant--;
    return edge;
}

// It is held within the corners' range, which is what culling relied on.
DepthPlane depthPlaneOf(vec4 a, vec4 b, vec4 c) {
    vec3 depths = vec3(depthOf(a), depthOf(b), depthOf(c));
    bool isInFront = min(a.w, min(b.w, c.w)) > 0;
    float least = isInFront ? min(depths.x, min(depths.y, depths.z)) : 0;
    float greatest = isInFront ? max(depths.x, max(depths.y, depths.z)) : 2;

    ivec2 places[3] = {snap(a), snap(b), snap(c)};
    if (areSnapped(places[0], places[1], places[2])) {
        // A small triangle comes here only to be shared among threads, and keeps the depth of a small one.
        if (isSmall(places[0], places[1], places[2])) {
            DepthPlane plane = setUpTriangle(places[0], places[1], places[2], depths).plane;
            plane.origin = placeInPixels(places[0]);
            return plane;
        }
        vec2 toB = places[1] - places[0];
        vec2 toC = places[2] - places[0];
        precise vec2 rises = (depths.yz - depths.x) * (SUBPIXELS / float(doubleArea(places[0], places[1], places[2])));
        precise vec2 slope = fma(vec2(-toC.y, toC.x), rises.xx, vec2(toB.y, -toB.x) * rises.y);
        return DepthPlane(placeInPixels(places[0]), slope, depths.x, least, greatest, 0);
    }
    // Solves z = dot(plane, (x, y, w)) at the three corners, by Cramer's rule.
    startAtNearest(a, b, c);
    precise vec4 toB = b - a;
    precise vec4 toC = c - a;
    vec3 normal = preciseCross(toB.xyw, toC.xyw);
    precise vec3 sum = a.z * normal + toB.z * preciseCross(toC.xyw, a.xyw) + toC.z * preciseCross(a.xyw, toB.xyw);
    precise vec3 plane = sum / preciseDot(normal, a.xyw);
    precise vec2 slope = plane.xy / frame.half_size;
    return DepthPlane(frame.half_size - 0.5, slope, plane.z, least, greatest, 0);
}
