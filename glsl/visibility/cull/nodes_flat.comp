// Every leaf that may hold the cut at once, a thread each. A leaf's own tests are the whole rule, and inner nodes only
// spare work. Unless meshes are both large and many, they spare less than the wait for each level costs.
#version 460
#include "visibility/cull/leaves.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

void main() {
    uint slot = slotToRead(QUEUE_NODES, DISPATCH_THREAD);
    if (slot == NO_SLOT) return;
    uint64_t item = node_queue[slot];
    node_queue[slot] = EMPTY_SLOT;
    passOn(item, visit(unpackLeafItem(item)));
}
