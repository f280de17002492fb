//! One edge collapse: worked out beside the surface, so that it can be judged before it is applied.

use glam::{Vec2, Vec3A};

use super::{
    fan::{Affected, Blade},
    hull,
    list::NONE,
    locate::Locator,
    look::Look,
    placement::CollapseTarget,
    sides::{Seams, Sides},
    surface::{Corner, EditableSurface, Wedge, uv_at},
};
use crate::{
    bake::{adjacency::other_corners, grid::Grid, layers::Clearance},
    model::Weights,
};

/// A triangle that turns by an angle with a smaller cosine is taken to have folded over.
const FOLD_COSINE: f32 = 0.2;
/// No collapse touches more triangles, or the hub of a fan would take quadratic time. Its rim goes first.
pub(super) const MOST_TRIANGLES: usize = 32;

/// Where a sample will lie.
pub(super) struct Landing {
    pub sample: u32,
    /// The wedge that it was of, and its side of a seam, unless that will be gone.
    pub wedge: u32,
    pub side: Option<usize>,
    pub blade: usize,
    /// The weights of the blade's rim.
    pub at: Vec2,
    /// What the blade lacks there of the sample's look.
    pub wrong: Look,
}

impl Landing {
    pub fn apex_share(&self) -> f32 {
        1.0 - self.at.x - self.at.y
    }
}

#[derive(Default)]
pub(super) struct Collapse {
    /// The point that stays, then the one that goes. They are the same if only its seams are to fade.
    pub ends: [u32; 2],
    pub position: Vec3A,
    /// Whether a layer made it leave its planned place.
    pub is_pushed: bool,
    /// The merged point's, in a skinned mesh.
    pub weights: Option<Weights>,
    /// Those that remain come first, in the order of `fan`.
    pub affected: Vec<Affected>,
    pub fan: Vec<Blade>,
    pub sides: Sides,
    /// Points that lose their last triangle.
    pub orphans: Vec<u32>,
    /// The measurement fills these in.
    pub landings: Vec<Landing>,
    pub locator: Locator,
    clearance: Option<Clearance>,
    /// The triangles on the edge, each by a corner, with its third point.
    removed: Vec<(u32, u32)>,
    /// For each point, the last plan in which it was found beside the point that stays.
    beside: Vec<u32>,
    plans: u32,
}

impl Collapse {
    /// Works out the collapse, unless it must not happen. Returns the size of its largest flaw: a fold, a
    /// dragged seam or a layer crossed. Measuring would miss those.
    pub fn plan(
        &mut self,
        surface: &EditableSurface,
        [a, b]: [u32; 2],
        placement: CollapseTarget,
        seams: Seams,
        grid: &Grid,
    ) -> Option<f32> {
        let along = placement.along;
        self.ends = if along == 1.0 { [b, a] } else { [a, b] };
        self.sides.clear();
        let [stays, goes] = self.ends.map(|end| &surface.points[end as usize]);
        if (stays.valence + goes.valence) as usize > MOST_TRIANGLES {
            return None;
        }
        self.gather(surface, [a, b], along, seams);
        let is_whole_surface = self.removed.len() == surface.triangles;
        let changes_nothing = if a == b { !self.sides.has_faded } else { self.removed.is_empty() };
        if is_whole_surface || changes_nothing {
            return None;
        }

        let step = grid.step_among(stays.position.distance(goes.position));
        self.position = if along == 0.0 || along == 1.0 { stays.position } else { grid.snap(placement.position, step) };
        let cleared = hull::clear(surface, self.ends, &self.affected, self.position, grid, step);
        self.is_pushed = cleared.position != self.position;
        self.position = cleared.position;
        self.clearance = Some(cleared.clearance);

        let mut flaw = self.build_fan(surface);
        if cleared.crosses {
            flaw = self.fan.iter().flat_map(|blade| blade.spokes).map(Vec3A::length).fold(flaw, f32::max);
        }
        self.find_orphans(surface);
        Some(flaw)
    }

