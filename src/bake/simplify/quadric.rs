//! Sums of squared distances to planes, and the place that they pick for a merged point.

use std::ops::AddAssign;

use glam::{Mat3A, Vec3A};

use super::surface::Surface;

/// A weighted sum over planes, as a function of the offset from its own point. Floats would lose a flat
/// surface's small errors to cancellation if all quadrics had one origin.
#[derive(Clone, Copy)]
pub(super) struct Quadric {
    square: Mat3A,
    linear: Vec3A,
    constant: f32,
    weight: f32,
}

impl Quadric {
    pub const ZERO: Self = Self { square: Mat3A::ZERO, linear: Vec3A::ZERO, constant: 0.0, weight: 0.0 };

    /// A plane through the point.
    pub fn plane(unit_normal: Vec3A, weight: f32) -> Self {
        let [x, y, z] = (unit_normal * weight).to_array().map(|part| unit_normal * part);
        Self { square: Mat3A::from_cols(x, y, z), weight, ..Self::ZERO }
    }

    /// The same planes, seen from `offset`.
    pub fn moved(&self, offset: Vec3A) -> Self {
        let linear = self.linear + self.square * offset;
        Self { linear, constant: self.constant + offset.dot(self.linear + linear), ..*self }
    }

    /// The multiple of `direction` at which the sum is least. Where it hardly matters, that is zero.
    fn least_along(&self, direction: Vec3A) -> f32 {
        let stiffness = 1e-3 * self.weight * direction.length_squared() + 1e-30;
        -self.linear.dot(direction) / (direction.dot(self.square * direction) + stiffness)
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        self.square += other.square;
        self.linear += other.linear;
        self.constant += other.constant;
        self.weight += other.weight;
    }
}

/// Where the two ends of an edge would merge.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    pub position: Vec3A,
    /// From 0 at the first end to 1 at the second.
    pub along: f32,
    /// A guess at the error.
    pub cost: f32,
}

/// A place this close to an end, as a share of the edge, is that end: corners stay exactly where they are.
const END_SHARE: f32 = 0.05;
/// About how much the greatest distance exceeds the root mean square that a quadric gives.
const PEAK_OVER_MEAN: f32 = 1.5;
/// A share of an edge's length counts as its cost, so that flat regions lose their short edges first.
const LENGTH_COST: f32 = 1e-4;

/// No look is guessed to cost more than this share of its edge's length.
const MOST_LOOK_GUESS: f32 = 0.4;

/// What to expect of edges before they are measured.
#[derive(Clone, Copy, Default)]
pub(super) struct Guess {
    /// The contrast along an edge that an even curve may have, and what the rest costs for each unit of length.
    smooth_contrast: f32,
    look_cost: f32,
    /// The share of the edges, from the cheapest on, whose cost halving is taken to reach.
    pub affordable_share: f32,
}

impl Guess {
    /// A bolder guess saves measuring, and orders the collapses a little worse. The first three levels are nearly all
    /// of the bake's work, and the others are most of what is drawn.
    pub fn at(depth: u32) -> Self {
        match depth {
            0..3 => Self { smooth_contrast: 0.05, look_cost: 0.35, affordable_share: 0.6 },
            _ => Self { smooth_contrast: 0.25, look_cost: 0.2, affordable_share: 0.45 },
        }
    }
}

impl Surface {
    /// Picks a place on the edge, then lifts it along the normal. It never moves sideways, so attributes that are
    /// interpolated along the edge stay right. There is none if the ends are one point, or neither may move.
    pub fn place(&self, [a, b]: [u32; 2]) -> Option<Placement> {
        let (start, end) = (&self.points[a as usize], &self.points[b as usize]);
        if a == b || (start.is_locked && end.is_locked) {
            return None;
        }
        let edge = end.position - start.position;
        let mut sum = start.quadric.moved(0.5 * edge);
        sum += end.quadric.moved(-0.5 * edge);
        let along = match 0.5 + sum.least_along(edge) {
            _ if start.is_locked || end.is_locked => f32::from(end.is_locked),
            ..END_SHARE => 0.0,
            along if along > 1.0 - END_SHARE => 1.0,
            along => along,
        };
        sum = sum.moved((along - 0.5) * edge);
        let mut position = start.position + along * edge;
        let length = edge.length();
        if along > 0.0 && along < 1.0 {
            let normal = (start.normal + end.normal).normalize_or_zero();
            let lift = normal * sum.least_along(normal).clamp(-length, length);
            (position, sum) = (position + lift, sum.moved(lift));
        }
        let mean_distance = (sum.constant.max(0.0) / (sum.weight + 1e-30)).sqrt();
        // Where the ends differ in shade, the look is likely to cost more than the shape. Guessing so saves measuring.
        let has_shades = start.shade != Vec3A::ZERO && end.shade != Vec3A::ZERO;
        let contrast =
            if has_shades { (start.shade.distance(end.shade) - self.guess.smooth_contrast).max(0.0) } else { 0.0 };
        let for_look = (self.guess.look_cost * contrast).min(MOST_LOOK_GUESS) * length;
        Some(Placement { position, along, cost: (PEAK_OVER_MEAN * mean_distance).max(for_look) + LENGTH_COST * length })
    }
}
