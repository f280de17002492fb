//! A mesh on its grid, with its vertices joined into points and those into islands.

use glam::Vec3;

use super::{grid::Grid, hinges::SampledPoses, islands::Islands, layers::Clearances, quantize, skin::Skinning, source};
use crate::model::Mesh;

pub(super) struct Welded {
    pub mesh: Mesh,
    pub grid: Grid,
    /// For each vertex: its place in local space, its clearance, and its point.
    pub positions: Vec<Vec3>,
    pub clearances: Clearances,
    pub points: Vec<u32>,
    pub skin: Option<Skinning>,
    pub islands: Islands,
}

impl Welded {
    pub fn new(mesh: Mesh, grid: Grid, clearances: Clearances, poses: &SampledPoses) -> Self {
        let positions = quantize::positions(&mesh, &grid, &clearances, &|_| false);
        let mut points = source::weld(&positions);
        let skin = Skinning::new(&mesh, &positions, &mut points, &grid, poses);
        let islands = Islands::new(&mesh.triangles, &positions, &points);
        Self { mesh, grid, positions, clearances, points, skin, islands }
    }
}
