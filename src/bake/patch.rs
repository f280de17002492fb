//! The pieces of surface that the bake passes around. Each owns its vertices, so no step touches a whole mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3A};

use crate::asset::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};

/// A cluster with fewer triangles takes more even if they lie apart from it.
const MIN_CLUSTER_TRIANGLES: usize = 44;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Vertex {
    /// On the grid, in local space.
    pub position: Vec3,
    /// The same for all vertices of the mesh that are joined at this position, whatever their attributes.
    pub point: u32,
    pub normal: Vec3,
    pub uvs: [Vec2; 2],
    pub color: [u8; 4],
    /// Indexes the mesh's own list. A triangle's corners agree on it.
    pub material: u32,
}

/// Some thousands of triangles at most.
#[derive(Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// The triangles of one cluster. Vertices are in the order of their first use.
pub(super) struct Meshlet {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
}

impl Meshlet {
    pub fn positions(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.vertices.iter().map(|vertex| vertex.position)
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3A; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|index| self.vertices[index as usize].position.into()))
    }
}

/// Gives equal vertices one index.
pub(super) struct Welder {
    /// Open addressing; each slot is empty or indexes `vertices`.
    slots: Vec<u32>,
    pub vertices: Vec<Vertex>,
}

impl Welder {
    const EMPTY: u32 = u32::MAX;

    pub fn new(most_vertices: usize) -> Self {
        Self { slots: vec![Self::EMPTY; (most_vertices * 5 / 4 + 1).next_power_of_two()], vertices: Vec::new() }
    }

    pub fn index(&mut self, vertex: Vertex) -> u32 {
        // Enough of the vertex to tell apart the many that can meet at one point.
        let key = vertex.point ^ (vertex.normal.x + 2.0 * vertex.normal.z + vertex.uvs[0].x + 0.0).to_bits();
        let mut slot = (u64::from(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        loop {
            slot = (slot + 1) & (self.slots.len() - 1);
            let index = self.slots[slot];
            if index == Self::EMPTY {
                self.slots[slot] = self.vertices.len() as u32;
                self.vertices.push(vertex);
                return self.slots[slot];
            }
            if self.vertices[index as usize] == vertex {
                return index;
            }
        }
    }
}

impl Patch {
    pub fn join<'a>(meshlets: impl Iterator<Item = &'a Meshlet> + Clone) -> Self {
        let mut welder = Welder::new(meshlets.clone().map(|meshlet| meshlet.vertices.len()).sum());
        let mut triangles = Vec::new();
        for meshlet in meshlets {
            let indices: Vec<u32> = meshlet.vertices.iter().map(|&vertex| welder.index(vertex)).collect();
            triangles.extend(meshlet.triangles.iter().map(|triangle| triangle.map(|index| indices[index as usize])));
        }
        Self { vertices: welder.vertices, triangles }
    }

    fn adapter(&self) -> meshopt::VertexDataAdapter<'_> {
        meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&self.vertices), size_of::<Vertex>(), 0)
            .expect("a vertex starts with its position")
    }

    /// Cuts it into compact clusters of one material each.
    pub fn split(mut self) -> Vec<Meshlet> {
        let material = |triangle: &[u32; 3]| self.vertices[triangle[0] as usize].material;
        self.triangles.sort_by_key(material);
        let mut meshlets = Vec::new();
        for run in self.triangles.chunk_by(|a, b| material(a) == material(b)) {
            let built = meshopt::build_meshlets_flex(
                run.as_flattened(),
                &self.adapter(),
                MAX_CLUSTER_VERTICES,
                MIN_CLUSTER_TRIANGLES,
                MAX_CLUSTER_TRIANGLES,
                0.0,
                2.0,
            );
            meshlets.extend(built.iter().map(|meshlet| Meshlet {
                vertices: meshlet.vertices.iter().map(|&index| self.vertices[index as usize]).collect(),
                triangles: meshlet.triangles.as_chunks().0.to_vec(),
            }));
        }
        meshlets
    }
}
