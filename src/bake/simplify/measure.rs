//! Measures a collapse against the source, and fits the merged point's look to it.
//!
//! Every error is a length: the width of a pixel in which the change does not show. For shape and UVs that is how far
//! they move. For a look it is the contrast times the width of the patch that has it, but never more than a share of
//! the triangle: fitting keeps the mean, so a pixel that large averages the rest away.

use glam::{Mat2, Vec2, Vec3A};

use super::{
    collapse::{Collapse, Landing, MOST_TRIANGLES},
    errors::{Errors, Margin, UNSAMPLED_MARGIN},
    fan::Blade,
    look::Look,
    sample::SurfaceSample,
    surface::{EditableSurface, Wedge, look_at, uv_at},
    swell::Swell,
};
use crate::bake::{
    adjacency::other_corners,
    context::MeshContext,
    distance::{Barycentric, nearest, share_along, squared_distance_at},
    grid::UV_TOLERANCE,
    source_shape::SourceShape,
};

/// In a pixel this share of a triangle's longest edge, only the triangle's mean look can be told.
const BLUR_SHARE: f32 = 0.3;
/// The contrast between unlike materials or textures, beyond what their colours and normals show.
pub(super) const MATERIAL_CONTRAST: f32 = 0.75;
/// Against all the witnesses, the weight of the look that a side would have without them.
const PRIOR_SHARE: f32 = 0.02;

impl Collapse {
    /// It may stop early, with an error that is too low but more than `allowed`.
    pub fn measure(
        &mut self,
        surface: &EditableSurface,
        allowed: f32,
        margin: Margin,
        context: &MeshContext,
    ) -> Errors {
        self.lift_samples(surface);
        if self.fan.is_empty() {
            let distance = self.island_error(surface, allowed);
            let posed = self.posed_island_distance(surface, context.skin.as_ref().filter(|_| distance <= allowed));
            return Errors { distance, posed, ..Errors::default() };
        }
        let allowed_distance = allowed * (UNSAMPLED_MARGIN / margin.0);
        let distance = self.land_samples(surface, allowed_distance);
        self.fit_sides(surface);
        let looks = self.look_error(surface, context).max(self.seam_error(surface, context));
        let posed = self.posed_distance(surface, context.skin.as_ref());
        let mut errors = Errors { distance, looks, border: self.border_error(surface), posed };
        // Among compact triangles that stay well within the allowed distance, the witnesses have seen all there is.
        if errors.cost(margin) <= allowed
            && (distance > allowed_distance / 2.0 || self.fan.iter().any(Blade::is_sliver))
        {
            errors = errors.max(self.look_back(surface, allowed_distance, context));
        }
        errors
    }

    /// What it costs to push the merged point out from the source, or zero if that is `allowed`. No witness lies out
    /// there to object, and each level would push the spike farther.
    pub fn spike(&self, source: &SourceShape, allowed: f32) -> f32 {
        let height = self.is_pushed.then(|| source.distance_beyond(self.position, allowed / UNSAMPLED_MARGIN));
        UNSAMPLED_MARGIN * height.flatten().unwrap_or(0.0)
    }

    /// No change of look costs more.
    pub fn blur(&self) -> f32 {
        BLUR_SHARE * self.fan.iter().map(Blade::squared_length).fold(0.0, f32::max).sqrt()
    }

    /// An island vanishes, and only what is near it can stand in.
    fn island_error(&self, surface: &EditableSurface, allowed: f32) -> f32 {
        let samples = self.landings.iter().map(|landing| landing.sample);
        let corners = self.affected.iter().flat_map(|old| surface.positions(old.corner / 3));
        let places = samples.map(|sample| surface.samples[sample as usize].position).chain(corners);
        let size = places.map(|place| place.distance(self.position)).fold(0.0, f32::max);
        if size > allowed {
            return size;
        }
        let is_other = |point: &u32| !self.ends.contains(point) && !self.orphans.contains(point);
        let others = (0..).zip(&surface.points).filter(|(index, point)| point.valence > 0 && is_other(index));
        others
            .map(|(_, point)| point.position.distance_squared(self.position))
            .fold(f32::MAX, f32::min)
            .sqrt()
            .max(size)
    }

