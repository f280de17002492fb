//! Works out the error that a simplified group states.

use std::f32::consts::FRAC_1_SQRT_2;

use half::f16;

use super::{
    bounds::half_above,
    bridges::{self, RidgeTest},
    context::{MeshContext, Rung},
    patch::Patch,
    simplify::{Errors, UNSAMPLED_MARGIN},
};

/// What the first level's distance may be understated by, as a share, beyond the margin of all levels.
const FIRST_LEVEL_MARGIN: f32 = 0.7;

/// What is known of the finer groups that a group is made from.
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

/// About how long the source's edges are, as a share of a level's. Each level has half the triangles of the last.
fn fineness(depth: u32) -> f32 {
    FRAC_1_SQRT_2.powi(depth as i32)
}

pub(super) fn error(patch: &Patch, errors: Errors, inherited: Inherited, rung: Rung, context: &MeshContext) -> Stated {
    let border_drift = inherited.border_drift + errors.border;
    let mut distance = errors.distance.max(border_drift);
    if rung.is_tail {
        distance = bridges::farthest_sample(patch, rung.source, distance);
    }
    // The source's vertices were measured, but few of its edges. Those matter most while they are nearly as long as
    // this level's.
    let with_margin = (distance * (UNSAMPLED_MARGIN + FIRST_LEVEL_MARGIN * fineness(rung.depth)))
        .max(UNSAMPLED_MARGIN * errors.posed);

    // Distances are to the source as the grid has rounded it, so that is added last. Looks and the inherited error need
    // none added, but no ridge below them matters.
    let rounding = context.grid.rounding();
    let bound = with_margin.max(errors.looks.max(f16::from_bits(inherited.error).to_f32()) - rounding);
    let ridges = RidgeTest { measured: distance, bound, fineness: fineness(rung.depth + 1) };
    let bound = ridges.raised_bound(patch, rung.source, context) + rounding;
    let error = half_above(bound).max(inherited.error + 1).max(f16::MIN_POSITIVE.to_bits());
    Stated { error, distance, border_drift }
}
