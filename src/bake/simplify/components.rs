//! The connected components of a group, and what the thin ones allow.
//!
//! An outline may move by a pixel, but not both outlines of something thinner than that: a wire or a leaf shows by its
//! area alone. So a thin component keeps its area until it can dissolve, or else is widened to get its area back.

use glam::Vec3A;

use super::{
    collapse::Collapse,
    component::Component,
    surface::{Edge, EditableSurface},
};
use crate::bake::{bounds::Aabb, context::MeshContext, grid::Grid, islands::Forest, layers::Side};

/// Bricks that differ only by rounding must dissolve together, or their splats would overlap those that are left.
const CELL_ROUNDING: f32 = 1.03;
/// Islands whose areas are within this ratio are taken to be as thick as each other.
const LIKE_AREA_RATIO: f32 = 1.02;
/// A group is an aggregate if its fine components would fill this many cells, as twenty leaves or four bars do, ...
const AGGREGATE_CELLS: f32 = 200.0;
/// ... and have this share of its area. The specks that float round a scan have less.
const AGGREGATE_SHARE: f32 = 0.03;
/// So is one that has a splat for this many triangles. A scan whose specks have dissolved has far fewer.
const MOST_TRIANGLES_A_SPLAT: usize = 64;
/// So is one with this share of its area in wires, strips or a drilled plate that go on in other groups.
const SCRAP_SHARE: f32 = 0.25;
/// Components are fine if the group is this many of their cells wide.
const FINE_CELLS: f32 = 5.0;
/// A flat component is a decal if it has less room than this share of its cell to a layer behind it.
const DECAL_ROOM_SHARE: f32 = 0.1;
/// In an aggregate, no collapse changes the area of its triangles, or their projected area, by a larger share, ...
const MOST_AREA_CHANGE: f32 = 0.02;
/// ... unless it only smooths bumps, and moves the surface by less than this share of the component's cell.
const BUMP_SHARE: f32 = 0.01;
/// A sheet's holes have far less area than it has itself, so among many of those it may change less.
const MOST_AREA_CHANGE_AMONG_HOLES: f32 = 0.004;
/// Elsewhere a component gets its area back once it strays by this share of its cell.
const SHRINKING_SHARE: f32 = 0.1;

/// How much of a group may dissolve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::bake) enum Effort {
    Usual,
    /// The level before hardly shrank, so anything may dissolve.
    LastResort,
}

pub(super) struct Components {
    pub is_aggregate: bool,
    /// For each point.
    indices: Vec<u32>,
    /// For each point, whether a mask cuts one of its triangles.
    is_at_cut: Vec<bool>,
    components: Vec<Component>,
}

impl Components {
    pub fn new(
        surface: &EditableSurface,
        edges: &[Edge],
        splats: usize,
        effort: Effort,
        context: &MeshContext,
    ) -> Self {
        let forest = Forest::of_singles(surface.points.len());
        edges.iter().for_each(|edge| forest.join(edge.ends[0], edge.ends[1]));
        let mut indices = Vec::with_capacity(surface.points.len());
        let mut components = Vec::new();
        for (point, index) in surface.points.iter().zip(0..) {
            let root = forest.root(index);
            indices.push(if root == index { components.len() as u32 } else { indices[root as usize] });
            if root == index {
                components
                    .push(Component { island_area: context.island_areas[point.id as usize], ..Component::default() });
            }
        }

        let used = surface.points.iter().zip(&indices).filter(|(point, _)| point.valence > 0);
        for (point, &index) in used {
            let component = &mut components[index as usize];
            let room_behind = if point.clearance.side() == Side::Back { point.clearance.room() } else { f32::INFINITY };
            component.euler_characteristic += 1;
            component.room_behind = component.room_behind.max(room_behind);
        }
        let mut normals = Vec::with_capacity(surface.triangles);
        let mut is_at_cut = vec![false; surface.points.len()];
        for (triangle, corners @ [corner, ..]) in surface.live_triangles() {
            let component = &mut components[indices[corner.point as usize] as usize];
            let cross = surface.cross(triangle);
            component.euler_characteristic += 1;
            component.area += cross.length() / 2.0;
            component.is_glass |=
                context.palette.material(surface.wedges[corner.wedge as usize].vertex.material).is_glass();
            if let Some(length) = surface.cut_length(triangle, &context.palette) {
                component.cut += 2.0 * length;
                component.cut_area += cross.length() / 2.0;
                corners.iter().for_each(|corner| is_at_cut[corner.point as usize] = true);
            }
            normals.push(cross.normalize_or_zero());
        }
        edges.iter().for_each(|edge| components[indices[edge.ends[0] as usize] as usize].add(edge, surface, &normals));
        if effort == Effort::Usual {
            components.iter_mut().for_each(|component| component.cell = component.least_cell());
            match_scraps_to_wholes(&mut components);
        }

        let size = Aabb::of(surface.points.iter().map(|point| point.position.into())).size().length();
        let fine = || components.iter().filter(|component| component.area > 0.0 && component.cell * FINE_CELLS < size);
        let cells: f32 = fine().map(Component::cells).sum();
        let [fine_area, area]: [f32; 2] = [fine().map(|it| it.area).sum(), components.iter().map(|it| it.area).sum()];
        let has_many_parts = cells > AGGREGATE_CELLS && fine_area > AGGREGATE_SHARE * area;
        let has_wires = fine().filter(|it| it.is_part_of_wire()).map(|it| it.area).sum::<f32>() > SCRAP_SHARE * area;
        let has_plate = components.iter().any(|it| it.is_part_of_drilled_plate() && it.area > SCRAP_SHARE * area);
        let has_cut_out = components.iter().any(Component::is_cut_out);
        let has_splats = splats * MOST_TRIANGLES_A_SPLAT >= surface.triangles;
        let is_aggregate = has_splats || has_many_parts || has_wires || has_plate || has_cut_out;
        Self { is_aggregate, indices, is_at_cut, components }
    }

