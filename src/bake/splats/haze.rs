//! Tells a *haze*: a thin cloud of many specks, as the leaves or needles of a crown are.
//!
//! A ball is blurrier than a pixel. That shows beside an outline, and round a part that can be seen by itself. A haze has
//! neither, so it looks like its source in a smaller pixel than other clouds do.

use super::{
    cloud::{Ball, Cloud},
    shard::Shard,
};

/// Fewer balls are mostly outline.
const LEAST_BALLS: usize = 100;
/// In square cells, for each ball. Leaves with this area stop about half of the rays through their cell.
const MOST_AREA: f32 = 1.5;
/// An island with no more area, in square cells, is a speck. One face of such a cube covers half a pixel.
const MOST_SPECK_AREA: f32 = 0.5;

/// Only once its balls are corrected, since that finds those which lie in a surface or on one.
pub(super) fn is_haze(cloud: &Cloud, store: &[Shard]) -> bool {
    let is_in_the_open =
        |ball: &&Ball| ball.splat.grille.is_none() && ball.splat.fill == 0.0 && !ball.paint.is_overlay();
    let balls = cloud.balls.len();
    let is_in_depth = balls >= LEAST_BALLS && 2 * cloud.balls.iter().filter(is_in_the_open).count() > balls;

    let square_cell = cloud.cell * cloud.cell;
    let shards = || cloud.shards.iter().flat_map(|range| &store[range.clone()]);
    let area: f32 = shards().map(Shard::area).sum();
    let is_thin = area <= MOST_AREA * square_cell * balls as f32;

    let specks = shards().filter(|shard| shard.island_area <= MOST_SPECK_AREA * square_cell);
    let is_mostly_specks = 2.0 * specks.map(Shard::area).sum::<f32>() > area;
    is_in_depth && is_thin && is_mostly_specks
}
