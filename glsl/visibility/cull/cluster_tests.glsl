// The tests of a cluster that the LOD rule has chosen. The task shader runs them, or else the cluster cull.
#include "visibility/cull/box.glsl"
#include "visibility/cull/candidates.glsl"
#include "visibility/cull/lod.glsl"
#include "visibility/hzb/redrawn.glsl"

float ownErrorPixels(InstanceRecord instance, Cluster cluster) {
    uvec4 jointSet = jointsOfSourceGroup(instance, cluster);
    return errorPixels(view.cull, instance, cluster.lod_sphere, jointSet, ownError(cluster));
}

// Which side of a plane the eye is on survives any affine map, so the test is made in local space. There it is
// right under shear and uneven scale, which would bend the cone in the world.
bool facesAway(InstanceRecord instance, Cluster cluster) {
    vec4 cone = normalCone(cluster);
    vec3 axis = cone.xyz;
    float cutoff = cone.w;
    // A direction times the cofactors, over this, is that direction in local space.
    mat3 normalAxes = cofactors(instance);
    float volume = dot(normalAxes[0], instance.x_axis);
    bool isTooFlatToInvert = abs(volume) < 1e-4 * instance.scale;
    if (cutoff == 1 || isTooFlatToInvert) return false;

    // From the eye to the cluster; in perspective, to anywhere within `radius` of its middle.
    vec3 sight = view.cull.forward * normalAxes / volume;
    float radius = 0;
    if (isPerspective(view.cull)) {
        sight = boxCenter(cluster) + positionFrom(view.cull, instance) * normalAxes / volume;
        radius = length(boxExtent(cluster));
    }
    return dot(sight, axis) - radius * length(axis) > cutoff * length(sight) + abs(cutoff) * radius;
}

// The cone holds for a cluster that follows one joint, as if that were its instance. Between joints a face may turn
// any way.
bool facesAwayInPose(InstanceRecord instance, Cluster cluster, uvec4 jointSet) {
    if (isSkinned(instance)) {
        if (!isOneJoint(jointSet)) return false;
        mat3x4 joint = jointOf(instance, firstJoint(jointSet));
        if (determinant(axesOf(joint)) <= 0) return false;
        mat4x3 moved = axesOf(instance) * transpose(joint);
        instance.x_axis = moved[0];
        instance.y_axis = moved[1];
        instance.z_axis = moved[2];
        instance.position_low += moved[3];
    }
    return facesAway(instance, cluster);
}

// Adds a subgroup's clusters and their triangles to the frame's report.
void countDrawn(bool isDrawn, Cluster cluster, uint rasterizer) {
    // One sum gives both: a subgroup has at most 128 threads, so the clusters fit the low byte.
    const uint CLUSTER_BITS = 8;
    uint both = (triangleCount(cluster) << CLUSTER_BITS) | 1;
    [[unroll]] for (uint counted = RASTERIZER_SOFTWARE; counted <= RASTERIZER_HARDWARE; counted++) {
        uint sum = subgroupAdd((isDrawn && counted == rasterizer) ? both : 0);
        if (sum > 0 && subgroupElect()) {
            atomicAdd(scratch.counters.clusters[push.pass][counted], field(sum, 0, CLUSTER_BITS));
            atomicAdd(scratch.counters.triangles[push.pass][counted], sum >> CLUSTER_BITS);
        }
    }
}

// Whether to draw the cluster now. One that the first pass takes for hidden is kept for the second.
bool acceptCluster(ClusterItem item, InstanceRecord instance, Cluster cluster, uint rasterizer) {
    BindBox bound = boxOfCluster(instance, item.cluster, cluster);
    uint verdict = VERDICT_BACK_FACING;
    if (!isOn(SWITCH_CULL_CONES) || item.is_double_sided || !facesAwayInPose(instance, cluster, bound.joints)) {
        PixelBox reach;
        verdict = testBox(instance, bound, HZB_QUADS_FOR_CLUSTERS, reach);
        if (verdict == VERDICT_VISIBLE && push.pass == PASS_SECOND) markRedrawn(reach);
    }
    countVerdict(CULL_STAGE_CLUSTERS, verdict);
    bool isDrawn = verdict == VERDICT_VISIBLE;
    // Traversal may not ask for the finer group: this cluster's own depth can hide that group's box.
    if (isDrawn && item.is_too_coarse) {
        requestGroup(sourceGroup(instance, cluster), ownErrorPixels(instance, cluster));
        markProvisional(instance, bound);
    }

    uint kept = reserveSlot(PASS_SECOND, QUEUE_CANDIDATES, isKeptForSecondPass(verdict));
    if (kept != NO_SLOT) candidate_queue[kept] = packCandidate(item.owner, item.cluster);
    countDrawn(isDrawn, cluster, rasterizer);
    return isDrawn;
}
