//! Simplifies a group's surface by collapsing edges.
//!
//! Quadrics (1) place each merged point and estimate each edge's cost. They only average, though, and an error that is
//! to hold on screen must be a maximum. So before an edge collapses, the result is measured against samples of the
//! source, as in (2); if it is worse than the estimate, the edge queues again at its true cost. Attributes have no
//! quadrics: they live in wedges, as in (2), and are fitted to those samples.
//!
//! 1. Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997.
//! 2. Hoppe, "Progressive Meshes", 1996.
//! 3. Karis, Stubbe and Wihlidal, "A Deep Dive into Nanite Virtualized Geometry", 2021: groups with locked borders.
//! 4. Sander, Gu, Gortler, Hoppe and Snyder, "Silhouette Clipping", 2000: progressive hulls, which keep layers apart.

mod areas;
mod bend;
mod blur;
mod budget;
mod collapse;
mod component;
mod components;
mod cutout;
mod diffusion;
mod errors;
mod fan;
mod fit;
mod hull;
mod list;
mod locate;
mod look;
mod measure;
mod placement;
mod prepare;
mod probes;
mod quadric;
mod queue;
mod sample;
mod seams;
mod sides;
mod surface;
mod swell;
mod thin_out;

use self::{
    blur::Blur,
    collapse::Collapse,
    components::Components,
    placement::{CollapseTarget, CostEstimator},
    queue::EdgeQueue,
    sides::Seams,
    surface::{Corner, EditableSurface, Point},
};
pub(super) use self::{
    components::Effort,
    errors::{Errors, Margin, UNSAMPLED_MARGIN, fineness},
};
use super::{
    context::{MeshContext, Rung},
    evidence::Evidence,
    patch::Patch,
    source_shape::SourceShape,
    splats::{Dissolved, Support},
};
use crate::asset::LOCAL_RADIUS;

/// A pinch leaves a surface that is no longer a manifold, so it costs this many times its loop more than that; but no
/// more than this length, or the last few triangles of a mesh with a handle would hardly ever be drawn.
const PINCH_PENALTY: f32 = 3.0;
const MOST_PINCH_PENALTY: f32 = LOCAL_RADIUS / 6.0;
/// Among so few, even a ball may be pinched. One that earlier pinches have left may have no other collapse.
const LAST_TRIANGLES: usize = 16;
/// The share of its area among the triangles of a collapse that an inlay may gain or lose.
const MOST_MATERIAL_SHIFT: f32 = 0.02;
/// Nor does its border move by more than this share of its cell, or a regular pattern would turn blotchy.
const INLAY_DISTANCE_A_CELL: f32 = 0.06;

/// What came of trying to collapse an edge.
enum Attempt {
    Applied,
    /// It must wait until at least this much is allowed.
    TooCostly(f32),
    Forbidden,
}

pub(super) struct Simplifier<'a> {
    context: &'a MeshContext<'a>,
    source: &'a SourceShape,
    surface: EditableSurface,
    components: Components,
    queue: EdgeQueue,
    margin: Margin,
    estimator: CostEstimator,
    /// Kept from one collapse to the next, for its lists.
    collapse: Collapse,
    errors: Errors,
    /// Collapses that cost no more are applied as they come. Queueing them again would mean measuring them again.
    affordable: f32,
    /// If it has inlays, how far their borders may move.
    inlay_distance: Option<f32>,
}

