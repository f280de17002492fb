//! What a collapse does to areas, by which thin things and fine inlays show.

use glam::Vec3A;

use super::{collapse::Collapse, fan::Blade, surface::EditableSurface};

impl Collapse {
    /// The area before and after, of the affected triangles on the sides that are picked.
    pub fn areas(&self, surface: &EditableSurface, is_picked: impl Fn(Option<usize>) -> bool) -> [f32; 2] {
        let olds = self.affected.iter().filter(|old| is_picked(old.side));
        let blades = self.fan.iter().filter(|blade| is_picked(Some(blade.side)));
        [olds.map(|old| surface.cross(old.corner / 3).length() / 2.0).sum(), blades.map(Blade::area).sum()]
    }

    /// As a share of the area that the affected triangles had.
    pub fn area_change(&self, surface: &EditableSurface) -> f32 {
        let [before, after] = self.areas(surface, |_| true);
        (after - before).abs() / before
    }

    /// The same for the area as it is projected, along whichever of their normals that changes most. A plank that is
    /// pinched flat keeps its area, but not what it covers from the side.
    pub fn projected_area_change(&self, surface: &EditableSurface) -> f32 {
        let olds = || self.affected.iter().map(|old| surface.cross(old.corner / 3));
        let change_along = |normal: Vec3A| {
            let before: f32 = olds().map(|cross| cross.dot(normal).abs()).sum();
            let after: f32 = self.fan.iter().map(|blade| blade.cross().dot(normal).abs()).sum();
            (after - before).abs()
        };
        let greatest = olds().map(Vec3A::normalize_or_zero).map(change_along).fold(0.0, f32::max);
        greatest / olds().map(Vec3A::length).sum::<f32>()
    }

    /// The greatest change in a material's share of the area, against that share or the rest, whichever is less.
    /// There is none unless materials meet there.
    pub fn material_shift(&self, surface: &EditableSurface) -> Option<f32> {
        let material_at = |corner: u32| surface.wedges[surface.corners[corner as usize].wedge as usize].vertex.material;
        let first = material_at(self.affected[0].corner);
        if self.affected.iter().all(|old| material_at(old.corner) == first) {
            return None;
        }
        let [all_before, all_after] = self.areas(surface, |_| true);
        let of_material = |material: u32| {
            let olds = self.affected.iter().filter(|old| material_at(old.corner) == material);
            let blades = self.fan.iter().filter(|blade| material_at(blade.corner) == material);
            let before = olds.map(|old| surface.cross(old.corner / 3).length() / 2.0).sum::<f32>() / all_before;
            let after = blades.map(Blade::area).sum::<f32>() / all_after;
            (after - before).abs() / before.min(1.0 - before)
        };
        self.affected.iter().map(|old| of_material(material_at(old.corner))).reduce(f32::max)
    }
}
