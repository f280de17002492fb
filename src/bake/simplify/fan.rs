//! The triangles round an edge, before and after it collapses.

use glam::Vec3A;

use super::surface::Corner;

/// A triangle that is this many times as long as wide is a sliver.
const SLIVER_ASPECT: f32 = 8.0;

/// A triangle at one of the ends, as it is before the collapse.
pub(super) struct Affected {
    /// Its corner at that end.
    pub corner: u32,
    /// Indexes the merged point's wedges, unless its side of a seam will have no triangle left.
    pub side: Option<usize>,
}

/// A triangle that remains at the merged point: one blade of its fan.
pub(super) struct Blade {
    /// Its corner at that point.
    pub corner: u32,
    pub side: usize,
    /// Its other corners, and the offsets to them.
    pub rim: [Corner; 2],
    pub spokes: [Vec3A; 2],
}

impl Blade {
    /// Its normal, as long as twice its area.
    pub fn cross(&self) -> Vec3A {
        self.spokes[0].cross(self.spokes[1])
    }

    pub fn area(&self) -> f32 {
        self.cross().length() / 2.0
    }

    /// Of its longest edge.
    pub fn squared_length(&self) -> f32 {
        let [first, second] = self.spokes;
        first.length_squared().max(second.length_squared()).max(first.distance_squared(second))
    }

    pub fn is_sliver(&self) -> bool {
        self.squared_length() > 2.0 * SLIVER_ASPECT * self.area()
    }
}
