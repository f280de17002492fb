//! Measures a collapse against the source, and fits the merged point's look to it.
//!
//! Every error is a length: the width of a pixel in which the change does not show. For shape and UVs that is how far
//! they move. For a look it is the contrast times the width of the patch that has it, but never more than a share of
//! the triangle: fitting keeps the mean, so a pixel that large averages the rest away.

use glam::{Mat2, Vec2, Vec3A, Vec4};

use super::{
    Errors,
    collapse::{Blade, Collapse, Landing, uv_at},
    look::Look,
    surface::{Sample, Surface, Wedge, other_corners},
};
use crate::bake::{
    Context,
    distance::{Barycentric, nearest, share_along, squared_distance_at},
    grid::UV_TOLERANCE,
};

/// A contrast below this is not seen at any size: about 3 steps of 8-bit sRGB.
const UNSEEN_CONTRAST: f32 = 0.15;
/// In a pixel this share of a triangle's longest edge, only the triangle's mean look can be told.
const BLUR_SHARE: f32 = 0.35;
/// The contrast between unlike materials or textures, beyond what their colours and normals show.
const MATERIAL_CONTRAST: f32 = 3.0;
/// Against all the witnesses, the weight of the look that a side would have without them.
const PRIOR_SHARE: f32 = 0.02;
/// The most blades in a fan, and so the most sides.
const MOST_BLADES: usize = 32;

pub(super) struct Verdict {
    pub errors: Errors,
    /// As a share of the area that the affected triangles had.
    pub area_change: f32,
}

/// `at` holds the weights of the second and third wedge.
pub(super) fn look_at([apex, first, second]: [&Wedge; 3], at: Vec2) -> Look {
    apex.look + (first.look - apex.look) * at.x + (second.look - apex.look) * at.y
}

/// What shows of a contrast.
fn seen(contrast: f32) -> f32 {
    (contrast - UNSEEN_CONTRAST).max(0.0)
}

impl Blade {
    fn area(&self) -> f32 {
        self.spokes[0].cross(self.spokes[1]).length() / 2.0
    }

    /// No look within it costs more.
    fn blur(&self) -> f32 {
        let [first, second] = self.spokes;
        BLUR_SHARE * first.length_squared().max(second.length_squared()).max(first.distance_squared(second)).sqrt()
    }
}

impl Collapse {
    /// It may stop early, with an error that is too low but more than `allowed`.
    pub fn measure(&mut self, surface: &Surface, allowed: f32, context: &Context) -> Verdict {
        self.landings.clear();
        if self.fan.is_empty() {
            let distance = self.island_error(surface, allowed);
            return Verdict { errors: Errors { distance, ..Errors::default() }, area_change: 1.0 };
        }
        let distance = self.land_samples(surface, allowed);
        self.fit_sides(surface);
        let (area_change, shifted) = self.compare_areas(surface, context);
        let looks = self.look_error(surface, context).max(shifted);
        let mut errors = Errors { distance, looks, border: self.border_error(surface) };
        if errors.cost() <= allowed {
            errors = errors.max(self.look_back(surface, allowed, context));
        }
        Verdict { errors, area_change }
    }

