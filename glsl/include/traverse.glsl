// One step down the hierarchy: a thread takes one child of one node of one instance.
#ifndef TRAVERSE_GLSL
#define TRAVERSE_GLSL

#include "cull.glsl"
#include "lod.glsl"
#include "queue.glsl"

// An inner node's sphere is not its groups' own, so its tests lean towards a visit by more than rounding can undo.
const float LEEWAY = 1.002;

// An item of the node queue. It is never zero, and whoever takes it leaves a zero: that marks a slot as empty.
uint64_t nodeItem(uint instance, uint child) {
    return packUint2x32(uvec2(instance + 1, child));
}

const uint ALL_CHILDREN = (1 << NODE_WIDTH) - 1;

// Writes those children of `node` whose bits are set, from `index` on.
void writeChildren(uint queue, uint index, uint instance, uint node, uint children) {
    [[unroll]] for (uint lane = 0; lane < NODE_WIDTH; lane++) {
        if ((children >> lane & 1) == 0) continue;
        uint slot = slotToWrite(push.pass, queue, index++);
        // Atomic, since a persistent worker may be watching the slot.
        if (slot != NO_SLOT) atomicExchange(node_queue[slot], nodeItem(instance, node * NODE_WIDTH + lane));
    }
}

// Whether the cut runs through a child, and the pixels of error that its parents would show.
bool hasWantedDetail(InstanceRecord instance, uint node, uint lane, out float parentPixels) {
    vec4 sphere = nodes[node].lod_spheres[lane];
    uint halves = nodes[node].centers_errors[lane].tag;
    vec2 errors = unpackHalf2x16(halves);
    bool isLeaf = nodes[node].parts[lane] != 0,
         isRefined = (child_states[node * NODE_WIDTH + lane] & CHILD_REFINED) != 0;
    parentPixels = projectedPixels(instance, sphere, errors.y);
    bool isParentTooCoarse =
        halves >> 16 == ROOT_PARENT_ERROR || (isLeaf ? parentPixels : parentPixels * LEEWAY) > allowedError();
    return isParentTooCoarse &&
           !(isRefined && leastProjectedPixels(instance, sphere, errors.x) > allowedError() * LEEWAY);
}

struct Visit {
    uint instance;
    uint node; // to descend into, or NO_SLOT
    uint first_cluster, cluster_count; // of a leaf that was reached
    bool is_kept;
};

const Visit NO_VISIT = Visit(0, NO_SLOT, 0, 0, false);

Visit visit(uint64_t item) {
    Visit result = NO_VISIT;
    result.instance = uint(item) - 1;
    uint child = uint(item >> 32), node = child / NODE_WIDTH, lane = child % NODE_WIDTH;
    InstanceRecord instance = instances[result.instance];
    Tagged center = nodes[node].centers_errors[lane], extent = nodes[node].extents_children[lane];
    uint clusterCount = nodes[node].parts[lane] & 0x1ff, group = child_states[child] >> CHILD_GROUP_SHIFT;
    if (center.tag == 0) return result; // an unused child

    float parentPixels;
    bool isWanted = hasWantedDetail(instance, node, lane, parentPixels);
    uint verdict = isWanted ? testBox(instance, center.vector, extent.vector, 2) : VERDICT_WRONG_DETAIL;
    count(STAGE_NODES, verdict);
    result.is_kept = isKeptForSecondPass(verdict);
    if (verdict != VERDICT_VISIBLE) return result;

    MeshRecord mesh = meshes[instance.mesh];
    if (clusterCount == 0) {
        result.node = mesh.first_node + extent.tag;
        return result;
    }
    result.first_cluster = first_cluster_of_page[mesh.first_page + (extent.tag >> 8)] + (extent.tag & 0xff);
    result.cluster_count = (group_states[group] & GROUP_RESIDENT) != 0 ? clusterCount : 0;
    if (center.tag >> 16 != ROOT_PARENT_ERROR) request(group, parentPixels);
    return result;
}

// Queues a leaf's clusters, or keeps a hidden child for the second pass.
void passOn(uint64_t item, Visit visited) {
    uint kept = reserveSlot(PASS_SECOND, QUEUE_NODES, visited.is_kept);
    if (kept != NO_SLOT) node_queue[kept] = item;

    uint first = reserve(push.pass, QUEUE_CANDIDATES, visited.cluster_count);
    [[dont_unroll]] for (uint cluster = 0; cluster < visited.cluster_count; cluster++) {
        uint slot = slotToWrite(push.pass, QUEUE_CANDIDATES, first + cluster);
        if (slot != NO_SLOT) candidate_queue[slot] = uvec2(visited.instance, visited.first_cluster + cluster);
    }
}

#endif