    /// Lists the triangles at the ends, and merges the wedges on each side of the edge.
    fn gather(&mut self, surface: &EditableSurface, [a, b]: [u32; 2], along: f32, seams: Seams) {
        self.affected.clear();
        self.removed.clear();
        for (end, other) in [(a, b), (b, a)].into_iter().take(if a == b { 1 } else { 2 }) {
            let is_on_seam = surface.points[end as usize].is_on_seam;
            for (index, corner) in surface.corners_at(end).enumerate() {
                if is_on_seam || index == 0 {
                    self.sides.add_old(surface, corner, seams);
                }
                let rim = other_corners(corner).map(|corner| surface.corners[corner].point);
                match rim.iter().position(|&point| point == other) {
                    None => self.affected.push(Affected { corner, side: None }),
                    Some(place) if end == a => self.removed.push((corner, rim[1 - place])),
                    Some(_) => {}
                }
            }
        }
        for index in 0..self.removed.len() {
            let (corner, _) = self.removed[index];
            let at_b = other_corners(corner).into_iter().find(|&other| surface.corners[other].point == b);
            let pair = [corner as usize, at_b.expect("it is on the edge")].map(|it| surface.corners[it].wedge);
            self.sides.merge(surface, pair, along);
            self.affected.push(Affected { corner, side: None });
        }
    }

    /// Returns the size of the largest fold or dragged seam.
    fn build_fan(&mut self, surface: &EditableSurface) -> f32 {
        self.fan.clear();
        let mut flaw = 0f32;
        for index in 0..self.affected.len() - self.removed.len() {
            let corner = self.affected[index].corner;
            let apex = surface.corners[corner as usize];
            let rim = other_corners(corner).map(|it| surface.corners[it]);
            let old_position = surface.position(apex);
            let [first, second] = rim.map(|corner| surface.position(corner));
            let spokes = [first - self.position, second - self.position];
            let old = (first - old_position).cross(second - old_position);
            let new = spokes[0].cross(spokes[1]);
            let turn = old.dot(new);
            let old_size = old.length_squared();
            // Squared, with its sign, to spare two roots.
            let least_turn = FOLD_COSINE * FOLD_COSINE * old_size * new.length_squared();
            let folds = old_size > 0.0 && turn * turn.abs() <= least_turn;

            let (side, is_dragged) = self.sides.keep(surface, apex.wedge);
            if folds || is_dragged {
                flaw = flaw.max(old_position.distance(self.position));
            }
            self.affected[index].side = Some(side);
            self.fan.push(Blade { corner, side, rim, spokes });
        }
        for index in self.fan.len()..self.affected.len() {
            self.affected[index].side =
                self.remaining_side(surface.corners[self.affected[index].corner as usize].wedge);
        }
        flaw
    }

    fn remaining_side(&self, wedge: u32) -> Option<usize> {
        self.sides.side_of(wedge).filter(|&side| self.fan.iter().any(|blade| blade.side == side))
    }

    /// Lists every sample that needs a new place, but does not find those.
    pub fn lift_samples(&mut self, surface: &EditableSurface) {
        let mut landings = std::mem::take(&mut self.landings);
        landings.clear();
        let lifted = |sample: u32, wedge: u32, side: Option<usize>| Landing {
            sample,
            wedge,
            side,
            blade: 0,
            at: Vec2::ZERO,
            wrong: Look::default(),
        };
        for old in &self.affected {
            let wedge = surface.corners[old.corner as usize].wedge;
            landings.extend(surface.samples_in(old.corner / 3).map(|sample| lifted(sample, wedge, old.side)));
        }
        let of_ends = self.sides.old_wedges().map(|wedge| (wedge, self.remaining_side(wedge)));
        let of_orphans = self.orphans.iter().flat_map(|&point| surface.corners_at(point).take(1));
        for (wedge, side) in of_ends.chain(of_orphans.map(|corner| (surface.corners[corner as usize].wedge, None))) {
            let sample = surface.wedges[wedge as usize].sample;
            landings.extend((sample != NONE).then(|| lifted(sample, wedge, side)));
        }
        self.landings = landings;
    }

    /// One on the edge, or at the point whose seams are to fade.
    pub fn triangle(&self) -> u32 {
        self.affected.last().expect("a planned collapse changes something").corner / 3
    }

