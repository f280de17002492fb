//! Corrects a splat for how its shards overlap, by casting rays through them.
//!
//! Area is optical depth only for shards that lie at random, as leaves do. Bricks never overlap, and so stop more rays
//! than that; the two sides of a closed bar, or needles in a tuft, hide each other and stop fewer.

use std::{f32::consts::TAU, ops::{ControlFlow, RangeInclusive}};

use glam::{Vec2, Vec3A, Vec4};

use super::{Ball, shard::Shard};
use crate::bake::bvh::{Bvh, Ray};

/// Rays pass within this many cells of the centre: about what the ball covers.
const WINDOW: f32 = 0.6;
/// Rays go on until this many have met something, ...
const ENOUGH_HITS: f32 = 4.0;
/// ... if there are at least and at most this many.
const RAYS: RangeInclusive<u32> = 16..=48;
/// Rays that tell whether shards are a sheet, and that then measure it: the last percent of its coverage shows.
const TRIAL_RAYS: u32 = 8;
const SHEET_RAYS: u32 = 256;
/// A ray that has crossed this many shards needs no more.
const MOST_CROSSINGS: f32 = 16.0;
/// Shards may be a sheet if they stop this share of the rays, ...
const SHEET_COVERAGE: f32 = 0.45;
/// ... and are one if the depths at which they do have a standard deviation of less than this many cells.
const SHEET_THICKNESS: f32 = 0.33;

/// Sums over rays.
#[derive(Default)]
struct Tally {
    rays: f32,
    stopped: f32,
    crossings: f32,
    /// Of the crossings' depths and their squares.
    depths: Vec2,
}

struct Window<'a> {
    center: Vec3A,
    cell: f32,
    /// Shifts the sequence of rays, so that neighbours do not err alike.
    shift: Vec4,
    shards: &'a [Shard],
    bvh: &'a Bvh,
}

pub(super) fn correct(ball: &mut Ball, cell: f32, shards: &[Shard], bvh: &Bvh) {
    let seed = ball.center.to_array().iter().fold(0u64, |seed, it| seed.rotate_left(21) ^ u64::from(it.to_bits()));
    let mut random = fastrand::Rng::with_seed(seed);
    let shift = Vec4::from([(); 4].map(|()| random.f32()));
    let window = Window { center: ball.center.into(), cell, shift, shards, bvh };

    let mut tally = window.cast(None, RAYS);
    let splat = &mut ball.splat;
    if tally.coverage() > SHEET_COVERAGE {
        let head_on = |index: usize| {
            let facet = splat.facets[index];
            Some(Vec3A::from(if facet.front >= facet.back { -facet.normal } else { facet.normal }))
        };
        let is_sheet = |&index: &usize| {
            let (facet, largest) = (splat.facets[index], splat.facets[0]);
            4.0 * (facet.front + facet.back) > largest.front + largest.back
                && window.cast(head_on(index), TRIAL_RAYS..=TRIAL_RAYS).is_sheet(cell)
        };
        if let Some(index) = (0..3).find(is_sheet) {
            tally = window.cast(head_on(index), SHEET_RAYS..=SHEET_RAYS);
            splat.fill = tally.coverage();
            splat.facets.swap(0, index);
        }
    }
    for facet in &mut splat.facets {
        facet.front *= tally.gain();
        facet.back *= tally.gain();
    }
}

impl Window<'_> {
    /// Along `direction`, or else every way.
    fn cast(&self, direction: Option<Vec3A>, rays: RangeInclusive<u32>) -> Tally {
        // Steps of irrational length fill the square of places, and that of directions, evenly.
        const STEPS: Vec4 = Vec4::new(0.754_877_7, 0.569_840_3, 0.414_213_6, 0.732_050_8);
        let mut tally = Tally::default();
        for index in 0..*rays.end() {
            if rays.contains(&index) && tally.stopped >= ENOUGH_HITS {
                break;
            }
            let [radial, around, height, heading] = (self.shift + STEPS * index as f32).fract().to_array();
            let direction = direction.unwrap_or_else(|| {
                let z = 2.0 * height - 1.0;
                (Vec2::from_angle(TAU * heading) * (1.0 - z * z).sqrt()).extend(z).into()
            });
            let (right, up) = direction.any_orthonormal_pair();
            let aside = Vec2::from_angle(TAU * around) * radial.sqrt() * WINDOW * self.cell;
            self.trace(
                Ray { origin: self.center + right * aside.x + up * aside.y, direction, reach: self.cell },
                &mut tally,
            );
        }
        tally
    }

    fn trace(&self, ray: Ray, tally: &mut Tally) {
        let (mut passed, mut crossings) = (1.0, 0.0);
        self.bvh.near(&ray, |index| {
            let shard = &self.shards[index as usize];
            if let Some(depth) = ray.meets(shard.positions())
                && (shard.is_double_sided || shard.cross().dot(ray.direction) < 0.0)
            {
                passed *= 1.0 - shard.opacity;
                crossings += shard.opacity;
                tally.depths += Vec2::new(depth, depth * depth) * shard.opacity;
            }
            if crossings < MOST_CROSSINGS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        tally.rays += 1.0;
        tally.stopped += 1.0 - passed;
        tally.crossings += crossings;
    }
}

impl Tally {
    fn coverage(&self) -> f32 {
        self.stopped / self.rays
    }

    fn is_sheet(&self, cell: f32) -> bool {
        let [mean, mean_square] = (self.depths / self.crossings).to_array();
        self.coverage() > SHEET_COVERAGE && mean_square - mean * mean < (SHEET_THICKNESS * cell).powi(2)
    }

    /// The optical depth that gives the coverage, over the one that area alone would give.
    fn gain(&self) -> f32 {
        // Where no ray got through, a few more might have.
        let passed = (1.0 - self.coverage()).max(0.25 / self.rays);
        if self.crossings > 0.0 { -passed.ln() * self.rays / self.crossings } else { 1.0 }
    }
}
