//! One edge collapse: worked out beside the surface, so that it can be judged before it is applied.

use glam::{Vec3, Vec3A, Vec4};

use super::{
    quadric::Placement,
    surface::{Corner, NONE, Surface, other_corners},
};
use crate::bake::{grid::Grid, patch::Vertex};

/// A triangle that turns by an angle with a smaller cosine is taken to have folded over.
const FOLD_COSINE: f32 = 0.2;

/// A triangle that remains at the merged point.
pub(super) struct Blade {
    /// Its corner at that point, and the wedge which that will have.
    pub corner: u32,
    pub wedge: u32,
    /// Its other corners, and the offsets to them.
    pub rim: [Corner; 2],
    pub spokes: [Vec3A; 2],
}

/// The lists are kept from one collapse to the next.
#[derive(Default)]
pub(super) struct Collapse {
    /// The point that stays, then the one that goes.
    pub ends: [u32; 2],
    pub position: Vec3A,
    pub fan: Vec<Blade>,
    /// Points that lose their last triangle.
    pub orphans: Vec<u32>,
    /// The triangles on the edge, each by a corner, with its third point.
    removed: Vec<(u32, u32)>,
    /// They will follow the surface's own.
    new_wedges: Vec<Vertex>,
    /// Old wedges and their successors. The first entry for a wedge counts.
    successors: Vec<(u32, u32)>,
    /// For each point, the last plan in which it was found beside the point that stays.
    beside: Vec<u32>,
    plans: u32,
}

impl Collapse {
    /// Works out the collapse, unless it must not happen. Returns the size of its largest flaw: a fold, a pinch
    /// or a dragged seam. Measuring would miss those.
    pub fn plan(&mut self, surface: &Surface, [a, b]: [u32; 2], placement: Placement, grid: &Grid) -> Option<f32> {
        let along = placement.along;
        self.ends = if along == 1.0 { [b, a] } else { [a, b] };
        self.position = match along {
            0.0 | 1.0 => surface.points[self.ends[0] as usize].position,
            _ => grid.snap(placement.position),
        };
        self.fan.clear();
        self.removed.clear();
        self.new_wedges.clear();
        self.successors.clear();
        let mut flaw = 0f32;
        for (end, other) in [(a, b), (b, a)] {
            let old_position = surface.points[end as usize].position;
            for corner in surface.corners_at(end) {
                let wedge = surface.corners[corner as usize].wedge;
                let rim = other_corners(corner).map(|corner| surface.corners[corner]);
                if let Some(side) = rim.iter().position(|corner| corner.point == other) {
                    if end == a {
                        self.removed.push((corner, rim[1 - side].point));
                        self.merge_wedges(surface, [wedge, rim[side].wedge], along);
                    }
                    continue;
                }
                let [first, second] = rim.map(|corner| surface.position(corner));
                let spokes = [first - self.position, second - self.position];
                let (old, new) = ((first - old_position).cross(second - old_position), spokes[0].cross(spokes[1]));
                let (turn, old_size) = (old.dot(new), old.length_squared());
                if turn * turn.abs() <= FOLD_COSINE * FOLD_COSINE * old_size * new.length_squared() && old_size > 0.0 {
                    flaw = flaw.max(old_position.distance(self.position));
                }
                self.fan.push(Blade { corner, wedge, rim, spokes });
            }
        }
        if self.removed.is_empty() || self.removed.len() == surface.triangles {
            return None;
        }
        for index in 0..self.fan.len() {
            let Blade { corner, wedge, .. } = self.fan[index];
            self.fan[index].wedge = self.successor(wedge);
            if self.fan[index].wedge == wedge {
                // No triangle on the edge has this wedge, so its seam is dragged sideways.
                flaw = flaw.max(surface.position(surface.corners[corner as usize]).distance(self.position));
            }
        }
        self.find_orphans(surface);
        Some(flaw.max(self.pinch(surface)?))
    }