impl<'a> Simplifier<'a> {
    /// `splats` counts what has dissolved of the group already.
    pub fn new(patch: Patch, rung: Rung<'a>, splats: usize, effort: Effort, context: &'a MeshContext) -> Self {
        let (surface, outset) = EditableSurface::new(patch, rung.depth, context);
        let components = Components::new(&surface, &outset, splats, effort, context);
        let edges = outset.edges;
        // Weighing distances as the level will state them lets shape and looks run out together. An aggregate's limit
        // is set by its cells instead, and the last levels show mostly by their looks.
        let margin = if components.is_aggregate || rung.is_tail { Margin::LEAST } else { Margin::expected(rung.depth) };
        let estimator = CostEstimator::at(rung, margin);
        let mut queue = EdgeQueue::new(edges.len());
        for edge in &edges {
            if let Some(placement) = surface.place(edge.ends, &estimator) {
                queue.push(edge.ends, placement.cost);
            }
        }
        let collapse = Collapse::default();
        let mut new = Self {
            context,
            source: rung.source,
            surface,
            components,
            queue,
            margin,
            estimator,
            collapse,
            errors: Errors::default(),
            affordable: 0.0,
            inlay_distance: None,
        };
        new.affordable = new.sample_costs(&edges);
        new
    }

    /// From now on no collapse takes area from one material and gives it to another, or moves their border far.
    pub fn keep_inlays(&mut self, cell: f32) {
        self.inlay_distance = Some(INLAY_DISTANCE_A_CELL * cell);
    }

    pub fn triangles(&self) -> usize {
        self.surface.triangles
    }

    /// Stops at `target` triangles, or where the next collapse would cost more than `limit`. One triangle always stays.
    pub fn collapse_down_to(&mut self, target: usize, limit: f32) {
        while self.surface.triangles > target
            && let Some((edge, greatest)) = self.queue.pop(limit)
        {
            let allowed = greatest.max(self.affordable.min(limit));
            // The ends may have moved or merged since it was queued.
            let edge = edge.map(|point| self.surface.survivor(point));
            if self.queue.is_deferred(edge, allowed) {
                continue;
            }
            let Some(placement) = self.surface.place(edge, &self.estimator) else { continue };
            if placement.cost > greatest {
                self.queue.push(edge, placement.cost);
                continue;
            }
            if let Attempt::TooCostly(cost) = self.attempt(edge, placement, allowed) {
                self.queue.defer(edge, cost);
            }
        }
    }

    /// Plans a collapse and returns its errors, unless it must not happen. Past `allowed` they may be too low.
    fn evaluate(&mut self, edge: [u32; 2], placement: CollapseTarget, seams: Seams, allowed: f32) -> Option<Errors> {
        let flaw = self.collapse.plan(&self.surface, edge, placement, seams, self.context.grid)?;
        let flawed = Errors { looks: flaw, ..Errors::default() };
        if flaw > allowed {
            return Some(flawed);
        }
        if let Some(skin) = &self.context.skin {
            self.collapse.merge_weights(&self.surface, edge, placement.along, skin);
        }
        let material_shift = self.inlay_distance.and_then(|_| self.collapse.material_shift(&self.surface));
        if material_shift.is_some_and(|shift| shift > MOST_MATERIAL_SHIFT) {
            return None;
        }
        let mut errors = self.collapse.measure(&self.surface, allowed, self.margin, self.context);
        if material_shift.is_some() && self.inlay_distance.is_some_and(|most| errors.distance > most) {
            return None;
        }
        if errors.cost(self.margin) <= allowed {
            // It is measured against the source itself, so it needs less margin than a distance gets.
            errors.looks = errors.looks.max(self.collapse.spike(self.source, allowed));
        }
        if errors.cost(self.margin) <= allowed {
            let may_pinch = self.surface.triangles <= LAST_TRIANGLES || self.components.may_pinch(&self.collapse);
            let pinch = self.collapse.pinch(&self.surface).filter(|&size| size == 0.0 || may_pinch)?;
            errors.looks = errors.looks.max(pinch + (PINCH_PENALTY * pinch).min(MOST_PINCH_PENALTY));
        }
        let distance = errors.distance.max(errors.border);
        (!self.components.forbids(&self.collapse, distance, &self.surface)).then(|| errors.max(flawed))
    }

