//! Outlines that an alpha mask cuts into a surface, where the alpha is that of its vertices.
//!
//! A mean of alphas says nothing of how much passes the cutoff. So a fine pattern of them is kept like one of real holes,
//! until it dissolves into splats.

use glam::{Vec3, Vec3A};

use super::surface::EditableSurface;
use crate::{bake::palette::Palette, model::Alpha};

impl EditableSurface {
    /// The length of the line on which a triangle's alpha equals its material's cutoff, if there is one.
    pub fn cut_length(&self, triangle: u32, palette: &Palette) -> Option<f32> {
        let wedges = self.triangle(triangle).map(|corner| &self.wedges[corner.wedge as usize]);
        let material = palette.material(wedges[0].vertex.material);
        let Alpha::Mask(cutoff) = material.alpha else { return None };
        let alphas = Vec3::from(wedges.map(|wedge| wedge.look.color.w)) * material.base_color.w;
        zero_line(self.positions(triangle), alphas - cutoff).map(|[start, end]| start.distance(end))
    }
}

/// The ends of the line on which a value that is linear over a triangle changes its sign.
fn zero_line(corners: [Vec3A; 3], values: Vec3) -> Option<[Vec3A; 2]> {
    let edges = [(0, 1), (1, 2), (2, 0)].into_iter().filter(|&(from, to)| (values[from] < 0.0) != (values[to] < 0.0));
    let mut ends = edges.map(|(from, to)| corners[from].lerp(corners[to], values[from] / (values[from] - values[to])));
    Some([ends.next()?, ends.next()?])
}
