// Flat traversal of a small scene: a thread for every leaf of every instance in every view. Culling the instances first
// would spare less than the wait for that step costs. What it keeps for the second pass, nodes_flat.comp takes.
#version 460
#include "visibility/cull/leaves.glsl"
#include "visibility/cull/occluders.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;

void main() {
    ViewInstance owner = ViewInstance(MANY_VIEWS ? gl_WorkGroupID.z : 0, DISPATCH_THREAD / frame.most_leaves);
    uint leaf = DISPATCH_THREAD % frame.most_leaves;
    if (owner.instance >= frame.instance_count) return;
    enterView(owner.view_index);
    InstanceRecord instance = instances[owner.instance];
    if (!isInPass(instance)) return;
    if (leaf == 0) countVerdict(CULL_STAGE_INSTANCES, VERDICT_VISIBLE);

    MeshRecord mesh = meshes[instance.mesh];
    if (leaf >= mesh.leaf_count) return;
    uint64_t item = packLeafItem(owner, mesh.first_leaf + leaf);
    passOn(item, visit(unpackLeafItem(item)));
}
