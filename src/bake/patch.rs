//! The pieces of surface that the bake passes around. Each owns its vertices, so no step touches a whole mesh.

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{I16Vec4, Vec2, Vec3, Vec3A, Vec4};

use super::{evidence::Evidence, spread::Spread};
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

    fn adapter(&self) -> meshopt::VertexDataAdapter<'_> {
        meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&self.vertices), size_of::<Vertex>(), 0)
            .expect("a vertex starts with its position")
    }

    /// Cuts it into compact clusters of one material each.
    pub fn split(self) -> Vec<Meshlet> {
        let material = |triangle: &[u32; 3]| self.vertices[triangle[0] as usize].material;
        let mut sorted = self.triangles.clone();
        sorted.sort_by_key(material);
        // For each triangle, its cluster and its place in that.
        let mut homes: HashMap<u128, (u32, u32)> = HashMap::default();
        if !self.evidence.is_empty() {
            homes.reserve(self.triangles.len());
        }
        let mut meshlets = Vec::new();
        for run in sorted.chunk_by(|a, b| material(a) == material(b)) {
            let built = meshopt::build_meshlets_flex(
                run.as_flattened(),
                &self.adapter(),
                MAX_CLUSTER_VERTICES,
                MIN_CLUSTER_TRIANGLES,
                MAX_CLUSTER_TRIANGLES,
                0.0,
                2.0,
            );
            for meshlet in built.iter() {
                let triangles: Vec<[u8; 3]> = meshlet.triangles.as_chunks().0.to_vec();
                if !self.evidence.is_empty() {
                    let in_patch = |corners: &[u8; 3]| corners.map(|index| meshlet.vertices[index as usize]);
                    let keys = triangles.iter().map(in_patch).map(|triangle| key(triangle, material(&triangle)));
                    homes.extend(keys.zip((0..).map(|place| (meshlets.len() as u32, place))));
                }
                let vertices = meshlet.vertices.iter().map(|&index| self.vertices[index as usize]).collect();
                meshlets.push(Meshlet { vertices, triangles, evidence: Evidence::default() });
            }
        }
        if !homes.is_empty() {
            let homes: Vec<_> =
                self.triangles.iter().map(|triangle| homes[&key(*triangle, material(triangle))]).collect();
            let shares = self.evidence.deal(&homes, meshlets.len());
            meshlets.iter_mut().zip(shares).for_each(|(meshlet, share)| meshlet.evidence = share);
        }
        meshlets
    }
}
