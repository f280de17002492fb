//! Casts rays through the shards round a splat.

use std::{f32::consts::TAU, iter::Sum, ops::ControlFlow};

use glam::{Vec2, Vec3, Vec3A, Vec4};

use super::{footing::Footing, sequence::EvenPoints, shard::Shard};
use crate::bake::bvh::{Bvh, Ray, RayCrossing};

/// Rays pass within this many cells of the centre: about what the ball covers.
const WINDOW: f32 = 0.6;
/// A ray that has crossed this many shards needs no more.
const MOST_CROSSINGS: f32 = 16.0;

/// Sums over rays.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub rays: f32,
    pub stopped: f32,
    pub crossings: f32,
    /// Of the crossings' depths and their squares.
    pub depths: Vec2,
    /// Of the depths at which rays were first stopped.
    pub first_depths: f32,
}

/// The plane that a window lies in.
#[derive(Clone, Copy)]
pub(super) struct WindowPlane {
    pub normal: Vec3A,
    /// Seen aslant, the window grows longer so as to look as wide, up to this many times.
    pub most_stretch: f32,
}

impl WindowPlane {
    fn stretch(self, offset: Vec3A, direction: Vec3A) -> Vec3A {
        let along = direction.reject_from_normalized(self.normal).normalize_or_zero();
        let stretch = self.normal.dot(direction).abs().recip().min(self.most_stretch);
        offset + offset.project_onto_normalized(along) * (stretch - 1.0)
    }
}

/// With this `cosine` to a normal, and a `heading` round it from 0 to 1.
pub(super) fn direction_at(normal: Vec3A, cosine: f32, heading: f32) -> Vec3A {
    let aside = Vec2::from_angle(TAU * heading) * (1.0 - cosine * cosine).sqrt();
    let (right, up) = normal.any_orthonormal_pair();
    normal * cosine + right * aside.x + up * aside.y
}

pub(super) struct RayWindow<'a> {
    center: Vec3A,
    /// Shards that a support hides from there do not count.
    footing: Footing,
    pub cell: f32,
    radius: f32,
    /// Of each ray from the window, either way.
    reach: f32,
    /// With none, the window faces each ray.
    plane: Option<WindowPlane>,
    points: EvenPoints,
    shards: &'a [Shard],
    bvh: &'a Bvh,
}

impl<'a> RayWindow<'a> {
    pub fn new(center: Vec3, footing: Footing, cell: f32, shards: &'a [Shard], bvh: &'a Bvh) -> Self {
        Self {
            center: center.into(),
            footing,
            cell,
            radius: WINDOW * cell,
            reach: cell,
            plane: None,
            points: EvenPoints::seeded_by(center),
            shards,
            bvh,
        }
    }

    /// The same over a radius of this many cells.
    pub fn over(&self, cells: f32) -> Self {
        Self { radius: cells * self.cell, ..*self }
    }

    /// The same with rays that reach this many cells either way.
    pub fn through(&self, cells: f32) -> Self {
        Self { reach: cells * self.cell, ..*self }
    }

    /// The same with other rays, for each `turn`.
    pub fn shifted(&self, turn: usize) -> Self {
        Self { points: EvenPoints::seeded_by(Vec3::from(self.center) + turn as f32), ..*self }
    }

    /// The same laid in a plane. Its rays are long enough to pass through a layer of a cell on either side.
    pub fn in_plane(&self, plane: WindowPlane) -> Self {
        Self { plane: Some(plane), ..*self }
    }

    /// Along `direction`, or else every way.
    pub fn cast(&self, direction: Option<Vec3A>, rays: usize) -> Tally {
        self.cast_at(direction, rays, |_| true)
    }

    /// The same through only the shards that are picked.
    pub fn cast_at(&self, direction: Option<Vec3A>, rays: usize, is_picked: impl Fn(&Shard) -> bool) -> Tally {
        let mut tally = Tally::default();
        for index in 0..rays {
            self.trace(self.ray(direction, index), &is_picked, &mut tally);
        }
        tally
    }

    /// The share of the rays whose first shard is one that is picked.
    pub fn share_first_stopped_by(&self, direction: Vec3A, rays: usize, is_picked: impl Fn(&Shard) -> bool) -> f32 {
        let firsts = (0..rays).filter_map(|index| self.first_shard(self.ray(Some(direction), index)));
        firsts.filter(|shard| is_picked(shard)).map(|shard| shard.opacity).sum::<f32>() / rays as f32
    }