    fn of(&self, point: u32) -> &Component {
        &self.components[self.indices[point as usize] as usize]
    }

    pub fn finest_cell(&self) -> f32 {
        self.components.iter().map(|component| component.cell).fold(f32::MAX, f32::min)
    }

    /// In which a point's component dissolves.
    pub fn least_cell(&self, point: u32) -> f32 {
        self.of(point).cell / CELL_ROUNDING
    }

    pub fn is_decal(&self, point: u32) -> bool {
        let component = self.of(point);
        component.room_behind < DECAL_ROOM_SHARE * component.cell && 4.0 * component.bending.abs() < component.open
    }

    /// Whether a point's component has a hole or a handle that must be pinched shut, as no ball or disc has. A drilled
    /// plate dissolves instead, and after one pinch it would not be known for one.
    pub fn may_pinch(&self, point: u32) -> bool {
        let component = self.of(point);
        let is_simple = component.euler_characteristic >= 1 && !component.is_branched;
        let will_dissolve = self.is_aggregate && component.is_drilled();
        !is_simple && !will_dissolve
    }

    /// Whether a collapse that strays by `distance` would cost an aggregate its coverage or its tone.
    pub fn forbids(&self, collapse: &Collapse, distance: f32, surface: &EditableSurface) -> bool {
        let component = self.of(collapse.ends[0]);
        let most = if component.is_perforated() { MOST_AREA_CHANGE_AMONG_HOLES } else { MOST_AREA_CHANGE };
        // A hole's corner can slide along its side, and so widen it, without leaving any sample.
        let is_inside = |&end: &u32| surface.border_marks_at(end).next().is_none();
        // A short scrap of a wire cannot dissolve yet, but is no thicker for that.
        let bump = BUMP_SHARE * component.cell.min(component.cell_by_thickness());
        let only_smooths = || distance <= bump && collapse.ends.iter().all(is_inside);
        let moves_cut = || component.is_cut_out() && collapse.ends.iter().any(|&end| self.is_at_cut[end as usize]);
        let covers_otherwise =
            || collapse.area_change(surface) > most || collapse.projected_area_change(surface) > most;
        // The walls of holes are mostly hidden, so a face must not take on their normals.
        let fades_plate = collapse.sides.has_faded && component.is_drilled();
        self.is_aggregate && (fades_plate || moves_cut() || (!only_smooths() && covers_otherwise()))
    }

    /// Pushes the points of shrunken components the way that adds the most area. Returns the longest push.
    pub fn restore_areas(&self, surface: &mut EditableSurface, distance: f32, grid: &Grid) -> f32 {
        let has_shrunk = |component: &Component| distance > SHRINKING_SHARE * component.cell && component.shared == 0.0;
        if self.is_aggregate || !self.components.iter().any(has_shrunk) {
            return 0.0;
        }
        let mut gradients = vec![Vec3A::ZERO; surface.points.len()];
        // For each component, the area that it lacks, and what it gains as its points move by one.
        let mut lacks: Vec<f32> = self.components.iter().map(|component| component.area).collect();
        let mut gains = vec![0f32; self.components.len()];
        for (triangle, corners) in surface.live_triangles() {
            let [a, b, c] = surface.positions(triangle);
            let cross = surface.cross(triangle);
            lacks[self.indices[corners[0].point as usize] as usize] -= cross.length() / 2.0;
            for (corner, opposite) in corners.iter().zip([c - b, a - c, b - a]) {
                gradients[corner.point as usize] += cross.normalize_or_zero().cross(opposite) / 2.0;
            }
        }
        gradients
            .iter()
            .zip(&self.indices)
            .for_each(|(gradient, &component)| gains[component as usize] += gradient.length());

        let mut longest = 0f32;
        for ((point, gradient), &component) in surface.points.iter_mut().zip(gradients).zip(&self.indices) {
            let lack = lacks[component as usize];
            let gain = gains[component as usize];
            // A layer may be in the way.
            let push = (lack / gain).min(distance / 2.0).min(point.clearance.room());
            if has_shrunk(&self.components[component as usize])
                && !point.is_locked
                && lack > 0.0
                && gain > 0.0
                && push > 0.0
            {
                let pushed = grid.snap(point.position + gradient.normalize_or_zero() * push, grid.step_among(push));
                longest = longest.max(pushed.distance(point.position));
                point.position = pushed;
            }
        }
        longest
    }
}

/// A brick that lies partly in another group dissolves with the whole ones. Left as triangles, it would stand in a hole
/// whose soft edges it could not fill.
fn match_scraps_to_wholes(components: &mut [Component]) {
    let (scraps, mut wholes): (Vec<_>, Vec<_>) =
        components.iter_mut().filter(|it| it.area > 0.0 && !it.is_glass).partition(|it| it.shared > 0.0);
    wholes.sort_by(|a, b| a.island_area.total_cmp(&b.island_area));
    for scrap in scraps {
        let next = wholes.partition_point(|whole| whole.island_area * LIKE_AREA_RATIO < scrap.island_area);
        if let Some(like) = wholes.get(next).filter(|whole| whole.island_area <= scrap.island_area * LIKE_AREA_RATIO) {
            scrap.cell = like.cell;
        }
    }
}
