//! Splats whose shards stand apart in one surface, as the bars of a fence or the slats of a blind do.
//!
//! Seen more and more aslant, such parts crowd together. Unlike leaves they hide none of each other until the gaps
//! have closed, so the share of the rays that they stop is their area `x` as the eye sees it, and not `1 - exp(-x)`.
//! The optical depth for that is `-ln(1 - x)`. Two sets of bars that cross are half as orderly, and their depth is
//! `-2 ln(1 - x/2)`; parts that lie at random are the limit of many sets. One number, the *crowding*, holds both how
//! dense a grille is and how orderly, and it is fitted to rays. A lawn or a bed of gravel is a grille with next to none.

use std::f32::consts::TAU;

use glam::{Mat3A, Vec2, Vec3, Vec3A};
use rayon::prelude::*;

use super::{
    cloud::Ball,
    lobes::Lobes,
    paving::{Bevels, is_paved},
    rays::{RayWindow, Tally},
    scatter::Scatter,
    sequence::EvenPoints,
};
use crate::asset::{Grille, Splat};

/// A splat's surface is that of this many round it.
const NEIGHBOURS: usize = 16;
/// It is flat if it is no thicker than this many cells, nor than this share of its width.
const MOST_THICKNESS: f32 = 0.3;
const MOST_THICKNESS_A_WIDTH: f32 = 0.3;
/// Splats that speak for a cloud. Most of them must lie flat.
const SAMPLED_SPLATS: usize = 48;
/// A surface that is this many times as dense as most of the cloud is something else.
const MOST_DENSITY_RATIO: f32 = 4.0;
/// Within this ratio densities differ only by how the cells fell.
const SAME_DENSITY_RATIO: f32 = 1.5;
/// Directions for a cloud, down to this cosine from the normal, and rays for each.
const DIRECTIONS: usize = 512;
const LEAST_COSINE: f32 = 0.2;
const RAYS: usize = 16;
/// They pass within this many cells of a centre.
const WINDOW: f32 = 0.8;
/// Directions that see about the same area are summed, this many at a time.
const DIRECTIONS_A_BIN: usize = 16;
/// A grille fits those rays this many times as well as parts that lie at random do.
const LEAST_MISFIT_RATIO: f32 = 3.0;
/// The least crowding that fits this nearly is taken. Any would fit a flat sheet, but a high one is touchy.
const NEARLY_LEAST_MISFIT: f32 = 1.1;
/// A grille is even, so a ripple from the grid shows on it unless a pixel spans a whole cell.
pub(super) const GRILLE_ERROR_A_CELL: f32 = 1.0;

/// A splat in a flat surface, with the lobes of all that lies round it: its cell may hold just one side of a bar.
struct FlatSplat {
    index: usize,
    normal: Vec3A,
    evened: Splat,
    /// The mean outer product of the same shards' normals.
    normal_squares: Mat3A,
    /// The mean optical depth of those round it.
    density: f32,
    /// From their middle. It is farthest at the surface's edge.
    offset: f32,
}

/// What rays met, from directions in which a grille of crowding 1 is this far `closed`.
struct Sight {
    closed: f32,
    tally: Tally,
}

/// With what splats come nearest to stopping the rays that their shards stop.
struct Fit {
    crowding: f32,
    gain: f32,
    /// At random if the shards' area alone does nearly as well, as it does for a lawn.
    arrangement: Arrangement,
}

/// How most of a cloud's shards lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    AtRandom,
    Grille,
    /// In one surface, much of which they tile with flat faces.
    Sheet,
}

/// Finds the balls that lie in one surface, makes a grille of them, and gives them their gain.
pub(super) fn correct<'a>(
    balls: &mut [&mut Ball],
    cell: f32,
    window: &(impl Fn(&Ball) -> RayWindow<'a> + Sync),
) -> Arrangement {
    let flat = |index| FlatSplat::new(balls, index, cell);
    let window_of = |splat: &FlatSplat| window(balls[splat.index]).over(WINDOW).in_plane(splat.normal);
    let tried = (0..balls.len()).step_by(balls.len().div_ceil(SAMPLED_SPLATS).max(1));
    let mut sampled: Vec<_> = tried.clone().filter_map(flat).collect();
    if 2 * sampled.len() <= tried.len() {
        return Arrangement::AtRandom;
    }
    sampled.sort_by(|a, b| a.density.total_cmp(&b.density));
    let usual_density = sampled[sampled.len() / 2].density;
    let most_density = MOST_DENSITY_RATIO * usual_density;
    sampled.retain(|splat| splat.density <= most_density);
    // Rays that pass beside the grille would make it seem never to close.
    sampled.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    sampled.truncate(sampled.len().div_ceil(3));
    let normal_squares = sampled.iter().map(|splat| splat.normal_squares).sum::<Mat3A>();
    let windows: Vec<_> = sampled.iter().map(|it| (window(balls[it.index]).over(WINDOW), it.normal)).collect();
    let all_flat = || (0..balls.len()).into_par_iter().filter_map(flat).collect::<Vec<_>>();
    if is_paved(&windows, normal_squares / sampled.len() as f32) {
        if let Some(bevels) = Bevels::find(&windows) {
            for FlatSplat { index, evened, normal, normal_squares, .. } in all_flat() {
                balls[index].splat.lobes = bevels.lobes(&evened, normal, normal_squares);
            }
        }
        return Arrangement::Sheet;
    }

    let directions = EvenPoints::seeded_by(balls[0].center);
    let sight = |index: usize| {
        let splat = &sampled[index % sampled.len()];
        let to_eye = balls[splat.index].footing.keep_above(direction_to(splat.normal, directions.at(index)));
        let closed = Grille { normal: splat.normal.into(), crowding: splat.density_over(usual_density) }
            .closed(&splat.evened, to_eye.into());
        Sight { closed, tally: window_of(splat).shifted(index).cast(Some(-to_eye), RAYS) }
    };
    let Fit { crowding, gain, arrangement } = fit(&binned((0..DIRECTIONS).into_par_iter().map(sight).collect()));

    for splat in all_flat().into_iter().filter(|it| it.density <= most_density) {
        let grille = Grille::new(splat.normal.into(), crowding * splat.density_over(usual_density));
        balls[splat.index].splat = Splat { grille: Some(grille), ..splat.evened };
        balls[splat.index].amplify(gain);
    }
    arrangement
}