    /// Finds the blade under each sample, and returns the greatest distance to one. Only a sample's own side of a
    /// seam counts, so a seam that moves is an error.
    fn land_samples(&mut self, surface: &EditableSurface, allowed: f32) -> f32 {
        self.locator.set(&self.fan);
        let all = u32::MAX >> (u32::BITS - self.fan.len() as u32);
        let on_side = |side| self.fan.iter().rev().fold(0, |bits, blade| (bits << 1) | u32::from(blade.side == side));
        let open_to = |landing: &Landing| landing.side.filter(|_| self.sides.wedges.len() > 1).map_or(all, on_side);
        let offset_of = |landing: &Landing| surface.samples[landing.sample as usize].position - self.position;
        for landing in &mut self.landings {
            (landing.blade, landing.at) = self.locator.find(offset_of(landing), open_to(landing));
        }

        let mut farthest = 0f32;
        for landing in &mut self.landings {
            let offset = offset_of(landing);
            let mut squared = squared_distance_at(offset, self.fan[landing.blade].spokes, landing.at);
            // Beside a blade that place is only nearly the nearest, and over one it may not be if the fan folds.
            if squared > allowed * allowed / 2.0
                && squared > farthest
                && let Some(nearer) = self.locator.nearer(offset, open_to(landing), squared)
            {
                (landing.blade, landing.at, squared) = nearer;
            }
            farthest = farthest.max(squared);
        }
        farthest.sqrt()
    }

    /// Gives each side the look that, with the rim as it is, is nearest to its witnesses by least squares.
    fn fit_sides(&mut self, surface: &EditableSurface) {
        for (side, wedge) in self.sides.wedges.iter_mut().enumerate() {
            let mut pull = Look::default();
            let mut weight = 0.0;
            let mut area = 0.0;
            let (apex, mut range) = (wedge.look, [wedge.look.color; 2]);
            for landing in self.landings.iter_mut().filter(|it| self.fan[it.blade].side == side) {
                let [first, second] = self.fan[landing.blade].rim.map(|it| surface.wedges[it.wedge as usize].look);
                let SurfaceSample { look: witness, area: own_area, .. } = &surface.samples[landing.sample as usize];
                let share = landing.apex_share();
                landing.wrong = witness.less(apex * share + first * landing.at.x + second * landing.at.y);
                pull += landing.wrong * (own_area * share);
                weight += own_area * share * share;
                area += own_area;
                range = [range[0].min(witness.color), range[1].max(witness.color)];
            }
            if wedge.is_locked || area == 0.0 {
                continue;
            }
            let fitted = (apex + pull * (weight + PRIOR_SHARE * area).recip()).normalized();
            // A fit overshoots beside an edge, and a colour that the source lacks would show.
            wedge.look = Look { color: fitted.color.max(range[0]).min(range[1]), ..fitted };
            for landing in self.landings.iter_mut().filter(|it| self.fan[it.blade].side == side) {
                landing.wrong += (apex - wedge.look) * landing.apex_share();
            }
        }
    }

    fn look_error(&self, surface: &EditableSurface, context: &MeshContext) -> f32 {
        let (mut sums, mut slide) = ([0f32; MOST_TRIANGLES], 0f32);
        let has_uvs = context.grid.uv_exponents.iter().any(Option::is_some);
        let swell = Swell::under(self, surface);
        for landing in &self.landings {
            let blade = &self.fan[landing.blade];
            let witness = &surface.samples[landing.sample as usize];
            let mut contrast = witness.look.contrast(landing.wrong, context);
            if let Some(swell) = &swell {
                contrast = contrast.max(swell.contrast(landing.wrong, context));
            }
            if landing.side.is_none() {
                let is_unlike = surface.wedges[landing.wedge as usize].vertex.material
                    != self.sides.wedges[blade.side].vertex.material;
                contrast += if has_uvs || is_unlike { MATERIAL_CONTRAST } else { 0.0 };
            } else if has_uvs {
                slide = slide.max(squared_slide(
                    witness,
                    self.wedges_of(blade, surface),
                    blade.spokes,
                    landing.at,
                    context,
                ));
            }
            sums[landing.blade] += witness.area * contrast.powi(2);
        }
        let of_blade = |(blade, sum): (&Blade, f32)| sum.min(BLUR_SHARE.powi(2) * blade.squared_length());
        self.fan.iter().zip(sums).map(of_blade).fold(slide, f32::max).sqrt()
    }

