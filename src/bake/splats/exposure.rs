//! Finds how much of each shard can be seen from outside. A hedge has the colour of its outer leaves, and a stack of
//! crates is lit as its outer faces are, whatever lies behind those in the same cell.

use std::{f32::consts::TAU, ops::ControlFlow};

use glam::Vec2;
use rayon::prelude::*;

use super::{sequence::EvenPoints, shard::Shard};
use crate::bake::bvh::{Bvh, Ray};

/// Rays for each shard, and their length in cells. A cell holds many shards, so a few rays will do.
const RAYS: usize = 6;
const LENGTH: f32 = 8.0;
/// They start this many cells off it, beyond any face that lies back to back with it.
const START: f32 = 1e-3;
/// No shard counts for less, so a cell that is wholly hidden takes the plain mean.
const LEAST_EXPOSURE: f32 = 0.002;
/// Shards that speak for a cloud. If they have one colour and are more exposed than this, none is measured.
const SAMPLED_SHARDS: usize = 32;
const OPEN_EXPOSURE: f32 = 0.25;

/// For each of the `new` shards among `all`, unless it would change nothing.
pub(super) fn measure(new: &[Shard], all: &[Shard], bvh: &Bvh, cell: f32) -> Option<Vec<f32>> {
    let exposure = |shard: &Shard| exposure(shard, all, bvh, cell);
    let sampled = new.iter().step_by(new.len().div_ceil(SAMPLED_SHARDS));
    let is_open = || sampled.clone().map(exposure).sum::<f32>() > OPEN_EXPOSURE * sampled.len() as f32;
    let is_plain = new.iter().all(|shard| shard.color == new[0].color);
    (!(is_plain && is_open())).then(|| new.par_iter().map(exposure).collect())
}

fn exposure(shard: &Shard, all: &[Shard], bvh: &Bvh, cell: f32) -> f32 {
    let Some(normal) = shard.cross().try_normalize().filter(|_| !shard.paint.is_overlay()) else { return 1.0 };
    let (right, up) = normal.any_orthonormal_pair();
    let points = EvenPoints::seeded_by(shard.corners.iter().sum());
    let passed = |index: usize| {
        // The more of the shard a direction sees, the likelier it is.
        let [radial, around, ..] = points.at(index);
        let aside = Vec2::from_angle(TAU * around) * radial.sqrt();
        let side = if shard.is_double_sided && index % 2 == 1 { -1.0 } else { 1.0 };
        let to_eye = right * aside.x + up * aside.y + normal * side * (1.0 - radial).sqrt();
        let to_eye = shard.footing.keep_above(to_eye);

        let start = shard.middle() + to_eye * START * cell;
        let reach = LENGTH * cell / 2.0;
        let mut passed = 1.0;
        bvh.crossings(&Ray { origin: start + to_eye * reach, direction: -to_eye, reach }, |crossing| {
            let other = &all[crossing.triangle as usize];
            if (crossing.is_front || other.is_double_sided) && !std::ptr::eq(other, shard) {
                passed *= 1.0 - other.opacity;
            }
            if passed > 0.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        passed
    };
    ((0..RAYS).map(passed).sum::<f32>() / RAYS as f32).max(LEAST_EXPOSURE)
}
