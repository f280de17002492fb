//! Finds the splats whose shards lie in one surface, and picks a few of those to speak for the rest.

use std::f32::consts::PI;

use glam::{Mat3A, Vec3A};
use rayon::prelude::*;

use super::{cloud::Ball, lobes::Lobes, rays::RayWindow, scatter::Scatter};
use crate::asset::Splat;

/// A splat's surface is that of some others round it. It is flat if it is no thicker than so many cells.
#[derive(Clone, Copy)]
struct Neighbourhood {
    splats: usize,
    most_thickness: f32,
    /// Whether they face the same way, so that the mean of their lobes will do for it.
    shares_lobes: bool,
}

/// One that curves, as round a reel, is flat only among the nearest. Those must lie flatter, or chance would often do.
const NEIGHBOURHOODS: [Neighbourhood; 2] = [
    Neighbourhood { splats: 16, most_thickness: 0.3, shares_lobes: true },
    Neighbourhood { splats: 6, most_thickness: 0.2, shares_lobes: false },
];
/// A flat surface is also no thicker than this share of its width.
const MOST_THICKNESS_A_WIDTH: f32 = 0.3;
/// Splats that speak for a cloud. Most of them must lie flat.
const SAMPLED_SPLATS: usize = 48;
/// A surface that is this many times as dense as most of the cloud is something else.
const MOST_DENSITY_RATIO: f32 = 4.0;
/// Within this ratio densities differ only by how the cells fell.
const SAME_DENSITY_RATIO: f32 = 1.5;
/// Rays pass within this many cells of a centre.
const WINDOW: f32 = 0.8;

/// A splat in a flat surface, with the lobes of all that lies round it: its cell may hold just one side of a bar.
pub(super) struct FlatSplat {
    pub index: usize,
    pub normal: Vec3A,
    pub evened: Splat,
    /// The mean outer product of the same shards' normals.
    pub normal_squares: Mat3A,
    /// How many cells of the surface there are for each splat. Between bars that stand far apart, it is their pitch.
    pub spacing: f32,
    /// The mean optical depth of those round it.
    density: f32,
    /// From their middle. It is farthest at the surface's edge.
    offset: f32,
}

/// A few splats from well inside a flat surface, each with a window for rays.
pub(super) struct FlatSample<'a> {
    pub probes: Vec<Probe<'a>>,
    usual_density: f32,
}

pub(super) struct Probe<'a> {
    pub splat: FlatSplat,
    pub window: RayWindow<'a>,
}

impl<'a> FlatSample<'a> {
    /// There is none unless most of the balls lie flat.
    pub fn new(balls: &[&mut Ball], cell: f32, window: impl Fn(&Ball) -> RayWindow<'a>) -> Option<Self> {
        let tried = (0..balls.len()).step_by(balls.len().div_ceil(SAMPLED_SPLATS).max(1));
        let mut splats: Vec<_> = tried.clone().filter_map(|index| FlatSplat::new(balls, index, cell)).collect();
        if 2 * splats.len() <= tried.len() {
            return None;
        }
        splats.sort_by(|a, b| a.density.total_cmp(&b.density));
        let mut sample = Self { probes: Vec::new(), usual_density: splats[splats.len() / 2].density };
        splats.retain(|splat| sample.speaks_for(splat));
        // Rays that pass beside the surface would make it seem never to close.
        splats.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        splats.truncate(splats.len().div_ceil(3));
        let probe = |splat: FlatSplat| Probe { window: window(balls[splat.index]).over(WINDOW), splat };
        sample.probes = splats.into_iter().map(probe).collect();
        Some(sample)
    }

    pub fn speaks_for(&self, splat: &FlatSplat) -> bool {
        splat.density <= MOST_DENSITY_RATIO * self.usual_density
    }

    /// Over the usual one. It is greater where a fence's bars stand closer.
    pub fn relative_density(&self, splat: &FlatSplat) -> f32 {
        let ratio = splat.density / self.usual_density;
        if (SAME_DENSITY_RATIO.recip()..SAME_DENSITY_RATIO).contains(&ratio) { 1.0 } else { ratio }
    }

    /// The mean outer product of its shards' normals.
    pub fn normal_squares(&self) -> Mat3A {
        self.probes.iter().map(|probe| probe.splat.normal_squares).sum::<Mat3A>() / self.probes.len() as f32
    }
}

impl FlatSplat {
    pub fn all_among(balls: &[&mut Ball], cell: f32) -> Vec<Self> {
        (0..balls.len()).into_par_iter().filter_map(|index| Self::new(balls, index, cell)).collect()
    }

    fn new(balls: &[&mut Ball], index: usize, cell: f32) -> Option<Self> {
        let own: &Ball = balls[index];
        let mut by_distance: Vec<_> =
            balls.iter().map(|ball| (ball.center.distance_squared(own.center), &**ball)).collect();
        NEIGHBOURHOODS.into_iter().find_map(|it| Self::within(it, own, index, &mut by_distance, cell))
    }

    /// `by_distance` has all the balls, each with its squared distance.
    fn within(
        neighbourhood: Neighbourhood,
        own: &Ball,
        index: usize,
        by_distance: &mut [(f32, &Ball)],
        cell: f32,
    ) -> Option<Self> {
        let count = neighbourhood.splats.min(by_distance.len());
        by_distance.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
        let neighbours = || by_distance[..count].iter().map(|&(_, ball)| ball);

        let mut scatter = Scatter::round(own.center.into());
        neighbours().for_each(|ball| scatter.add(ball.center.into(), ball.covariance, ball.splat.total_depth()));
        let plane = scatter.plane();
        let is_flat = plane.thickness < (neighbourhood.most_thickness * cell).min(MOST_THICKNESS_A_WIDTH * plane.width);
        is_flat.then(|| {
            let is_alike =
                |ball: &&Ball| ball.paint == own.paint && (neighbourhood.shares_lobes || std::ptr::eq(*ball, own));
            let alike = || neighbours().filter(is_alike);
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
                spacing: PI * by_distance[count - 1].0 / (count as f32 * cell * cell),
                density,
                offset: scatter.mean_offset().length(),
            }
        })
    }
}