/// A splat that stands on a support stops rays on a plane along that, as sheets and grilles do, and so stays above it.
pub(super) fn lay_on_support(ball: &mut Ball) {
    if ball.footing.up != Vec3::ZERO && ball.splat.fill == 0.0 {
        let crowding = ball.splat.grille.map_or(0.0, |grille| grille.crowding);
        ball.splat.grille = Some(Grille::new(ball.footing.up, crowding));
    }
}

impl FlatSplat {
    /// What its crowding is multiplied by, as where a fence's bars stand closer.
    fn density_over(&self, usual: f32) -> f32 {
        let ratio = self.density / usual;
        if (SAME_DENSITY_RATIO.recip()..SAME_DENSITY_RATIO).contains(&ratio) { 1.0 } else { ratio }
    }

    fn new(balls: &[&mut Ball], index: usize, cell: f32) -> Option<Self> {
        let own: &Ball = balls[index];
        let mut by_distance: Vec<_> =
            balls.iter().map(|ball| (ball.center.distance_squared(own.center), &**ball)).collect();
        let count = NEIGHBOURS.min(balls.len());
        by_distance.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
        let neighbours = || by_distance[..count].iter().map(|&(_, ball)| ball);

        let mut scatter = Scatter::round(own.center.into());
        neighbours().for_each(|ball| scatter.add(ball.center.into(), ball.covariance, ball.splat.total_depth()));
        let plane = scatter.plane();
        let is_flat = plane.thickness < (MOST_THICKNESS * cell).min(MOST_THICKNESS_A_WIDTH * plane.width);
        is_flat.then(|| {
            let alike = || neighbours().filter(|ball| ball.paint == own.paint);
            let mut lobes = Lobes::default();
            alike().flat_map(|ball| ball.splat.lobes).for_each(|lobe| lobes.add_lobe(lobe));
            let own_share = own.splat.total_depth() / alike().map(|ball| ball.splat.total_depth()).sum::<f32>();
            let density = neighbours().map(|ball| ball.splat.total_depth()).sum::<f32>() / count as f32;
            let squares: Mat3A = alike().map(|ball| ball.normal_squares * ball.splat.total_depth()).sum();
            let normal_squares = squares * (own_share / own.splat.total_depth());
            lobes.restore_tilt(normal_squares);
            let evened = Splat { lobes: lobes.finish(own_share), ..own.splat };
            Self {
                index,
                normal: plane.normal,
                evened,
                normal_squares,
                density,
                offset: scatter.mean_offset().length(),
            }
        })
    }
}

/// On either side of a surface, but not along it.
fn direction_to(normal: Vec3A, [height, heading, side, _]: [f32; 4]) -> Vec3A {
    let cosine = LEAST_COSINE + (1.0 - LEAST_COSINE) * height;
    let aside = Vec2::from_angle(TAU * heading) * (1.0 - cosine * cosine).sqrt();
    let (right, up) = normal.any_orthonormal_pair();
    normal * cosine.copysign(side - 0.5) + right * aside.x + up * aside.y
}

fn binned(mut sights: Vec<Sight>) -> Vec<Sight> {
    sights.sort_by(|a, b| a.closed.total_cmp(&b.closed));
    let sum = |bin: &[Sight]| Sight { closed: bin[bin.len() / 2].closed, tally: bin.iter().map(|it| it.tally).sum() };
    sights.chunks(DIRECTIONS_A_BIN).map(sum).collect()
}

fn fit(sights: &[Sight]) -> Fit {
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
    Fit { crowding, gain, arrangement: if is_orderly { Arrangement::Grille } else { Arrangement::AtRandom } }
}
