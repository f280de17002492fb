//! The pieces of surface that the bake passes around. Each owns its vertices, so no step touches a whole mesh.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{I16Vec4, Vec2, Vec3, Vec3A, Vec4};

use super::{
    adjacency::{Adjacency, other_corners},
    clusterize::Clusterizer,
    evidence::Evidence,
    spread::Spread,
    strips::StripMaker,
};
use crate::asset::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Vertex {
    /// On the grid, in local space.
    pub position: Vec3,
    /// The same for all vertices of the mesh that are joined at this position, whatever their attributes.
    pub point: u32,
    pub normal: Vec3,
    pub spread: Spread,
    pub tangent: Tangent,
    pub uvs: [Vec2; 2],
    pub color: [u8; 4],
    /// Indexes the mesh's own list. A triangle's corners agree on it.
    pub material: u32,
}

/// A direction and glTF's sign, in half the room of floats. Zero if there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Tangent([i16; 4]);

impl Tangent {
    /// It keeps its own sign.
    pub fn towards(self, other: Self, share: f32) -> Self {
        if self == other {
            return self;
        }
        let [own, other] = [self, other].map(Vec4::from);
        own.truncate().lerp(other.truncate(), share).normalize_or(own.truncate()).extend(own.w).into()
    }
}

impl From<Vec4> for Tangent {
    fn from(tangent: Vec4) -> Self {
        Self((tangent * f32::from(i16::MAX)).as_i16vec4().to_array())
    }
}

impl From<Tangent> for Vec4 {
    fn from(tangent: Tangent) -> Self {
        I16Vec4::from(tangent.0).as_vec4() / f32::from(i16::MAX)
    }
}

/// Some thousands of triangles at most.
#[derive(Clone, Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub evidence: Evidence,
}

/// The triangles of one cluster. Vertices are in the order of their first use.
#[derive(Default)]
pub(super) struct Meshlet {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
    pub evidence: Evidence,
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
        Self {
            slots: vec![Self::EMPTY; (most_vertices * 5 / 4 + 1).next_power_of_two()],
            vertices: Vec::with_capacity(most_vertices),
        }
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

/// A triangle of one material, in one number that compares and hashes quickly.
fn key([a, b, c]: [u32; 3], material: u32) -> u128 {
    [a, b, c, material].into_iter().fold(0, |key, field| (key << u32::BITS) | u128::from(field))
}

impl Patch {
    /// `restyle` may change each vertex, but not its place. A face that is there more than once is kept once.
    pub fn join(meshlets: Vec<Meshlet>, restyle: impl Fn(Vertex) -> Vertex) -> Self {
        let mut welder = Welder::new(meshlets.iter().map(|meshlet| meshlet.vertices.len()).sum());
        let mut patch = Self::default();
        patch.triangles.reserve(meshlets.len() * MAX_CLUSTER_TRIANGLES);
        patch.evidence.witnesses.reserve(meshlets.iter().map(|meshlet| meshlet.evidence.witnesses.len()).sum());
        let mut faces = HashMap::with_capacity_and_hasher(meshlets.len() * MAX_CLUSTER_TRIANGLES, Default::default());
        for meshlet in meshlets {
            let indices: Vec<u32> = meshlet.vertices.iter().map(|&vertex| welder.index(restyle(vertex))).collect();
            let place_of = |triangle: &[u8; 3]| {
                let triangle = triangle.map(|index| indices[index as usize]);
                let vertices = triangle.map(|index| &welder.vertices[index as usize]);
                let [a, b, c] = vertices.map(|vertex| vertex.point);
                let turned = |[a, b, c]: [u32; 3]| key([a, b, c], vertices[0].material);
                let face = turned([a, b, c]).min(turned([b, c, a])).min(turned([c, a, b]));
                *faces.entry(face).or_insert_with(|| {
                    patch.triangles.push(triangle);
                    patch.triangles.len() as u32 - 1
                })
            };
            let places: Vec<u32> = meshlet.triangles.iter().map(place_of).collect();
            patch.evidence.append(meshlet.evidence, &places);
        }
        Self { vertices: welder.vertices, ..patch }
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3A; 3] {
        triangle.map(|index| self.vertices[index as usize].position.into())
    }

    /// At a corner, which is where the half-edge of the same number starts.
    pub fn vertex_at(&self, corner: u32) -> &Vertex {
        &self.vertices[self.triangles.as_flattened()[corner as usize] as usize]
    }

    pub fn adjacency(&self) -> Adjacency {
        Adjacency::new(&self.triangles, self.vertices.iter().map(|vertex| vertex.point))
    }

    /// Cuts it into compact clusters of one material each.
    pub fn split(self, adjacency: &Adjacency) -> Vec<Meshlet> {
        let clusters = self.clusters(adjacency);
        let mut strips = StripMaker::new(adjacency, self.triangles.len());
        // For each triangle, its cluster and its place in that.
        let mut homes = vec![(0, 0); self.triangles.len()];
        let mut indices = vec![None; self.vertices.len()];
        let mut meshlets = Vec::with_capacity(clusters.len());
        for (cluster, number) in clusters.iter().zip(0..) {
            let entries = strips.order(cluster);
            entries.iter().zip(0..).for_each(|(&entry, place)| homes[entry as usize / 3] = (number, place));
            meshlets.push(self.meshlet(&entries, &mut indices));
        }
        if !self.evidence.is_empty() {
            let shares = self.evidence.deal(&homes, meshlets.len());
            meshlets.iter_mut().zip(shares).for_each(|(meshlet, share)| meshlet.evidence = share);
        }
        meshlets
    }

    /// The triangles of each.
    fn clusters(&self, adjacency: &Adjacency) -> Vec<Vec<u32>> {
        let material = |&triangle: &u32| self.vertices[self.triangles[triangle as usize][0] as usize].material;
        let mut sorted: Vec<u32> = (0..self.triangles.len() as u32).collect();
        sorted.sort_by_key(material);
        let positions: Vec<Vec3A> = self.vertices.iter().map(|vertex| vertex.position.into()).collect();
        let mut clusterizer = Clusterizer::new(&self.triangles, &positions, adjacency);
        sorted.chunk_by(|a, b| material(a) == material(b)).flat_map(|same| clusterizer.clusters(same)).collect()
    }

    /// Each triangle starts with one of the half-edges. `indices` is room for each vertex's number, and is left empty.
    fn meshlet(&self, half_edges: &[u32], indices: &mut [Option<u8>]) -> Meshlet {
        let mut used = Vec::with_capacity(MAX_CLUSTER_VERTICES);
        let mut index_at = |corner: usize| {
            let vertex = self.triangles.as_flattened()[corner] as usize;
            *indices[vertex].get_or_insert_with(|| {
                used.push(vertex);
                used.len() as u8 - 1
            })
        };
        let triangle = |&first: &u32| {
            let [second, third] = other_corners(first);
            [index_at(first as usize), index_at(second), index_at(third)]
        };
        let triangles = half_edges.iter().map(triangle).collect();
        used.iter().for_each(|&vertex| indices[vertex] = None);
        let vertices = used.into_iter().map(|vertex| self.vertices[vertex]).collect();
        Meshlet { vertices, triangles, evidence: Evidence::default() }
    }
}
