//! Measures how far the simplified surface lies from the vertices that it replaces.
//!
//! Attributes count as lengths too: a UV by how far the texture slides, a normal or a colour by its change times
//! the size of the triangle that shows it.

use glam::{Mat2, Vec2, Vec3A, Vec4};

use super::{
    collapse::{Blade, Collapse},
    surface::{Corner, Sample, Surface},
};
use crate::bake::{
    BakeSettings,
    distance::{Farthest, foot, nearest, share_along, squared_distance, squared_distance_at},
    grid::Grid,
    patch::Vertex,
};

/// A UV that is off by less shows in no texture.
const UNSEEN_UV: f32 = 1.0 / 65_536.0;

impl Collapse {
    /// The greatest error at any vertex that the merged point would stand for.
    pub fn measure(&self, surface: &Surface, allowed: f32, grid: &Grid, settings: &BakeSettings) -> f32 {
        let samples = self.ends.iter().chain(&self.orphans).flat_map(|&point| surface.samples_at(point));
        let samples = samples.map(|sample| &surface.samples[sample as usize]);
        if self.fan.is_empty() {
            // An island vanishes, and only what is near it can stand in.
            let size = samples.map(|sample| self.position.distance(sample.vertex.position.into())).fold(0.0, f32::max);
            return if size > allowed { size } else { size.max(self.nearest_other_point(surface)) };
        }
        samples.map(|sample| self.error_at(sample, surface, allowed, grid, settings)).fold(0.0, f32::max)
    }

    fn nearest_other_point(&self, surface: &Surface) -> f32 {
        let is_other = |point: &u32| !self.ends.contains(point) && !self.orphans.contains(point);
        let mut nearest = f32::MAX;
        for (point, index) in surface.points.iter().zip(0..) {
            let squared = point.position.distance_squared(self.position);
            if squared < nearest && is_other(&index) && surface.corners_at(index).next().is_some() {
                nearest = squared;
            }
        }
        nearest.sqrt()
    }

    fn error_at<'a>(
        &'a self,
        sample: &Sample,
        surface: &Surface,
        allowed: f32,
        grid: &Grid,
        settings: &BakeSettings,
    ) -> f32 {
        let offset = Vec3A::from(sample.vertex.position) - self.position;
        // Only its own side of a seam counts, so a seam that moves is an error.
        let wedge = self.successor(sample.wedge);
        let has_side = self.fan.iter().any(|blade| blade.wedge == wedge);
        if !has_side && wedge != sample.wedge {
            // This collapse takes the last triangle of that side. Later ones answer only for the shape.
            return offset.length();
        }
        let blades = || self.fan.iter().filter(|blade| blade.wedge == wedge || !has_side);
        let with_distance = |blade: &'a Blade, at| (squared_distance_at(offset, blade.spokes, at), blade, at);
        let mut over = blades().filter_map(|blade| Some(with_distance(blade, foot(offset, blade.spokes)?)));
        let nearest = over.find(|&(squared, ..)| squared <= allowed * allowed).or_else(|| {
            blades().map(|blade| with_distance(blade, nearest(offset, blade.spokes))).min_by(|a, b| a.0.total_cmp(&b.0))
        });
        let (mut squared, blade, at) = nearest.expect("the fan has a blade");
        if sample.is_on_border {
            squared = squared.max(self.squared_distance_to_border(offset));
        }
        if !has_side {
            return squared.sqrt();
        }
        let corners = [wedge, blade.rim[0].wedge, blade.rim[1].wedge].map(|wedge| self.wedge(surface, wedge));
        squared.max(squared_attribute_error(&sample.vertex, corners, blade.spokes, at, grid, settings)).sqrt()
    }

    /// Lying on the surface is not enough for a vertex of the outline: a notch or a hole may have been filled.
    fn squared_distance_to_border(&self, offset: Vec3A) -> f32 {
        let spokes = self.fan.iter().flat_map(|blade| [(blade, 0), (blade, 1)]);
        let open = spokes
            .filter(|&(blade, side)| self.fan.iter().all(|other| other.rim[1 - side].point != blade.rim[side].point));
        open.map(|(blade, side)| offset.distance_squared(blade.spokes[side] * share_along(offset, blade.spokes[side])))
            .reduce(f32::min)
            .unwrap_or(if self.is_on_border() { offset.length_squared() } else { 0.0 })
    }
}

/// Compares `original` with what a triangle shows at barycentric coordinates `at`.
fn squared_attribute_error(
    original: &Vertex,
    [center, first, second]: [&Vertex; 3],
    spokes: [Vec3A; 2],
    at: Vec2,
    grid: &Grid,
    settings: &BakeSettings,
) -> f32 {
    let change = |value: &dyn Fn(&Vertex) -> Vec4| {
        value(center) * (1.0 - at.x - at.y) + value(first) * at.x + value(second) * at.y - value(original)
    };
    let squared_size = spokes[0].cross(spokes[1]).length();
    let mut shade = (change(&|vertex| vertex.normal.extend(0.0)) * settings.normal_weight).length_squared();
    if grid.has_colors {
        shade += change(&|vertex| Vec4::from_array(vertex.color.map(f32::from)) / 255.0).length_squared();
    }
    let mut squared = shade * squared_size;
    for set in (0..2).filter(|&set| grid.uv_exponents[set].is_some()) {
        let uv_spokes = Mat2::from_cols(first.uvs[set] - center.uvs[set], second.uvs[set] - center.uvs[set]);
        let off = original.uvs[set] - center.uvs[set] - uv_spokes * at;
        if off.abs().max_element() > UNSEEN_UV {
            let slide =
                Vec2::new(off.perp_dot(uv_spokes.y_axis), uv_spokes.x_axis.perp_dot(off)) / uv_spokes.determinant();
            // However wrong the texture is, it is so only within the triangle. This also drops a NaN.
            squared = squared.max((slide.x * spokes[0] + slide.y * spokes[1]).length_squared().min(squared_size));
        }
    }
    squared
}

impl Surface {
    /// The greatest distance from a sample to the surface, or `at_least`. A collapse measures only its own
    /// point's samples, though it also tilts the triangles under its neighbours'.
    pub fn farthest_sample(&self, at_least: f32) -> f32 {
        let positions = |corners: &[Corner; 3]| corners.map(|corner| self.position(corner));
        let triangles: Vec<_> = self.live_triangles().map(positions).collect();
        let mut farthest = Farthest::new(&triangles, at_least);
        for point in 0..self.points.len() as u32 {
            for sample in self.samples_at(point) {
                let position = Vec3A::from(self.samples[sample as usize].vertex.position);
                let mut own = self.corners_at(point).map(|corner| &self.corners.as_chunks().0[corner as usize / 3]);
                if !own.any(|corners| squared_distance(position, positions(corners)) <= farthest.squared) {
                    farthest.add(position);
                }
            }
        }
        farthest.squared.sqrt()
    }
}
