// For flat traversal. A mesh's leaves are listed from coarse to fine, so those that may hold an instance's cut are one
// range of that list. A far instance has a leaf or two, and one that the eye is near has them all.
#include "visibility/cull/traverse.glsl"

// Queueing a longer range is shared among a subgroup's threads.
const uint SHORT_RANGE = 8;
// A range starts at most this far down the list. Each level has twice the leaves of the one above, so that spares far
// instances most of their work, and would spare near ones little.
const uint MOST_SKIPPED_LEAVES = 16;

// In `leaves`.
struct LeafRange {
    uint first;
    uint count;
};

const LeafRange NO_LEAVES = LeafRange(0, 0);

// An item of the node queue has a leaf's place in the list where others have a child.
uint64_t packLeafItem(ViewInstance owner, uint leaf) {
    return joinWords(leaf, packViewInstance(owner) + 1);
}

NodeItem unpackLeafItem(uint64_t packed) {
    return unpackNodeItem(joinWords(leaves[highWord(packed)].child, lowWord(packed)));
}

// The two tests of `mayHoldCut`, for the sphere of the whole mesh.
LeafRange leavesThatMayHoldCut(InstanceRecord instance, MeshRecord mesh) {
    float mostPixelsAUnit = mostErrorPixels(view.cull, instance, mesh.lod_sphere, LEEWAY);
    float leastPixelsAUnit = leastProjectedPixels(view.cull, instance, mesh.lod_sphere, 1 / LEEWAY);

    // A binary search for the first leaf whose parents are fine enough.
    uint end = mesh.first_leaf;
    uint limit = mesh.first_leaf + mesh.leaf_count;
    [[dont_unroll]] while (end < limit) {
        uint middle = (end + limit) / 2;
        uint errors = leaves[middle].errors;
        if (holdsRoots(errors) || unpackHalf2x16(errors).y * mostPixelsAUnit > allowedError()) {
            end = middle + 1;
        } else {
            limit = middle;
        }
    }

    uint first = mesh.first_leaf;
    [[dont_unroll]] for (; first < min(end, mesh.first_leaf + MOST_SKIPPED_LEAVES); first++) {
        LeafRecord leaf = leaves[first];
        bool isTooCoarse = unpackHalf2x16(leaf.errors).x * leastPixelsAUnit > allowedError();
        if (!isTooCoarse || !isRefined(leaf.child)) break;
    }
    return LeafRange(first, end - first);
}

// Writes every `step`th leaf of a range from the `start`th, as the queue's items from `index` on.
void writeLeaves(uint index, ViewInstance owner, LeafRange range, uint start, uint step) {
    Region slots = slotsToWrite(push.pass, QUEUE_NODES, index, range.count);
    [[dont_unroll]] for (uint leaf = start; leaf < slots.capacity; leaf += step) {
        node_queue[slots.start + leaf] = packLeafItem(owner, range.first + leaf);
    }
}

// Threads that have no leaves are to come here too, and help the others.
void queueLeaves(ViewInstance owner, LeafRange range) {
    uint index = reserve(push.pass, QUEUE_NODES, range.count);
    bool isWaiting = range.count > SHORT_RANGE;
    if (!isWaiting) writeLeaves(index, owner, range, 0, 1);

    uvec4 helpers = subgroupBallot(true);
    [[dont_unroll]] while (subgroupAny(isWaiting)) {
        bool hasTurn = gl_SubgroupInvocationID == subgroupBallotFindLSB(subgroupBallot(isWaiting));
        // A broadcast from a thread that is not known beforehand is an optional feature.
        uvec4 job = subgroupMax(hasTurn ? uvec4(index, packViewInstance(owner), range.first, range.count) : uvec4(0));
        writeLeaves(job.x, unpackViewInstance(job.y), LeafRange(job.z, job.w), subgroupBallotExclusiveBitCount(helpers),
                    subgroupBallotBitCount(helpers));
        isWaiting = isWaiting && !hasTurn;
    }
}
