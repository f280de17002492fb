//! The 4-wide hierarchy over group parts, as the shaders read it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::LodSphere;

/// Children of a [`Node`].
pub const NODE_WIDTH: usize = 4;
/// Nodes on the longest path from a mesh's root to a leaf.
pub const MAX_HIERARCHY_DEPTH: usize = 14;
/// Pages in a mesh: as many as a leaf can name.
pub const MAX_MESH_PAGES: usize = 1 << 18;
/// The parent error of a root, as a half: the largest finite one. It is too large at any distance.
pub const ROOT_PARENT_ERROR: u16 = 0x7bff;

/// A vector, and the word that fills its 16 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Tagged {
    /// In the mesh's local space.
    pub vector: [f32; 3],
    /// As the field that holds it says.
    pub tag: u32,
}

/// Four children, field by field. An unused child is all zeros, so its parent error never calls for a visit.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Node {
    /// Each is a [`LodSphere`]. A leaf has its whole group's, and only a leaf's may have a core.
    pub lod_spheres: [[f32; 4]; NODE_WIDTH],
    /// Box centres, each with two halves: the least own error (low) and the greatest parent error (high).
    pub centers_errors: [Tagged; NODE_WIDTH],
    /// Box half extents, each with a child node, or for a leaf `page << 8 | first cluster`.
    pub extents_children: [Tagged; NODE_WIDTH],
    /// For a leaf, its group's `first page << 14 | page count << 9 | clusters in the part`; else 0.
    pub parts: [u32; NODE_WIDTH],
}

const _: () = assert!(size_of::<Node>() == 208);

/// A child that is a part of a group.
pub struct Leaf {
    pub page: u32,
    /// Within the page.
    pub clusters: Range<usize>,
    /// Of the clusters that were made from its group, as a half.
    pub parent_error: u16,
}

impl Node {
    /// Those of the children that it has.
    pub fn used_spheres(&self) -> impl Iterator<Item = LodSphere> + Clone {
        self.lod_spheres.map(LodSphere::from).into_iter().filter(|sphere| sphere.radius() > 0.0)
    }

    /// A child, unless it is unused or leads to another node.
    pub fn leaf(&self, child: usize) -> Option<Leaf> {
        let place = self.extents_children[child].tag;
        let count = (self.parts[child] & 0x1ff) as usize;
        let first = (place & 0xff) as usize;
        let parent_error = (self.centers_errors[child].tag >> 16) as u16;
        (count > 0).then_some(Leaf { page: place >> 8, clusters: first..first + count, parent_error })
    }
}