    /// An island vanishes, and only what is near it can stand in.
    fn island_error(&self, surface: &Surface, allowed: f32) -> f32 {
        let samples = self.affected.iter().flat_map(|old| surface.samples_in(old.corner / 3));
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
    fn land_samples(&mut self, surface: &Surface, allowed: f32) -> f32 {
        let mut frames = [Barycentric::NONE; MOST_BLADES];
        frames.iter_mut().zip(&self.fan).for_each(|(frame, blade)| *frame = Barycentric::new(blade.spokes));
        let mut farthest = 0f32;
        for (place, old) in self.affected.iter().enumerate() {
            let is_open_to = |&blade: &usize| old.side.is_none_or(|side| side == self.fan[blade].side);
            for sample in surface.samples_in(old.corner / 3) {
                let offset = surface.samples[sample as usize].position - self.position;
                let with_distance =
                    |blade: usize, at| (squared_distance_at(offset, self.fan[blade].spokes, at), blade, at);
                // Most samples stay in their triangle, and most others lie over or just beside another.
                let mut best = (f32::MIN, 0, Vec2::ZERO);
                for blade in (place..self.fan.len()).chain(0..place.min(self.fan.len())).filter(is_open_to) {
                    let at = frames[blade].of(offset);
                    let inside = if at.is_finite() { at.min_element().min(1.0 - at.x - at.y) } else { -1e30 };
                    if inside > best.0 {
                        best = (inside, blade, at);
                    }
                    if inside >= 0.0 {
                        break;
                    }
                }
                let (inside, blade, at) = best;
                let mut found =
                    with_distance(blade, if inside >= 0.0 { at } else { nearest(offset, self.fan[blade].spokes) });
                if found.0 > farthest.max(allowed * allowed / 4.0) {
                    let all = (0..self.fan.len())
                        .filter(is_open_to)
                        .map(|it| with_distance(it, nearest(offset, self.fan[it].spokes)));
                    found = all.fold(found, |best, next| if next.0 < best.0 { next } else { best });
                }
                let (squared, blade, at) = found;
                farthest = farthest.max(squared);
                let strays_from = old.side.is_none().then(|| surface.corners[old.corner as usize].wedge);
                self.landings.push(Landing { sample, blade, at, strays_from });
            }
        }
        farthest.sqrt()
    }

    fn witnesses<'a>(&'a self, surface: &'a Surface) -> impl Iterator<Item = (&'a Landing, &'a Sample)> {
        self.landings
            .iter()
            .map(|it| (it, &surface.samples[it.sample as usize]))
            .filter(|(_, sample)| sample.area > 0.0)
    }

    /// Gives each side the look that, with the rim as it is, is nearest to its witnesses by least squares.
    fn fit_sides(&mut self, surface: &Surface) {
        for side in 0..self.sides.len() {
            let (mut pull, mut weight, mut area) = (Look::default(), 0.0, 0.0);
            let color = self.sides[side].look.color;
            let mut range = [color; 2];
            for (landing, witness) in self.witnesses(surface).filter(|(it, _)| self.fan[it.blade].side == side) {
                let shown = look_at(self.wedges_of(&self.fan[landing.blade], surface), landing.at).normalized();
                let share = 1.0 - landing.at.x - landing.at.y;
                pull += (witness.look - shown) * (witness.area * share);
                weight += witness.area * share * share;
                area += witness.area;
                range = [range[0].min(witness.look.color), range[1].max(witness.look.color)];
            }
            let wedge = &mut self.sides[side];
            if !wedge.is_locked && area > 0.0 {
                let fitted = (wedge.look + pull * (weight + PRIOR_SHARE * area).recip()).normalized();
                // A fit overshoots beside an edge, and a colour that the source lacks would show.
                wedge.look = Look { color: Vec4::min(fitted.color.max(range[0]), range[1]), ..fitted };
            }
        }
    }

    fn look_error(&self, surface: &Surface, context: &Context) -> f32 {
        let (mut sums, mut slide) = ([0f32; MOST_BLADES], 0f32);
        for (landing, witness) in self.witnesses(surface) {
            let blade = &self.fan[landing.blade];
            let wedges = self.wedges_of(blade, surface);
            let mut contrast = look_at(wedges, landing.at).contrast(witness.look, context);
            match landing.strays_from {
                Some(old) => contrast += material_contrast(&surface.wedges[old as usize], wedges[0], context),
                None => slide = slide.max(squared_slide(witness, wedges, blade.spokes, landing.at, context)),
            }
            sums[landing.blade] += witness.area * seen(contrast).powi(2);
        }
        let of_blade = |(blade, sum): (&Blade, f32)| if sum > 0.0 { sum.sqrt().min(blade.blur()) } else { 0.0 };
        self.fan.iter().zip(sums).map(of_blade).fold(slide.sqrt(), f32::max)
    }

