//! A mesh's local space, and how finely it stores positions, normals and UVs.

use glam::{DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::bounds::Aabb;
use crate::{asset::LOCAL_RADIUS, import::Mesh};

/// With this step, 24 bits span local space, and every grid position is still an exact float.
const FINEST_EXPONENT: i32 = -12;
/// Meshes with fewer triangles cost so little that they get more bits.
const DENSE_TRIANGLES: f64 = 100_000.0;
/// Consecutive triangles that are taken for a part, which must keep its shape however small it is.
const PART_TRIANGLES: usize = 12;

pub(super) struct Grid {
    /// Where local zero lies among the mesh's positions.
    pub center: DVec3,
    /// Source units in a local one.
    pub scale: f64,
    /// A position's step is 2^this.
    pub exponent: i32,
    pub normal_bits: u32,
    /// The same for each UV set that the mesh has.
    pub uv_exponents: [Option<i32>; 2],
    pub has_colors: bool,
    /// Half the mesh's box, on the grid.
    extent: Vec3A,
}

impl Grid {
    pub fn new(mesh: &Mesh, aabb: Aabb, extra_bits: u32) -> Self {
        let (min, max) = (aabb.min.as_dvec3(), aabb.max.as_dvec3());
        let diagonal = min.distance(max);
        let scale = if diagonal > 0.0 { diagonal } else { 1.0 } / f64::from(2.0 * LOCAL_RADIUS);
        let edges = Edges::measure(mesh, scale);

        // Only a dense, even mesh gets the least precision. Few triangles, or large ones among small, mean a
        // built thing, with faces that meet other meshes' or lie just above each other.
        let sparse_bits = 1.5 * (DENSE_TRIANGLES / mesh.triangles.len() as f64).log2();
        let uneven_bits = 2.0 * (edges.mean_by_area() / edges.mean() / 2.0).log2();
        let spare_bits = (sparse_bits.max(0.0) + uneven_bits.max(0.0)).min(24.0);
        let step = (edges.mean() / 32.0 / spare_bits.exp2()).min(edges.finest_part / 4.0);
        let extra_bits = extra_bits.min(24) as i32;
        let exponent = (step.log2().floor().max(-64.0) as i32 - extra_bits).clamp(FINEST_EXPONENT, 0);

        let attribute_bits = (spare_bits as i32 / 2).min(4) + extra_bits;
        // An eighth of a texel at 8K.
        let uv_exponent = (-16 - attribute_bits).max(-24);
        let mut grid = Self {
            center: (min + max) / 2.0,
            scale,
            exponent,
            normal_bits: (10 + attribute_bits).min(16) as u32,
            uv_exponents: mesh.uvs.each_ref().map(|uvs| (!uvs.is_empty()).then_some(uv_exponent)),
            has_colors: !mesh.colors.is_empty(),
            extent: Vec3A::splat(LOCAL_RADIUS),
        };
        grid.extent = grid.local(aabb.max).max(-grid.local(aabb.min)).into();
        grid
    }

    pub fn step(&self) -> f32 {
        1.0 / (1 << -self.exponent) as f32
    }

    /// The grid position nearest to a source position, in local space.
    pub fn local(&self, position: Vec3) -> Vec3 {
        let step = f64::from(self.step());
        self.snap((((position.as_dvec3() - self.center) / (self.scale * step)).round() * step).as_vec3a()).into()
    }

    /// The nearest grid position inside the mesh's box.
    pub fn snap(&self, local: Vec3A) -> Vec3A {
        let step = self.step();
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        (local.clamp(-self.extent, self.extent) / step).round() * step + 0.0
    }
}

/// Sums over triangles of their mean edge, in local units.
#[derive(Clone, Copy)]
struct Edges {
    triangles: f64,
    lengths: f64,
    area: f64,
    lengths_by_area: f64,
    /// The least, over all parts, of the longest mean edge in the part.
    finest_part: f64,
}

impl Edges {
    const NONE: Self = Self { triangles: 0.0, lengths: 0.0, area: 0.0, lengths_by_area: 0.0, finest_part: f64::MAX };

    fn measure(mesh: &Mesh, scale: f64) -> Self {
        let of_part = |part: &[[u32; 3]]| {
            let (mut sums, mut longest) = (Self::NONE, 0f64);
            for triangle in part {
                let [a, b, c] = triangle.map(|index| mesh.positions[index as usize].as_dvec3());
                let length = (a.distance(b) + b.distance(c) + c.distance(a)) / (3.0 * scale);
                let area = (b - a).cross(c - a).length();
                sums = sums.add(Self { triangles: 1.0, lengths: length, area, lengths_by_area: length * area, ..sums });
                longest = longest.max(length);
            }
            Self { finest_part: if longest > 0.0 { longest } else { f64::MAX }, ..sums }
        };
        // Fixed blocks, added in order, make the sums the same on any number of threads.
        let of_block = |block: &[[u32; 3]]| block.chunks(PART_TRIANGLES).map(of_part).fold(Self::NONE, Self::add);
        let blocks: Vec<_> = mesh.triangles.par_chunks(PART_TRIANGLES << 10).map(of_block).collect();
        blocks.into_iter().fold(Self::NONE, Self::add)
    }

    fn add(self, other: Self) -> Self {
        Self {
            triangles: self.triangles + other.triangles,
            lengths: self.lengths + other.lengths,
            area: self.area + other.area,
            lengths_by_area: self.lengths_by_area + other.lengths_by_area,
            finest_part: self.finest_part.min(other.finest_part),
        }
    }

    fn mean(&self) -> f64 {
        self.lengths / self.triangles
    }

    fn mean_by_area(&self) -> f64 {
        self.lengths_by_area / self.area.max(f64::MIN_POSITIVE)
    }
}
