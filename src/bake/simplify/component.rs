//! What the sums over one connected component say of its shape: how thin it is, whether it is a wire, a net or a plate
//! with holes, and so in which cells it can dissolve.

use glam::Vec3A;

use super::{
    list::NONE,
    surface::{Edge, EditableSurface},
};
use crate::bake::adjacency::other_corners;

/// A component dissolves in cells this many times its thickness, which for a wire is its radius.
const CELL_OVER_THICKNESS: f32 = 5.0;
/// So does an island with no more area than this many sides of a cell. Finer cells would each see only part of a brick.
const CELLS_IN_AN_ISLAND: f32 = 2.0;
/// However small, it counts for this many cells of an aggregate.
const LEAST_CELLS_A_COMPONENT: f32 = 9.0;
/// A wire would fill this many cells, as one of 20 diameters does.
const LEAST_WIRE_CELLS: f32 = 10.0;
/// With this many holes, it shows by their area.
const MANY_HOLES: i32 = 16;
/// So does a plate that goes on in other groups with this many, if it has creases enough for their rims.
const MANY_HOLES_IN_A_SCRAP: i32 = 6;
const LEAST_RIM_EDGES: i32 = 3;
/// A part is built, and not scanned, if this share of its edges are flat or sharp creases.
const BUILT_SHARE: f32 = 0.15;
/// Chords between unit normals: next to none, and that of 74 degrees.
const FLAT_TURN: f32 = 1e-3;
const CREASE_TURN: f32 = 1.2;
/// Once a mask cuts this share of the triangles, fewer of them could not follow its pattern.
const CUT_OUT_SHARE: f32 = 0.3;

#[derive(Clone, Copy, Default)]
pub(super) struct Component {
    pub area: f32,
    /// Sums over edges of length times turn: convex less concave, and those without one clear way to turn.
    pub bending: f32,
    pub open: f32,
    /// The length of the edges at which other groups go on.
    pub shared: f32,
    /// What the outlines that a mask of vertex alpha cuts would add to `open`, if they were edges.
    pub cut: f32,
    /// Of the triangles that those pass through.
    pub cut_area: f32,
    pub island_area: f32,
    pub is_glass: bool,
    /// The most room that any of its points has towards a layer behind it. Infinite if one has no such layer.
    pub room_behind: f32,
    /// Points less edges plus triangles.
    pub euler_characteristic: i32,
    pub edges: u32,
    /// Those between two triangles that lie in one plane, and those that are sharp creases.
    pub flat_edges: u32,
    pub creases: u32,
    pub is_branched: bool,
    /// The least cell in which it can dissolve.
    pub cell: f32,
}

impl Component {
    /// A disc's characteristic is 1, and each hole takes one from it.
    fn holes(&self) -> i32 {
        1 - self.euler_characteristic
    }

    /// As a net or a welded grating has.
    fn has_many_holes(&self) -> bool {
        self.holes() >= MANY_HOLES && !self.is_branched
    }

    /// Whether it is a solid plate with many holes, and no scan with as many handles.
    pub fn is_drilled(&self) -> bool {
        let has_rims = self.creases as i32 >= LEAST_RIM_EDGES * self.holes();
        let least_holes = if has_rims && self.shared > 0.0 { MANY_HOLES_IN_A_SCRAP } else { MANY_HOLES };
        // The walls of a pinhole may have come to lie back to back, and then count as open.
        let is_solid = has_rims || self.open <= self.bending.abs();
        let is_built = (self.flat_edges + self.creases) as f32 > BUILT_SHARE * self.edges as f32;
        self.holes() >= least_holes && !self.is_branched && is_solid && is_built
    }

    /// Whether it is a sheet or a plate with many holes.
    pub fn is_perforated(&self) -> bool {
        self.is_drilled() || (self.has_many_holes() && self.open > self.bending.abs())
    }

    /// Whether a mask cuts a fine pattern into it, and not just an outline.
    pub fn is_cut_out(&self) -> bool {
        self.cut > self.bending.abs() + self.open + self.shared && self.cut_area > CUT_OUT_SHARE * self.area
    }

