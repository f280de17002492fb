// A thread an instance: tests its box, and queues the children of its mesh's root.
#version 460
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// A bit for each instance: whether the last frame's second pass found it visible.
layout(binding = BINDING_HISTORY) restrict buffer HistoryBlock { uint history[]; };

// A coarse prepass takes instances that are at least this many pixels wide: smaller ones hide too little.
const float LEAST_OCCLUDER_PIXELS = 4;

bool hidesEnough(InstanceRecord instance, vec3 extent) {
    if (isOn(SWITCH_OCCLUDERS)) return (instance.flags & INSTANCE_OCCLUDER) != 0;
    float radius = length(extent);
    return projectedPixels(instance, vec4(0, 0, 0, radius), 2 * radius) >= LEAST_OCCLUDER_PIXELS;
}

void main() {
    uint index = DISPATCH_THREAD;
    if (push.pass == PASS_SECOND && !isOn(SWITCH_HISTORY)) {
        uint slot = slotToRead(QUEUE_INSTANCES, index);
        index = slot == NO_SLOT ? NO_SLOT : instance_queue[slot];
    }
    if (index >= view.instance_count) return;
    InstanceRecord instance = instances[index];
    if ((instance.flags & INSTANCE_ALIVE) == 0) return;
    MeshRecord mesh = meshes[instance.mesh];
    if (push.pass == PASS_PRE && !hidesEnough(instance, mesh.extent)) return;

    uint verdict = testBox(instance, vec3(0), mesh.extent, 2);
    bool isDrawn = verdict == VERDICT_VISIBLE;
    if (isOn(SWITCH_HISTORY)) {
        uint bit = 1u << index % 32;
        bool wasVisible = (history[index / 32] & bit) != 0;
        if (push.pass == PASS_SECOND && wasVisible != isDrawn) atomicXor(history[index / 32], bit);
        if (push.pass == PASS_SECOND && wasVisible) return; // the first pass has drawn it
        if (push.pass == PASS_FIRST && !wasVisible && isDrawn) {
            verdict = VERDICT_OCCLUDED;
            isDrawn = false;
        }
    } else {
        uint kept = reserveSlot(PASS_SECOND, QUEUE_INSTANCES, isKeptForSecondPass(verdict));
        if (kept != NO_SLOT) instance_queue[kept] = index;
    }
    count(STAGE_INSTANCES, verdict);

    // A far instance wants one child of its root. With a million of them, the other three must not be queued.
    uint children = 0;
    [[dont_unroll]] for (uint lane = 0; isDrawn && lane < NODE_WIDTH; lane++) {
        float parentPixels;
        if (hasWantedDetail(instance, mesh.first_node, lane, parentPixels)) children |= 1 << lane;
    }
    writeChildren(QUEUE_NODES, reserve(push.pass, QUEUE_NODES, bitCount(children)), index, mesh.first_node, children);
}
