//! The connected components of a group, and what the thin ones allow.
//!
//! An outline may move by a pixel, but not both outlines of something thinner than that: a wire or a leaf shows by its
//! area alone. So a thin component keeps its area until it can dissolve, or else is widened to get its area back.

use glam::Vec3A;

use super::{
    collapse::Collapse,
    component::Component,
    prepare::Outset,
    surface::{Edge, EditableSurface},
};
use crate::bake::{bounds::Aabb, context::MeshContext, grid::Grid, islands::Forest, layers::Side};

/// Bricks that differ only by rounding must dissolve together, or their splats would overlap those that are left.
const CELL_ROUNDING: f32 = 1.03;
/// Islands whose areas are within this ratio are taken to be as thick as each other.
const LIKE_AREA_RATIO: f32 = 1.02;
/// But a shred that hangs loose from an island says nothing of a scrap that has this many times its area.
const MOST_SCRAP_OVER_WHOLE: f32 = 16.0;
/// A group is an aggregate if its fine components would fill this many cells, as twenty leaves or four bars do, ...
const AGGREGATE_CELLS: f32 = 200.0;
/// ... and have this share of its area. The specks that float round a scan have less.
const AGGREGATE_SHARE: f32 = 0.03;
/// The finest, up to this share of the area, are such specks and fill no cells.
const SPECK_SHARE: f32 = 0.003;
/// A group with a splat for this many triangles is one too. A scan whose specks have dissolved has far fewer.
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
    /// For each triangle.
    indices: Vec<u32>,
    /// For each point, whether a mask cuts one of its triangles.
    is_at_cut: Vec<bool>,
    components: Vec<Component>,
}

impl Components {
    pub fn new(
        surface: &EditableSurface,
        Outset { edges, normals, areas }: &Outset,
        splats: usize,
        effort: Effort,
        context: &MeshContext,
    ) -> Self {
        let forest = connect(surface, edges);
        let mut indices = Vec::with_capacity(surface.triangles);
        let mut components = Vec::new();
        for (&[point, ..], triangle) in surface.first_points.iter().zip(0..) {
            let root = forest.root(triangle);
            indices.push(if root == triangle { components.len() as u32 } else { indices[root as usize] });
            if root == triangle {
                let island_area = context.island_areas[surface.points[point as usize].id as usize];
                components.push(Component { island_area, ..Component::default() });
            }
        }

        // A point at which two components touch counts for both.
        let mut last_points = vec![None; components.len()];
        for (point, number) in surface.points.iter().zip(0..) {
            let room_behind = if point.clearance.side() == Side::Back { point.clearance.room() } else { f32::INFINITY };
            for index in surface.corners_at(number).map(|corner| indices[corner as usize / 3] as usize) {
                if last_points[index].replace(number) != Some(number) {
                    components[index].euler_characteristic += 1;
                    components[index].room_behind = components[index].room_behind.max(room_behind);
                }
            }
        }
        let mut is_at_cut = vec![false; surface.points.len()];
        for (triangle, corners @ [corner, ..]) in surface.live_triangles() {
            let component = &mut components[indices[triangle as usize] as usize];
            let area = areas[triangle as usize];
            component.euler_characteristic += 1;
            component.area += area;
            component.is_glass |=
                context.palette.material(surface.wedges[corner.wedge as usize].vertex.material).is_glass();
            if let Some(length) = surface.cut_length(triangle, &context.palette) {
                component.cut += 2.0 * length;
                component.cut_area += area;
                corners.iter().for_each(|corner| is_at_cut[corner.point as usize] = true);
            }
        }
        edges
            .iter()
            .for_each(|edge| components[indices[edge.corners[0] as usize / 3] as usize].add(edge, surface, normals));
        if effort == Effort::Usual {
            components.iter_mut().for_each(|component| component.cell = component.least_cell());
            match_scraps_to_wholes(&mut components);
        }

        let size = Aabb::of(surface.points.iter().map(|point| point.position.into())).size().length();
        let fine = || components.iter().filter(|component| component.area > 0.0 && component.cell * FINE_CELLS < size);
        let area: f32 = components.iter().map(|it| it.area).sum();
        let has_many_parts = fill_many_cells(fine().collect(), area);
        let wires = || fine().filter(|it| it.is_part_of_wire());
        // Beside a few wide triangles wires have little of the area, and yet all the collapses would fall on them.
        let has_wires = wires().map(|it| it.area).sum::<f32>() > SCRAP_SHARE * area
            || wires().map(|it| it.edges).sum::<u32>() as f32 > SCRAP_SHARE * edges.len() as f32;
        let has_plate = components.iter().any(|it| it.is_part_of_drilled_plate() && it.area > SCRAP_SHARE * area);
        let has_cut_out = components.iter().any(Component::is_cut_out);
        let has_splats = splats * MOST_TRIANGLES_A_SPLAT >= surface.triangles;
        let is_aggregate = has_splats || has_many_parts || has_wires || has_plate || has_cut_out;
        Self { is_aggregate, indices, is_at_cut, components }
    }

