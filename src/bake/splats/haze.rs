//! Tells a *haze*: a thin cloud of many like specks at random, as the leaves or needles of a crown are.
//!
//! A ball is blurrier than a pixel. That shows at an edge of colour, round a tuft or a part that can be seen by itself,
//! and along rows. A haze has none of these, so it looks like its source in a smaller pixel than other clouds do.

use glam::{Vec3, Vec3A};

use super::{
    cloud::{Ball, Cloud},
    rays::{RayWindow, Tally},
    shard::Shard,
};
use crate::bake::{bvh::Bvh, palette::Palette};

/// In roots of linear light. A tenth of such a step spills past the next pixel, which is about 6 of 255.
const MOST_COLOR_RANGE: f32 = 0.25;
/// Fewer balls are mostly outline.
const LEAST_BALLS: usize = 100;
/// In square cells, for each ball. Leaves with this area stop about half of the rays through their cell.
const MOST_AREA: f32 = 1.5;
/// An island with no more area, in square cells, is a speck. One face of such a cube covers half a pixel.
const MOST_SPECK_AREA: f32 = 0.5;
/// Balls that speak for a cloud, the rays through each along an axis, and how many cells those reach each way.
const SAMPLED_BALLS: usize = 32;
const RAYS: usize = 24;
const REACH: f32 = 4.0;
/// Along each of the mesh's axes. Random leaves have 1, boughs of needles about 0.9, and rows 0.7 or far less.
const LEAST_RANDOMNESS: f32 = 0.8;

/// Whether no ball of a level stands out from the others. An edge of colour may run between two of its clouds.
pub(super) fn look_alike<'a>(balls: impl Iterator<Item = &'a Ball> + Clone, palette: &Palette) -> bool {
    let colors = balls.clone().map(|ball| ball.color.max(Vec3::ZERO).sqrt());
    let (least, most) = colors.fold((Vec3::MAX, Vec3::ZERO), |(least, most), it| (least.min(it), most.max(it)));
    let glows = |ball: &Ball| palette.material(ball.material).emissive != Vec3::ZERO;
    (most - least).max_element() <= MOST_COLOR_RANGE && !balls.into_iter().any(glows)
}

/// Only once its balls are corrected, since that finds those which lie in a surface or on one.
pub(super) fn is_haze(cloud: &Cloud, store: &[Shard], bvh: &Bvh) -> bool {
    has_depth(cloud)
        && is_thin_and_fine(cloud, store)
        && Vec3A::AXES.into_iter().all(|axis| randomness_along(axis, cloud, store, bvh) >= LEAST_RANDOMNESS)
}

fn has_depth(cloud: &Cloud) -> bool {
    let is_in_the_open =
        |ball: &&Ball| ball.splat.grille.is_none() && ball.splat.fill == 0.0 && !ball.paint.is_overlay();
    cloud.balls.len() >= LEAST_BALLS && 2 * cloud.balls.iter().filter(is_in_the_open).count() > cloud.balls.len()
}

fn is_thin_and_fine(cloud: &Cloud, store: &[Shard]) -> bool {
    let square_cell = cloud.cell * cloud.cell;
    let shards = || cloud.shards.iter().flat_map(|range| &store[range.clone()]);
    let area: f32 = shards().map(Shard::area).sum();
    let specks = shards().filter(|shard| shard.island_area <= MOST_SPECK_AREA * square_cell);
    area <= MOST_AREA * square_cell * cloud.balls.len() as f32 && 2.0 * specks.map(Shard::area).sum::<f32>() > area
}

/// The rays that are stopped, over those that would be if the shards in each window lay at random. In tufts or rows
/// they hide each other instead.
fn randomness_along(direction: Vec3A, cloud: &Cloud, store: &[Shard], bvh: &Bvh) -> f32 {
    let cast = |ball: &Ball| {
        RayWindow::new(ball.center, ball.footing, cloud.cell, store, bvh).through(REACH).cast(Some(direction), RAYS)
    };
    let tallies: Vec<Tally> = cloud.balls.iter().step_by(cloud.balls.len() / SAMPLED_BALLS).map(cast).collect();
    let expected: f32 = tallies.iter().map(|tally| 1.0 - (-tally.density()).exp()).sum();
    tallies.iter().map(Tally::coverage).sum::<f32>() / expected
}
