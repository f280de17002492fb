//! What a collapse costs at a crease or a border of paint, beyond what the witnesses see one by one.

use super::{
    collapse::{Collapse, Landing},
    fan::Blade,
    look::color_contrast,
    measure::MATERIAL_CONTRAST,
    surface::{EditableSurface, Wedge},
};
use crate::bake::context::MeshContext;

/// A smear lies on a face that is otherwise even, so it shows more than the same turn would among a scan's bumps.
const SMEAR_WEIGHT: f32 = 2.0;

impl Collapse {
    pub fn seam_error(&self, surface: &EditableSurface, context: &MeshContext) -> f32 {
        let mut error = 0.0;
        if self.sides.wedges.len() > 1 {
            error = self.shift_error(surface, context).max(self.wander_error(surface));
        }
        if self.sides.has_faded {
            error = error.max(self.smear_error(surface, context));
        }
        // Most collapses touch no seam, and need not measure their blades.
        if error > 0.0 { error.min(self.blur()) } else { 0.0 }
    }

    /// Of the area that passes from one side of a seam to another. Thin lines would otherwise starve, each step
    /// moving their sides by too little to count.
    fn shift_error(&self, surface: &EditableSurface, context: &MeshContext) -> f32 {
        let [all_before, all_after] = self.areas(surface, |_| true);
        let of_side = |(index, side): (usize, &Wedge)| {
            let contrast_to = |other: &Wedge| {
                let is_unlike = side.vertex.material != other.vertex.material;
                side.look.contrast_to(other.look, context) + if is_unlike { MATERIAL_CONTRAST } else { 0.0 }
            };
            let [before, after] = self.areas(surface, |it| it == Some(index));
            (after / all_after - before / all_before).abs()
                * self.sides.wedges.iter().map(contrast_to).fold(0.0, f32::max)
        };
        self.sides.wedges.iter().enumerate().map(of_side).fold(0.0, f32::max) * all_after.sqrt() / 2.0
    }

    /// Of the strip that a border of paint recolours as it moves sideways. Lines that each wandered by a pixel would
    /// bunch up and leave bare patches between them.
    fn wander_error(&self, surface: &EditableSurface) -> f32 {
        let colors = || self.sides.wedges.iter().map(|side| side.look.color);
        let contrast = colors().flat_map(|one| colors().map(move |it| color_contrast(one, it))).fold(0.0, f32::max);
        if contrast == 0.0 {
            return 0.0;
        }
        let beside_its_blade = |landing: &Landing| {
            let blade = &self.fan[landing.blade];
            let offset = surface.samples[landing.sample as usize].position - self.position;
            let gap = offset - blade.spokes[0] * landing.at.x - blade.spokes[1] * landing.at.y;
            gap.reject_from_normalized(blade.cross().normalize_or_zero()).length()
        };
        contrast * self.landings.iter().map(beside_its_blade).fold(0.0, f32::max)
    }

    /// Of the band that a crease shades as it fades, which is as wide as the blades reach from it. Each blade may be a
    /// harmless sliver, as in the cap of a cylinder, but side by side they are not.
    fn smear_error(&self, surface: &EditableSurface, context: &MeshContext) -> f32 {
        let of_blade = |blade: &Blade| {
            let before = &surface.wedges[surface.corners[blade.corner as usize].wedge as usize];
            // It runs along the crease, and its length is the sine of the angle by which the normal turns.
            let turn = before.look.mean_normal().cross(self.sides.wedges[blade.side].look.direction());
            let smear = blade.spokes.map(|spoke| spoke.cross(turn).length()).into_iter().fold(0.0, f32::max);
            // The witnesses have seen as much of it as a compact blade of this area would hold.
            smear - turn.length() * (2.0 * blade.area()).sqrt()
        };
        SMEAR_WEIGHT * context.normal_weight * self.fan.iter().map(of_blade).fold(0.0, f32::max)
    }
}
