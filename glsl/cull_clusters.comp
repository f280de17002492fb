// A thread a candidate: applies the LOD rule, picks a rasterizer, and culls unless the task shader will.
#version 460
#include "cull_cluster.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

uint rasterizerFor(InstanceRecord instance, Cluster cluster) {
    if (isinf(view.software_pixels) || has(cluster, IS_SPLATS)) return SOFTWARE;
    if (view.software_pixels == 0) return HARDWARE;
    // Hardware would clip from snapped corners. Where a ground plane's corner is kilometres away, that snap tilts
    // it by centimetres under the eye; software takes the plane from the true corners.
    vec3 center = cluster.center_errors.vector, extent = cluster.extent_cone.vector;
    Footprint footprint = footprintOf(localToClip(view.cull, instance), center, extent);
    if (footprint.crossesNearPlane || footprint.leavesGuardBand) return SOFTWARE;
    float longestEdge =
        projectedPixels(instance, vec4(center, length(extent)), unpackHalf2x16(cluster.center_errors.tag).y);
    return longestEdge < view.software_pixels ? SOFTWARE : HARDWARE;
}

void main() {
    uint slot = slotToRead(QUEUE_CANDIDATES, DISPATCH_THREAD);
    if (slot == NO_SLOT) return;
    uvec2 entry = candidate_queue[slot];
    InstanceRecord instance = instances[entry.x];
    Cluster cluster = clusters[entry.y];
    uint material = materials[materialOf(instance, cluster)].flags;

    if (cluster.source_group != NO_GROUP && ownErrorPixels(instance, cluster) > allowedError()) {
        if ((group_states[sourceGroup(instance, cluster)] & GROUP_RESIDENT) != 0) {
            count(STAGE_CLUSTERS, VERDICT_WRONG_DETAIL);
            return;
        }
        entry.x |= VISIBLE_TOO_COARSE;
    }
    bool isMasked = (material & (MATERIAL_MASK | MATERIAL_BLEND)) != 0;
    entry.x |= (isMasked ? VISIBLE_MASKED : 0) | ((material & MATERIAL_DOUBLE_SIDED) != 0 ? VISIBLE_DOUBLE_SIDED : 0);

    uint rasterizer = rasterizerFor(instance, cluster);
    bool isLeftToTask = rasterizer == HARDWARE && isOn(SWITCH_TASK_STAGE);
    if (!isLeftToTask && !acceptCluster(entry, instance, cluster, rasterizer)) return;

    bool isTiny = isOn(SWITCH_PACK_TINY_CLUSTERS) &&
                  max(vertexCount(cluster), triangleCount(cluster)) <= MAX_CLUSTER_TRIANGLES / TINY_CLUSTERS;
    uint chosen = rasterizer == SOFTWARE ? (isTiny ? QUEUE_SOFTWARE_TINY : QUEUE_SOFTWARE)
                                         : (isMasked ? QUEUE_HARDWARE_MASKED : QUEUE_HARDWARE_OPAQUE);
    [[unroll]] for (uint queue = QUEUE_SOFTWARE; queue <= QUEUE_HARDWARE_MASKED; queue++) {
        uint visible = reserveSlot(push.pass, queue, queue == chosen);
        if (visible != NO_SLOT) visible_queue[visible] = entry;
    }
}
