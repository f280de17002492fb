//! Blurs, over about a pixel, the looks that a level's triangles are too few to follow.
//!
//! Where a pattern is nearly as fine as the triangles, fitting aliases it: each wedge takes after the ridge or stripe
//! that it happens to lie on. That shows as blotches, and as a wrong tone, since the eye no longer sees more of the
//! normals that face it. Triangles that do follow the source are left sharp.

use std::ops::Range;

use glam::{Vec3A, Vec4};

use super::{
    components::Components,
    diffusion::{Diffusion, Linear},
    fit::LocatedWitness,
    look::color_difference,
    sample::SurfaceSample,
    surface::{Corner, EditableSurface, Wedge},
};
use crate::bake::spread::Moments;

/// How far looks spread, in pixels. Farther would soften what the source still shows.
const RADIUS: f32 = 0.65;
/// A triangle goes from sharp to fully blurred as its misfit rises over these: a sine, and a root of linear light.
const NORMAL_MISFITS: Range<f32> = 0.25..0.35;
const COLOR_MISFITS: Range<f32> = 0.05..0.15;
/// Colours that differ across a triangle by these many times its least misfit are an edge, and stay sharp.
const EDGE_CONTRASTS: Range<f32> = 3.0..5.0;
/// If a smaller share of the triangles misfit, those are the odd fold of a scan, and no pattern.
const LEAST_MISFIT_SHARE: f32 = 0.25;
/// A part that could dissolve in cells of this many pixels is so thin that a blur would mix its top with its sides.
const LEAST_CELL: f32 = 8.0;
/// Each fits the blurred values to the witnesses again.
const ROUNDS: usize = 3;
/// Normals with a shorter mean have no one way up.
const LEAST_MEAN_LENGTH: f32 = 0.4;

/// How far a surface may be blurred.
#[derive(Clone, Copy)]
pub(super) struct Blur<'a> {
    /// The width of the least pixel in which it will be seen.
    pub pixel: f32,
    pub components: &'a Components,
}

/// How far `value` has come through `range`, from 0 to 1.
fn share_of(value: f32, range: Range<f32>) -> f32 {
    ((value - range.start) / (range.end - range.start)).clamp(0.0, 1.0)
}

impl EditableSurface {
    pub fn blur_normals(&mut self, witnesses: &[LocatedWitness], blur: Blur) {
        let misfits: Vec<f32> = self.wedges.iter().map(|wedge| 1.0 - wedge.look.normal.w.powi(2)).collect();
        let strength = |triangle: u32, misfit: f32| {
            // A face that no longer lies as its normals say is seen more, or less, than the source's were.
            let shown: Vec3A =
                self.triangle(triangle).iter().map(|it| self.wedges[it.wedge as usize].look.direction()).sum();
            let off = shown.normalize_or_zero().cross(self.cross(triangle).normalize_or_zero()).length_squared();
            share_of((misfit + 2.0 * off).sqrt(), NORMAL_MISFITS)
        };
        let Some(diffusion) = self.diffusion(&misfits, NORMAL_MISFITS.start, strength, blur) else { return };
        let fitted = self.wedges.iter().map(|it| Moments::of(it.look.mean_normal(), it.vertex.spread.lean)).collect();
        let blurred = self.blurred(&diffusion, fitted, witnesses, SurfaceSample::normals);
        for (wedge, normals) in self.reached(&diffusion, blurred) {
            let (direction, length) = normals.mean.normalize_and_length();
            if length > LEAST_MEAN_LENGTH {
                wedge.look.normal = direction.extend(length.min(1.0));
                wedge.vertex.spread.lean = normals.lean();
            }
        }
    }

