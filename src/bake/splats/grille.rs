//! Splats whose shards stand apart in one surface, as the bars of a fence or the slats of a blind do.
//!
//! Seen more and more aslant, such parts crowd together. Unlike leaves they hide none of each other until the gaps
//! have closed, so the share of the rays that they stop is their area `x` as the eye sees it, and not `1 - exp(-x)`.
//! The optical depth for that is `-ln(1 - x)`. Two sets of bars that cross are half as orderly, and their depth is
//! `-2 ln(1 - x/2)`; parts that lie at random are the limit of many sets. One number, the *crowding*, holds both how
//! dense a grille is and how orderly, and it is fitted to rays. A lawn or a bed of gravel is a grille with next to none.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    cloud::Ball,
    flat::{FlatSample, FlatSplat, Probe},
    rays::{Tally, WindowPlane, direction_at},
    sequence::EvenPoints,
};
use crate::asset::{Grille, Splat};

/// Directions for a cloud, down to this cosine from the normal, and rays for each.
const DIRECTIONS: usize = 512;
const LEAST_COSINE: f32 = 0.2;
const RAYS: usize = 16;
/// Seen aslant, a window stretches over a few bars. Round just one it would close, however far off the next one stands.
const STRETCH_A_SPACING: f32 = 2.0;
/// Directions that see about the same area are summed, this many at a time.
const DIRECTIONS_A_BIN: usize = 16;
/// A grille fits those rays this many times as well as parts that lie at random do.
const LEAST_MISFIT_RATIO: f32 = 3.0;
/// The least crowding that fits this nearly is taken. Any would fit a flat sheet, but a high one is touchy.
const NEARLY_LEAST_MISFIT: f32 = 1.1;
/// A grille is even, so a ripple from the grid shows on it unless a pixel spans a whole cell.
pub(super) const GRILLE_ERROR_A_CELL: f32 = 1.0;

/// What rays met, from directions in which a grille of crowding 1 is this far `closed`.
struct Sight {
    closed: f32,
    tally: Tally,
}

/// With what splats come nearest to stopping the rays that their shards stop.
pub(super) struct GrilleFit {
    crowding: f32,
    gain: f32,
    /// Not if the shards' area alone does nearly as well, as it does for a lawn.
    pub is_orderly: bool,
}

impl GrilleFit {
    pub fn new(sample: &FlatSample, balls: &[&mut Ball]) -> Self {
        let directions = EvenPoints::seeded_by(balls[0].center);
        let sight = |index: usize| {
            let Probe { splat, window } = &sample.probes[index % sample.probes.len()];
            let to_eye = balls[splat.index].footing.keep_above(direction_to(splat.normal, directions.at(index)));
            let closed = Grille { normal: splat.normal.into(), crowding: sample.relative_density(splat) }
                .closed(&splat.evened, to_eye.into());
            let plane =
                WindowPlane { normal: splat.normal, most_stretch: (STRETCH_A_SPACING * splat.spacing).max(1.0) };
            Sight { closed, tally: window.in_plane(plane).shifted(index).cast(Some(-to_eye), RAYS) }
        };
        fit(&binned((0..DIRECTIONS).into_par_iter().map(sight).collect()))
    }

    /// Makes a grille of the balls that the `sample` speaks for.
    pub fn apply(&self, sample: &FlatSample, balls: &mut [&mut Ball], cell: f32) {
        for splat in FlatSplat::all_among(balls, cell).into_iter().filter(|splat| sample.speaks_for(splat)) {
            let grille = Grille::new(splat.normal.into(), self.crowding * sample.relative_density(&splat));
            balls[splat.index].splat = Splat { grille: Some(grille), ..splat.evened };
            balls[splat.index].amplify(self.gain);
        }
    }
}

/// A splat that stands on a support stops rays on a plane along that, as sheets and grilles do, and so stays above it.
pub(super) fn lay_on_support(ball: &mut Ball) {
    if ball.footing.up != Vec3::ZERO && ball.splat.fill == 0.0 {
        let crowding = ball.splat.grille.map_or(0.0, |grille| grille.crowding);
        ball.splat.grille = Some(Grille::new(ball.footing.up, crowding));
    }
}

/// On either side of a surface, but not along it.
fn direction_to(normal: Vec3A, [height, heading, side, _]: [f32; 4]) -> Vec3A {
    let cosine = LEAST_COSINE + (1.0 - LEAST_COSINE) * height;
    direction_at(normal, cosine.copysign(side - 0.5), heading)
}

fn binned(mut sights: Vec<Sight>) -> Vec<Sight> {
    sights.sort_by(|a, b| a.closed.total_cmp(&b.closed));
    let sum = |bin: &[Sight]| Sight { closed: bin[bin.len() / 2].closed, tally: bin.iter().map(|it| it.tally).sum() };
    sights.chunks(DIRECTIONS_A_BIN).map(sum).collect()
}

fn fit(sights: &[Sight]) -> GrilleFit {
    let misfit = |depth: &dyn Fn(&Sight) -> f32| -> f32 {
        sights.iter().map(|sight| (1.0 - (-depth(sight)).exp() - sight.tally.coverage()).powi(2)).sum()
    };
    let with_crowding = |crowding: f32| {
        let depth = |sight: &Sight| sight.tally.density() * Grille::gain(crowding * sight.closed);
        // Least squares on the depths, each weighted by how much a change in it would show.
        let weighted = |sight: &Sight| (1.0 - sight.tally.coverage()).powi(2) * depth(sight);
        let wanted: f32 = sights.iter().map(|it| weighted(it) * it.tally.density() * it.tally.gain()).sum();
        let given: f32 = sights.iter().map(|it| weighted(it) * depth(it)).sum();
        let gain = if given > 0.0 { wanted / given } else { 1.0 };
        (misfit(&|sight| gain * depth(sight)), crowding, gain)
    };
    let tried: Vec<_> = Grille::crowdings().map(with_crowding).collect();
    let least = tried.iter().map(|&(misfit, ..)| misfit).fold(f32::INFINITY, f32::min);
    let &(_, crowding, gain) = tried.iter().find(|it| it.0 <= NEARLY_LEAST_MISFIT * least).unwrap_or(&tried[0]);
    let is_orderly = misfit(&|sight| sight.tally.density()) > LEAST_MISFIT_RATIO * least;
    GrilleFit { crowding, gain, is_orderly }
}
