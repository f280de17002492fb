//! Splats: what leaves, needles, bars and bricks become once they are too small to be seen apart.
//!
//! No few triangles can stand for many small ones, since what shows of those is how much they let through. So their
//! area is gathered on a grid, and each cell becomes a soft ball that stops just that share of the rays through it.
//! Optical depths add, so balls need not fit together: not within a group, nor with another's, nor across levels.

mod arrangement;
mod binning;
mod cell;
mod cloud;
mod exposure;
mod flat;
mod footing;
mod gather;
mod grille;
mod haze;
mod lobes;
mod occupancy;
mod overlap;
mod overlay;
mod parting;
mod paving;
mod rays;
mod scatter;
mod sequence;
mod shard;
mod shard_list;
mod sheet;
mod store;
mod tent;
mod unevenness;
mod weights;

pub(super) use self::{
    cloud::{Ball, Cloud, ERROR_A_CELL, HAZE_ERROR_A_CELL},
    gather::Gatherer,
    shard::{Dissolved, Support},
    store::Shards,
};