    /// Whether it bends all the way round, for longer than it is wide. A scan's torn fold bends as much, but is open.
    fn is_tube(&self) -> bool {
        self.bending.abs() > self.shared + self.open
    }

    /// Or of any other long strip.
    pub fn is_part_of_wire(&self) -> bool {
        self.shared > 0.0 && self.area > LEAST_WIRE_CELLS * self.cell * self.cell
    }

    pub fn is_part_of_drilled_plate(&self) -> bool {
        self.shared > 0.0 && self.is_drilled()
    }

    /// How many it would fill. A hole counts for as much as a leaf.
    pub fn cells(&self) -> f32 {
        let parts = if self.has_many_holes() { self.holes() } else { 1 };
        (self.area / (self.cell * self.cell)).max(LEAST_CELLS_A_COMPONENT * parts as f32)
    }

    /// An angle is taken by its chord, from 0 to 2.
    pub fn add(&mut self, edge: &Edge, surface: &EditableSurface, normals: &[Vec3A]) {
        self.euler_characteristic -= 1;
        self.edges += 1;
        self.is_branched |= edge.triangles > 2;
        let [first, second] = edge.corners;
        let start = |corner: u32| surface.corners[corner as usize];
        let along = surface.position(surface.corners[other_corners(first)[0]]) - surface.position(start(first));
        if second == NONE {
            let sum = if surface.is_shared(edge) { &mut self.shared } else { &mut self.open };
            *sum += 2.0 * along.length();
            return;
        }
        let agree = if start(first).point == start(second).point { -1.0 } else { 1.0 };
        let own = normals[first as usize / 3];
        let other = normals[second as usize / 3] * agree;
        let turn = own.distance(other);
        self.flat_edges += u32::from(turn < FLAT_TURN);
        self.creases += u32::from(turn > CREASE_TURN && surface.is_seam(edge));
        let axis = own.cross(other);
        if edge.triangles > 2 {
            // Faces that cross, as where cubes touch. Those that are back to back add nothing.
            self.open += along.length() * axis.length() * edge.triangles as f32 / 2.0;
        } else if turn > 1.99 {
            self.open += along.length() * turn;
        } else {
            self.bending += along.length() * turn * axis.dot(along).signum();
        }
    }

    /// Integrated over its area. Bumps add nothing to that, since they turn both ways.
    fn curvature(&self) -> f32 {
        self.bending.abs() + self.open + if self.is_cut_out() { self.cut } else { 0.0 }
    }

    pub fn cell_by_thickness(&self) -> f32 {
        CELL_OVER_THICKNESS * self.area / self.curvature()
    }

    pub fn least_cell(&self) -> f32 {
        // A scrap of a wide surface that lies mostly in other groups would leave a hole, unless it has many already.
        let is_mostly_here =
            self.curvature() > 4.0 * self.shared || self.is_tube() || self.has_many_holes() || self.is_cut_out();
        let by_thickness = if is_mostly_here { self.cell_by_thickness() } else { f32::MAX };
        // A hole's wall and its rims turn opposite ways, so a plate seems thick. Cells then go by the holes' pitch.
        let by_holes = if self.is_drilled() { (self.area / self.holes() as f32).sqrt() } else { f32::MAX };
        let by_island = (self.island_area / CELLS_IN_AN_ISLAND).sqrt();
        if self.is_glass { f32::MAX } else { by_thickness.min(by_holes).min(by_island) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scrap_that_bends_is_a_wire_only_if_it_is_closed() {
        let is_wire = |open: f32| {
            let scrap = Component {
                area: 100.0,
                bending: 400.0,
                shared: 250.0,
                open,
                island_area: 1e6,
                ..Component::default()
            };
            Component { cell: scrap.least_cell(), ..scrap }.is_part_of_wire()
        };
        assert_eq!([is_wire(0.0), is_wire(300.0)], [true, false]);
    }
}
