// A thread a candidate: applies the LOD rule, picks a rasterizer, and culls unless the task shader will.
#version 460
#include "visibility/cull/cluster_tests.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

uint rasterizerFor(InstanceRecord instance, uint index, Cluster cluster) {
    if (isinf(frame.threshold_pixels) || has(cluster, IS_SPLATS)) return RASTERIZER_SOFTWARE;
    if (frame.threshold_pixels == 0) return RASTERIZER_HARDWARE;

    // Hardware clips from snapped corners. Where a ground plane's corner is kilometres away, that snap tilts it by
    // centimetres under the eye. So software has these if it can: it takes the plane from the true corners.
    BindBox bound = boxOfCluster(instance, index, cluster);
    Box box = posedBox(instance, bound);
    Footprint footprint = footprintOf(view.draw, instance, box);
    if (footprint.crosses_near_plane || footprint.leaves_guard_band) {
        return isOn(SWITCH_TEXTBOOK_SOFTWARE) ? RASTERIZER_HARDWARE : RASTERIZER_SOFTWARE;
    }
    vec4 sphere = vec4(box.center, length(box.extent));
    // An edge between joints may stretch. Only the textbook rasterizer cannot draw one that is longer than expected.
    bool mayBeTooLong = isSkinned(instance) && !isOneJoint(bound.joints) && isOn(SWITCH_TEXTBOOK_SOFTWARE);
    float edgePixels = projectedPixels(view.draw, instance, sphere, mayBeTooLong ? 2 * sphere.w : longestEdge(cluster));
    // The hardware would fill all of a huge triangle for the sake of one dirty page; tiles go only where they must.
    if (CACHED && edgePixels > 4 * frame.page_side && !isOn(SWITCH_TEXTBOOK_SOFTWARE)) return RASTERIZER_SOFTWARE;
    return edgePixels < frame.threshold_pixels ? RASTERIZER_SOFTWARE : RASTERIZER_HARDWARE;
}

uint queueFor(ClusterItem item, Cluster cluster, uint rasterizer) {
    if (rasterizer == RASTERIZER_HARDWARE) return item.is_masked ? QUEUE_HARDWARE_MASKED : QUEUE_HARDWARE_OPAQUE;
    bool isTiny = max(vertexCount(cluster), triangleCount(cluster)) <= MAX_CLUSTER_TRIANGLES / TINY_CLUSTERS;
    if (isTiny && isOn(SWITCH_PACK_TINY_CLUSTERS)) return QUEUE_SOFTWARE_TINY;
    if (isOn(SWITCH_TEXTBOOK_SOFTWARE)) return QUEUE_SOFTWARE;
    if (has(cluster, IS_SPLATS)) return QUEUE_SOFTWARE_SPLATS;
    return (item.is_masked && push.is_light == 0) ? QUEUE_SOFTWARE_MASKED : QUEUE_SOFTWARE;
}

void main() {
    uint slot = slotToRead(QUEUE_CANDIDATES, DISPATCH_THREAD);
    if (slot == NO_SLOT) return;
    ClusterItem item = unpackClusterItem(candidate_queue[slot]);
    enterView(item.owner.view_index);
    InstanceRecord instance = instances[item.owner.instance];
    Cluster cluster = clusters[item.cluster];
    uint materialFlags = materials[materialOf(instance, cluster)].flags;
    item.is_masked = (materialFlags & (MATERIAL_MASK | MATERIAL_BLEND)) != 0;
    item.is_double_sided = (materialFlags & MATERIAL_DOUBLE_SIDED) != 0;

    // Traversal has found its parents too coarse. If it is too, it gives way to the group that it was made from.
    item.is_too_coarse = cluster.source_group != NO_GROUP && ownErrorPixels(instance, cluster) > allowedError();
    if (item.is_too_coarse && isResident(sourceGroup(instance, cluster))) {
        countVerdict(CULL_STAGE_CLUSTERS, VERDICT_WRONG_DETAIL);
        return;
    }

    uint rasterizer = rasterizerFor(instance, item.cluster, cluster);
    bool isLeftToTaskShader = rasterizer == RASTERIZER_HARDWARE && isOn(SWITCH_TASK_STAGE);
    if (!isLeftToTaskShader && !acceptCluster(item, instance, cluster, rasterizer)) return;

    // A subgroup reserves room in one queue at a time.
    uint chosen = queueFor(item, cluster, rasterizer);
    [[dont_unroll]] for (uint queues = subgroupOr(1u << chosen); queues != 0; queues &= queues - 1) {
        uint queue = findLSB(queues);
        uint visible = reserveSlot(push.pass, queue, queue == chosen);
        if (visible != NO_SLOT) visible_queue[visible] = packClusterItem(item);
    }
}
