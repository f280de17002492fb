//! The grid that a group's shards are gathered on.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3, IVec3, Mat3A, Vec3, Vec3A};

use super::{
    footing::{Footing, Zone},
    scatter::flattest_direction,
    shard::{Paint, Shard, Support, for_each_piece},
};
use crate::bake::islands::triangle_area;

/// The grid has at most 2 to this power cells a side.
pub(super) const CELL_BITS: u32 = 10;
/// A shard is dealt out to the cells in pieces of this share of one.
pub(super) const PIECE_SHARE: f32 = 0.2;
/// A cell has at most this many splats for each zone and leading joint. With more paints than that, colours are mixed;
/// with more materials, the rarer ones lend their colour to the commonest.
const MOST_PAINTS: usize = 4;
/// Overlays have as many more on each side of their surface, until the grid is down to this many cells a side.
const LEAST_CELLS_FOR_OVERLAYS: f32 = 3.0;
/// Two colours are seen together, and mix, if at most this share of their areas faces different ways, ...
const MOST_UNLIKE_FACING: f32 = 0.15;
/// ... and neither lies before the other by more than this many standard deviations of its own height.
const MOST_HEIGHT_OFFSET: f32 = 0.5;

/// What the grid needs to know of a shard, or of a triangle that may become some.
#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [Vec3A; 3],
    pub paint: Paint,
    pub footing: Footing,
    pub leader: u16,
}

impl From<&Shard> for Face {
    fn from(shard: &Shard) -> Self {
        Self { corners: shard.positions(), paint: shard.paint, footing: shard.footing, leader: shard.leader }
    }
}

impl Face {
    pub fn area(&self) -> f32 {
        triangle_area(self.corners.map(Vec3::from))
    }
}

/// A cell, and which of its splats.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    cell: IVec3,
    /// Stands for the paint, the zone and the leading joint.
    kind: u64,
    pub paint: Paint,
    pub zone: Zone,
}

impl Bin {
    /// No other has it, not even one that is just outside the grid.
    pub fn number(self) -> u64 {
        let append = |number: u64, index: i32| (number << (CELL_BITS + 1)) | (index + 1) as u64;
        self.cell.to_array().into_iter().fold(self.kind, append)
    }

    /// The one of its kind in a neighbouring cell.
    pub fn beside(self, step: IVec3) -> Self {
        Self { cell: self.cell + step, ..self }
    }
}

pub(super) struct Binning {
    /// A rotation. It lays the grid along the faces, so that a wall is one even layer of cells at any angle.
    grid_from_local: Mat3A,
    /// In the grid's axes.
    corner: Vec3A,
    pub cell: f32,
    /// Within one cell there are no zones or joints, so that a mesh still ends in a few splats.
    spans_cells: bool,
    /// The commonest first.
    paints: Vec<Paint>,
}

impl Binning {
    pub fn new(faces: impl Iterator<Item = Face> + Clone, cell: f32) -> Self {
        let up = flattest_direction(spread_of(faces.clone().flat_map(|face| face.corners)));
        let right = (if up.x.abs() < 0.7 { Vec3A::X } else { Vec3A::Y }).reject_from_normalized(up).normalize();
        let grid_from_local = Mat3A::from_cols(right, up.cross(right), up).transpose();

        let (mut min, mut max) = (Vec3A::MAX, Vec3A::MIN);
        let mut spreads: BTreeMap<Paint, PaintSpread> = BTreeMap::new();
        for Face { corners, paint, .. } in faces {
            let corners @ [a, b, c] = corners.map(|corner| grid_from_local * corner);
            min = min.min(a).min(b).min(c);
            max = max.max(a).max(b).max(c);
            spreads.entry(paint).or_default().add(corners);
        }
        let spans_cells = (max - min).max_element() > cell;
        let is_wide = (max - min).max_element() > LEAST_CELLS_FOR_OVERLAYS * cell;
        Self { grid_from_local, corner: min, cell, spans_cells, paints: choose_paints(&spreads, is_wide) }
    }

