// A thread for each instance in each view: tests its box, and queues the children of its mesh's root, or for flat
// traversal the leaves that may hold its cut.
#version 460
#include "visibility/cull/leaves.glsl"
#include "visibility/cull/occluders.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// What the first pass hid.
layout(set = 1, binding = VIEW_BINDING_INSTANCE_QUEUE) restrict buffer HiddenBlock { uint instance_queue[]; };
// A bit for each instance in each view: whether the last frame's second pass found it visible.
layout(set = 1, binding = VIEW_BINDING_HISTORY) restrict buffer HistoryBlock { uint history[]; };

// False if there is none for this thread. An early return here, round the first read of `frame`, crashes lavapipe 26.2.
bool takeInstance(out ViewInstance owner) {
    owner = ViewInstance(MANY_VIEWS ? gl_WorkGroupID.z : 0, DISPATCH_THREAD);
    bool exists = owner.instance < frame.instance_count;
    if (push.pass == PASS_SECOND && !isOn(SWITCH_HISTORY)) {
        uint slot = slotToRead(QUEUE_INSTANCES, DISPATCH_THREAD);
        exists = slot != NO_SLOT;
        if (exists) owner = unpackViewInstance(instance_queue[slot]);
    }
    return exists;
}

// Whether to traverse it now. One that the first pass takes for hidden is left to the second.
bool acceptInstance(ViewInstance owner, InstanceRecord instance) {
    uint verdict = testBox(instance, boxOfMesh(instance), HZB_QUADS);
    if (isOn(SWITCH_HISTORY)) {
        uint word = view_index * frame.history_words + owner.instance / 32;
        uint bit = owner.instance % 32;
        bool wasVisible = isBitSet(history[word], bit);
        bool isVisible = verdict == VERDICT_VISIBLE;
        if (push.pass == PASS_SECOND) {
            if (wasVisible != isVisible) atomicXor(history[word], 1u << bit);
            if (wasVisible) return false; // the first pass has drawn it
        } else if (isVisible && !wasVisible) {
            verdict = VERDICT_OCCLUDED;
        }
    } else {
        uint kept = reserveSlot(PASS_SECOND, QUEUE_INSTANCES, isKeptForSecondPass(verdict));
        if (kept != NO_SLOT) instance_queue[kept] = packViewInstance(owner);
    }
    countVerdict(CULL_STAGE_INSTANCES, verdict);
    return verdict == VERDICT_VISIBLE;
}

void main() {
    ViewInstance owner;
    InstanceRecord instance;
    bool isAccepted = false;
    if (takeInstance(owner)) {
        enterView(owner.view_index);
        instance = instances[owner.instance];
        isAccepted = isInPass(instance) && acceptInstance(owner, instance);
    }
    if (!subgroupAny(isAccepted)) return;

    if (isOn(SWITCH_FLAT_TRAVERSAL)) {
        LeafRange range = NO_LEAVES;
        if (isAccepted) range = leavesThatMayHoldCut(instance, meshes[instance.mesh]);
        queueLeaves(owner, range);
    } else if (isAccepted) {
        uint root = meshes[instance.mesh].first_node;
        uint lanes = wantedLanes(instance, root);
        writeChildren(QUEUE_NODES, reserve(push.pass, QUEUE_NODES, bitCount(lanes)), owner, root, lanes);
    }
}