    /// `ranges` has the least and greatest colour of the source at each wedge.
    pub fn blur_colors(&mut self, witnesses: &[LocatedWitness], ranges: &[[Vec4; 2]], blur: Blur) {
        let squared_misfit = |placed: &LocatedWitness| {
            let (own, shown) = (self.samples[placed.sample as usize].look.color, self.shown_at(placed).color);
            color_difference(own, shown).powi(2)
        };
        let (sums, areas) = (self.sum_by_area(witnesses, squared_misfit), self.sum_by_area(witnesses, |_| 1.0));
        let misfits: Vec<f32> = sums.iter().zip(areas).map(|(sum, area)| sum / area.max(f32::MIN_POSITIVE)).collect();
        let strength = |triangle: u32, misfit: f32| {
            let corners = || self.triangle(triangle).iter().flat_map(|corner| self.corners_at(corner.point));
            let wedges = || corners().map(|corner| self.corners[corner as usize].wedge as usize);
            let colors = wedges().map(|wedge| self.wedges[wedge].look.color.max(Vec4::ZERO).sqrt());
            let (least, most) = colors.fold((Vec4::ONE, Vec4::ZERO), |(least, most), it| (least.min(it), most.max(it)));
            let noise = wedges().map(|wedge| misfits[wedge]).fold(misfit, f32::min).sqrt().max(f32::MIN_POSITIVE);
            let is_edge = share_of((most - least).max_element() / noise, EDGE_CONTRASTS);
            share_of(misfit.sqrt(), COLOR_MISFITS) * (1.0 - is_edge)
        };
        let Some(diffusion) = self.diffusion(&misfits, COLOR_MISFITS.start, strength, blur) else { return };
        let fitted = self.wedges.iter().map(|wedge| wedge.look.color).collect();
        let blurred = self.blurred(&diffusion, fitted, witnesses, |witness| witness.look.color);
        // A colour that the source lacks would show.
        let widen = |[least, most]: [Vec4; 2], range: &[Vec4; 2]| [least.min(range[0]), most.max(range[1])];
        let [least, most] = ranges.iter().fold([Vec4::ONE, Vec4::ZERO], widen);
        self.reached(&diffusion, blurred).for_each(|(wedge, color)| wedge.look.color = color.max(least).min(most));
    }

    /// There is none unless enough of the wedges' squared `misfits` show more than the `least`. `strength` says how
    /// fully to blur a triangle, given the worst of its own.
    fn diffusion(
        &self,
        misfits: &[f32],
        least: f32,
        strength: impl Fn(u32, f32) -> f32,
        blur: Blur,
    ) -> Option<Diffusion> {
        let worst = |corners: &[Corner; 3]| corners.iter().map(|it| misfits[it.wedge as usize]).fold(0.0, f32::max);
        let misfitting = self.live_triangles().filter(|(_, corners)| worst(corners) > least * least).count();
        if misfitting as f32 <= LEAST_MISFIT_SHARE * self.triangles as f32 {
            return None;
        }
        let is_thin = |triangle: u32| blur.components.least_cell(triangle) <= LEAST_CELL * blur.pixel;
        let thick = self.live_triangles().filter(|&(triangle, _)| !is_thin(triangle));
        let times = thick.map(|(it, corners)| (it, strength(it, worst(corners)) * (RADIUS * blur.pixel).powi(2)));
        Some(Diffusion::new(self, times.filter(|&(_, time)| time > 0.0)))
    }

    /// A value for each wedge. Where little flows, it stays as it was `fitted`.
    fn blurred<T: Linear>(
        &self,
        diffusion: &Diffusion,
        fitted: Vec<T>,
        witnesses: &[LocatedWitness],
        value_of: impl Fn(&SurfaceSample) -> T,
    ) -> Vec<T> {
        let areas = self.sum_by_area(witnesses, |_| 1.0);
        let wanted = self.sum_by_area(witnesses, |placed| value_of(&self.samples[placed.sample as usize]));
        let mut values = fitted.clone();
        for _ in 0..ROUNDS {
            let shown_at = |placed: &LocatedWitness| self.shares(placed).map(|(it, share)| values[it] * share).sum();
            let shown: Vec<T> = self.sum_by_area(witnesses, shown_at);
            let amount = |wedge: usize| {
                let area = areas[wedge];
                // Making up for what is lacking keeps the source's mean, but would sharpen where nothing flows.
                let corrected = values[wedge] * area + wanted[wedge] + shown[wedge] * -1.0;
                let share = diffusion.share_lost(wedge, area);
                corrected * share + fitted[wedge] * (area * (1.0 - share))
            };
            let amounts: Vec<T> = (0..values.len()).map(amount).collect();
            diffusion.spread(&amounts, &areas, &mut values);
        }
        values
    }

    /// For each wedge, over the share of each witness that is its own.
    fn sum_by_area<T: Linear>(&self, witnesses: &[LocatedWitness], value: impl Fn(&LocatedWitness) -> T) -> Vec<T> {
        let mut sums = vec![T::default(); self.wedges.len()];
        for placed in witnesses {
            let amount = value(placed) * self.samples[placed.sample as usize].area;
            self.shares(placed).for_each(|(wedge, share)| sums[wedge] = sums[wedge] + amount * share);
        }
        sums
    }

    /// The wedges that take their blurred value.
    fn reached<T>(&mut self, diffusion: &Diffusion, values: Vec<T>) -> impl Iterator<Item = (&mut Wedge, T)> {
        let all = self.wedges.iter_mut().zip(values).zip(&diffusion.reaches);
        all.filter(|((wedge, _), reach)| **reach > 0.0 && !wedge.is_locked).map(|(pair, _)| pair)
    }
}