    /// Cuts a face into pieces of `piece_share` of a cell. Visits each with its bin, its place in cells from the middle
    /// of that, and its share of the area.
    pub fn deal(&self, face: Face, piece_share: f32, mut visit: impl FnMut(Bin, Vec3A, f32)) {
        let Face { corners, paint, footing, leader } = face;
        let (zone, leader) =
            if self.spans_cells { (footing.zone(self.up(), self.cell), leader) } else { (Zone::Clear, 0) };
        let rank = (self.paints.iter().position(|&kept| kept == paint))
            .or_else(|| self.paints.iter().position(|&kept| kept == paint.mixed()))
            .or_else(|| self.paints.iter().position(|kept| kept.support == paint.support))
            .unwrap_or(0);
        let corners = corners.map(|corner| (self.grid_from_local * corner - self.corner) / self.cell);
        let kind = (((zone as usize * self.paints.len() + rank) as u64) << u16::BITS) | u64::from(leader);
        for_each_piece(corners, piece_share, |place, share| {
            let cell = place.as_ivec3().clamp(IVec3::ZERO, IVec3::splat((1 << CELL_BITS) - 1));
            visit(Bin { cell, kind, paint: self.paints[rank], zone }, place - cell.as_vec3a() - 0.5, share);
        });
    }

    /// The grid's third axis, along which the faces lie flattest.
    fn up(&self) -> Vec3A {
        self.grid_from_local.row(2)
    }

    /// From a place in cells from the middle of a `bin`.
    pub fn to_local(&self, bin: Bin, place: Vec3A) -> Vec3A {
        self.grid_from_local.transpose() * ((bin.cell.as_vec3a() + 0.5 + place) * self.cell + self.corner)
    }

    pub fn covariance_to_local(&self, covariance: Mat3A) -> Mat3A {
        self.grid_from_local.transpose() * covariance * self.grid_from_local * (self.cell * self.cell)
    }
}

/// Where the faces of one paint lie, and which ways they look. All are sums by area, in the grid's axes.
#[derive(Default)]
struct PaintSpread {
    area: f32,
    /// What is seen from the positive end of each axis, and from the negative.
    seen: [Vec3A; 2],
    heights: f64,
    squared_heights: f64,
}

impl PaintSpread {
    fn add(&mut self, [a, b, c]: [Vec3A; 3]) {
        let cross = (b - a).cross(c - a);
        let area = cross.length();
        let height = f64::from(a.z + b.z + c.z) / 3.0;
        self.area += area;
        self.seen[0] += cross.max(Vec3A::ZERO);
        self.seen[1] -= cross.min(Vec3A::ZERO);
        self.heights += f64::from(area) * height;
        self.squared_heights += f64::from(area) * height * height;
    }

    fn mean_height(&self) -> f64 {
        self.heights / f64::from(self.area)
    }

    /// As bricks of two colours in one wall are, and the two sides of leaves are not.
    fn is_seen_with(&self, other: &Self) -> bool {
        let unlike = |end: usize| (self.seen[end] / self.area - other.seen[end] / other.area).abs().element_sum();
        let variance = (self.squared_heights / f64::from(self.area) - self.mean_height().powi(2)).max(0.0);
        // Positions in one plane differ by their rounding, which is far less than a local unit.
        let allowed = f64::from(MOST_HEIGHT_OFFSET) * variance.sqrt() + 1.0;
        (unlike(0) + unlike(1)) / 2.0 <= MOST_UNLIKE_FACING
            && (self.mean_height() - other.mean_height()).abs() <= allowed
    }
}

/// The paints that get splats of their own, the commonest first.
fn choose_paints(spreads: &BTreeMap<Paint, PaintSpread>, is_wide: bool) -> Vec<Paint> {
    let is_crowded = spreads.keys().filter(|paint| !paint.is_overlay()).count() > MOST_PAINTS;
    let mut areas = BTreeMap::new();
    for (&paint, spread) in spreads {
        let mut kin = spreads.iter().filter(|(other, _)| other.mixed() == paint.mixed());
        let mixes = is_crowded || kin.all(|(_, other)| spread.is_seen_with(other));
        *areas.entry(if mixes { paint.mixed() } else { paint }).or_insert(0f32) += spread.area;
    }
    let mut paints: Vec<Paint> = areas.keys().copied().collect();
    paints.sort_by(|a, b| areas[b].total_cmp(&areas[a]));
    let mut counts: BTreeMap<Support, usize> = BTreeMap::new();
    paints.retain(|paint| {
        let count = counts.entry(if is_wide { paint.support } else { Support::Nothing }).or_default();
        *count += 1;
        *count <= MOST_PAINTS
    });
    paints
}

/// A multiple of their covariance.
fn spread_of(points: impl Iterator<Item = Vec3A> + Clone) -> DMat3 {
    let count = points.clone().count() as f64;
    let mean = points.clone().map(|point| point.as_dvec3()).sum::<DVec3>() / count;
    let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    points.map(|point| outer(point.as_dvec3() - mean)).sum()
}
