// Bounded queues. Whoever pushes also writes the indirect arguments of whoever pops, so no pass exists only to
// count. An item that does not fit is not written but is counted: the host sees that, and grows the queue.
#ifndef QUEUE_GLSL
#define QUEUE_GLSL

#include "bindings.glsl"

const uint NO_SLOT = 0xffffffffu;

uint divideUp(uint value, uint divisor) {
    return (value + divisor - 1) / divisor;
}

uint queueLength(uint pass, uint queue) {
    return min(scratch.counters.queues[pass][queue].count, view.regions[pass][queue].capacity);
}

// Where item `index` of this pass's queue lies, or NO_SLOT past its end.
uint slotToRead(uint queue, uint index) {
    return index < queueLength(push.pass, queue) ? view.regions[push.pass][queue].start + index : NO_SLOT;
}

uint slotToWrite(uint pass, uint queue, uint index) {
    Region region = view.regions[pass][queue];
    return index < region.capacity ? region.start + index : NO_SLOT;
}

// Widens a dispatch from `before` workgroups to `after`.
void growDispatch(uint pass, uint queue, uint before, uint after) {
    if (before == 0) scratch.counters.queues[pass][queue].groups[2] = 1;
    if (before < DISPATCH_ROW) atomicMax(scratch.counters.queues[pass][queue].groups[0], min(after, DISPATCH_ROW));
    uint rows = divideUp(after, DISPATCH_ROW);
    if (rows > divideUp(before, DISPATCH_ROW)) atomicMax(scratch.counters.queues[pass][queue].groups[1], rows);
}

// The same for draws, each of which takes DRAW_GROUPS workgroups, or as many instances of a vertex shader.
void growDraws(uint pass, uint queue, uint before, uint after) {
    uint bin = queue - QUEUE_HARDWARE_OPAQUE;
    [[dont_unroll]] for (uint draw = before / DRAW_GROUPS; draw * DRAW_GROUPS < after; draw++) {
        uint groups = min(after - draw * DRAW_GROUPS, DRAW_GROUPS);
        atomicMax(scratch.draws[pass][bin][draw].words[isOn(SWITCH_VERTEX_STAGE) ? 1 : 0], groups);
        if (draw * DRAW_GROUPS < before) continue;
        atomicMax(scratch.counters.queues[pass][queue].groups[0], draw + 1);
        if (isOn(SWITCH_VERTEX_STAGE)) {
            scratch.draws[pass][bin][draw].words[0] = 3 * MAX_CLUSTER_TRIANGLES;
        } else {
            scratch.draws[pass][bin][draw].words[1] = 1;
            scratch.draws[pass][bin][draw].words[2] = 1;
        }
    }
}

// Makes room for a subgroup's `total` items with one atomic, and returns the index of the first.
// All threads of the subgroup that arrive together must name the same queue. They must also come together
// again after the `if`. Where the device can promise that, src/gpu/spirv.rs asks it to; elsewhere it is taken on trust.
uint reserveTogether(uint pass, uint queue, uint total) {
    uint first = 0;
    if (total > 0 && subgroupElect()) {
        first = atomicAdd(scratch.counters.queues[pass][queue].count, total);
        bool isDrawn = queue == QUEUE_HARDWARE_OPAQUE || queue == QUEUE_HARDWARE_MASKED;
        bool isGroupEach = queue == QUEUE_SOFTWARE || queue == QUEUE_BINS;
        uint groupItems = isDrawn                        ? view.draw_group_items
                          : isGroupEach                  ? 1
                          : queue == QUEUE_SOFTWARE_TINY ? TINY_CLUSTERS
                                                         : CULL_GROUP_SIZE;
        uint before = divideUp(first, groupItems);
        uint after = divideUp(min(first + total, view.regions[pass][queue].capacity), groupItems);
        if (after > before && isDrawn) growDraws(pass, queue, before, after);
        if (after > before && !isDrawn && queue != QUEUE_LARGE) growDispatch(pass, queue, before, after);
    }
    return subgroupBroadcastFirst(first);
}

// The index of the first of this thread's `count` items.
uint reserve(uint pass, uint queue, uint count) {
    return reserveTogether(pass, queue, subgroupAdd(count)) + subgroupExclusiveAdd(count);
}

// The slot for one item, or NO_SLOT if it is not `wanted` or does not fit.
uint reserveSlot(uint pass, uint queue, bool wanted) {
    uvec4 wanting = subgroupBallot(wanted);
    if (wanting == uvec4(0)) return NO_SLOT;
    uint index =
        reserveTogether(pass, queue, subgroupBallotBitCount(wanting)) + subgroupBallotExclusiveBitCount(wanting);
    return wanted ? slotToWrite(pass, queue, index) : NO_SLOT;
}

#define DISPATCH_GROUP (gl_WorkGroupID.y * DISPATCH_ROW + gl_WorkGroupID.x)
#define DISPATCH_THREAD (DISPATCH_GROUP * gl_WorkGroupSize.x + gl_LocalInvocationIndex)

#endif
