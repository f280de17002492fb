// The tests of a cluster that the LOD rule has chosen. The task shader runs them, or else the cluster cull.
#ifndef CULL_CLUSTER_GLSL
#define CULL_CLUSTER_GLSL

#include "cluster.glsl"
#include "cull.glsl"
#include "lod.glsl"
#include "queue.glsl"

// A cluster that is wrongly kept costs far more than a closer look at the HZB.
const int CLUSTER_QUADS = 4;

const uint SOFTWARE = 0, HARDWARE = 1;

float ownErrorPixels(InstanceRecord instance, Cluster cluster) {
    return projectedPixels(instance, cluster.lod_sphere, unpackHalf2x16(cluster.center_errors.tag).x);
}

uint sourceGroup(InstanceRecord instance, Cluster cluster) {
    return meshes[instance.mesh].first_group + cluster.source_group;
}

// Which side of a plane the eye is on survives any affine map, so the test is made in local space. There it is
// right under shear and uneven scale, which would bend the cone in the world.
bool facesAway(InstanceRecord instance, Cluster cluster) {
    vec4 cone = unpackSnorm4x8(cluster.extent_cone.tag);
    mat3 normalAxes = cofactors(instance);
    float volume = dot(normalAxes[0], instance.x_axis);
    if (cone.w == 1 || abs(volume) < 1e-4 * instance.scale) return false; // no cone, or too flat to invert
    vec3 sight = view.cull.forward * normalAxes / volume;
    float radius = 0;
    if (isPerspective(view.cull)) {
        sight = cluster.center_errors.vector + positionFrom(view.cull, instance) * normalAxes / volume;
        radius = length(cluster.extent_cone.vector);
    }
    return dot(sight, cone.xyz) - radius * length(cone.xyz) > cone.w * length(sight) + abs(cone.w) * radius;
}

// Whether to draw the cluster now. If so it is counted; if it is only guessed to be hidden it is kept.
bool acceptCluster(uvec2 entry, InstanceRecord instance, Cluster cluster, uint rasterizer) {
    bool hasBack = isOn(SWITCH_CULL_CONES) && (entry.x & VISIBLE_DOUBLE_SIDED) == 0;
    uint verdict = hasBack && facesAway(instance, cluster)
                       ? VERDICT_BACK_FACING
                       : testBox(instance, cluster.center_errors.vector, cluster.extent_cone.vector, CLUSTER_QUADS);
    count(STAGE_CLUSTERS, verdict);
    bool isDrawn = verdict == VERDICT_VISIBLE;
    // Traversal may not ask for the finer group: this cluster's own depth can hide that group's box.
    if (isDrawn && (entry.x & VISIBLE_TOO_COARSE) != 0)
        request(sourceGroup(instance, cluster), ownErrorPixels(instance, cluster));

    uint kept = reserveSlot(PASS_SECOND, QUEUE_CANDIDATES, isKeptForSecondPass(verdict));
    if (kept != NO_SLOT) candidate_queue[kept] = uvec2(entry.x & VISIBLE_INSTANCE, entry.y);

    [[unroll]] for (uint side = SOFTWARE; side <= HARDWARE; side++) {
        uint sum = subgroupAdd(isDrawn && side == rasterizer ? triangleCount(cluster) << 8 | 1 : 0);
        if (sum > 0 && subgroupElect()) {
            atomicAdd(scratch.counters.clusters[push.pass][side], sum & 0xff);
            atomicAdd(scratch.counters.triangles[push.pass][side], sum >> 8);
        }
    }
    return isDrawn;
}

#endif