    /// Of the shards of one material that the rays cross, from either side, as far as they are exposed.
    pub fn mean_color(&self, direction: Option<Vec3A>, rays: usize, material: u32) -> Option<Vec3> {
        let mut sum = Vec4::ZERO;
        self.for_each_crossed(direction, rays, |shard| {
            if shard.paint.material == material {
                sum += shard.color.extend(1.0) * (shard.opacity * shard.exposure);
            }
        });
        (sum.w > 0.0).then(|| sum.truncate() / sum.w)
    }

    /// Visits each shard that each ray crosses, from either side.
    pub fn for_each_crossed(&self, direction: Option<Vec3A>, rays: usize, mut visit: impl FnMut(&Shard)) {
        for index in 0..rays {
            self.bvh.crossings(&self.ray(direction, index), |crossing| {
                let shard = &self.shards[crossing.triangle as usize];
                if self.footing.is_seen_with(shard.footing) {
                    visit(shard);
                }
                ControlFlow::Continue(())
            });
        }
    }

    fn ray(&self, direction: Option<Vec3A>, index: usize) -> Ray {
        let [radial, around, height, heading] = self.points.at(index);
        let direction = direction.unwrap_or_else(|| {
            let z = 2.0 * height - 1.0;
            (Vec2::from_angle(TAU * heading) * (1.0 - z * z).sqrt()).extend(z).into()
        });
        let (right, up) = self.plane.map_or(direction, |plane| plane.normal).any_orthonormal_pair();
        let aside = Vec2::from_angle(TAU * around) * radial.sqrt() * self.radius;
        let offset = right * aside.x + up * aside.y;
        let (offset, reach) = match self.plane {
            Some(plane) => (plane.stretch(offset, direction), self.reach / plane.normal.dot(direction).abs()),
            None => (offset, self.reach),
        };
        Ray { origin: self.center + offset, direction, reach }
    }

    /// The shard that is crossed, if it shows from that side.
    fn seen_at(&self, crossing: &RayCrossing) -> Option<&'a Shard> {
        let shard = &self.shards[crossing.triangle as usize];
        ((crossing.is_front || shard.is_double_sided) && self.footing.is_seen_with(shard.footing)).then_some(shard)
    }

    fn first_shard(&self, ray: Ray) -> Option<&'a Shard> {
        let (mut first, mut least_depth) = (None, f32::INFINITY);
        self.bvh.crossings(&ray, |crossing| {
            if let Some(shard) = self.seen_at(&crossing).filter(|_| crossing.along < least_depth) {
                (first, least_depth) = (Some(shard), crossing.along);
            }
            ControlFlow::Continue(())
        });
        first
    }

    fn trace(&self, ray: Ray, is_picked: impl Fn(&Shard) -> bool, tally: &mut Tally) {
        let mut passed = 1.0;
        let mut crossings = 0.0;
        let mut first = ray.reach;
        self.bvh.crossings(&ray, |crossing| {
            if let Some(shard) = self.seen_at(&crossing).filter(|shard| is_picked(shard)) {
                let depth = crossing.along;
                passed *= 1.0 - shard.opacity;
                first = first.min(depth);
                crossings += shard.opacity;
                tally.depths += Vec2::new(depth, depth * depth) * shard.opacity;
            }
            if crossings < MOST_CROSSINGS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        tally.first_depths += first * (1.0 - passed);
        tally.rays += 1.0;
        tally.stopped += 1.0 - passed;
        tally.crossings += crossings;
    }
}

impl Tally {
    pub fn coverage(&self) -> f32 {
        self.stopped / self.rays
    }

    /// How many shards a ray crosses on average: its optical depth, if they lay at random.
    pub fn density(&self) -> f32 {
        self.crossings / self.rays
    }

    /// The optical depth that gives the coverage, over the one that area alone would give.
    pub fn gain(&self) -> f32 {
        // Where no ray got through, a few more might have.
        let passed = (1.0 - self.coverage()).max(0.25 / self.rays);
        if self.crossings > 0.0 { -passed.ln() * self.rays / self.crossings } else { 1.0 }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, it| Self {
            rays: sum.rays + it.rays,
            stopped: sum.stopped + it.stopped,
            crossings: sum.crossings + it.crossings,
            depths: sum.depths + it.depths,
            first_depths: sum.first_depths + it.first_depths,
        })
    }
}
