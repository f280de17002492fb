//! Halves one group. Surfaces lose edges. Leaves, bars and bricks would lose their coverage that way, so once they are
//! too small to be seen apart they dissolve into splats, and so do the inlays of a surface.

use super::{
    context::{MeshContext, Rung},
    inlays::Inlays,
    patch::Patch,
    simplify::{Effort, Errors, Simplifier},
    splats::{Cloud, ERROR_A_CELL, Gatherer, HAZE_ERROR_A_CELL, Shards},
};
use crate::asset::MAX_CLUSTER_TRIANGLES;

pub(super) struct Halved {
    pub patch: Patch,
    pub cloud: Option<Cloud>,
    pub errors: Errors,
}

/// From one size of cell that is tried to the next.
const CELL_GROWTH: f32 = 1.19;
/// With each cell size that gives too little gain, this many times as many primitives are accepted. A group that is
/// mostly locked would otherwise pay any error for its half, and hand that on to all its parents.
const PATIENCE: f32 = 1.12;
/// A group that would keep more of its primitives has gained too little.
const WORTHWHILE_SHARE: f32 = 0.8;
/// With the margin that a measured distance gets, this is about what the splats of a cell cost.
const SPARE_ERROR_A_CELL: f32 = 0.4;
/// Beside splats, inlays dissolve too if their cell is at most this many times as large.
const INLAY_CELL_RANGE: f32 = 2.0;

pub(super) fn halve(
    mut patch: Patch,
    clouds: Vec<Cloud>,
    rung: Rung,
    inherited_error: f32,
    shards: &Shards,
    effort: Effort,
    context: &MeshContext,
) -> Halved {
    let splats: usize = clouds.iter().map(|cloud| cloud.balls.len()).sum();
    let primitives = patch.triangles.len() + splats;
    // Whole clusters, where there are enough for that to be about half.
    let half = primitives.div_ceil(2);
    let whole = MAX_CLUSTER_TRIANGLES;
    let target = if half > 3 * whole / 4 { (half + whole / 2) / whole * whole } else { half };

    let gatherer = Gatherer::new(clouds, &patch, shards);
    let mut inlays =
        Inlays::find(&patch, &context.palette).filter(|_| effort == Effort::Usual && context.skin.is_none());
    if splats == 0
        && let Some(Inlays { cell, .. }) = inlays
    {
        // Inlays stay triangles for as long as that costs no more than their splats would.
        let mut trial = Simplifier::new(patch.clone(), rung, 0, effort, context);
        if trial.is_aggregate() {
            // They will dissolve with what they are set into.
            inlays = None;
        } else {
            trial.keep_inlays(cell);
            trial.collapse_down_to(target, ERROR_A_CELL * cell);
            if trial.triangles() as f32 <= WORTHWHILE_SHARE * primitives as f32 {
                return without_cloud(trial);
            }
        }
    }
    let mut cell = if splats == 0 { 0.0 } else { gatherer.next_cell() };
    let mut lifted = Vec::new();
    if let Some(due) = inlays.take_if(|inlays| splats == 0 || inlays.cell <= INLAY_CELL_RANGE * cell) {
        cell = cell.max(due.cell);
        lifted = due.lift(&mut patch, &context.palette);
    }

    let has_splats = splats > 0 || !lifted.is_empty();
    let mut simplifier = Simplifier::new(patch, rung, splats + lifted.len(), effort, context);
    if let Some(inlays) = inlays {
        simplifier.keep_inlays(inlays.cell);
    }
    if !has_splats && !simplifier.is_aggregate() {
        if rung.is_tail {
            simplifier.collapse_down_to(target, f32::MAX);
        } else {
            simplifier.collapse_towards(target, inherited_error);
        }
        return without_cloud(simplifier);
    }

    // Collapses and cells grow in step, so that the group has one error.
    if !has_splats {
        cell = simplifier.finest_cell();
    }
    let most_triangles = if lifted.is_empty() { target.saturating_sub(splats / 2) } else { target / 4 };
    // Taken before any collapse. Those keep a bar's area, but they twist it, and then it covers less.
    let soluble = simplifier.soluble_triangles();
    let mut accepted = target as f32;
    let dissolving = loop {
        cell = gatherer.limit(cell);
        simplifier.collapse_down_to(most_triangles, ERROR_A_CELL * cell);
        if !has_splats && simplifier.triangles() <= target {
            return without_cloud(simplifier);
        }
        let fine = soluble.iter().filter(|(least_cell, _)| *least_cell <= cell).map(|(_, triangle)| triangle);
        let dissolving: Vec<_> = fine.chain(&lifted).copied().collect();
        let count = gatherer.count(&dissolving, cell, primitives, context);
        let count = count.map_or(usize::MAX, |splats| splats + simplifier.triangles_kept_at(cell));
        if count as f32 <= accepted || gatherer.limit(cell * CELL_GROWTH) == cell {
            break dissolving;
        }
        if count < primitives {
            accepted = (accepted * PATIENCE).min(WORTHWHILE_SHARE * primitives as f32).max(accepted);
        }
        cell *= CELL_GROWTH;
    };
    simplifier.dissolve(cell);
    // The splats have set the error, so what they lie on or among may as well use it.
    simplifier.collapse_down_to(simplifier.triangles() / 4, SPARE_ERROR_A_CELL * cell);
    // Shards take their corners' own weights, which finishing replaces with merged ones.
    let cloud = gatherer.gather(dissolving, cell, context);
    let (patch, mut errors) = simplifier.finish();
    // The cloud may state more, once it has its balls.
    errors.looks = errors.looks.max(HAZE_ERROR_A_CELL * cell);
    Halved { patch, cloud, errors }
}

fn without_cloud(simplifier: Simplifier) -> Halved {
    let (patch, errors) = simplifier.finish();
    Halved { patch, cloud: None, errors }
}
