// The body of a mesh shader: a workgroup snaps one cluster's vertices, culls its triangles, and emits the rest.
#include "cluster.glsl"
#include "cull.glsl"
#include "queue.glsl"
#include "raster.glsl"

layout(local_size_x_id = CONSTANT_MESH_GROUP_SIZE) in;
layout(triangles, max_vertices = MAX_CLUSTER_VERTICES, max_primitives = MAX_CLUSTER_TRIANGLES) out;

layout(location = 0) perprimitiveEXT flat out uint out_id[];

shared vec4 positions[MAX_CLUSTER_VERTICES];
shared ivec2 places[MAX_CLUSTER_VERTICES];
shared uint survivors[MAX_CLUSTER_TRIANGLES]; // a byte for each corner, and one for the triangle
shared uint survivor_count;

// Also turns the corners so that a triangle that is to be drawn is counter-clockwise.
uint testTriangle(inout uvec3 corners, bool isDoubleSided, bool isMirrored) {
    ivec2 a = places[corners.x], b = places[corners.y], c = places[corners.z];
    bool isSnapped = areSnapped(a, b, c);
    int turn = isSnapped ? int(sign(doubleArea(a, b, c)))
                         : unsnappedWinding(positions[corners.x], positions[corners.y], positions[corners.z]);
    bool flips = needsFlip(turn, isDoubleSided, isMirrored);
    if (flips) corners = corners.xzy;
    if (isOn(SWITCH_CULL_BACK_TRIANGLES) && (flips ? turn >= 0 : turn <= 0)) return VERDICT_BACK_FACING;
    if (!isSnapped) return VERDICT_VISIBLE;

    ivec4 box = pixelsIn(min(a, min(b, c)), max(a, max(b, c)));
    if (isEmpty(box)) return isOn(SWITCH_CULL_SUBPIXEL_TRIANGLES) ? VERDICT_NO_PIXEL : VERDICT_VISIBLE;
    // A triangle cannot be kept for later, so only the second pass's HZB, which is no guess, may hide one.
    if (push.pass != PASS_SECOND || !isOn(SWITCH_CULL_OCCLUDED_TRIANGLES)) return VERDICT_VISIBLE;
    float nearest = max(positions[corners.x].z, max(positions[corners.y].z, positions[corners.z].z));
    return isHidden(box.xy, box.zw, nearest * (1 + 4 * ROUNDING), 2) ? VERDICT_OCCLUDED : VERDICT_VISIBLE;
}

void emitCluster(uint slot) {
    uvec2 entry = visible_queue[slot];
    Cluster cluster = clusters[entry.y];
    InstanceRecord instance = instances[entry.x & VISIBLE_INSTANCE];
    mat4 toClip = localToClip(view.draw, instance);
    uint thread = gl_LocalInvocationIndex, threads = gl_WorkGroupSize.x;

    if (thread == 0) survivor_count = 0;
    [[dont_unroll]] for (uint vertex = thread; vertex < vertexCount(cluster); vertex += threads) {
        vec4 clip = transformPoint(toClip, positionOf(entry.y, cluster, vertex));
        ivec2 place = snap(clip);
        places[vertex] = place;
        positions[vertex] = hardwarePosition(clip, place);
    }
    barrier();

    [[dont_unroll]] for (uint triangle = thread; triangle < triangleCount(cluster); triangle += threads) {
        uvec3 corners = triangleOf(entry.y, cluster, triangle);
        uint verdict = testTriangle(corners, (entry.x & VISIBLE_DOUBLE_SIDED) != 0, isMirrored(instance));
        count(STAGE_TRIANGLES, verdict);
        if (verdict != VERDICT_VISIBLE) continue;
        survivors[atomicAdd(survivor_count, 1)] = corners.x | corners.y << 8 | corners.z << 16 | triangle << 24;
    }
    barrier();

    // Once, before any output, and within the declared limits: some devices hang otherwise.
    uint triangles = survivor_count, vertices = triangles == 0 ? 0 : vertexCount(cluster);
    SetMeshOutputsEXT(vertices, triangles);
    [[dont_unroll]] for (uint vertex = thread; vertex < vertices; vertex += threads) {
        gl_MeshVerticesEXT[vertex].gl_Position = positions[vertex];
    }
    [[dont_unroll]] for (uint survivor = thread; survivor < triangles; survivor += threads) {
        uvec4 fields = uvec4(survivors[survivor]) >> uvec4(0, 8, 16, 24) & 0xff;
        gl_PrimitiveTriangleIndicesEXT[survivor] = fields.xyz;
        out_id[survivor] = slot << PIXEL_TRIANGLE_BITS | fields.w;
    }
}