    /// The errors of each way to collapse an edge, which stays planned until the next is asked for. A crease or a
    /// border of paint fades into its average as soon as that does not show, so the way that fades most comes first.
    fn ways(&mut self, edge: [u32; 2], placement: CollapseTarget, allowed: f32) -> impl Iterator<Item = Errors> {
        let mut tried = None;
        let next = move || {
            let seams = tried.map_or(Some(Seams::Fade), |it| self.collapse.sides.milder_than(it, &self.surface))?;
            tried = Some(seams);
            Some(self.evaluate(edge, placement, seams, allowed))
        };
        std::iter::from_fn(next).flatten()
    }

    /// Collapses an edge in the first way that costs no more than is `allowed`.
    fn attempt(&mut self, edge: [u32; 2], placement: CollapseTarget, allowed: f32) -> Attempt {
        let (margin, mut least, mut chosen) = (self.margin, f32::INFINITY, None);
        for errors in self.ways(edge, placement, allowed) {
            if errors.cost(margin) <= allowed {
                // Asking for no further way leaves this one planned.
                chosen = Some(errors);
                break;
            }
            least = least.min(errors.cost(margin));
        }
        match chosen {
            Some(errors) => {
                self.errors = self.errors.max(errors);
                self.collapse.apply(&mut self.surface);
                Attempt::Applied
            }
            None if least.is_finite() => Attempt::TooCostly(least),
            None => Attempt::Forbidden,
        }
    }

    /// Whether much of it is leaves, bars or the like.
    pub fn is_aggregate(&self) -> bool {
        self.components.is_aggregate
    }

    /// The least cell in which some of it could dissolve.
    pub fn finest_cell(&self) -> f32 {
        self.components.finest_cell()
    }

    /// Its triangles as they are now, each with the least cell in which it dissolves.
    pub fn soluble_triangles(&self) -> Vec<(f32, Dissolved)> {
        let soluble = |(triangle, corners): (u32, &[Corner; 3])| {
            let support = if self.components.is_decal(triangle) { Support::Behind } else { Support::Nothing };
            let corners = corners.map(|corner| self.surface.vertex(corner));
            (self.components.least_cell(triangle), Dissolved { corners, support })
        };
        self.surface.live_triangles().map(soluble).collect()
    }

    /// How many triangles are too coarse to dissolve in cells of this size.
    pub fn triangles_kept_at(&self, cell: f32) -> usize {
        self.surface.live_triangles().filter(|&(triangle, _)| self.components.least_cell(triangle) > cell).count()
    }

    /// Removes the triangles that dissolve in cells of this size.
    pub fn dissolve(&mut self, cell: f32) {
        self.surface.remove_where(|triangle| self.components.least_cell(triangle) <= cell);
    }

    pub fn finish(mut self) -> (Patch, Errors) {
        // Where no edge has collapsed, flat shading would otherwise go on costing three vertices a triangle.
        let allowed = self.errors.cost(self.margin);
        for point in 0..self.surface.points.len() as u32 {
            let Point { is_on_seam, is_locked, .. } = self.surface.points[point as usize];
            if is_on_seam && !is_locked {
                self.attempt([point; 2], CollapseTarget::default(), allowed);
            }
        }
        let Self { context, mut surface, components, mut errors, queue, .. } = self;
        drop(queue);
        errors.distance += components.restore_areas(&mut surface, errors.distance, context.grid);
        errors.distance = surface.farthest_probe(errors.distance);
        surface.lay_down_samples();
        let blur = Blur { pixel: errors.cost(Margin::LEAST), components: &components };
        let witnesses = surface.fit_looks(context.palette.has_coarse_colors(), blur);
        for point in surface.points.iter().filter(|point| !point.is_locked) {
            context.clearances.tighten(point.id, point.clearance);
        }
        let pins = context.skin.as_ref().map(|skin| surface.pass_on_weights(skin)).unwrap_or_default();
        let probes = std::mem::take(&mut surface.probes);
        (surface.into_patch(Evidence { witnesses, pins, probes }), errors)
    }
}