    /// Lying on the surface is not enough for an outline: a notch or a hole may have been filled, or a notch cut.
    fn border_error(&self, surface: &EditableSurface) -> f32 {
        let points = self.ends.iter().chain(&self.orphans);
        let marks = points.flat_map(|&point| surface.border_marks_at(point));
        let (mut farthest, mut closest) = (0f32, f32::INFINITY);
        for offset in marks.map(|mark| surface.border_marks[mark as usize].position - self.position) {
            let to_spoke = |spoke: Vec3A| offset.distance_squared(spoke * share_along(offset, spoke));
            let to_border = self.open_spokes().map(to_spoke).reduce(f32::min);
            farthest =
                farthest.max(to_border.unwrap_or(if self.is_on_border() { offset.length_squared() } else { 0.0 }));
            closest = closest.min(offset.length_squared());
        }
        // The sides of a narrow notch pass close to every mark, however deep it is.
        let cuts_notch = closest.is_finite() && !self.is_on_border() && self.open_spokes().next().is_some();
        farthest.max(if cuts_notch { closest } else { 0.0 }).sqrt()
    }

    /// Those that only one blade has.
    fn open_spokes(&self) -> impl Iterator<Item = Vec3A> {
        let is_open = |blade: &Blade, side: usize| {
            self.fan.iter().all(|other| other.rim[1 - side].point != blade.rim[side].point)
        };
        let spokes = self.fan.iter().flat_map(|blade| [(blade, 0), (blade, 1)]);
        spokes.filter(move |&(blade, side)| is_open(blade, side)).map(|(blade, side)| blade.spokes[side])
    }

    /// Measures from the middle of each blade back to the triangles as they were. A sliver can slip between all the
    /// witnesses, and carry a streak of paint with it.
    fn look_back(&self, surface: &EditableSurface, allowed: f32, context: &MeshContext) -> Errors {
        let mut frames = [(Vec3A::ZERO, [Vec3A::ZERO; 2], Barycentric::NONE); MOST_TRIANGLES];
        for (frame, old) in frames.iter_mut().zip(&self.affected) {
            let apex = surface.position(surface.corners[old.corner as usize]);
            let spokes = other_corners(old.corner).map(|corner| surface.position(surface.corners[corner]) - apex);
            *frame = (apex - self.position, spokes, Barycentric::new(spokes));
        }
        let mut squared = 0f32;
        let mut looks = 0f32;
        for (place, blade) in self.fan.iter().enumerate() {
            let middle = (blade.spokes[0] + blade.spokes[1]) / 3.0;
            let olds = || {
                (place..self.affected.len()).chain(0..place).filter(|&it| self.affected[it].side == Some(blade.side))
            };
            let with_distance =
                |old: usize, at| (squared_distance_at(middle - frames[old].0, frames[old].1, at), old, at);
            let mut over =
                olds().filter_map(|old| Some(with_distance(old, frames[old].2.inside(middle - frames[old].0)?)));
            let (gap, old, at) = over.find(|found| found.0 <= allowed * allowed).unwrap_or_else(|| {
                let all = olds().map(|old| with_distance(old, nearest(middle - frames[old].0, frames[old].1)));
                all.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a blade was one of them")
            });
            squared = squared.max(gap);

            let corner = self.affected[old].corner;
            let [first, second] = other_corners(corner);
            let before = [corner as usize, first, second].map(|it| &surface.wedges[surface.corners[it].wedge as usize]);
            let after = look_at(self.wedges_of(blade, surface), Vec2::splat(1.0 / 3.0));
            let contrast = after.normalized().contrast_to(look_at(before, at), context);
            // One point speaks for less than a whole blade.
            looks = looks.max((contrast * (blade.area() / 2.0).sqrt()).min(BLUR_SHARE * blade.squared_length().sqrt()));
        }
        Errors { distance: squared.sqrt(), looks, ..Errors::default() }
    }
}

/// How far a triangle's textures have slid from a witness that lies `at` it.
fn squared_slide(
    witness: &SurfaceSample,
    wedges: [&Wedge; 3],
    spokes: [Vec3A; 2],
    at: Vec2,
    context: &MeshContext,
) -> f32 {
    let of_set = |set: usize| {
        let [apex, first, second] = wedges.map(|wedge| wedge.vertex.uvs[set]);
        let edges = Mat2::from_cols(first - apex, second - apex);
        let off = witness.uvs[set] - uv_at(wedges, set, at);
        if f64::from(off.abs().max_element()) * context.grid.tiling[set] <= UV_TOLERANCE {
            return 0.0;
        }
        let slide = Vec2::new(off.perp_dot(edges.y_axis), edges.x_axis.perp_dot(off)) / edges.determinant();
        // However wrong the texture is, it is so only within the triangle. This also drops a NaN.
        (slide.x * spokes[0] + slide.y * spokes[1]).length_squared().min(spokes[0].cross(spokes[1]).length())
    };
    (0..2).filter(|&set| context.grid.uv_exponents[set].is_some()).map(of_set).fold(0.0, f32::max)
}
