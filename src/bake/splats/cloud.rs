//! The splats that stand for one group.

use std::ops::Range;

use glam::{Mat3A, Vec3};

use super::{
    footing::{Footing, Zone},
    shard::Paint,
    shard_list::ShardList,
    weights::Following,
};
use crate::{
    asset::{Lobe, MAX_CLUSTER_VERTICES, SPLAT_LOBES, Splat},
    bake::bounds::Aabb,
};

/// The error of a cell of side 1: a ball is half as dense about this far past what it stands for.
pub(in crate::bake) const ERROR_A_CELL: f32 = 0.6;
/// The same in a [haze](super::haze), where that blur hardly shows. It was found by pictures of random leaves. No cloud
/// has less.
pub(in crate::bake) const HAZE_ERROR_A_CELL: f32 = 0.42;
/// At this radius the balls of a full grid add up to an even density:
/// it puts the first zero of their spectrum on the grid's.
pub(super) const RADIUS_A_CELL: f32 = 1.02;

pub(in crate::bake) struct Ball {
    pub center: Vec3,
    /// Linear, with the material's factor and texture.
    pub color: Vec3,
    pub material: u32,
    pub splat: Splat,
    /// In a skinned mesh.
    pub following: Option<Following>,
    pub(super) paint: Paint,
    pub(super) zone: Zone,
    pub(super) footing: Footing,
    /// If some of its shards are hidden: as many lobes of only what is exposed, with as much depth in all.
    pub(super) exposed_lobes: Option<[Lobe; SPLAT_LOBES]>,
    /// The mean outer product of its shards' normals.
    pub(super) normal_squares: Mat3A,
    /// Of its shards' area.
    pub(super) covariance: Mat3A,
    /// If its shards lie on a surface: from the centre back to where they are.
    pub(super) to_support: Option<Vec3>,
}

/// The splats that one group was turned into. They stay together, since one shard may be in many of them.
pub(in crate::bake) struct Cloud {
    /// By material, and then so that each cluster is compact.
    pub balls: Vec<Ball>,
    pub error: f32,
    pub(super) cell: f32,
    /// What it stands for: shards of earlier levels, and those that the mesh's store has yet to take over.
    pub(super) shards: Vec<Range<usize>>,
    pub(super) new_shards: ShardList,
    /// Round all of those.
    pub(super) extent: Aabb,
}

/// Exact as a half.
pub(super) fn radius_for(cell: f32) -> f32 {
    half::f16::from_f32(RADIUS_A_CELL * cell).to_f32()
}

impl Ball {
    /// Multiplies its optical depth.
    pub(super) fn amplify(&mut self, gain: f32) {
        for lobe in &mut self.splat.lobes {
            lobe.front *= gain;
            lobe.back *= gain;
        }
    }
}

impl Cloud {
    pub fn radius(&self) -> f32 {
        radius_for(self.cell)
    }

    /// What its balls may stray by in a pose.
    pub(super) fn posed_error(&self) -> f32 {
        self.balls.iter().filter_map(|ball| Some(ball.following?.error)).fold(0.0, f32::max)
    }

    pub fn aabb(&self) -> Aabb {
        self.extent
    }

    pub fn clusters(&self) -> impl Iterator<Item = &[Ball]> {
        self.balls.chunk_by(|a, b| a.material == b.material).flat_map(|same| same.chunks(MAX_CLUSTER_VERTICES))
    }
}
