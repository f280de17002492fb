//! Sheets whose faces do not lie level: blocks of many heights, or pins on a plate.
//!
//! Bricks show their flanks only in the joints, so the share that their faces fill head on is theirs from every side.
//! But a tall part's flanks also hide the faces round it. Such a sheet gets only the fill that its flanks leave when it
//! is seen aslant. That leaves it as dense head on, and the lower it is, the more nearly the faces count as if they lay
//! at random.

use glam::Vec3A;

use super::{
    cloud::Ball,
    paving::FLANK_COSINE,
    rays::{RayWindow, WindowPlane, direction_at},
    shard::Shard,
};

/// Splats that speak for a cloud, the directions round each, and the rays for each of those.
const SAMPLED_SPLATS: usize = 15;
const HEADINGS: usize = 8;
const RAYS: usize = 8;
/// Of those directions with the sheet's normal.
const ASLANT_COSINE: f32 = 0.35;
/// Where faces keep more of their fill, most of the flanks are hidden, and a lower fill would show too much of those.
const LEVEL_SHARE: f32 = 0.5;
/// With none, a splat would be no sheet.
const LEAST_FILL: f32 = 0.02;

pub(super) fn correct<'a>(balls: &mut [&mut Ball], window: impl Fn(&Ball) -> RayWindow<'a>) {
    let mut sheets: Vec<_> = balls.iter_mut().filter(|ball| ball.splat.fill > 0.0).collect();
    let sampled = sheets.iter().step_by(sheets.len().div_ceil(SAMPLED_SPLATS).max(1));
    let mut shares: Vec<f32> = sampled.map(|ball| fill_aslant(ball, &window(ball)) / ball.splat.fill).collect();
    // The median, because a level wall shows flanks too at its ends and corners.
    shares.sort_by(f32::total_cmp);
    if let Some(&share) = shares.get(shares.len() / 2).filter(|&&share| share < LEVEL_SHARE) {
        sheets.iter_mut().for_each(|ball| ball.splat.fill = (share * ball.splat.fill).max(LEAST_FILL));
    }
}

/// The share of the rays that no flank stops, from the more uneven side that can be seen.
fn fill_aslant(ball: &Ball, window: &RayWindow) -> f32 {
    let face = Vec3A::from(ball.splat.lobes[0].normal);
    let window = window.in_plane(WindowPlane { normal: face, most_stretch: 1.0 });
    let is_flank = |shard: &Shard| shard.normal().dot(face).abs() < FLANK_COSINE;
    let flanks_from = |side: f32| {
        let share_along = |turn: usize| {
            let to_eye = direction_at(face, side * ASLANT_COSINE, (turn as f32 + 0.5) / HEADINGS as f32);
            window.shifted(turn).share_first_stopped_by(-to_eye, RAYS, is_flank)
        };
        (0..HEADINGS).map(share_along).sum::<f32>() / HEADINGS as f32
    };
    let open_sides = [1.0, -1.0].into_iter().filter(|&side| ball.footing.keep_above(side * face) == side * face);
    1.0 - open_sides.map(flanks_from).fold(0.0, f32::max)
}
