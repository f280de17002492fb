//! Gives the splats of a skinned mesh their weights, and measures how far a pose may take them from what they stand for.
//!
//! A splat moves as one vertex does. Shards that mostly follow different joints share none until one cell holds them
//! all, so fur does not web two limbs that touch in the bind pose.

use glam::{Vec3, Vec3A};

use super::shard::{Dissolved, Shard};
use crate::{
    bake::{distance::nearest, skin::Skinning},
    model::Weights,
};

/// Some weights, and how far a pose may take a point that has them from the source.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::bake) struct Following {
    pub weights: Weights,
    pub(super) error: f32,
}

impl Following {
    /// For a shard of this triangle. Its middle bends where the triangle would stay straight.
    pub(super) fn of_shard(shard: &Shard, triangle: &Dissolved, skin: &Skinning) -> Self {
        let [a, b, c] = triangle.corners.map(|corner| (Vec3A::from(corner.position), skin.get(corner.point)));
        let at = nearest(shard.middle() - a.0, [b.0 - a.0, c.0 - a.0]);
        let corners = [(1.0 - at.x - at.y, a), (at.x, b), (at.y, c)];
        let weights = skin.mean(corners.iter().map(|&(share, (_, weights))| (weights, share)));
        Self { weights, error: skin.bend(&weights, &corners) }
    }

    /// For a splat at `center`, from its shards and their areas.
    pub(super) fn of_splat(center: Vec3, shards: &[(Self, f32)], skin: &Skinning) -> Self {
        let weights = skin.mean(shards.iter().map(|(shard, area)| (shard.weights, *area)));
        let error =
            |(shard, _): &(Self, f32)| shard.error + skin.bend(&shard.weights, &[(1.0, (center.into(), weights))]);
        Self { weights, error: shards.iter().map(error).fold(0.0, f32::max) }
    }
}
