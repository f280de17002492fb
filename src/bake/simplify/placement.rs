//! Where the ends of an edge would merge, and an estimate of what that would cost.

use glam::Vec3A;

use super::{errors::Margin, surface::EditableSurface};
use crate::bake::context::Rung;

/// Where the two ends of an edge would merge.
#[derive(Clone, Copy, Default)]
pub(super) struct CollapseTarget {
    pub position: Vec3A,
    /// From 0 at the first end to 1 at the second.
    pub along: f32,
    /// An estimate of the error.
    pub cost: f32,
}

/// A place this close to an end, as a share of the edge, is that end: corners stay exactly where they are.
const END_SHARE: f32 = 0.05;
/// About how much the greatest distance exceeds the root mean square that a quadric gives.
const PEAK_OVER_MEAN: f32 = 1.25;
/// A share of an edge's length counts as its cost, so that flat regions lose their short edges first.
const LENGTH_COST: f32 = 1e-4;

/// No look is estimated to cost more than this share of its edge's length.
const MOST_LOOK_SHARE: f32 = 0.4;

/// What to expect of edges before they are measured.
#[derive(Clone, Copy, Default)]
pub(super) struct CostEstimator {
    /// The contrast along an edge that an even curve may have, and what the rest costs for each unit of length.
    smooth_contrast: f32,
    look_cost: f32,
    /// What a quadric's distance costs.
    shape_cost: f32,
    /// The share of the edges, from the cheapest on, whose cost halving is taken to reach.
    pub affordable_share: f32,
    /// Whether a point on an open border stays put when an inner one joins it. Among the last, large triangles the
    /// faces' planes outweigh the border's, and would draw the whole outline inwards.
    keeps_borders: bool,
}

impl CostEstimator {
    /// A higher estimate saves measuring, and orders the collapses a little worse. The first three levels are nearly
    /// all of the bake's work, and the others are most of what is drawn.
    pub fn at(rung: Rung, margin: Margin) -> Self {
        let (shape_cost, keeps_borders) = (PEAK_OVER_MEAN * margin.0, rung.is_tail);
        match rung.depth {
            0..3 => Self { smooth_contrast: 0.0, look_cost: 0.45, shape_cost, affordable_share: 0.6, keeps_borders },
            _ => Self { smooth_contrast: 0.05, look_cost: 0.35, shape_cost, affordable_share: 0.45, keeps_borders },
        }
    }
}

impl EditableSurface {
    /// Picks a place on the edge, then lifts it along the normal. It never moves sideways, so attributes that are
    /// interpolated along the edge stay right. There is none if the ends are one point, or neither may move.
    pub fn place(&self, [a, b]: [u32; 2], estimator: &CostEstimator) -> Option<CollapseTarget> {
        let (start, end) = (&self.points[a as usize], &self.points[b as usize]);
        if a == b || (start.is_locked && end.is_locked) {
            return None;
        }
        let edge = end.position - start.position;
        let mut sum = start.quadric.moved(0.5 * edge);
        sum += end.quadric.moved(-0.5 * edge);
        let along = match 0.5 + sum.least_along(edge) {
            _ if start.is_locked || end.is_locked => f32::from(end.is_locked),
            _ if estimator.keeps_borders && start.is_on_border() != end.is_on_border() => f32::from(end.is_on_border()),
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
            position += lift;
            sum = sum.moved(lift);
        }

        // Where the ends differ in shade, the look is likely to cost more than the shape. Expecting so saves measuring.
        let has_shades = start.shade != Vec3A::ZERO && end.shade != Vec3A::ZERO;
        let contrast =
            if has_shades { (start.shade.distance(end.shade) - estimator.smooth_contrast).max(0.0) } else { 0.0 };
        let for_look = (estimator.look_cost * contrast).min(MOST_LOOK_SHARE) * length;
        let for_shape = estimator.shape_cost * sum.mean_distance();
        Some(CollapseTarget { position, along, cost: for_shape.max(for_look) + LENGTH_COST * length })
    }
}
