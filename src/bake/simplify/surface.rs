//! A patch in the form that collapses edit: points, the wedges of attributes at them, and the corners round them.

use glam::{Vec2, Vec3A};

use super::{
    list::{NONE, linked},
    look::Look,
    quadric::Quadric,
    sample::SurfaceSample,
};
use crate::{
    bake::{
        adjacency::other_corners,
        evidence::{Evidence, Probe},
        layers::Clearance,
        patch::{Patch, Vertex},
    },
    model::Weights,
};

pub(super) struct Point {
    pub position: Vec3A,
    /// The sum of its faces' normals, by area.
    pub normal: Vec3A,
    pub quadric: Quadric,
    /// Its mean normal, weighted as looks are; zero on a seam.
    pub shade: Vec3A,
    /// Its number in the mesh.
    pub id: u32,
    pub is_locked: bool,
    /// Whether it has more than one wedge.
    pub is_on_seam: bool,
    pub clearance: Clearance,
    /// Itself, until it is merged into another.
    pub merged_into: u32,
    pub first_corner: u32,
    /// How many triangles are left at it.
    pub valence: u32,
    pub first_border_mark: u32,
}

impl Point {
    pub fn is_on_border(&self) -> bool {
        self.first_border_mark != NONE
    }
}

/// Attributes that corners share. A point on a seam has one for each side.
#[derive(Clone, Copy)]
pub(super) struct Wedge {
    /// Its position is stale, and so is whatever `look` holds.
    pub vertex: Vertex,
    pub look: Look,
    /// Another group has it too, and must find it unchanged.
    pub is_locked: bool,
    /// The vertex that it came from, until a collapse moves it. Only then does that need a triangle to lie in.
    pub sample: u32,
}

/// Corners `3t`, `3t + 1` and `3t + 2` are those of triangle `t`.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: u32,
    pub wedge: u32,
    /// At the same point.
    pub next: u32,
}

/// Where an open border ran, in the list of the point that now stands for that place.
pub(super) struct BorderMark {
    pub position: Vec3A,
    pub next: u32,
}

pub(super) struct Edge {
    pub ends: [u32; 2],
    /// The corners at which the sides of two of its triangles start. The second is [`NONE`] if it is open.
    pub corners: [u32; 2],
    pub triangles: usize,
}

#[derive(Default)]
pub(super) struct EditableSurface {
    pub points: Vec<Point>,
    pub wedges: Vec<Wedge>,
    pub corners: Vec<Corner>,
    pub samples: Vec<SurfaceSample>,
    /// For each triangle, and for each sample. The links lie apart from the samples, so that a walk stays in the cache.
    pub first_samples: Vec<u32>,
    pub next_samples: Vec<u32>,
    pub border_marks: Vec<BorderMark>,
    pub probes: Vec<Vec<Probe>>,
    /// Each triangle's points before any collapse.
    pub first_points: Vec<[u32; 3]>,
    /// In a skinned mesh, for each point; and for the first samples, which are the vertices as they were and the pins.
    pub weights: Vec<Weights>,
    pub sample_weights: Vec<Weights>,
    /// How many are left.
    pub triangles: usize,
    /// How many levels lie below the one that it was made from.
    pub depth: u32,
}

impl EditableSurface {
    /// Whether the triangles on its two sides differ in any attribute. An open edge counts too.
    pub fn is_seam(&self, edge: &Edge) -> bool {
        let wedges = |corner: u32| [corner as usize, other_corners(corner)[0]].map(|it| self.corners[it].wedge);
        let [first, second] = edge.corners;
        second == NONE || !wedges(first).iter().all(|wedge| wedges(second).contains(wedge))
    }

    /// An open edge between locked points is where another group goes on.
    pub fn is_shared(&self, edge: &Edge) -> bool {
        edge.ends.iter().all(|&end| self.points[end as usize].is_locked)
    }

    pub fn position(&self, corner: Corner) -> Vec3A {
        self.points[corner.point as usize].position
    }

    pub fn triangle(&self, triangle: u32) -> &[Corner; 3] {
        &self.corners.as_chunks().0[triangle as usize]
    }

    pub fn is_live(&self, triangle: u32) -> bool {
        self.triangle(triangle)[0].point != NONE
    }

    #[inline]
    pub fn positions(&self, triangle: u32) -> [Vec3A; 3] {
        self.triangle(triangle).map(|corner| self.position(corner))
    }

    /// A triangle's normal, as long as twice its area.
    pub fn cross(&self, triangle: u32) -> Vec3A {
        let [a, b, c] = self.positions(triangle);
        (b - a).cross(c - a)
    }

