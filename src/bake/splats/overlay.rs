//! Splats of decals and inlays, which lie on a surface and must cover just their share of it.
//!
//! They float a little above it, so that its coarse levels do not hide them, and each material at a height of its
//! own. So it is known which hides which, and each can make up for what those above it take away.

use glam::Vec3A;
use rayon::prelude::*;

use super::{cloud::Cloud, rays::RayWindow, shard::Shard};
use crate::{
    asset::{Lobe, Splat},
    bake::{bvh::Bvh, palette::Palette},
};

/// In radii: the height of the commonest material, and from each to the next. More would bare the surface's
/// edge when it is seen aslant.
const LEAST_HEIGHT: f32 = 0.1;
const HEIGHT_STEP: f32 = 0.15;
/// Rarer materials share this layer.
const TOP_LAYER: u32 = 4;
/// Shards with a shorter mean normal wrap round something thinner than the cell, and have no one way up.
const LEAST_FLATNESS: f32 = 0.7;
/// With a longer one they are one lobe. Shading takes several for a rough surface.
const SMOOTH_FLATNESS: f32 = 0.95;
/// An overlay often contrasts with its surface, so its blur and its ripple show unless a pixel spans this many cells.
const OVERLAY_ERROR_A_CELL: f32 = 1.5;
/// Coverage is measured over a radius of this many cells, with this many rays.
const WINDOW: f32 = 1.2;
const RAYS: usize = 96;
/// This keeps the optical depth finite.
const MOST_COVERAGE: f32 = 0.99;

/// Returns the offset, in radii, from the shards to where their splat floats. `rank` is that of their material.
pub(super) fn lay(splat: &mut Splat, mean_normal: Vec3A, rank: u32) -> Option<Vec3A> {
    let (normal, flatness) = mean_normal.normalize_and_length();
    if flatness > SMOOTH_FLATNESS {
        let front = splat.total_depth() * flatness;
        splat.lobes.fill(Lobe { normal: normal.into(), front: 0.0, back: 0.0 });
        splat.lobes[0].front = front;
    }
    (flatness > LEAST_FLATNESS).then(|| normal * (LEAST_HEIGHT + HEIGHT_STEP * rank.min(TOP_LAYER) as f32))
}

/// Overlays never overlap, and so stop more rays than their area would at random.
pub(super) fn correct(cloud: &mut Cloud, shards: &[Shard], bvh: &Bvh, palette: &Palette) {
    let overlays = cloud.balls.iter().filter(|ball| ball.to_support.is_some()).count();
    if 4 * overlays > cloud.balls.len() {
        cloud.error = cloud.error.max(OVERLAY_ERROR_A_CELL * cloud.cell);
    }
    let layer = |material: u32| palette.rank(material).min(TOP_LAYER);
    cloud.balls.par_iter_mut().for_each(|ball| {
        let Some(to_support) = ball.to_support else { return };
        let window = RayWindow::new(ball.center + to_support, ball.footing, cloud.cell, shards, bvh).over(WINDOW);
        let coverage_from = |least_layer: u32| {
            let is_picked = |shard: &Shard| shard.paint.is_overlay() && layer(shard.paint.material) >= least_layer;
            window.cast_at(Some(to_support.normalize().into()), RAYS, is_picked).coverage().min(MOST_COVERAGE)
        };
        let own = layer(ball.material);
        ball.amplify(gain_between(coverage_from(own + 1), coverage_from(own)));
    });
}

/// The optical depth that it takes to raise the coverage from `above` to `with_own`, for each unit of that rise.
fn gain_between(above: f32, with_own: f32) -> f32 {
    let own = with_own - above;
    if own > 1e-3 { ((1.0 - above) / (1.0 - with_own)).ln() / own } else { 1.0 / (1.0 - above) }
}
