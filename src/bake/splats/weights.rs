//! Gives the splats of a skinned mesh their weights, and measures how far a pose may take them from what they stand for.
//!
//! A splat moves as one vertex does. Shards that mostly follow different joints share none until one cell holds them
//! all, so fur does not web two limbs that touch in the bind pose.

use glam::{Vec3, Vec3A};

use super::{
    cloud::Ball,
    rays::RayWindow,
    shard::{Dissolved, Shard},
};
use crate::{
    asset::LOCAL_RADIUS,
    bake::{
        distance::nearest,
        skin::{Skinning, will_part},
    },
    model::Weights,
};

/// A sheet or a grille covers what it does by the exact spacing of its parts. If a pose can change that, its splats have this
/// error, and so are drawn only once the mesh is a few pixels wide.
pub(super) const PARTING_ERROR: f32 = LOCAL_RADIUS / 2.0;
/// Rays for each splat that look for the shards of another joint.
const NEIGHBOUR_RAYS: usize = 4;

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

/// Whether a pose may move these splats against each other, or against the shards that lie among them.
pub(super) fn may_part<'a>(balls: &[&mut Ball], window: &impl Fn(&Ball) -> RayWindow<'a>) -> bool {
    let Some(Following { weights, .. }) = balls[0].following else { return false };
    balls.iter().any(|ball| {
        let mut meets_another = false;
        window(ball).for_each_crossed(None, NEIGHBOUR_RAYS, |shard| meets_another |= shard.leader != weights.leader());
        meets_another || ball.following.is_some_and(|own| will_part(&own.weights, &weights))
    })
}