    /// The point that `point` has become.
    pub fn survivor(&self, mut point: u32) -> u32 {
        while self.points[point as usize].merged_into != point {
            point = self.points[point as usize].merged_into;
        }
        point
    }

    /// The corners at a point, of the triangles that are left.
    pub fn corners_at(&self, point: u32) -> impl Iterator<Item = u32> {
        let point = &self.points[point as usize];
        let list = linked(point.first_corner, |corner| self.corners[corner].next);
        list.filter(|&corner| self.corners[corner as usize].point != NONE).take(point.valence as usize)
    }

    pub fn samples_in(&self, triangle: u32) -> impl Iterator<Item = u32> {
        linked(self.first_samples[triangle as usize], |sample| self.next_samples[sample])
    }

    pub fn add_sample(&mut self, sample: SurfaceSample, triangle: u16) {
        let first = &mut self.first_samples[usize::from(triangle)];
        self.next_samples.push(std::mem::replace(first, self.samples.len() as u32));
        self.samples.push(sample);
    }

    pub fn border_marks_at(&self, point: u32) -> impl Iterator<Item = u32> {
        linked(self.points[point as usize].first_border_mark, |mark| self.border_marks[mark].next)
    }

    pub fn live_triangles(&self) -> impl Iterator<Item = (u32, &[Corner; 3])> {
        (0..).zip(self.corners.as_chunks().0).filter(|(_, corners)| corners[0].point != NONE)
    }

    /// Puts each vertex that no collapse has moved into one of its triangles.
    pub fn lay_down_samples(&mut self) {
        for (index, corner) in self.corners.iter().enumerate().filter(|(_, corner)| corner.point != NONE) {
            let sample = std::mem::replace(&mut self.wedges[corner.wedge as usize].sample, NONE);
            if sample != NONE {
                self.next_samples[sample as usize] = std::mem::replace(&mut self.first_samples[index / 3], sample);
            }
        }
    }

    pub fn remove(&mut self, triangle: u32) {
        for corner in &mut self.corners[3 * triangle as usize..][..3] {
            self.points[std::mem::replace(&mut corner.point, NONE) as usize].valence -= 1;
        }
        self.triangles -= 1;
    }

    /// Removes whole parts, with their probes, given whether a triangle is in one.
    pub fn remove_where(&mut self, goes: impl Fn(u32) -> bool) {
        let going: Vec<_> = self.live_triangles().map(|(triangle, _)| triangle).filter(|&it| goes(it)).collect();
        going.into_iter().for_each(|triangle| self.remove(triangle));
        let stays = |probe: &Probe| !goes(probe.triangle.into());
        self.probes.iter_mut().for_each(|batch| batch.retain(stays));
    }

    pub fn vertex(&self, corner: Corner) -> Vertex {
        let Point { position, id, .. } = &self.points[corner.point as usize];
        let wedge = &self.wedges[corner.wedge as usize];
        let vertex = Vertex { position: (*position).into(), point: *id, ..wedge.vertex };
        if wedge.is_locked { vertex } else { wedge.look.applied_to(vertex) }
    }

    pub fn into_patch(self, mut evidence: Evidence) -> Patch {
        let (mut indices, mut places) = (vec![NONE; self.wedges.len()], vec![NONE; self.first_points.len()]);
        let mut patch = Patch { vertices: Vec::with_capacity(self.triangles), ..Patch::default() };
        patch.triangles.reserve_exact(self.triangles);
        for (triangle, corners) in self.live_triangles() {
            places[triangle as usize] = patch.triangles.len() as u32;
            patch.triangles.push(corners.map(|corner| {
                let index = &mut indices[corner.wedge as usize];
                if *index == NONE {
                    *index = patch.vertices.len() as u32;
                    patch.vertices.push(self.vertex(corner));
                }
                *index
            }));
        }
        evidence.renumber(&places);
        Patch { evidence, ..patch }
    }
}

/// `at` holds the weights of the second and third wedge.
pub(super) fn look_at([apex, first, second]: [&Wedge; 3], at: Vec2) -> Look {
    apex.look + (first.look - apex.look) * at.x + (second.look - apex.look) * at.y
}

/// `at` holds the weights of the second and third wedge.
pub(super) fn uv_at(wedges: [&Wedge; 3], set: usize, at: Vec2) -> Vec2 {
    let [apex, first, second] = wedges.map(|wedge| wedge.vertex.uvs[set]);
    apex + (first - apex) * at.x + (second - apex) * at.y
}
