//! Makes the normals that a mesh lacks: smooth on a scan, with creases kept on a built part.
//!
//! No one angle serves both, since a crude scan bends more from face to face than a chamfer does. What tells
//! them apart is that built parts are made of flat polygons, so many of their triangles have a coplanar neighbour.

use glam::Vec3;
use rayon::prelude::*;

use super::fans::Fans;

/// The cosine of 35 degrees. Faces of a built part that differ by more meet in a crease.
const CREASE_COSINE: f32 = 0.819;
/// The sine of a tenth of a degree.
const COPLANAR_SINE: f32 = 0.001_75;
/// A mesh is built if this share of its triangles has a coplanar neighbour.
const BUILT_SHARE: f64 = 0.2;
/// A mesh with fewer triangles is no scan.
const MIN_SCAN_TRIANGLES: usize = 256;

pub(super) struct NormalMaker<'a> {
    fans: &'a Fans<'a>,
    /// For each point of a scan, its one normal, or zero if it has a crease. Empty for a built part.
    smooth: Vec<Vec3>,
}

impl<'a> NormalMaker<'a> {
    /// A piece is `known` to be of a scan or not. Any other mesh tells by itself.
    pub fn new(fans: &'a Fans, known: Option<bool>) -> Self {
        let mesh = fans.mesh;
        let count = mesh.triangles.len();
        let mut maker = Self { fans, smooth: Vec::new() };
        if !mesh.is_faceted && known.unwrap_or_else(|| is_scan(fans, count, (0..count).step_by(sample_step(count)))) {
            let points = 0..mesh.positions.len() as u32;
            maker.smooth = points.into_par_iter().map(|point| maker.smooth_normal(point)).collect();
        }
        maker
    }

    /// The normal of a point that is known to have only one.
    pub fn smooth_at(&self, point: u32) -> Option<Vec3> {
        self.smooth.get(point as usize).copied().filter(|&smooth| smooth != Vec3::ZERO)
    }

    /// A unit normal for one corner of a triangle.
    pub fn normal(&self, corner: usize) -> Vec3 {
        let point = self.fans.point(corner, 0);
        if let Some(smooth) = self.smooth_at(point) {
            return smooth;
        }
        let own = self.fans.face_normal(corner - corner % 3).normalize_or_zero();
        if self.fans.mesh.is_faceted {
            // Faces of one plane take the first one's normal. Their own would differ by rounding, and make seams.
            let mut normals =
                self.fans.at(point).map(|other| self.fans.face_normal(other - other % 3).normalize_or_zero());
            let first = normals.find(|normal| normal.distance_squared(own) < COPLANAR_SINE.powi(2));
            return first.unwrap_or(own).normalize_or(Vec3::Y);
        }
        let is_alike = |&other: &usize| {
            let normal = self.fans.face_normal(other);
            normal.dot(own) >= CREASE_COSINE * normal.length() * own.length()
        };
        let alike = self.fans.at(point).filter(is_alike).map(|other| self.weighted_normal(other));
        alike.sum::<Vec3>().try_normalize().or(own.try_normalize()).unwrap_or(Vec3::Y)
    }

    /// Zero where the faces cancel, as on a sheet that is there once for each side.
    fn smooth_normal(&self, point: u32) -> Vec3 {
        let (sum, total) = (self.fans.at(point).map(|corner| self.weighted_normal(corner)))
            .fold((Vec3::ZERO, 0.0), |(sum, total), normal| (sum + normal, total + normal.length()));
        if sum.length() > 0.1 * total { sum.normalize() } else { Vec3::ZERO }
    }

    /// By area, so that slivers and fillets do not bend large faces, and by angle, so that diagonals do not matter.
    fn weighted_normal(&self, corner: usize) -> Vec3 {
        let [first, second] = self.fans.edges(corner);
        let normal = first.cross(second);
        if normal.length_squared() < 1e-24 { Vec3::ZERO } else { normal * first.angle_between(second) }
    }
}

/// From one triangle to the next in the sample that tells a scan from a built part.
pub(super) fn sample_step(triangles: usize) -> usize {
    (triangles / 2048) | 1
}

/// Of a mesh with so many `triangles`, `fans` need have only the `sample` and its neighbours.
pub(super) fn is_scan(fans: &Fans, triangles: usize, sample: impl ExactSizeIterator<Item = usize>) -> bool {
    let has_coplanar_neighbour = |triangle: usize| {
        let own = fans.face_normal(3 * triangle).normalize_or_zero();
        (0..3).any(|side| {
            let far_end = fans.point(3 * triangle + side, 1);
            let mut across =
                fans.at(fans.point(3 * triangle + side, 0)).filter(|&other| fans.point(other, 2) == far_end);
            across.any(|other| {
                let normal = fans.face_normal(other).normalize_or_zero();
                own.dot(normal) > 0.0 && own.cross(normal).length() < COPLANAR_SINE
            })
        })
    };
    let count = sample.len() as f64;
    triangles >= MIN_SCAN_TRIANGLES
        && (sample.filter(|&triangle| has_coplanar_neighbour(triangle)).count() as f64 / count) < BUILT_SHARE
}
