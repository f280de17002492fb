//! Welds a source mesh and cuts it into the clusters of the finest level.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{
    bounds::split_longest_side,
    compact::CompactMeshlet,
    context::Advance,
    fans::Fans,
    grid::Grid,
    lineage::LiveCluster,
    normals::NormalMaker,
    palette::Palette,
    patch::{Meshlet, Patch, Vertex, Welder},
    tangents,
};
use crate::{
    asset::MAX_CLUSTER_TRIANGLES,
    model::{Mesh, unit_tangent},
};

/// Triangles that one thread clusters at a time. Groups span these patches, so their borders do not last.
const PATCH_TRIANGLES: usize = 64 * MAX_CLUSTER_TRIANGLES;
/// A UV beyond this has no fraction left, and is clamped.
const MAX_UV: f32 = 1e9;

/// `positions` are the mesh's, in local space, and `points` what [`weld`] makes of them.
pub(super) fn cluster(
    mesh: &Mesh,
    positions: &[Vec3],
    points: &[u32],
    grid: &Grid,
    palette: &Palette,
    advance: Advance,
) -> Vec<LiveCluster<CompactMeshlet>> {
    let fans = fans_if_needed(mesh, points, grid, palette);
    let source = SourceMesh::new(mesh, positions, points, fans.as_ref(), None, palette, advance);
    let keep = |meshlet| LiveCluster::at_full_detail(meshlet).compact();
    let clusters = source.clusters(|_| true, keep);
    if clusters.is_empty() { vec![keep(empty_meshlet(source.vertex(0, 0)))] } else { clusters }
}

/// For a mesh in which no triangle has three corners. One that draws nothing spares everything else the empty case.
pub(super) fn empty_meshlet(vertex: Vertex) -> Meshlet {
    Meshlet { vertices: vec![vertex], triangles: vec![[0; 3]], ..Meshlet::default() }
}

/// They are needed to make normals or tangents.
pub(super) fn fans_if_needed<'a>(
    mesh: &'a Mesh,
    points: &'a [u32],
    grid: &Grid,
    palette: &Palette,
) -> Option<Fans<'a>> {
    (lacks_normals(mesh) || palette.has_normal_maps()).then(|| Fans::new(mesh, points, grid))
}

fn lacks_normals(mesh: &Mesh) -> bool {
    mesh.normals.is_empty() || mesh.normals.par_iter().any(|normal| normal.try_normalize().is_none())
}

/// For each vertex, its point: the first vertex that has the same position.
pub(super) fn weld(positions: &[Vec3]) -> Vec<u32> {
    // The position's bits and then the vertex, in one number that sorts quickly.
    let key = |(index, position): (usize, &Vec3)| {
        let [x, y, z] = position.to_array().map(f32::to_bits);
        [x, y, z, index as u32].into_iter().fold(0, |key, field| (key << u32::BITS) | u128::from(field))
    };
    let position_of = |key: u128| key >> u32::BITS;
    let vertex_of = |key: u128| key as u32;
    let mut sorted: Vec<u128> = positions.par_iter().enumerate().map(key).collect();
    sorted.par_sort_unstable();
    let points: Vec<_> = positions.par_iter().map(|_| AtomicU32::new(0)).collect();
    sorted.par_chunk_by(|&a, &b| position_of(a) == position_of(b)).for_each(|same| {
        same.iter().for_each(|&key| points[vertex_of(key) as usize].store(vertex_of(same[0]), Relaxed));
    });
    points.into_iter().map(AtomicU32::into_inner).collect()
}

/// A triangle, and three times its centre.
struct CenteredTriangle {
    center: Vec3,
    index: u32,
}

/// Halves them along their longest side until each part is small enough.
fn split_into_patches(triangles: &mut [CenteredTriangle]) -> Vec<Vec<u32>> {
    if triangles.len() <= PATCH_TRIANGLES {
        return vec![triangles.iter().map(|triangle| triangle.index).collect()];
    }
    let half = (triangles.len() / 2).next_multiple_of(MAX_CLUSTER_TRIANGLES);
    split_longest_side(triangles, half, |triangle| triangle.center);
    let (low, high) = triangles.split_at_mut(half);
    let (mut low, high) = rayon::join(|| split_into_patches(low), || split_into_patches(high));
    low.extend(high);
    low
}

pub(super) struct SourceMesh<'a> {
    /// By corner, the vertices that other pieces of the mesh have made.
    pub given_vertices: HashMap<usize, Vertex>,
    mesh: &'a Mesh,
    positions: &'a [Vec3],
    points: &'a [u32],
    fans: Option<&'a Fans<'a>>,
    normal_maker: Option<NormalMaker<'a>>,
    palette: &'a Palette<'a>,
    advance: Advance<'a>,
}

impl<'a> SourceMesh<'a> {
    pub fn new(
        mesh: &'a Mesh,
        positions: &'a [Vec3],
        points: &'a [u32],
        fans: Option<&'a Fans>,
        is_scan: Option<bool>,
        palette: &'a Palette,
        advance: Advance<'a>,
    ) -> Self {
        let normal_maker = fans.filter(|_| lacks_normals(mesh)).map(|fans| NormalMaker::new(fans, is_scan));
        Self { given_vertices: HashMap::default(), mesh, positions, points, fans, normal_maker, palette, advance }
    }