    fn of(&self, triangle: u32) -> &Component {
        &self.components[self.indices[triangle as usize] as usize]
    }

    pub fn finest_cell(&self) -> f32 {
        self.components.iter().map(|component| component.cell).fold(f32::MAX, f32::min)
    }

    /// In which a triangle's component dissolves.
    pub fn least_cell(&self, triangle: u32) -> f32 {
        self.of(triangle).cell / CELL_ROUNDING
    }

    pub fn is_decal(&self, triangle: u32) -> bool {
        let component = self.of(triangle);
        component.room_behind < DECAL_ROOM_SHARE * component.cell && 4.0 * component.bending.abs() < component.open
    }

    /// Whether a collapse's component has a hole or a handle that must be pinched shut, as no ball or disc has. A
    /// drilled plate dissolves instead, and after one pinch it would not be known for one.
    pub fn may_pinch(&self, collapse: &Collapse) -> bool {
        let component = self.of(collapse.triangle());
        let is_simple = component.euler_characteristic >= 1 && !component.is_branched;
        let will_dissolve = self.is_aggregate && component.is_drilled();
        !is_simple && !will_dissolve
    }

    /// Whether a collapse that strays by `distance` would cost an aggregate its coverage or its tone.
    pub fn forbids(&self, collapse: &Collapse, distance: f32, surface: &EditableSurface) -> bool {
        let component = self.of(collapse.triangle());
        let most = if component.is_perforated() { MOST_AREA_CHANGE_AMONG_HOLES } else { MOST_AREA_CHANGE };
        // A hole's corner can slide along its side, and so widen it, without leaving any sample.
        let is_inside = |&end: &u32| !surface.points[end as usize].is_on_border();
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
        // For each point, the way that adds area, and its component.
        let mut gradients = vec![Vec3A::ZERO; surface.points.len()];
        let mut owners = vec![0; surface.points.len()];
        // For each component, the area that it lacks, and what it gains as its points move by one.
        let mut lacks: Vec<f32> = self.components.iter().map(|component| component.area).collect();
        let mut gains = vec![0f32; self.components.len()];
        for (triangle, corners) in surface.live_triangles() {
            let [a, b, c] = surface.positions(triangle);
            let cross = surface.cross(triangle);
            lacks[self.indices[triangle as usize] as usize] -= cross.length() / 2.0;
            for (corner, opposite) in corners.iter().zip([c - b, a - c, b - a]) {
                owners[corner.point as usize] = self.indices[triangle as usize];
                gradients[corner.point as usize] += cross.normalize_or_zero().cross(opposite) / 2.0;
            }
        }
        gradients.iter().zip(&owners).for_each(|(gradient, &component)| gains[component as usize] += gradient.length());

        let mut longest = 0f32;
        for ((point, gradient), &component) in surface.points.iter_mut().zip(gradients).zip(&owners) {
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

/// Whether the `fine` components make an aggregate of a group with this area.
fn fill_many_cells(mut fine: Vec<&Component>, area: f32) -> bool {
    fine.sort_by(|a, b| a.cell.total_cmp(&b.cell));
    let (mut fine_area, mut cells) = (0.0, 0.0);
    for component in fine {
        fine_area += component.area;
        // Specks fill many cells, and with one thin limb for the area a scan would pass for an aggregate.
        if fine_area > SPECK_SHARE * area {
            cells += component.cells();
        }
    }
    cells > AGGREGATE_CELLS && fine_area > AGGREGATE_SHARE * area
}

/// Joins triangles across their edges. Parts that only touch at a point stay apart, or a wire would be taken for as
/// thick as what it touches. But if both go on in other groups from there, those may join them.
fn connect(surface: &EditableSurface, edges: &[Edge]) -> Forest {
    let forest = Forest::of_singles(surface.triangles);
    // For each point, a triangle that goes on in another group from there.
    let mut scraps = vec![None; surface.points.len()];
    let mut is_on_branch = vec![false; surface.points.len()];
    for edge in edges {
        let triangle = edge.corners[0] / 3;
        match edge.triangles {
            1 if surface.is_shared(edge) => {
                edge.ends.iter().for_each(|&end| forest.join(*scraps[end as usize].get_or_insert(triangle), triangle));
            }
            1 => {}
            2 => forest.join(triangle, edge.corners[1] / 3),
            // It lists only two of them, and the rest are at its ends.
            _ => is_on_branch[edge.ends[0] as usize] = true,
        }
    }
    for (point, number) in surface.points.iter().zip(0..).filter(|&(_, number)| is_on_branch[number as usize]) {
        surface.corners_at(number).for_each(|corner| forest.join(point.first_corner / 3, corner / 3));
    }
    forest
}

/// A brick that lies partly in another group dissolves with the whole ones. Left as triangles, it would stand in a hole
/// whose soft edges it could not fill.
fn match_scraps_to_wholes(components: &mut [Component]) {
    let (scraps, mut wholes): (Vec<_>, Vec<_>) =
        components.iter_mut().filter(|it| it.area > 0.0 && !it.is_glass).partition(|it| it.shared > 0.0);
    wholes.sort_by(|a, b| a.island_area.total_cmp(&b.island_area));
    for scrap in scraps {
        let next = wholes.partition_point(|whole| whole.island_area * LIKE_AREA_RATIO < scrap.island_area);
        if let Some(like) = wholes.get(next)
            && like.island_area <= scrap.island_area * LIKE_AREA_RATIO
            && scrap.area <= MOST_SCRAP_OVER_WHOLE * like.area
        {
            scrap.cell = like.cell;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scrap_dissolves_with_a_whole_brick_but_not_with_a_shred_of_its_own_island() {
        let scrap = Component { area: 40.0, island_area: 100.0, shared: 5.0, cell: f32::MAX, ..Component::default() };
        let cell_beside = |area: f32| {
            let mut components = [scrap, Component { area, shared: 0.0, cell: 2.0, ..scrap }];
            match_scraps_to_wholes(&mut components);
            components[0].cell
        };
        assert_eq!([cell_beside(100.0), cell_beside(0.1)], [2.0, f32::MAX]);
    }

    #[test]
    fn leaves_on_a_limb_make_an_aggregate_but_specks_do_not() {
        let limb = Component { area: 50.0, cell: 3.0, euler_characteristic: 2, ..Component::default() };
        let with_thirty = |area: f32| {
            let part = Component { area, cell: area.sqrt(), ..limb };
            fill_many_cells([&limb].into_iter().chain([&part; 30]).collect(), 100.0)
        };
        assert_eq!([with_thirty(0.5), with_thirty(0.001)], [true, false]);
    }
}
