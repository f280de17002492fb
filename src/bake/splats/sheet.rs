//! Splats whose shards tile a sheet, as the bricks of a wall do. A wall is even, so any noise in them shows.

use glam::{Vec3, Vec3A};

use super::{
    arrangement::Arrangement,
    cloud::{Ball, radius_for},
    rays::{RayWindow, Tally},
    shard::Shard,
};
use crate::asset::{Lobe, SPLAT_LOBES, Splat};

/// A sheet is measured over more, or its fill would vary with where the joints happen to lie.
const SHEET_WINDOW: f32 = 0.95;
/// But it hangs over the sheet's edge if a narrower window is covered by that much more, and a wider one by less. The
/// narrow one alone may just lie between two holes.
const EDGE_WINDOW: f32 = 0.35;
const OUTER_WINDOW: f32 = 1.5;
const EDGE_COVERAGE: f32 = 0.08;
/// Its colour is the mean over this many cells, by this many rays.
const COLOR_WINDOW: f32 = 0.95;
const COLOR_RAYS: usize = 64;
/// A face has this share of the largest lobe's area. The spines of books have far less than their sides.
const LEAST_FACE_SHARE: f32 = 0.07;
/// Lobes with a greater cosine belong to the same sheet.
const SAME_SHEET_COSINE: f32 = 0.95;
/// A splat with less of its area in that lobe holds the tips of something that stands on the sheet.
const LEAST_JOINING_SHARE: f32 = 0.1;
/// But within so many cells of a splat of the sheet, and within so many of its plane, it holds flanks in a joint.
const NEIGHBOUR_CELLS: f32 = 1.5;
const LEVEL_CELLS: f32 = 0.05;
/// Rays that tell whether shards are a sheet, and that then measure it: the last percent of its coverage shows.
const TRIAL_RAYS: usize = 12;
const SHEET_RAYS: usize = 256;
/// Shards may be a sheet if they stop this share of the rays, ...
pub(super) const SHEET_COVERAGE: f32 = 0.45;
/// ... and are one if the depths at which they do have a standard deviation of less than this many cells.
const SHEET_THICKNESS: f32 = 0.33;
/// Unless the cloud is known to be paved, faces along the sheet must stop this share of those. A rope's do not.
const LEAST_FLAT_SHARE: f32 = 0.6;
/// But round parts do make a sheet if they stop this share of the rays or lie on a support, as a winding does.
const CLOSED_COVERAGE: f32 = 0.85;
/// A wall is even, so the least ripple from the grid shows on it unless a pixel spans a whole cell.
pub(super) const SHEET_ERROR_A_CELL: f32 = 1.25;

/// If the splat is part of a sheet, notes that in it, and returns what rays meet head on.
pub(super) fn measure(window: &RayWindow, ball: &mut Ball, arrangement: Arrangement) -> Option<Tally> {
    let splat = &mut ball.splat;
    let lobes = splat.lobes;
    let area = |index: usize| lobes[index].front + lobes[index].back;
    let head_on = |index: usize| {
        let Lobe { normal, front, back } = lobes[index];
        Some(Vec3A::from(if front >= back { -normal } else { normal }))
    };
    let is_face = |&index: &usize| {
        area(index) > LEAST_FACE_SHARE * area(0) && is_sheet(&window.cast(head_on(index), TRIAL_RAYS), window.cell)
    };
    let face = (0..SPLAT_LOBES).find(is_face)?;
    let over = |cells: f32, rays| window.over(cells).cast(head_on(face), rays);
    let wide = over(SHEET_WINDOW, SHEET_RAYS);
    let is_flat = |shard: &Shard| shard.normal().dot(lobes[face].normal.into()).abs() > SAME_SHEET_COSINE;
    let flat_coverage = || window.over(SHEET_WINDOW).cast_at(head_on(face), SHEET_RAYS / 4, is_flat).coverage();
    let is_closed = wide.coverage() > CLOSED_COVERAGE || ball.footing.up != Vec3::ZERO;
    if arrangement != Arrangement::Sheet && !is_closed && flat_coverage() < LEAST_FLAT_SHARE * wide.coverage() {
        return None;
    }
    let narrow = over(EDGE_WINDOW, SHEET_RAYS / 4);
    let is_at_edge = narrow.coverage() > wide.coverage() + EDGE_COVERAGE
        && over(OUTER_WINDOW, SHEET_RAYS).coverage() < wide.coverage() - EDGE_COVERAGE / 2.0;
    let tally = if is_at_edge { narrow } else { wide };
    splat.fill = tally.coverage();
    splat.relief = (-tally.first_depths / tally.stopped / radius_for(window.cell)).clamp(0.0, 1.0);
    splat.lobes.swap(0, face);
    if ball.paint == ball.paint.mixed() {
        // Opaque splats hide each other rather than mix, so each takes the mean colour of all that lies round it.
        ball.color =
            window.over(COLOR_WINDOW).mean_color(head_on(face), COLOR_RAYS, ball.material).unwrap_or(ball.color);
    }
    Some(tally)
}

