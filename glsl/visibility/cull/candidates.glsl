// The candidates: the clusters of the leaves that traversal has reached.
#include "visibility/queue.glsl"
#include "visibility/visible.glsl"

layout(set = 1, binding = VIEW_BINDING_CANDIDATE_QUEUE) restrict buffer CandidateBlock { uvec2 candidate_queue[]; };

void queueCandidates(ViewInstance owner, uint firstCluster, uint count) {
    Region slots = reserveSlots(push.pass, QUEUE_CANDIDATES, count);
    for (uint cluster = 0; cluster < slots.capacity; cluster++) {
        candidate_queue[slots.start + cluster] = packCandidate(owner, firstCluster + cluster);
    }
}
