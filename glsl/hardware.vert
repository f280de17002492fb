// For devices without mesh shaders: an instance for each cluster, and three vertices for each of 128 triangles.
#version 460
#include "cluster.glsl"
#include "raster.glsl"
#include "transform.glsl"

layout(location = 0) flat out uint out_id;

void main() {
    uint queue = push.argument, triangle = gl_VertexIndex / 3;
    uint slot = view.regions[push.pass][queue].start + gl_DrawID * DRAW_GROUPS + gl_InstanceIndex;
    out_id = slot << PIXEL_TRIANGLE_BITS | triangle;
    uvec2 entry = visible_queue[slot];
    Cluster cluster = clusters[entry.y];
    if (triangle >= triangleCount(cluster)) {
        gl_Position = vec4(0, 0, -1, 1); // beyond the far plane
        return;
    }
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];
    mat4 toClip = localToClip(view.draw, instance);
    uvec3 corners = triangleOf(entry.y, cluster, triangle);

    bool isDoubleSided = (entry.x & VISIBLE_DOUBLE_SIDED) != 0;
    int turn = 0;
    if (isDoubleSided) {
        vec4 a = transformPoint(toClip, positionOf(entry.y, cluster, corners.x));
        vec4 b = transformPoint(toClip, positionOf(entry.y, cluster, corners.y));
        vec4 c = transformPoint(toClip, positionOf(entry.y, cluster, corners.z));
        turn = winding(a, b, c, snap(a), snap(b), snap(c));
    }
    uint vertex = (needsFlip(turn, isDoubleSided, isMirrored(instance)) ? corners.xzy : corners)[gl_VertexIndex % 3];
    vec4 clip = transformPoint(toClip, positionOf(entry.y, cluster, vertex));
    gl_Position = hardwarePosition(clip, snap(clip));
}
