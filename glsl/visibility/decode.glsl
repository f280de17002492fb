// From a pixel's id back to its triangle, and to its place on that triangle.
#include "resident/attributes.glsl"
#include "resident/normalize.glsl"
#include "resident/texture.glsl"
#include "visibility/visible.glsl"

// Where the cluster holds splats, all three corners are the splat's centre.
struct Triangle {
    PlacedCluster placed;
    uint index; // in its cluster
    uvec3 vertices;
    mat3 local; // a column for each corner
    mat3 clip_xyw; // the same
    vec3 clip_z;
};

Triangle triangleAt(uint id) {
    Triangle triangle;
    triangle.placed = placeCluster(slotOf(id));
    triangle.index = triangleOf(id);
    triangle.vertices = fetchCorners(triangle.placed, triangle.index);
    [[unroll]] for (uint corner = 0; corner < 3; corner++) {
        Vertex vertex = fetchVertex(triangle.placed, triangle.vertices[corner]);
        triangle.local[corner] = vertex.local;
        triangle.clip_xyw[corner] = vertex.clip.xyw;
        triangle.clip_z[corner] = vertex.clip.z;
    }
    return triangle;
}

// Not for splats. Directions are in the same space as `Triangle.local`.
Attributes attributesAt(Triangle triangle, uint corner) {
    PlacedCluster placed = triangle.placed;
    Attributes attributes = attributesOf(placed.item.cluster, placed.cluster, triangle.vertices[corner]);
    if (!isSkinned(placed.instance)) return attributes;

    mat3x4 blend = blendAt(placed.instance, placed.item.cluster, placed.cluster, triangle.vertices[corner]);
    mat3 axes = axesOf(blend);
    float mirror = determinant(axes) < 0 ? -1 : 1;
    vec3 normal = normalAxesOf(blend) * attributes.normal;
    if (has(placed.cluster, IS_FACETED)) {
        normal = cross(triangle.local[1] - triangle.local[0], triangle.local[2] - triangle.local[0]);
    }
    attributes.normal = normalizeOr(normal, vec3(0));
    attributes.lean = normalizeOr(axes * attributes.lean, vec3(0)) * length(attributes.lean);
    attributes.tangent = vec4(normalizeOr(axes * attributes.tangent.xyz, vec3(0)), attributes.tangent.w * mirror);
    return attributes;
}

// A point of a cluster's mesh, in the world and relative to the eye.
vec3 relativePositionOf(PlacedCluster placed, vec3 local) {
    return axesOf(placed.instance) * local + positionFrom(view.draw, placed.instance);
}

// Perspective-correct, with exact derivatives.
Barycentrics barycentricsAt(mat3 clipXyw, ivec2 pixel) {
    // With the pixel as the origin, a corner's weight is the area that the other two span. No corner is
    // divided by its w, so one behind the eye is as good as any.
    mat3 rows = transpose(clipXyw);
    vec2 point = ndcOf(pixel);
    vec3 w = rows[2];
    vec3 x = rows[0] - point.x * w;
    vec3 y = rows[1] - point.y * w;
    vec3 areas = cross(x, y);
    vec3 alongX = cross(y, w) / frame.half_size.x;
    vec3 alongY = cross(w, x) / frame.half_size.y;
    float sum = dot(areas, vec3(1));
    if (abs(sum) < 1e-36) return Barycentrics(vec3(1.0 / 3), vec3(0), vec3(0));
    // Snapping can put a pixel just outside its triangle, which for a sliver is far outside in weights.
    vec3 at = clamp(areas / sum, 0, 1);
    at /= dot(at, vec3(1));
    return Barycentrics(at, (alongX - at * dot(alongX, vec3(1))) / sum, (alongY - at * dot(alongY, vec3(1))) / sum);
}

// The part of the visible queue that a cluster lies in says how it was drawn.
bool isFromSecondPass(uint id) {
    return slotOf(id) >= frame.regions[PASS_SECOND][QUEUE_SOFTWARE].start;
}

bool isFromHardware(uint id) {
    uint pass = isFromSecondPass(id) ? PASS_SECOND : PASS_FIRST;
    return slotOf(id) >= frame.regions[pass][QUEUE_HARDWARE_OPAQUE].start;
}