    /// The change in area, and the error of the area that passes from one side of a seam to another. Thin lines
    /// would otherwise starve, each step moving their sides by too little to count.
    fn compare_areas(&self, surface: &Surface, context: &Context) -> (f32, f32) {
        let old_areas = || self.affected.iter().map(|old| (old.side, surface.cross(old.corner / 3).length() / 2.0));
        let old: f32 = old_areas().map(|(_, area)| area).sum();
        let new: f32 = self.fan.iter().map(Blade::area).sum();
        let mut shifted = 0f32;
        for (index, side) in self.sides.iter().enumerate().filter(|_| self.sides.len() > 1) {
            let before: f32 = old_areas().filter(|&(it, _)| it == Some(index)).map(|(_, area)| area).sum();
            let after: f32 = self.fan.iter().filter(|blade| blade.side == index).map(Blade::area).sum();
            let contrast_to = |other: &Wedge| {
                let is_unlike = side.vertex.material != other.vertex.material;
                side.look.contrast(other.look, context) + if is_unlike { MATERIAL_CONTRAST } else { 0.0 }
            };
            let contrast = self.sides.iter().map(contrast_to).fold(0.0, f32::max);
            shifted = shifted.max((after / new - before / old).abs() * seen(contrast) * new.sqrt());
        }
        if shifted > 0.0 {
            shifted = shifted.min(self.fan.iter().map(Blade::blur).fold(0.0, f32::max));
        }
        ((new - old).abs() / old, shifted)
    }

    /// Lying on the surface is not enough for an outline: a notch or a hole may have been filled.
    fn border_error(&self, surface: &Surface) -> f32 {
        let to_border = |mark: u32| {
            let offset = surface.border_marks[mark as usize].position - self.position;
            let spokes = self.fan.iter().flat_map(|blade| [(blade, 0), (blade, 1)]);
            let open = spokes.filter(|&(blade, side)| {
                self.fan.iter().all(|other| other.rim[1 - side].point != blade.rim[side].point)
            });
            open.map(|(blade, side)| {
                offset.distance_squared(blade.spokes[side] * share_along(offset, blade.spokes[side]))
            })
            .reduce(f32::min)
            .unwrap_or(if self.is_on_border() { offset.length_squared() } else { 0.0 })
        };
        let marks = self.ends.iter().chain(&self.orphans).flat_map(|&point| surface.border_marks_at(point));
        marks.map(to_border).fold(0.0, f32::max).sqrt()
    }

    /// Measures from the middle of each blade back to the triangles as they were. A sliver can slip between all the
    /// witnesses, and carry a streak of paint with it.
    fn look_back(&self, surface: &Surface, allowed: f32, context: &Context) -> Errors {
        let mut frames = [(Vec3A::ZERO, [Vec3A::ZERO; 2], Barycentric::NONE); MOST_BLADES];
        for (frame, old) in frames.iter_mut().zip(&self.affected) {
            let apex = surface.position(surface.corners[old.corner as usize]);
            let spokes = other_corners(old.corner).map(|corner| surface.position(surface.corners[corner]) - apex);
            *frame = (apex - self.position, spokes, Barycentric::new(spokes));
        }
        let (mut squared, mut looks) = (0f32, 0f32);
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
            let contrast = seen(after.contrast(look_at(before, at), context));
            if contrast > 0.0 {
                // One point speaks for less than a whole blade.
                looks = looks.max((contrast * (blade.area() / 2.0).sqrt()).min(blade.blur()));
            }
        }
        Errors { distance: squared.sqrt(), looks, border: 0.0 }
    }
}

/// Of showing one wedge's material and textures where another's belong.
fn material_contrast(own: &Wedge, shown: &Wedge, context: &Context) -> f32 {
    let is_textured = context.grid.uv_exponents.iter().any(Option::is_some);
    if is_textured || own.vertex.material != shown.vertex.material { MATERIAL_CONTRAST } else { 0.0 }
}

/// How far a triangle's textures have slid from a witness that lies `at` it.
fn squared_slide(witness: &Sample, wedges: [&Wedge; 3], spokes: [Vec3A; 2], at: Vec2, context: &Context) -> f32 {
    let of_set = |set: usize| {
        let [apex, first, second] = wedges.map(|wedge| wedge.vertex.uvs[set]);
        let (edges, off) = (Mat2::from_cols(first - apex, second - apex), witness.uvs[set] - uv_at(wedges, set, at));
        if f64::from(off.abs().max_element()) * context.grid.tiling[set] <= UV_TOLERANCE {
            return 0.0;
        }
        let slide = Vec2::new(off.perp_dot(edges.y_axis), edges.x_axis.perp_dot(off)) / edges.determinant();
        // However wrong the texture is, it is so only within the triangle. This also drops a NaN.
        (slide.x * spokes[0] + slide.y * spokes[1]).length_squared().min(spokes[0].cross(spokes[1]).length())
    };
    (0..2).filter(|&set| context.grid.uv_exponents[set].is_some()).map(of_set).fold(0.0, f32::max)
}
