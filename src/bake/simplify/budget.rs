//! What halving a group is expected to cost, and how much more than that it is worth.

use super::{Simplifier, errors::Errors, surface::Edge};

/// Edges that are measured at the start, to learn what halving will cost.
const SAMPLED_EDGES: usize = 48;
/// Halving can make do with this share of the edges, from the cheapest on.
const NEEDED_SHARE: f32 = 0.2;
/// What is affordable, over what those cost. Along ridges or across fine steps they cost far less than the rest, and
/// then no other edge need go.
const MOST_OVER_NEEDED: f32 = 3.0;
/// Once a group is halfway to its target, it goes on only while a collapse costs at most this many times the dearest so
/// far, or this many times the error of the level below.
const MOST_OVER_PAID: f32 = 2.0;
const MOST_OVER_INHERITED: f32 = 1.5;

impl Simplifier<'_> {
    /// A cost that halving is nearly sure to reach, going by a sample of the edges.
    pub(super) fn sample_costs(&mut self, edges: &[Edge]) -> f32 {
        if edges.len() < 8 * SAMPLED_EDGES {
            return 0.0;
        }
        let (mut random, margin) = (fastrand::Rng::with_seed(0), self.margin);
        let cost = |_| {
            let edge = edges[random.usize(..edges.len())].ends;
            let placement = self.surface.place(edge, &self.estimator)?;
            // Edges across a bend may be most of a group's, and yet halving can go round them all.
            let at_rest = |errors| Errors { posed: 0.0, ..errors }.cost(margin);
            self.ways(edge, placement, f32::MAX).map(at_rest).reduce(f32::min)
        };
        let mut costs: Vec<f32> = (0..SAMPLED_EDGES).filter_map(cost).collect();
        costs.sort_by(f32::total_cmp);
        let cost_at = |share: f32| costs.get((share * costs.len() as f32) as usize).copied().unwrap_or(0.0);
        let usual = cost_at(self.estimator.affordable_share);
        // The free edges between inlays are soon used up, and the slivers that they leave dissolve badly.
        let has_one_material = self.surface.wedges.windows(2).all(|it| it[0].vertex.material == it[1].vertex.material);
        if has_one_material { usual.min(MOST_OVER_NEEDED * cost_at(NEEDED_SHARE)) } else { usual }
    }

    /// Stops short of `target` where the cost leaps. All the group's parents would inherit that error, and since they
    /// have other borders, they can often go on for less.
    pub fn collapse_towards(&mut self, target: usize, inherited_error: f32) {
        self.collapse_down_to(target.midpoint(self.surface.triangles), f32::MAX);
        let paid = self.queue.reached().max(self.affordable).max(self.context.grid.rounding());
        self.collapse_down_to(target, (MOST_OVER_PAID * paid).max(MOST_OVER_INHERITED * inherited_error));
    }
}
