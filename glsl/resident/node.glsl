// Reads one child of a node of the hierarchy. src/asset/node.rs describes the fields.
#include "resident/scene.glsl"
#include "resident/bits.glsl"

// Children are numbered through all nodes of all meshes.
uint childIndex(uint node, uint lane) {
    return node * NODE_WIDTH + lane;
}

// What the LOD rule needs to know of the clusters below a child.
struct ChildLod {
    vec4 sphere;
    float least_own_error;
    float greatest_parent_error;
    bool is_used;
    bool is_leaf;
    bool holds_roots; // those have no parents
    bool is_refined; // whatever is finer than they are is resident
};

// `errors` are a child's two halves.
bool holdsRoots(uint errors) {
    return field(errors, 16, 16) == ROOT_PARENT_ERROR;
}

bool isRefined(uint child) {
    return (child_states[child] & CHILD_REFINED) != 0;
}

ChildLod lodOfChild(uint node, uint lane) {
    uint halves = nodes[node].centers_errors[lane].tag;
    ChildLod lod;
    lod.sphere = nodes[node].lod_spheres[lane];
    lod.least_own_error = unpackHalf2x16(halves).x;
    lod.greatest_parent_error = unpackHalf2x16(halves).y;
    lod.is_used = halves != 0;
    lod.is_leaf = nodes[node].parts[lane] != 0;
    lod.holds_roots = holdsRoots(halves);
    lod.is_refined = isRefined(childIndex(node, lane));
    return lod;
}

// Where a child is, and what it leads to.
struct Child {
    vec3 center;
    vec3 extent;
    uint node; // in its mesh, unless it is a leaf

    // A leaf is the part of one group that lies in one page.
    uint group; // through all meshes
    uint page; // in its mesh
    uint first_cluster; // in that page
    uint cluster_count;
};

Child childOf(uint node, uint lane) {
    uint target = nodes[node].extents_children[lane].tag;
    Child child;
    child.center = nodes[node].centers_errors[lane].vector;
    child.extent = nodes[node].extents_children[lane].vector;
    child.node = target;
    child.group = child_states[childIndex(node, lane)] >> CHILD_GROUP_SHIFT;
    child.page = target >> 8;
    child.first_cluster = field(target, 0, 8);
    child.cluster_count = field(nodes[node].parts[lane], 0, 9);
    return child;
}