    /// Clusters the triangles that are wanted. Each meshlet goes through `keep` as soon as it is made.
    pub fn clusters<T: Send>(&self, is_wanted: impl Fn(usize) -> bool, keep: impl Fn(Meshlet) -> T + Sync) -> Vec<T> {
        let cluster = |(material, triangles): (u32, Vec<u32>)| {
            let count = triangles.len();
            let patch = self.patch(triangles, material);
            let adjacency = patch.adjacency();
            let meshlets = patch.split(&adjacency);
            (self.advance)(count);
            meshlets.into_iter().map(&keep).collect()
        };
        let patches: Vec<Vec<T>> = self.patches(is_wanted).into_par_iter().with_max_len(1).map(cluster).collect();
        let mut all = Vec::with_capacity(patches.iter().map(Vec::len).sum());
        patches.into_iter().for_each(|patch| all.extend(patch));
        all
    }

    /// The material and the triangles of each.
    fn patches(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<(u32, Vec<u32>)> {
        let mut by_material: BTreeMap<u32, Vec<CenteredTriangle>> = BTreeMap::new();
        for surface in self.mesh.surfaces.iter().filter(|surface| !surface.triangles.is_empty()) {
            let placed = surface.triangles.clone().into_par_iter().with_min_len(1024).map(|index| CenteredTriangle {
                center: self.mesh.triangles[index].iter().map(|&vertex| self.positions[vertex as usize]).sum(),
                index: index as u32,
            });
            by_material.entry(self.palette.number_of(surface.material)).or_default().par_extend(placed);
        }
        by_material.values_mut().for_each(|triangles| triangles.retain(|it| is_wanted(it.index as usize)));
        let of_material = |(material, mut triangles): (u32, Vec<_>)| {
            split_into_patches(&mut triangles).into_iter().map(move |patch| (material, patch))
        };
        by_material.into_par_iter().filter(|(_, triangles)| !triangles.is_empty()).flat_map_iter(of_material).collect()
    }

    fn patch(&self, mut triangles: Vec<u32>, material: u32) -> Patch {
        // The source's order reads its arrays with the fewest cache misses.
        triangles.sort_unstable();
        triangles.retain(|&triangle| {
            let [a, b, c] = self.mesh.triangles[triangle as usize].map(|vertex| self.points[vertex as usize]);
            a != b && b != c && c != a
        });
        let mut welder = Welder::new(3 * triangles.len());
        // Most vertices are the same at all their corners, and need be made only once.
        let mut made = HashMap::with_capacity_and_hasher(triangles.len(), Default::default());
        let mut weld = |corner: usize| {
            let mut make = || welder.index(self.vertex(corner, material));
            let vertex = self.index(corner);
            if self.is_same_at_all_corners(vertex, material) {
                *made.entry(vertex as u32).or_insert_with(make)
            } else {
                make()
            }
        };
        let triangles = triangles.iter().map(|&it| [0, 1, 2].map(|corner| weld(3 * it as usize + corner))).collect();
        Patch { vertices: welder.vertices, triangles, ..Patch::default() }
    }

    /// It may also say no where it cannot tell quickly.
    fn is_same_at_all_corners(&self, vertex: usize, material: u32) -> bool {
        self.given_vertices.is_empty()
            && self.palette.normal_map(material).is_none()
            && self.normal_maker.as_ref().is_none_or(|maker| maker.smooth_at(self.points[vertex]).is_some())
    }

    fn index(&self, corner: usize) -> usize {
        self.mesh.triangles.as_flattened()[corner] as usize
    }

    fn normal(&self, corner: usize) -> Vec3 {
        let given = self.mesh.normals.get(self.index(corner)).and_then(|normal| normal.try_normalize());
        given.unwrap_or_else(|| self.normal_maker.as_ref().expect("a normal is missing").normal(corner))
    }

    /// Zero unless the material has a normal map.
    fn tangent(&self, corner: usize, material: u32) -> Vec4 {
        let (Some(fans), Some(map)) = (self.fans, self.palette.normal_map(material)) else { return Vec4::ZERO };
        let given = self.mesh.tangents.get(self.index(corner)).and_then(|&tangent| unit_tangent(tangent));
        given.unwrap_or_else(|| tangents::at_corner(fans, corner, map, |other| self.normal(other)))
    }

    pub fn vertex(&self, corner: usize, material: u32) -> Vertex {
        if let Some(&given) = self.given_vertices.get(&corner) {
            return given;
        }
        let mesh = self.mesh;
        let index = self.index(corner);
        let uv = |set: &Vec<Vec2>| match set.get(index) {
            Some(uv) if !uv.is_nan() => uv.clamp(Vec2::splat(-MAX_UV), Vec2::splat(MAX_UV)),
            _ => Vec2::ZERO,
        };
        Vertex {
            position: self.positions[index],
            point: self.points[index],
            normal: self.normal(corner),
            spread: bytemuck::Zeroable::zeroed(),
            tangent: self.tangent(corner, material).into(),
            uvs: mesh.uvs.each_ref().map(uv),
            color: mesh.colors.get(index).copied().unwrap_or([255; 4]),
            material,
        }
    }
}