    /// The wedges at the two ends of one side of the edge become one.
    fn merge_wedges(&mut self, surface: &Surface, pair: [u32; 2], along: f32) {
        if pair.iter().all(|&wedge| self.successor(wedge) != wedge) {
            return;
        }
        let [from, to] = pair.map(|wedge| &surface.wedges[wedge as usize]);
        let color = |vertex: &Vertex| Vec4::from_array(vertex.color.map(f32::from));
        let merged = match along {
            0.0 => *from,
            1.0 => *to,
            _ => Vertex {
                normal: from.normal.lerp(to.normal, along).normalize_or(from.normal),
                uvs: [0, 1].map(|set| from.uvs[set] + (to.uvs[set] - from.uvs[set]) * along),
                color: (color(from).lerp(color(to), along) + 0.5).to_array().map(|part| part as u8),
                position: Vec3::ZERO,
                ..*from
            },
        };
        let index = self.new_wedges.iter().position(|wedge| *wedge == merged).unwrap_or_else(|| {
            self.new_wedges.push(merged);
            self.new_wedges.len() - 1
        });
        self.successors.extend(pair.map(|wedge| (wedge, (surface.wedges.len() + index) as u32)));
    }

    /// Whether the edge is an open one.
    pub fn is_on_border(&self) -> bool {
        self.removed.len() == 1
    }

    pub fn successor(&self, wedge: u32) -> u32 {
        self.successors.iter().find(|(old, _)| *old == wedge).map_or(wedge, |&(_, new)| new)
    }

    pub fn wedge<'a>(&'a self, surface: &'a Surface, wedge: u32) -> &'a Vertex {
        surface.wedges.get(wedge as usize).unwrap_or_else(|| &self.new_wedges[wedge as usize - surface.wedges.len()])
    }

    fn find_orphans(&mut self, surface: &Surface) {
        self.orphans.clear();
        for &(_, point) in &self.removed {
            let goes = |corner: u32| self.removed.iter().any(|(removed, _)| removed / 3 == corner / 3);
            if surface.corners_at(point).all(goes) && !self.orphans.contains(&point) {
                self.orphans.push(point);
            }
        }
    }

    /// A neighbour of both ends that shares no triangle with both makes a loop, round a hole or a handle, which
    /// the collapse pinches shut. Returns the size of the largest.
    ///
    /// It refuses a new edge between locked points: another group may have or make the same one.
    fn pinch(&mut self, surface: &Surface) -> Option<f32> {
        self.plans += 1;
        self.beside.resize(surface.points.len(), 0);
        let rims_of = |end: u32| {
            let blades = self.fan.iter().filter(move |blade| surface.corners[blade.corner as usize].point == end);
            blades.flat_map(|blade| blade.rim.map(|corner| corner.point))
        };
        rims_of(self.ends[0]).for_each(|point| self.beside[point as usize] = self.plans);
        let [stays, goes] = self.ends.map(|end| &surface.points[end as usize]);
        let mut size = 0f32;
        for index in rims_of(self.ends[1]).filter(|&point| self.removed.iter().all(|&(_, third)| third != point)) {
            let point = &surface.points[index as usize];
            if self.beside[index as usize] == self.plans {
                let sides = [(point, stays), (stays, goes), (goes, point)];
                size = sides.iter().fold(size, |size, (a, b)| size.max(a.position.distance(b.position)));
            } else if point.is_locked && stays.is_locked {
                return None;
            }
        }
        Some(size)
    }

    pub fn apply(&mut self, surface: &mut Surface) {
        let [stays, goes] = self.ends;
        for &(corner, _) in &self.removed {
            surface.corners[corner as usize / 3 * 3..][..3].iter_mut().for_each(|corner| corner.point = NONE);
        }
        surface.triangles -= self.removed.len();
        let mut first_corner = NONE;
        for &Blade { corner, wedge, .. } in &self.fan {
            surface.corners[corner as usize] = Corner { point: stays, wedge, next: first_corner };
            first_corner = corner;
        }
        let mut first_sample = NONE;
        for &point in self.ends.iter().chain(&self.orphans) {
            let mut index = std::mem::replace(&mut surface.points[point as usize].first_sample, NONE);
            while let Some(sample) = surface.samples.get_mut(index as usize) {
                sample.wedge = self.successor(sample.wedge);
                (index, sample.next, first_sample) = (sample.next, first_sample, index);
            }
        }
        surface.wedges.append(&mut self.new_wedges);

        let [kept, gone] = surface.points.get_disjoint_mut([stays as usize, goes as usize]).expect("the ends differ");
        kept.quadric = kept.quadric.moved(self.position - kept.position);
        kept.quadric += gone.quadric.moved(self.position - gone.position);
        kept.normal += gone.normal;
        (kept.position, kept.first_corner, kept.first_sample) = (self.position, first_corner, first_sample);
        (gone.merged_into, gone.first_corner) = (stays, NONE);
    }
}
