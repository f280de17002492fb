// Applies this frame's moves, a thread each, and keeps what they replace for tests against the last frame's HZB.
#version 460
#include "queue.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

layout(binding = BINDING_MOVES) readonly buffer MoveBlock { InstanceRecord moves[]; };
layout(binding = BINDING_INSTANCES) buffer CurrentBlock { InstanceRecord current[]; };
layout(binding = BINDING_PREVIOUS_INSTANCES) writeonly buffer ReplacedBlock { InstanceRecord replaced[]; };

void main() {
    uint move = DISPATCH_THREAD, moveCount = push.argument;
    if (move >= moveCount) return;
    InstanceRecord moved = moves[move];
    uint instance = moved.link;
    moved.link = move;
    replaced[move] = current[instance];
    current[instance] = moved;
}
