//! A patch in the form that collapses edit: points, the wedges of attributes at them, and the corners round them.

use glam::Vec3A;

use super::quadric::Quadric;
use crate::bake::patch::{Patch, Vertex};

/// Ends a linked list; as a corner's point, marks a triangle that is gone.
pub(super) const NONE: u32 = u32::MAX;
/// The cosine of 40 degrees. Normals at one point that are closer become one, so flat shading is no seam.
const FACET_COSINE: f32 = 0.766;

pub(super) struct Point {
    pub position: Vec3A,
    /// The sum of its faces' normals, by area.
    pub normal: Vec3A,
    pub quadric: Quadric,
    /// Its number in the mesh.
    pub id: u32,
    pub is_locked: bool,
    /// Itself, until it is merged into another.
    pub merged_into: u32,
    pub first_corner: u32,
    pub first_sample: u32,
}

/// Corners `3t`, `3t + 1` and `3t + 2` are those of triangle `t`.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub point: u32,
    pub wedge: u32,
    /// At the same point.
    pub next: u32,
}

/// A vertex of the patch as it was, in the list of the point that now stands for it.
pub(super) struct Sample {
    pub vertex: Vertex,
    /// The wedge that now stands for it.
    pub wedge: u32,
    /// Whether it lay on an open edge of the mesh.
    pub is_on_border: bool,
    pub next: u32,
}

pub(super) struct Surface {
    pub points: Vec<Point>,
    /// Attributes that corners share. A point on a seam has one for each side. Their positions are stale.
    pub wedges: Vec<Vertex>,
    pub corners: Vec<Corner>,
    pub samples: Vec<Sample>,
    /// How many are left.
    pub triangles: usize,
}

/// The corners that follow `corner` round its triangle.
pub(super) fn other_corners(corner: u32) -> [usize; 2] {
    let corner = corner as usize;
    let first = corner - corner % 3;
    [first + (corner + 1) % 3, first + (corner + 2) % 3]
}

impl Surface {
    /// Also returns each edge, once.
    pub fn new(patch: &Patch, is_locked: impl Fn(u32) -> bool) -> (Self, Vec<[u32; 2]>) {
        let mut surface = Self {
            points: Vec::with_capacity(patch.vertices.len()),
            wedges: patch.vertices.clone(),
            corners: Vec::with_capacity(3 * patch.triangles.len()),
            samples: Vec::with_capacity(patch.vertices.len()),
            triangles: patch.triangles.len(),
        };
        let mut by_point: Vec<(u32, u32)> =
            patch.vertices.iter().zip(0..).map(|(vertex, i)| (vertex.point, i)).collect();
        by_point.sort_unstable();
        let mut places = vec![(0, 0); patch.vertices.len()];
        for same in by_point.chunk_by(|a, b| a.0 == b.0) {
            let (point, first_sample) = (surface.points.len() as u32, surface.samples.len());
            for &(_, index) in same {
                places[index as usize] = (point, surface.add_sample(index, first_sample));
            }
            surface.points.push(Point {
                position: patch.vertices[same[0].1 as usize].position.into(),
                normal: Vec3A::ZERO,
                quadric: Quadric::ZERO,
                id: same[0].0,
                is_locked: is_locked(same[0].0),
                merged_into: point,
                first_corner: NONE,
                first_sample: surface.samples.len() as u32 - 1,
            });
        }
        for &index in patch.triangles.as_flattened() {
            let (point, wedge) = places[index as usize];
            let first = &mut surface.points[point as usize].first_corner;
            surface.corners.push(Corner { point, wedge, next: std::mem::replace(first, surface.corners.len() as u32) });
        }
        let edges = surface.add_planes();
        (surface, edges)
    }

