//! Halves a group by collapsing edges.
//!
//! Quadrics place each merged point and give a first guess at each edge's cost. They only average, though, and
//! an error that is to hold on screen must be a maximum. So before an edge collapses, the result is measured
//! against the vertices that it replaces; if it is worse than the guess, the edge queues again at its true cost.

mod collapse;
mod measure;
mod quadric;
mod queue;
mod surface;

use self::{collapse::Collapse, queue::Queue, surface::Surface};
use super::{BakeSettings, grid::Grid, patch::Patch};

/// A vertex that a later collapse disturbed may lie this many errors from the surface. There are few,
/// and a group that answered for them in full would be drawn finer than can be seen.
const OUTLIER_ALLOWANCE: f32 = 1.25;

/// Leaves about `target` triangles, and at least one. Returns how far they stray from the old ones, in local units.
pub(super) fn simplify(
    patch: &mut Patch,
    target: usize,
    is_locked: impl Fn(u32) -> bool,
    grid: &Grid,
    settings: &BakeSettings,
) -> f32 {
    let (mut surface, edges) = Surface::new(patch, is_locked);
    let mut queue = Queue::new(edges.len());
    for edge in edges {
        if let Some(placement) = surface.place(edge) {
            queue.push(edge, placement.cost);
        }
    }
    let mut collapse = Collapse::default();
    let mut error = 0f32;
    while surface.triangles > target
        && let Some((edge, allowed)) = queue.pop()
    {
        // The ends may have moved or merged since it was queued.
        let edge = edge.map(|point| surface.survivor(point));
        let Some(placement) = surface.place(edge) else { continue };
        if placement.cost > allowed {
            queue.push(edge, placement.cost);
            continue;
        }
        let Some(flaw) = collapse.plan(&surface, edge, placement, grid) else { continue };
        let cost = if flaw > allowed { flaw } else { collapse.measure(&surface, allowed, grid, settings) };
        if cost <= allowed {
            error = error.max(cost).max(flaw);
            collapse.apply(&mut surface);
        } else {
            queue.push(edge, cost);
        }
    }
    let error = surface.farthest_sample(OUTLIER_ALLOWANCE * error) / OUTLIER_ALLOWANCE;
    *patch = surface.into_patch();
    error
}
