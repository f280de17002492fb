//! Corrects a splat for how its shards overlap, by casting rays through them.
//!
//! Area is optical depth only for shards that lie at random, as leaves do. Bricks never overlap, and so stop more rays
//! than that; the two sides of a closed bar, or needles in a tuft, hide each other and stop fewer.

use rayon::prelude::*;

use super::{
    arrangement::{self, Arrangement},
    cloud::{Ball, Cloud},
    footing::Zone,
    grille, parting,
    rays::{RayWindow, Tally},
    shard::Shard,
    sheet::{self, SHEET_COVERAGE},
    unevenness,
};
use crate::{asset::PARTING_ERROR, bake::bvh::Bvh};

/// Splats that speak for a large cloud, which is sparse if they stop less than this share of the rays.
const SAMPLED_SPLATS: usize = 24;
const SPARSE_COVERAGE: f32 = 0.55;
/// Rays for a splat, from every direction.
const LEAST_RAYS: usize = 16;
const MOST_RAYS: usize = 128;
/// Where every ray is stopped, and by more shards than this on average, a rough gain will do.
const OPAQUE_CROSSINGS: f32 = 2.5;
/// Where rays cross this many, only the exposed faces show, and the others need not be there to stop them.
const SOLID_CROSSINGS: f32 = 1.5;
/// If fewer are stopped, it gets more.
const ENOUGH_HITS: f32 = 3.0;

pub(super) fn correct(cloud: &mut Cloud, shards: &[Shard], bvh: &Bvh) {
    let shards_a_splat = cloud.shards.iter().map(ExactSizeIterator::len).sum::<usize>() / cloud.balls.len();
    let mut balls: Vec<&mut Ball> = cloud.balls.iter_mut().filter(|ball| ball.to_support.is_none()).collect();
    let window = |ball: &Ball| RayWindow::new(ball.center, ball.footing, cloud.cell, shards, bvh);
    let unburied = balls.iter().filter(|ball| ball.zone != Zone::Buried).count();
    balls.sort_by_key(|ball| ball.zone);
    for balls in balls.chunk_by_mut(|a, b| a.zone == b.zone) {
        if balls[0].zone != Zone::Buried {
            let arrangement = correct_zone(balls, cloud.cell, shards_a_splat, &window);
            // Strays show no ripple, but either side of a wall does.
            if 3 * balls.len() > unburied {
                cloud.error = cloud.error.max(arrangement.ripple_a_cell() * cloud.cell);
                if parting::would_show(balls, arrangement, &window) {
                    cloud.error = cloud.error.max(PARTING_ERROR);
                }
            }
        }
        balls.iter_mut().for_each(|ball| grille::lay_on_support(ball));
    }
}

/// Returns what most of the splats have become.
fn correct_zone<'a>(
    balls: &mut [&mut Ball],
    cell: f32,
    shards_a_splat: usize,
    window: &(impl Fn(&Ball) -> RayWindow<'a> + Sync),
) -> Arrangement {
    let arrangement = arrangement::correct(balls, cell, window);
    let mut balls: Vec<_> = balls.iter_mut().map(|ball| &mut **ball).filter(|it| it.splat.grille.is_none()).collect();
    // Rays from every way miss a thin sheet so often that it would pass for sparse.
    if arrangement != Arrangement::Sheet && balls.len() > 8 * SAMPLED_SPLATS {
        // In a sparse cloud, one gain for all is quicker and less noisy than a few rays each.
        let sampled = balls.iter().step_by(balls.len() / SAMPLED_SPLATS);
        let tallies: Vec<_> = sampled.map(|ball| window(ball).cast(None, 2 * LEAST_RAYS)).collect();
        let sum = |value: fn(&Tally) -> f32| tallies.iter().map(value).sum::<f32>();
        let crossings = sum(|tally| tally.crossings);
        if sum(|tally| tally.stopped) < SPARSE_COVERAGE * sum(|tally| tally.rays) && crossings > 0.0 {
            let gain = sum(|tally| tally.gain() * tally.crossings) / crossings;
            balls.iter_mut().for_each(|ball| ball.amplify(gain));
            return arrangement;
        }
    }

    // The fewer splats there are for the shards, the more rays each can afford.
    let rays = (LEAST_RAYS * shards_a_splat.isqrt()).clamp(LEAST_RAYS, MOST_RAYS);
    let mut gains: Vec<f32> =
        balls.par_iter_mut().map(|ball| measure(&window(ball), ball, rays, arrangement)).collect();
    let is_sheet = sheet::unify(&mut balls, &mut gains, cell);
    unevenness::correct(&mut balls, window);
    balls.iter_mut().zip(gains).for_each(|(ball, gain)| ball.amplify(gain));
    match arrangement {
        _ if is_sheet => Arrangement::Sheet,
        Arrangement::Grille => Arrangement::Grille,
        Arrangement::Sheet | Arrangement::AtRandom => Arrangement::AtRandom,
    }
}

/// Returns the gain, and notes in the splat whether it is part of a sheet.
fn measure(window: &RayWindow, ball: &mut Ball, rays: usize, arrangement: Arrangement) -> f32 {
    let mut tally = window.cast(None, LEAST_RAYS);
    let is_opaque = tally.stopped == tally.rays && tally.crossings > OPAQUE_CROSSINGS * tally.rays;
    let rays = if tally.stopped < ENOUGH_HITS { rays.max(3 * LEAST_RAYS) } else { rays };
    if !is_opaque && rays > LEAST_RAYS {
        tally = window.cast(None, rays);
    }
    let may_be_sheet = !is_opaque && (arrangement == Arrangement::Sheet || tally.coverage() > SHEET_COVERAGE);
    let as_sheet = if may_be_sheet { sheet::measure(window, ball, arrangement) } else { None };
    // A sheet needs its hidden flanks, to close its joints.
    if as_sheet.is_none() && arrangement != Arrangement::Sheet && tally.density() > SOLID_CROSSINGS {
        ball.splat.lobes = ball.exposed_lobes.unwrap_or(ball.splat.lobes);
    }
    as_sheet.unwrap_or(tally).gain()
}
