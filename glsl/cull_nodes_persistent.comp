// The whole hierarchy in one dispatch. Each subgroup is a worker on one shared queue: its threads claim slots,
// watch them until an item arrives, and push what they find onto the same queue.
//
// A worker may wait for another's write, and Vulkan does not promise that the other will run. So every wait is
// bounded, and the host counts work left undone as an overflow.
#version 460
#include "traverse.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

// A QueueState as the workers see it: `count` and `finished` change together, so when they are equal all is done.
struct SharedState {
    uint64_t count_finished;
    uint claimed;
    uint rest[29];
};
layout(binding = BINDING_COUNTERS) coherent volatile buffer SharedBlock {
    SharedState states[PASS_COUNT][QUEUE_COUNT];
};
#define STATE states[push.pass][QUEUE_NODES]

// Lavapipe ends a shader's loops after 65,535 turns in all, so a worker stops claiming well before that.
const uint CLAIMING_TURNS = 1024;
const uint ALL_TURNS = 1 << 20;
// A worker that holds no slot may leave: whoever pushes more work will see it.
const uint IDLE_TURNS = 64;

void main() {
    Region region = view.regions[push.pass][QUEUE_NODES];
    uint held = NO_SLOT, idleTurns = 0, busyTurns = 0;

    for (uint turn = 0; turn < ALL_TURNS; turn++) {
        uint64_t item = held == NO_SLOT ? 0 : atomicExchange(node_queue[region.start + held], 0);
        bool hasItem = item != 0;
        if (subgroupAny(hasItem)) {
            Visit visited = NO_VISIT;
            if (hasItem) {
                visited = visit(item);
                held = NO_SLOT;
            }
            uint children = visited.node == NO_SLOT ? 0 : NODE_WIDTH, first = 0;
            uvec2 pushedFinished = subgroupAdd(uvec2(children, hasItem));
            if (subgroupElect()) first = uint(atomicAdd(STATE.count_finished, packUint2x32(pushedFinished)));
            first = subgroupBroadcastFirst(first) + subgroupExclusiveAdd(children);
            if (children > 0) writeChildren(QUEUE_NODES, first, visited.instance, visited.node, ALL_CHILDREN);
            passOn(item, visited);
            idleTurns = 0;
            busyTurns++;
        }

        uvec3 state = subgroupBroadcastFirst(uvec3(unpackUint2x32(STATE.count_finished), STATE.claimed));
        uint length = min(state.x, region.capacity);
        if (state.y >= length) break;

        // Claim only what seems to be there. Two workers may see the same items; the later one then holds slots
        // that future pushes will fill.
        uvec4 free = subgroupBallot(held == NO_SLOT);
        uint wanted = busyTurns < CLAIMING_TURNS ? min(subgroupBallotBitCount(free), length - min(state.z, length)) : 0;
        if (wanted > 0) {
            uint first = 0, rank = subgroupBallotExclusiveBitCount(free);
            if (subgroupElect()) first = atomicAdd(STATE.claimed, wanted);
            first = subgroupBroadcastFirst(first);
            if (held == NO_SLOT && rank < wanted && first + rank < region.capacity) held = first + rank;
        } else if (subgroupAll(held == NO_SLOT) && ++idleTurns > IDLE_TURNS) {
            break;
        }
    }
}