    /// Adds a sample to those of one point, which start at `first`. Returns its wedge.
    fn add_sample(&mut self, index: u32, first: usize) -> u32 {
        let vertex = self.wedges[index as usize];
        let is_facet_of = |sample: &&Sample| {
            let other = sample.vertex;
            Vertex { normal: other.normal, ..vertex } == other && vertex.normal.dot(other.normal) > FACET_COSINE
        };
        let earlier = &self.samples[first..];
        let wedge = earlier.iter().find(is_facet_of).map_or(index, |sample| sample.wedge);
        if wedge != index {
            let count = earlier.iter().filter(|sample| sample.wedge == wedge).count() as f32;
            let normal = &mut self.wedges[wedge as usize].normal;
            *normal = (*normal * count + vertex.normal).normalize_or(*normal);
        }
        let next = if earlier.is_empty() { NONE } else { self.samples.len() as u32 - 1 };
        self.samples.push(Sample { vertex, wedge, is_on_border: false, next });
        wedge
    }

    /// Gives each point the planes of its faces, and planes that stand on its borders and seams. Returns the edges.
    fn add_planes(&mut self) -> Vec<[u32; 2]> {
        let mut edges = Vec::with_capacity(self.corners.len() * 5 / 8);
        for first in (0..self.corners.len()).step_by(3) {
            let corners = [0, 1, 2].map(|offset| self.corners[first + offset]);
            let [a, b, c] = corners.map(|corner| self.position(corner));
            let normal = (b - a).cross(c - a);
            let unit_normal = normal.normalize_or_zero();
            let face = Quadric::plane(unit_normal, normal.length());
            for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
                let point = &mut self.points[from.point as usize];
                point.quadric += face;
                point.normal += normal;

                let twin = self
                    .corners_at(to.point)
                    .map(|corner| (corner, other_corners(corner)[0]))
                    .find(|&(_, next)| self.corners[next].point == from.point);
                let twin = twin.map(|(corner, next)| (self.corners[next].wedge, self.corners[corner as usize].wedge));
                if twin.is_none() || from.point < to.point {
                    edges.push([from.point, to.point]);
                }
                // An open edge between locked points is where another group goes on.
                let is_fixed = self.points[from.point as usize].is_locked && self.points[to.point as usize].is_locked;
                if twin != Some((from.wedge, to.wedge)) && !is_fixed {
                    self.add_wall([from, to], unit_normal, twin.is_none());
                }
            }
        }
        edges
    }

    fn add_wall(&mut self, ends: [Corner; 2], face_normal: Vec3A, is_border: bool) {
        let edge = self.position(ends[1]) - self.position(ends[0]);
        let wall = Quadric::plane(edge.cross(face_normal).normalize_or_zero(), 2.0 * edge.length_squared());
        for end in ends {
            let point = &mut self.points[end.point as usize];
            point.quadric += wall;
            self.samples[point.first_sample as usize].is_on_border |= is_border && !point.is_locked;
        }
    }

    pub fn position(&self, corner: Corner) -> Vec3A {
        self.points[corner.point as usize].position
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
        let list = linked(self.points[point as usize].first_corner, |corner| self.corners[corner].next);
        list.filter(|&corner| self.corners[corner as usize].point != NONE)
    }

    pub fn samples_at(&self, point: u32) -> impl Iterator<Item = u32> {
        linked(self.points[point as usize].first_sample, |sample| self.samples[sample].next)
    }

    pub fn live_triangles(&self) -> impl Iterator<Item = &[Corner; 3]> {
        self.corners.as_chunks().0.iter().filter(|corners| corners[0].point != NONE)
    }

    pub fn into_patch(self) -> Patch {
        let mut indices = vec![NONE; self.wedges.len()];
        let mut vertices = Vec::with_capacity(self.triangles);
        let mut index_of = |corner: Corner| {
            let index = &mut indices[corner.wedge as usize];
            if *index == NONE {
                *index = vertices.len() as u32;
                let Point { position, id, .. } = self.points[corner.point as usize];
                vertices.push(Vertex { position: position.into(), point: id, ..self.wedges[corner.wedge as usize] });
            }
            *index
        };
        let triangles = self.live_triangles().map(|corners| corners.map(&mut index_of)).collect();
        Patch { vertices, triangles }
    }
}

fn linked(mut at: u32, next: impl Fn(usize) -> u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let current = at;
        (current != NONE).then(|| {
            at = next(current as usize);
            current
        })
    })
}