fn is_sheet(tally: &Tally, cell: f32) -> bool {
    let [mean, mean_square] = (tally.depths / tally.crossings).to_array();
    tally.coverage() > SHEET_COVERAGE && mean_square - mean * mean < (SHEET_THICKNESS * cell).powi(2)
}

/// Makes one even sheet of a cloud's splats, if enough of them are part of one. Returns whether it did.
pub(super) fn unify(balls: &mut [&mut Ball], gains: &mut [f32], cell: f32) -> bool {
    let mut sheets: Vec<_> = balls.iter().map(|ball| ball.splat).filter(|splat| splat.fill > 0.0).collect();
    if 4 * sheets.len() <= balls.len() {
        return false;
    }
    sheets.sort_by(|a, b| a.fill.total_cmp(&b.fill));
    let typical = &sheets[sheets.len() / 2];
    let gain = even_out(balls, gains, typical);
    let is_in_sheet = |ball: &&mut Ball| ball.splat.fill == 0.0 && is_level_with_sheet(ball, balls, typical, cell);
    let are_in_sheet: Vec<bool> = balls.iter().map(is_in_sheet).collect();
    for ((ball, own_gain), is_in_sheet) in balls.iter_mut().zip(gains).zip(are_in_sheet) {
        if join_sheet(&mut ball.splat, typical, is_in_sheet) {
            *own_gain = gain;
        }
    }
    true
}

/// Whether it lies in the plane of a splat beside it that faces as the `typical` one does.
fn is_level_with_sheet(ball: &Ball, balls: &[&mut Ball], typical: &Splat, cell: f32) -> bool {
    balls.iter().filter(|other| other.splat.fill > 0.0).any(|other| {
        let (offset, normal) = ((other.center - ball.center) / cell, other.splat.lobes[0].normal);
        offset.length() < NEIGHBOUR_CELLS
            && offset.dot(normal).abs() < LEVEL_CELLS
            && normal.dot(typical.lobes[0].normal).abs() > SAME_SHEET_COSINE
    })
}

/// Fills that are near the `typical` one differ only by where the joints lay in their windows, and would show as blots.
/// Returns their mean gain.
fn even_out(balls: &mut [&mut Ball], gains: &mut [f32], typical: &Splat) -> f32 {
    let is_typical = |&index: &usize| (balls[index].splat.fill - typical.fill).abs() <= EDGE_COVERAGE;
    let alike: Vec<usize> = (0..balls.len()).filter(is_typical).collect();
    let fill = alike.iter().map(|&index| balls[index].splat.fill).sum::<f32>() / alike.len() as f32;
    let gain = alike.iter().map(|&index| gains[index]).sum::<f32>() / alike.len() as f32;
    for index in alike {
        balls[index].splat.fill = fill;
        gains[index] = gain;
    }
    gain
}

/// At a wall's edge rays pass beside the bricks, but the flanks there are as hidden as those of a `typical` splat.
/// Returns whether this one was such a splat, or one that a few rays took for no sheet.
fn join_sheet(splat: &mut Splat, typical: &Splat, is_in_sheet: bool) -> bool {
    let (total, normal) = (splat.total_depth(), typical.lobes[0].normal);
    let is_face = |lobe: &Lobe| {
        (is_in_sheet || lobe.front + lobe.back > LEAST_JOINING_SHARE * total)
            && lobe.normal.dot(normal).abs() > SAME_SHEET_COSINE
    };
    // Flanks alone would stay a round ball, which stands out of a wall that is seen edge on. So the least of them,
    // which the sheet hides anyway, gives way to an empty face.
    if is_in_sheet && !splat.lobes.iter().any(is_face) {
        splat.lobes[SPLAT_LOBES - 1] = Lobe { normal, front: 0.0, back: 0.0 };
    }
    let face = splat.lobes.iter().position(is_face).filter(|_| splat.fill < typical.fill - EDGE_COVERAGE);
    let Some(face) = face else { return false };
    splat.lobes.swap(0, face);
    splat.fill = typical.fill;
    splat.relief = typical.relief;
    true
}
