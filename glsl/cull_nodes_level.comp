// One level of the hierarchy: reads that level's queue, and fills the next one's.
#version 460
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

void main() {
    uint queue = QUEUE_NODES + push.argument;
    uint slot = slotToRead(queue, DISPATCH_THREAD);
    if (slot == NO_SLOT) return;
    uint64_t item = node_queue[slot];
    node_queue[slot] = 0;

    Visit visited = visit(item);
    uint first = reserve(push.pass, queue + 1, visited.node == NO_SLOT ? 0 : NODE_WIDTH);
    if (visited.node != NO_SLOT) writeChildren(queue + 1, first, visited.instance, visited.node, ALL_CHILDREN);
    passOn(item, visited);
}
