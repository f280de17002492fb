//! Makes the normals that a mesh lacks: smooth on a scan, with creases kept on a built part.
//!
//! No one angle serves both, since a crude scan bends more from face to face than a chamfer does. What tells
//! them apart is that built parts are made of flat polygons, so many of their triangles have a coplanar neighbour.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use super::grid::Grid;
use crate::import::Mesh;

/// The cosine of 35 degrees. Faces of a built part that differ by more meet in a crease.
const CREASE_COSINE: f32 = 0.819;
/// The sine of a tenth of a degree.
const COPLANAR_SINE: f32 = 0.001_75;
/// A mesh is built if this share of its triangles has a coplanar neighbour.
const BUILT_SHARE: f64 = 0.2;
/// A mesh with fewer triangles is no scan.
const MIN_SCAN_TRIANGLES: usize = 256;
/// Of more faces round a point only a sample is taken, or the hub of a fan would take quadratic time.
const MAX_FAN: usize = 64;

pub(super) struct NormalMaker<'a> {
    mesh: &'a Mesh,
    points: &'a [u32],
    /// Turns source lengths into ones whose products fit a float.
    to_local: f32,
    /// For each point, where its corners start in `corners`.
    starts: Vec<u32>,
    /// Each is three times its triangle, plus its place in that.
    corners: Vec<u32>,
    /// For each point of a scan, its one normal, or zero if it has a crease. Empty for a built part.
    smooth: Vec<Vec3>,
}

impl<'a> NormalMaker<'a> {
    pub fn new(mesh: &'a Mesh, points: &'a [u32], grid: &Grid) -> Self {
        let indices = mesh.triangles.as_flattened();
        let point_of = |vertex: u32| points[vertex as usize] as usize;
        let zeros = |count: usize| (0..count).into_par_iter().map(|_| AtomicU32::new(0)).collect::<Vec<_>>();
        let mut starts = zeros(points.len() + 1);
        indices.par_iter().for_each(|&vertex| _ = starts[point_of(vertex)].fetch_add(1, Relaxed));
        let mut end = 0;
        for count in starts.iter_mut().map(AtomicU32::get_mut) {
            end += *count;
            *count = end;
        }
        let corners = zeros(indices.len());
        indices.par_iter().enumerate().for_each(|(corner, &vertex)| {
            corners[starts[point_of(vertex)].fetch_sub(1, Relaxed) as usize - 1].store(corner as u32, Relaxed);
        });
        let [starts, mut corners] =
            [starts, corners].map(|list| list.into_iter().map(AtomicU32::into_inner).collect::<Vec<_>>());
        // The threads filled each point's corners in any order.
        let same_point = |a: &u32, b: &u32| point_of(indices[*a as usize]) == point_of(indices[*b as usize]);
        corners.par_chunk_by_mut(same_point).for_each(<[u32]>::sort_unstable);

        let to_local = (1.0 / grid.scale).min(1e38) as f32;
        let mut maker = Self { mesh, points, to_local, starts, corners, smooth: Vec::new() };
        if mesh.triangles.len() >= MIN_SCAN_TRIANGLES && maker.coplanar_share() < BUILT_SHARE {
            maker.smooth = (0..points.len() as u32).into_par_iter().map(|point| maker.smooth_normal(point)).collect();
        }
        maker
    }

    /// A unit normal for one corner of a triangle.
    pub fn normal(&self, triangle: usize, corner: usize) -> Vec3 {
        let corner = 3 * triangle + corner;
        let point = self.point(corner, 0);
        if let Some(&smooth) = self.smooth.get(point as usize).filter(|smooth| **smooth != Vec3::ZERO) {
            return smooth;
        }
        let own = self.face_normal(corner).normalize_or_zero();
        let alike = (self.fan(point).map(|other| self.weighted_normal(other)))
            .filter(|normal| normal.dot(own) >= CREASE_COSINE * normal.length() * own.length());
        alike.sum::<Vec3>().try_normalize().or(own.try_normalize()).unwrap_or(Vec3::Y)
    }

    /// Zero where the faces cancel, as on a sheet that is there once for each side.
    fn smooth_normal(&self, point: u32) -> Vec3 {
        let (sum, total) = (self.fan(point).map(|corner| self.weighted_normal(corner)))
            .fold((Vec3::ZERO, 0.0), |(sum, total), normal| (sum + normal, total + normal.length()));
        if sum.length() > 0.1 * total { sum.normalize() } else { Vec3::ZERO }
    }

    fn coplanar_share(&self) -> f64 {
        let has_coplanar_neighbour = |triangle: usize| {
            let own = self.face_normal(3 * triangle).normalize_or_zero();
            (0..3).any(|side| {
                let far_end = self.point(3 * triangle + side, 1);
                let mut across =
                    self.fan(self.point(3 * triangle + side, 0)).filter(|&other| self.point(other, 2) == far_end);
                across.any(|other| {
                    let normal = self.face_normal(other).normalize_or_zero();
                    own.dot(normal) > 0.0 && own.cross(normal).length() < COPLANAR_SINE
                })
            })
        };
        let count = self.mesh.triangles.len();
        let sample = (0..count).step_by((count / 2048) | 1);
        sample.clone().filter(|&triangle| has_coplanar_neighbour(triangle)).count() as f64 / sample.count() as f64
    }

    /// The corners at a point.
    fn fan(&self, point: u32) -> impl Iterator<Item = usize> {
        let point = point as usize;
        let corners = &self.corners[self.starts[point] as usize..self.starts[point + 1] as usize];
        corners.iter().step_by(corners.len().div_ceil(MAX_FAN).max(1)).map(|&corner| corner as usize)
    }

    /// The vertex `steps` further round the triangle of `corner`.
    fn vertex(&self, corner: usize, steps: usize) -> usize {
        self.mesh.triangles[corner / 3][(corner + steps) % 3] as usize
    }

    fn point(&self, corner: usize, steps: usize) -> u32 {
        self.points[self.vertex(corner, steps)]
    }

    fn edges(&self, corner: usize) -> [Vec3; 2] {
        let position = |steps| self.mesh.positions[self.vertex(corner, steps)];
        [1, 2].map(|steps| (position(steps) - position(0)) * self.to_local)
    }

    fn face_normal(&self, corner: usize) -> Vec3 {
        let [first, second] = self.edges(corner);
        first.cross(second)
    }

    /// By area, so that slivers and fillets do not bend large faces, and by angle, so that diagonals do not matter.
    fn weighted_normal(&self, corner: usize) -> Vec3 {
        let [first, second] = self.edges(corner);
        let normal = first.cross(second);
        if normal.length_squared() < 1e-24 { Vec3::ZERO } else { normal * first.angle_between(second) }
    }
}
