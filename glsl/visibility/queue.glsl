// Bounded queues. Whoever pushes also writes the indirect arguments of whoever pops, so no pass exists only to
// count. An item that does not fit is not written but is counted: the host sees that, and grows the queue.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require

#include "resident/dispatch.glsl"
#include "visibility/view.glsl"

layout(push_constant) uniform PushBlock { PassPush push; };
layout(set = 1, binding = VIEW_BINDING_SCRATCH) buffer ScratchBlock { Scratch scratch; };

const uint NO_SLOT = 0xffffffffu;

uint divideUp(uint value, uint divisor) {
    return (value + divisor - 1) / divisor;
}

// Where item `index` of this pass's queue lies in its buffer, or NO_SLOT past its end.
uint slotToRead(uint queue, uint index) {
    Region region = frame.regions[push.pass][queue];
    uint queueLength = min(scratch.counters.queues[push.pass][queue].count, region.capacity);
    return index < queueLength ? region.start + index : NO_SLOT;
}

uint slotToWrite(uint pass, uint queue, uint index) {
    Region region = frame.regions[pass][queue];
    return index < region.capacity ? region.start + index : NO_SLOT;
}

// The same for as many of `count` items from `index` on as fit.
Region slotsToWrite(uint pass, uint queue, uint index, uint count) {
    Region region = frame.regions[pass][queue];
    return Region(region.start + index, min(count, region.capacity - min(index, region.capacity)));
}

bool isHardwareQueue(uint queue) {
    return queue == QUEUE_HARDWARE_OPAQUE || queue == QUEUE_HARDWARE_MASKED;
}

// Bins point at large triangles and segments.
bool isDispatchedOver(uint queue) {
    return queue != QUEUE_LARGE && queue != QUEUE_SEGMENTS && queue != QUEUE_MASKED_SEGMENTS;
}

// How many of a queue's items one workgroup pops.
uint itemsAGroup(uint queue) {
    if (isHardwareQueue(queue)) return frame.draw_group_items;
    if (queue == QUEUE_SOFTWARE || queue == QUEUE_SOFTWARE_MASKED || queue == QUEUE_SOFTWARE_SPLATS) return 1;
    if (queue == QUEUE_BINS || queue == QUEUE_COSTLY_BINS) return 1;
    return queue == QUEUE_SOFTWARE_TINY ? TINY_CLUSTERS : CULL_GROUP_SIZE;
}

#define GROUPS_OF(pass, queue) scratch.counters.queues[pass][queue].groups

// Widens a dispatch from `before` workgroups to `after`.
void growDispatch(uint pass, uint queue, uint before, uint after) {
    uint rows = divideUp(after, DISPATCH_ROW);
    if (before == 0) GROUPS_OF(pass, queue)[2] = 1;
    if (before < DISPATCH_ROW) atomicMax(GROUPS_OF(pass, queue)[0], min(after, DISPATCH_ROW));
    if (rows > divideUp(before, DISPATCH_ROW)) atomicMax(GROUPS_OF(pass, queue)[1], rows);
}

// The same for draws, each of which takes DRAW_GROUPS workgroups, or as many instances of a vertex shader.
void growDraws(uint pass, uint queue, uint before, uint after) {
    uint list = queue - QUEUE_HARDWARE_OPAQUE;
    // VkDrawIndirectCommand starts with vertices and instances; the one for mesh tasks has groups in X, Y and Z.
    uint growingWord = isOn(SWITCH_VERTEX_STAGE) ? 1 : 0;
    [[dont_unroll]] for (uint draw = before / DRAW_GROUPS; draw * DRAW_GROUPS < after; draw++) {
        atomicMax(scratch.draws[pass][list][draw].words[growingWord], min(after - draw * DRAW_GROUPS, DRAW_GROUPS));
        bool isNew = draw * DRAW_GROUPS >= before;
        if (!isNew) continue;
        atomicMax(GROUPS_OF(pass, queue)[0], draw + 1); // the count of draws
        if (isOn(SWITCH_VERTEX_STAGE)) {
            scratch.draws[pass][list][draw].words[0] = 3 * MAX_CLUSTER_TRIANGLES;
        } else {
            scratch.draws[pass][list][draw].words[1] = 1;
            scratch.draws[pass][list][draw].words[2] = 1;
        }
    }
}

// Makes room for a subgroup's `total` items with one atomic, and returns the index of the first.
// All threads of the subgroup that arrive together must name the same queue. They must also come together again
// after the `if`. Where the device can promise that, src/gpu/spirv.rs asks it to; elsewhere it is taken on trust.
uint reserveTogether(uint pass, uint queue, uint total) {
    uint first = 0;
    if (total > 0 && subgroupElect()) {
        first = atomicAdd(scratch.counters.queues[pass][queue].count, total);
        uint end = min(first + total, frame.regions[pass][queue].capacity);
        uint groupsBefore = divideUp(first, itemsAGroup(queue));
        uint groupsAfter = divideUp(end, itemsAGroup(queue));
        if (groupsAfter > groupsBefore && isDispatchedOver(queue)) {
            if (isHardwareQueue(queue)) {
                growDraws(pass, queue, groupsBefore, groupsAfter);
            } else {
                growDispatch(pass, queue, groupsBefore, groupsAfter);
            }
        }
    }
    return subgroupBroadcastFirst(first);
}

// The index of the first of this thread's `count` items.
uint reserve(uint pass, uint queue, uint count) {
    return reserveTogether(pass, queue, subgroupAdd(count)) + subgroupExclusiveAdd(count);
}

// The slots for as many of this thread's `count` items as fit.
Region reserveSlots(uint pass, uint queue, uint count) {
    return slotsToWrite(pass, queue, reserve(pass, queue, count), count);
}

// The slot for one item, or NO_SLOT if it is not wanted or does not fit.
uint reserveSlot(uint pass, uint queue, bool isWanted) {
    uvec4 wanting = subgroupBallot(isWanted);
    if (wanting == uvec4(0)) return NO_SLOT;
    uint first = reserveTogether(pass, queue, subgroupBallotBitCount(wanting));
    uint index = first + subgroupBallotExclusiveBitCount(wanting);
    return isWanted ? slotToWrite(pass, queue, index) : NO_SLOT;
}
