//! Once the collapses are over, fits all the wedges' looks to the witnesses together.
//!
//! A vertex then holds the mean of the source round it, as a texel of a mipmap does, and not one point's value.

use glam::{Quat, Vec2, Vec4};

use super::{
    blur::Blur,
    look::{Look, color_contrast},
    surface::{EditableSurface, look_at},
};
use crate::bake::{
    distance::nearest,
    evidence::Witness,
    spread::{Lean, Moments},
};

/// The first brings each wedge to the mean of the source, and later ones bring back contrast.
const ROUNDS: usize = 2;
/// In each, a wedge's colour changes by no more than would show in this share of a pixel. The wide triangles beside a
/// thin, light line would otherwise take up its colour, as a halo.
const MOST_COLOR_ERROR: f32 = 0.45;
/// A wedge whose normals spread by a smaller angle is lit well enough with no lean, so none is looked for.
const ROUGH_COSINE: f32 = 0.97;

/// A witness, and where it lies.
pub(super) struct LocatedWitness {
    pub sample: u32,
    pub triangle: u32,
    /// The weights of the triangle's second and third corner.
    at: Vec2,
}

impl EditableSurface {
    /// Returns at most two witnesses for each triangle.
    pub fn fit_looks(&mut self, has_colors: bool, blur: Blur) -> Vec<Witness> {
        let mut placed = Vec::with_capacity(self.samples.len());
        for (triangle, _) in self.live_triangles() {
            let [a, b, c] = self.positions(triangle);
            let witnesses = self.samples_in(triangle).filter(|&sample| self.samples[sample as usize].area > 0.0);
            let at = |sample: u32| nearest(self.samples[sample as usize].position - a, [b - a, c - a]);
            placed.extend(witnesses.map(|sample| LocatedWitness { sample, triangle, at: at(sample) }));
        }
        let ranges = has_colors.then(|| self.color_ranges(&placed));
        (0..ROUNDS).for_each(|_| self.relax(&placed, blur.pixel, ranges.as_deref()));
        self.fit_leans(&placed);
        self.blur_normals(&placed, blur);
        if let Some(ranges) = &ranges {
            self.blur_colors(&placed, ranges, blur);
        }
        self.thin_out(&placed)
    }

    pub fn shares(&self, placed: &LocatedWitness) -> impl Iterator<Item = (usize, f32)> {
        let wedges = self.triangle(placed.triangle).map(|corner| corner.wedge as usize);
        wedges.into_iter().zip([1.0 - placed.at.x - placed.at.y, placed.at.x, placed.at.y])
    }

    /// What its triangle shows where a witness lies.
    pub fn shown_at(&self, placed: &LocatedWitness) -> Look {
        look_at(self.triangle(placed.triangle).map(|corner| &self.wedges[corner.wedge as usize]), placed.at)
    }

    /// For each wedge, the least and greatest colour that it or its witnesses have.
    fn color_ranges(&self, all: &[LocatedWitness]) -> Vec<[Vec4; 2]> {
        let mut ranges: Vec<_> = self.wedges.iter().map(|wedge| [wedge.look.color; 2]).collect();
        for placed in all {
            let color = self.samples[placed.sample as usize].look.color;
            self.shares(placed).for_each(|(it, _)| ranges[it] = [ranges[it][0].min(color), ranges[it][1].max(color)]);
        }
        ranges
    }

    /// Moves each wedge by the mean of what its witnesses find wrong.
    fn relax(&mut self, all: &[LocatedWitness], pixel: f32, color_ranges: Option<&[[Vec4; 2]]>) {
        let mut pulls = vec![Look::default(); self.wedges.len()];
        let mut weights = vec![0f32; self.wedges.len()];
        for placed in all {
            let witness = &self.samples[placed.sample as usize];
            let shown = self.shown_at(placed).normalized();
            // What the triangle cannot follow counts as spread too.
            let cosine = witness.look.mean_normal().dot(shown.direction());
            let wrong = Look { normal: witness.look.normal.with_w(cosine), ..witness.look } - shown;
            for (wedge, share) in self.shares(placed) {
                pulls[wedge] += wrong * (witness.area * share);
                // The floor keeps a wedge that its witnesses hardly touch nearly as it is.
                weights[wedge] += witness.area * share.max(0.05);
            }
        }
        for (index, (wedge, (pull, weight))) in self.wedges.iter_mut().zip(pulls.into_iter().zip(weights)).enumerate() {
            if !wedge.is_locked && weight.is_normal() {
                let (before, after) = (wedge.look.color, (wedge.look + pull * weight.recip()).normalized());
                wedge.look = after;
                if let Some(ranges) = color_ranges {
                    let error = color_contrast(before, after.color) * weight.sqrt();
                    let allowed = before.lerp(after.color, (MOST_COLOR_ERROR * pixel / error).min(1.0));
                    wedge.look.color = allowed.max(ranges[index][0]).min(ranges[index][1]);
                }
            }
        }
    }

    /// Finds which way the witnesses tilt from the normals that are shown where they lie.
    fn fit_leans(&mut self, all: &[LocatedWitness]) {
        let is_rough = |wedge: usize| self.wedges[wedge].look.normal.w < ROUGH_COSINE;
        let mut sums = vec![(Moments::default(), 0f32); self.wedges.len()];
        for placed in all.iter().filter(|placed| self.shares(placed).any(|(wedge, _)| is_rough(wedge))) {
            let witness = &self.samples[placed.sample as usize];
            let (own, shown) = (witness.look.mean_normal(), self.shown_at(placed).direction());
            for (wedge, share) in self.shares(placed).filter(|&(wedge, _)| is_rough(wedge)) {
                // A curve that the triangle follows is no tilt.
                let unbent = Quat::from_rotation_arc(shown.into(), self.wedges[wedge].look.direction().into()) * own;
                sums[wedge].0 += Moments::of(unbent, witness.lean) * (witness.area * share);
                sums[wedge].1 += witness.area * share;
            }
        }
        for (wedge, (sum, area)) in self.wedges.iter_mut().zip(sums).filter(|(wedge, _)| !wedge.is_locked) {
            wedge.vertex.spread.lean = if area.is_normal() { (sum * area.recip()).lean() } else { Lean::default() };
        }
    }
}
