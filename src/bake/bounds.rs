//! Boxes, spheres and halves, all rounded outwards.

use glam::{BVec3, Vec3};
use half::f16;

use crate::asset::{LOCAL_RADIUS, LodSphere};

/// What a sphere gains over those that it encloses, so that rounding on the GPU cannot undo their order.
/// It is 64 times a float's step at the edge of local space.
const SLACK: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |aabb, point| aabb.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Reaches both corners from [`Aabb::center`], however that was rounded.
    pub fn half_extent(self) -> Vec3 {
        (self.max - self.center()).max(self.center() - self.min)
    }

    pub fn corners(self) -> impl Iterator<Item = Vec3> {
        (0..8).map(move |i| Vec3::select(BVec3::from([1, 2, 4].map(|bit| (i & bit) != 0)), self.max, self.min))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// A quick sphere, centred on the points' box.
    pub fn around(points: impl Iterator<Item = Vec3> + Clone) -> Self {
        let center = Aabb::of(points.clone()).center();
        let squared = points.map(|point| point.distance_squared(center)).fold(0.0, f32::max);
        Self { center, radius: squared.sqrt() + SLACK }
    }

    /// Within a few percent of the least sphere: the centre takes ever shorter steps towards what is farthest.
    pub fn enclosing(spheres: &[Self]) -> Self {
        let reach = |from: Vec3, sphere: &Self| from.distance(sphere.center) + sphere.radius;
        let ends = spheres.iter().flat_map(|sphere| [sphere.center - sphere.radius, sphere.center + sphere.radius]);
        let mut center = Aabb::of(ends).center();
        let mut best = Self { center, radius: f32::INFINITY };
        for step in 0..48 {
            let reaches = spheres.iter().map(|sphere| (reach(center, sphere), sphere));
            let (radius, farthest) = reaches.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a sphere");
            if radius < best.radius {
                best = Self { center, radius };
            }
            center += (farthest.center - center).normalize_or_zero() * radius / (8 + 2 * step) as f32;
        }
        Self { radius: best.radius * (1.0 + 1e-5) + SLACK, ..best }
    }
}

impl From<Sphere> for LodSphere {
    fn from(sphere: Sphere) -> Self {
        Self::new(sphere.center, sphere.radius)
    }
}

impl From<LodSphere> for Sphere {
    fn from(sphere: LodSphere) -> Self {
        Self { center: sphere.center, radius: sphere.radius() }
    }
}

/// The bits of the least half that is no smaller than `length`. They are ordered as the lengths are.
pub(super) fn half_above(length: f32) -> u16 {
    let nearest = f16::from_f32(length);
    nearest.to_bits() + u16::from(nearest.to_f32() < length)
}

/// Moves the `count` items that lie lowest along the longest side of their box to the front.
pub(super) fn split_longest_side<T>(items: &mut [T], count: usize, place: impl Fn(&T) -> Vec3) {
    // A sample finds the side well enough.
    let axis = Aabb::of(items.iter().step_by(items.len() / 1024 + 1).map(&place)).size().max_position();
    items.select_nth_unstable_by(count, |a, b| place(a).to_array()[axis].total_cmp(&place(b).to_array()[axis]));
}

/// Interleaves the bits of a place in local space, so that near places mostly get near codes.
pub(super) fn morton_code(place: Vec3) -> u64 {
    let cell = ((place + LOCAL_RADIUS) * 256.0).as_u64vec3();
    (0..21u32).fold(0, |code, bit| {
        let [x, y, z] = cell.to_array().map(|coordinate| (coordinate >> bit) & 1);
        code | ((x | (y << 1) | (z << 2)) << (3 * bit))
    })
}
