//! Simplifies a group's surface by collapsing edges.
//!
//! Quadrics (Garland and Heckbert, 1997) place each merged point and give a first guess at each edge's cost. They only
//! average, though, and an error that is to hold on screen must be a maximum. So before an edge collapses, the result
//! is measured against the source's witnesses; if it is worse than the guess, the edge queues again at its true cost.

mod collapse;
mod fit;
mod hull;
mod locate;
mod look;
mod measure;
mod parts;
mod prepare;
mod probes;
mod quadric;
mod queue;
mod sample;
mod sides;
mod surface;

use self::{
    collapse::Collapse,
    parts::Parts,
    quadric::Placement,
    queue::Queue,
    sides::Seams,
    surface::{Edge, Point, Surface},
};
use super::{
    Context,
    evidence::Evidence,
    halve::Effort,
    patch::{Patch, Vertex},
};
use crate::asset::LOCAL_RADIUS;

/// Two surfaces can be farthest apart where their edges cross, between the points that are measured.
pub(super) const UNSAMPLED_MARGIN: f32 = 1.2;
/// A pinch leaves a surface that is no longer a manifold, so it costs this many times its loop more than that; but no
/// more than this length, or the last few triangles of a mesh with a handle would hardly ever be drawn.
const PINCH_PENALTY: f32 = 3.0;
const MOST_PINCH_PENALTY: f32 = LOCAL_RADIUS / 6.0;
/// Edges that are measured at the start, to learn what halving will cost.
const POLLED_EDGES: usize = 48;

/// How far a simplified surface strays from the source, in local units.
#[derive(Clone, Copy, Default)]
pub(super) struct Errors {
    /// Between the two surfaces.
    pub distance: f32,
    /// The width of a pixel in which they look alike.
    pub looks: f32,
    /// How far open borders moved in this level alone.
    pub border: f32,
}

pub(super) struct Simplifier<'a> {
    context: &'a Context<'a>,
    surface: Surface,
    parts: Parts,
    queue: Queue,
    /// Kept from one collapse to the next, for its lists.
    collapse: Collapse,
    errors: Errors,
    /// Collapses that cost no more are applied as they come. Queueing them again would mean measuring them again.
    affordable: f32,
}

impl Errors {
    fn max(self, other: Self) -> Self {
        Self {
            distance: self.distance.max(other.distance),
            looks: self.looks.max(other.looks),
            border: self.border.max(other.border),
        }
    }

    /// What a border moves in each level adds up to about twice the last.
    fn cost(self) -> f32 {
        self.looks.max(UNSAMPLED_MARGIN * self.distance.max(2.0 * self.border))
    }
}

impl<'a> Simplifier<'a> {
    /// `has_splats` says that some of the group has dissolved already.
    pub fn new(patch: Patch, depth: u32, has_splats: bool, effort: Effort, context: &'a Context) -> Self {
        let (surface, edges) = Surface::new(patch, depth, context);
        let parts = Parts::new(&surface, &edges, has_splats, effort, context);
        let mut queue = Queue::new(edges.len());
        for edge in &edges {
            if let Some(placement) = surface.place(edge.ends) {
                queue.push(edge.ends, placement.cost);
            }
        }
        let collapse = Collapse::default();
        let mut new = Self { context, surface, parts, queue, collapse, errors: Errors::default(), affordable: 0.0 };
        new.affordable = new.poll(&edges);
        new
    }

