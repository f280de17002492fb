//! Finds the splats of a skinned mesh that are right only while their shards lie as they do in the bind pose.

use super::{arrangement::Arrangement, cloud::Ball, rays::RayWindow, weights::Following};
use crate::bake::skin::will_part;

/// Rays for each splat that look for the shards of another joint.
const NEIGHBOUR_RAYS: usize = 4;
/// Splats that speak for a heap, and rays for each.
const SAMPLED_SPLATS: usize = 24;
const HEAP_RAYS: usize = 32;
/// Taken out of their heap, splats must still stop this share of the rays that their own shards do.
const LEAST_KEPT_COVERAGE: f32 = 0.85;

pub(super) fn would_show<'a>(
    balls: &[&mut Ball],
    arrangement: Arrangement,
    window: &impl Fn(&Ball) -> RayWindow<'a>,
) -> bool {
    match arrangement {
        Arrangement::AtRandom => other_joints_hide_much(balls, window),
        // These cover what they do by the exact spacing of their parts.
        Arrangement::Grille | Arrangement::Sheet => may_part(balls, window),
    }
}

/// Whether a pose may move these splats against each other, or against the shards that lie among them.
fn may_part<'a>(balls: &[&mut Ball], window: &impl Fn(&Ball) -> RayWindow<'a>) -> bool {
    let Some(Following { weights, .. }) = balls[0].following else { return false };
    balls.iter().any(|ball| {
        let mut meets_another = false;
        window(ball).for_each_crossed(None, NEIGHBOUR_RAYS, |shard| meets_another |= shard.leader != weights.leader());
        meets_another || ball.following.is_some_and(|own| will_part(&own.weights, &weights))
    })
}

/// A splat's gain discounts what the shards round it hide. If a pose takes those away, as from rubble, it is too faint.
fn other_joints_hide_much<'a>(balls: &[&mut Ball], window: &impl Fn(&Ball) -> RayWindow<'a>) -> bool {
    let (mut by_splats, mut by_shards) = (0.0, 0.0);
    for ball in balls.iter().step_by(balls.len().div_ceil(SAMPLED_SPLATS)) {
        let Some(Following { weights, .. }) = ball.following else { return false };
        let (window, leader) = (window(ball), weights.leader());
        let in_heap = window.cast(None, HEAP_RAYS);
        let alone = window.cast_at(None, HEAP_RAYS, |shard| shard.leader == leader);
        by_splats += 1.0 - (-alone.density() * in_heap.gain()).exp();
        by_shards += alone.coverage();
    }
    by_splats < LEAST_KEPT_COVERAGE * by_shards
}