    /// Whether the edge is an open one.
    pub fn is_on_border(&self) -> bool {
        self.removed.len() == 1
    }

    fn find_orphans(&mut self, surface: &EditableSurface) {
        self.orphans.clear();
        for &(_, point) in &self.removed {
            let lost = self.removed.iter().filter(|&&(_, third)| third == point).count();
            if lost == surface.points[point as usize].valence as usize && !self.orphans.contains(&point) {
                self.orphans.push(point);
            }
        }
    }

    /// A neighbour of both ends that shares no triangle with both makes a loop, round a hole or a handle, which
    /// the collapse pinches shut. Returns the size of the largest.
    ///
    /// It refuses a new edge between locked points: another group may have or make the same one.
    pub fn pinch(&mut self, surface: &EditableSurface) -> Option<f32> {
        if self.removed.is_empty() {
            return Some(0.0);
        }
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

    pub fn apply(&mut self, surface: &mut EditableSurface) {
        let [stays, goes] = self.ends;
        self.move_samples(surface);
        self.removed.iter().for_each(|&(corner, _)| surface.remove(corner / 3));
        let mut first_corner = NONE;
        // Each side takes the place of a wedge that it succeeds, which keeps the group within the cache.
        let mut places = [NONE; MOST_TRIANGLES];
        for &Blade { corner, side, .. } in &self.fan {
            if places[side] == NONE {
                places[side] = surface.corners[corner as usize].wedge;
                surface.wedges[places[side] as usize] = Wedge { sample: NONE, ..self.sides.wedges[side] };
            }
            let wedge = places[side];
            surface.corners[corner as usize] = Corner { point: stays, wedge, next: first_corner };
            first_corner = corner;
        }
        surface.points[stays as usize].first_corner = first_corner;
        surface.points[stays as usize].is_on_seam = self.sides.wedges.len() > 1;
        if stays == goes {
            return;
        }

        if let Some(weights) = self.weights {
            surface.weights[stays as usize] = weights;
        }
        let mut first_mark = NONE;
        for &point in self.ends.iter().chain(&self.orphans) {
            let mut index = std::mem::replace(&mut surface.points[point as usize].first_border_mark, NONE);
            while let Some(mark) = surface.border_marks.get_mut(index as usize) {
                let next = std::mem::replace(&mut mark.next, first_mark);
                first_mark = index;
                index = next;
            }
        }
        let [kept, gone] = surface.points.get_disjoint_mut([stays as usize, goes as usize]).expect("the ends differ");
        kept.quadric = kept.quadric.moved(self.position - kept.position);
        kept.quadric += gone.quadric.moved(self.position - gone.position);
        kept.normal += gone.normal;
        kept.shade = kept.shade.midpoint(gone.shade);
        kept.clearance = self.clearance.expect("it has been planned");
        kept.position = self.position;
        kept.valence = self.fan.len() as u32;
        kept.first_border_mark = first_mark;
        gone.merged_into = stays;
        gone.first_corner = NONE;
        gone.valence = 0;
    }

    fn move_samples(&self, surface: &mut EditableSurface) {
        self.affected.iter().for_each(|it| surface.first_samples[it.corner as usize / 3] = NONE);
        // Those of an island that vanishes have nowhere to go.
        for landing in self.landings.iter().filter(|_| !self.fan.is_empty()) {
            let blade = &self.fan[landing.blade];
            if landing.side.is_none() {
                // Its UVs mean nothing on this side of the seam.
                let wedges = self.wedges_of(blade, surface);
                surface.samples[landing.sample as usize].uvs = [0, 1].map(|set| uv_at(wedges, set, landing.at));
            }
            let first = &mut surface.first_samples[blade.corner as usize / 3];
            surface.next_samples[landing.sample as usize] = std::mem::replace(first, landing.sample);
        }
    }

    pub fn wedges_of<'a>(&'a self, blade: &Blade, surface: &'a EditableSurface) -> [&'a Wedge; 3] {
        let [first, second] = blade.rim.map(|corner| &surface.wedges[corner.wedge as usize]);
        [&self.sides.wedges[blade.side], first, second]
    }
}