    /// A cost that halving is nearly sure to reach, going by a sample of the edges.
    fn poll(&mut self, edges: &[Edge]) -> f32 {
        if edges.len() < 8 * POLLED_EDGES {
            return 0.0;
        }
        let mut random = fastrand::Rng::with_seed(0);
        let cost = |_| {
            let edge = edges[random.usize(..edges.len())].ends;
            let placement = self.surface.place(edge)?;
            let faded = self.judge(edge, placement, Seams::Fade, f32::MAX);
            let kept =
                self.collapse.sides.has_faded.then(|| self.judge(edge, placement, Seams::Keep, f32::MAX)).flatten();
            faded.into_iter().chain(kept).map(Errors::cost).reduce(f32::min)
        };
        let mut costs: Vec<f32> = (0..POLLED_EDGES).filter_map(cost).collect();
        costs.sort_by(f32::total_cmp);
        costs.get((self.surface.guess.affordable_share * costs.len() as f32) as usize).copied().unwrap_or(0.0)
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
            let Some(placement) = self.surface.place(edge) else { continue };
            if placement.cost > greatest {
                self.queue.push(edge, placement.cost);
                continue;
            }
            // A crease or a border of paint fades into its average as soon as that does not show.
            let faded = self.attempt(edge, placement, Seams::Fade, allowed);
            let kept = match faded {
                Some(cost) if cost <= allowed => continue,
                _ if self.collapse.sides.has_faded => self.attempt(edge, placement, Seams::Keep, allowed),
                _ => None,
            };
            if let Some(cost) = faded.into_iter().chain(kept).reduce(f32::min).filter(|&cost| cost > allowed) {
                self.queue.push(edge, cost);
            }
        }
    }

    /// Plans a collapse and returns its errors, unless it must not happen. Past `allowed` they may be too low.
    fn judge(&mut self, edge: [u32; 2], placement: Placement, seams: Seams, allowed: f32) -> Option<Errors> {
        let flaw = self.collapse.plan(&self.surface, edge, placement, seams, self.context.grid)?;
        let flawed = Errors { looks: flaw, ..Errors::default() };
        if flaw > allowed {
            return Some(flawed);
        }
        let mut errors = self.collapse.measure(&self.surface, allowed, self.context);
        if errors.cost() <= allowed {
            let pinch =
                self.collapse.pinch(&self.surface).filter(|&size| size == 0.0 || !self.parts.is_simple(edge[0]))?;
            errors.looks = errors.looks.max(pinch + (PINCH_PENALTY * pinch).min(MOST_PINCH_PENALTY));
        }
        let area_change = || self.collapse.area_change(&self.surface);
        (!self.parts.forbids(edge[0], errors.distance.max(errors.border), area_change)).then(|| errors.max(flawed))
    }

    /// Applies a collapse if it costs no more than is `allowed`. Returns that cost, unless it must not happen.
    fn attempt(&mut self, edge: [u32; 2], placement: Placement, seams: Seams, allowed: f32) -> Option<f32> {
        let errors = self.judge(edge, placement, seams, allowed)?;
        if errors.cost() <= allowed {
            self.errors = self.errors.max(errors);
            self.collapse.apply(&mut self.surface);
        }
        Some(errors.cost())
    }

    /// Whether much of it is leaves, bars or the like.
    pub fn is_aggregate(&self) -> bool {
        self.parts.is_aggregate
    }

    /// The least cell in which some of it could dissolve.
    pub fn finest_cell(&self) -> f32 {
        self.parts.finest_cell()
    }

    /// The triangles that are too fine for cells of this size, and how many others there are.
    pub fn dissolving_at(&self, cell: f32) -> (Vec<[Vertex; 3]>, usize) {
        let fine = self.surface.live_triangles().filter(|(_, corners)| self.parts.dissolves(corners[0].point, cell));
        let fine: Vec<_> = fine.map(|(_, corners)| corners.map(|corner| self.surface.vertex(corner))).collect();
        let others = self.surface.triangles - fine.len();
        (fine, others)
    }

    /// Takes those triangles away.
    pub fn dissolve(&mut self, cell: f32) {
        self.surface.remove_where(|point| self.parts.dissolves(point, cell));
    }

    pub fn finish(mut self) -> (Patch, Errors) {
        // Where no edge has collapsed, flat shading would otherwise go on costing three vertices a triangle.
        let allowed = self.errors.cost();
        for point in 0..self.surface.points.len() as u32 {
            let Point { is_on_seam, is_locked, .. } = self.surface.points[point as usize];
            if is_on_seam && !is_locked {
                self.attempt([point; 2], Placement::default(), Seams::Fade, allowed);
            }
        }
        let Self { context, mut surface, parts, mut errors, .. } = self;
        errors.distance += parts.restore_areas(&mut surface, errors.distance, context.grid);
        errors.distance = surface.farthest_probe(errors.distance);
        surface.lay_down_samples();
        let witnesses = surface.fit_looks(context.palette.has_coarse_colors());
        for point in surface.points.iter().filter(|point| !point.is_locked) {
            context.clearances.tighten(point.id, point.clearance);
        }
        let probes = std::mem::take(&mut surface.probes);
        (surface.into_patch(Evidence { witnesses, probes }), errors)
    }
}
