//! How shaders find a mesh and learn what of it is resident. The build script turns this into GLSL.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

/// Words in a cluster's record, which is the unit in which the pool is shared out.
pub const CLUSTER_WORDS: usize = 20;
const _: () = assert!(CLUSTER_WORDS * 4 == size_of::<crate::asset::Cluster>());
/// In a group's state: all its parts and all its parents are resident.
pub const GROUP_RESIDENT: u32 = 1;
/// A group's state holds its level in the DAG above this bit.
pub const GROUP_LEVEL_SHIFT: u32 = 1;
/// In the state of a node's child: whatever is finer than a cluster below it is resident.
pub const CHILD_REFINED: u32 = 1;
/// The state of a leaf holds its group, counted over all meshes, above this bit.
pub const CHILD_GROUP_SHIFT: u32 = 1;

/// Where a mesh's own indices start in the tables that all meshes share.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MeshRecord {
    pub extent: Vec3,
    pub first_node: u32,
    /// Holds the spheres of all its groups.
    pub lod_sphere: Vec4,
    pub first_group: u32,
    pub first_page: u32,
    pub first_material: u32,
    pub first_leaf: u32,
    pub leaf_count: u32,
    pub padding: [u32; 3],
}

/// A child of a node that is a leaf.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LeafRecord {
    /// Counted over all nodes of all meshes.
    pub child: u32,
    /// Its two halves, as the node has them: the least own error, and above it the parent error.
    pub errors: u32,
}
