//! Works out the error that a simplified group states.

use half::f16;

use super::{
    adjacency::Adjacency,
    bounds::half_above,
    bridges::{self, RidgeTest},
    context::{MeshContext, Rung},
    patch::Patch,
    simplify::{Errors, Margin, UNSAMPLED_MARGIN, fineness},
};

/// What is known of the finer groups that a group is made from.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    /// The bits of a half.
    pub error: u16,
    pub border_drift: f32,
}

/// As a [`Lineage`](super::lineage::Lineage) has them.
pub(super) struct Stated {
    /// Greater than the inherited one.
    pub error: u16,
    pub distance: f32,
    pub border_drift: f32,
}

pub(super) fn error(
    patch: &Patch,
    adjacency: &Adjacency,
    errors: Errors,
    inherited: Inherited,
    rung: Rung,
    context: &MeshContext,
) -> Stated {
    let border_drift = inherited.border_drift + errors.border;
    let mut distance = errors.distance.max(border_drift);
    if rung.is_tail {
        distance = bridges::farthest_sample(patch, rung.source, distance);
    }
    let with_margin = (distance * Margin::stated(rung.depth).0).max(UNSAMPLED_MARGIN * errors.posed);

    // Distances are to the source as the grid has rounded it, so that is added last. Looks and the inherited error need
    // none added, but no ridge below them matters.
    let rounding = context.grid.rounding();
    let bound = with_margin.max(errors.looks.max(f16::from_bits(inherited.error).to_f32()) - rounding);
    let ridges = RidgeTest { measured: distance, bound, fineness: fineness(rung.depth + 1) };
    let bound = ridges.raised_bound(patch, adjacency, rung.source, context) + rounding;
    let error = half_above(bound).max(inherited.error + 1).max(f16::MIN_POSITIVE.to_bits());
    Stated { error, distance, border_drift }
}
