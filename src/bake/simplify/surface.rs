//! A patch in the form that collapses edit: points, the wedges of attributes at them, and the corners round them.

use glam::Vec3A;

use super::{look::Look, quadric::Quadric, sample::Sample};
use crate::bake::{
    Context,
    evidence::{Evidence, Probe},
    layers::Clearance,
    patch::{Patch, Vertex},
};

/// Ends a linked list; as a corner's point, marks a triangle that is gone.
pub(super) const NONE: u32 = u32::MAX;

pub(super) struct Point {
    pub position: Vec3A,
    /// The sum of its faces' normals, by area.
    pub normal: Vec3A,
    pub quadric: Quadric,
    /// Its mean normal, weighted as looks are; see [`Surface::place`].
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
    /// The corners at which its first two triangles' sides start. The second is [`NONE`] if it is open.
    pub corners: [u32; 2],
    pub triangles: usize,
}

#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<Point>,
    pub wedges: Vec<Wedge>,
    pub corners: Vec<Corner>,
    pub samples: Vec<Sample>,
    /// For each triangle.
    pub first_samples: Vec<u32>,
    pub border_marks: Vec<BorderMark>,
    pub probes: Vec<Probe>,
    /// Each triangle's points before any collapse.
    pub first_points: Vec<[u32; 3]>,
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
    /// Also returns each edge, once. At full detail, which `is_source` says, the vertices are the evidence.
    pub fn new(patch: Patch, is_source: bool, context: &Context) -> (Self, Vec<Edge>) {
        let mut surface = Self { triangles: patch.triangles.len(), ..Self::default() };
        let points = surface.add_points(&patch.vertices, context);
        surface.corners.reserve(3 * surface.triangles);
        for &wedge in patch.triangles.as_flattened() {
            let point = &mut surface.points[points[wedge as usize] as usize];
            let next = std::mem::replace(&mut point.first_corner, surface.corners.len() as u32);
            point.valence += 1;
            surface.corners.push(Corner { point: points[wedge as usize], wedge, next });
        }
        surface.first_points = patch.triangles.iter().map(|it| it.map(|wedge| points[wedge as usize])).collect();
        surface.add_evidence(patch, is_source);
        let edges = surface.edges();
        surface.add_planes(&edges);
        (surface, edges)
    }

    /// Returns each vertex's point.
    fn add_points(&mut self, vertices: &[Vertex], context: &Context) -> Vec<u32> {
        let wedge = |&vertex: &Vertex| Wedge {
            vertex,
            look: Look::of(&vertex),
            is_locked: context.sharing.is_locked(vertex.point),
            sample: NONE,
        };
        self.wedges.extend(vertices.iter().map(wedge));
        let mut by_point: Vec<(u32, u32)> = vertices.iter().zip(0..).map(|(vertex, i)| (vertex.point, i)).collect();
        by_point.sort_unstable();
        let mut points = vec![0; vertices.len()];
        self.points.reserve(vertices.len());
        for same in by_point.chunk_by(|a, b| a.0 == b.0) {
            let (index, (id, first)) = (self.points.len() as u32, same[0]);
            same.iter().for_each(|&(_, vertex)| points[vertex as usize] = index);
            let wedge = &self.wedges[first as usize];
            self.points.push(Point {
                position: wedge.vertex.position.into(),
                normal: Vec3A::ZERO,
                quadric: Quadric::ZERO,
                shade: wedge.look.mean_normal() * context.normal_weight * f32::from(same.len() == 1),
                id,
                is_locked: wedge.is_locked,
                is_on_seam: same.len() > 1,
                clearance: context.clearances.get(id),
                merged_into: index,
                first_corner: NONE,
                valence: 0,
                first_border_mark: NONE,
            });
        }
        points
    }

    fn add_evidence(&mut self, patch: Patch, is_source: bool) {
        self.first_samples = vec![NONE; patch.triangles.len()];
        self.samples.reserve(self.wedges.len() + patch.evidence.witnesses.len());
        for Wedge { vertex, look, sample, .. } in &mut self.wedges {
            *sample = self.samples.len() as u32;
            self.samples.push(Sample {
                position: vertex.position.into(),
                look: *look,
                uvs: vertex.uvs,
                area: 0.0,
                next: NONE,
            });
        }
        for (triangle, index) in patch.triangles.iter().zip(0..).filter(|_| is_source) {
            let third = self.cross(index).length() / 6.0;
            triangle.iter().for_each(|&vertex| self.samples[vertex as usize].area += third);
        }
        for witness in patch.evidence.witnesses {
            let next =
                std::mem::replace(&mut self.first_samples[usize::from(witness.triangle)], self.samples.len() as u32);
            self.samples.push(Sample::of_witness(witness, next));
        }
        self.probes = patch.evidence.probes;
        if is_source {
            let used = self.points.iter().filter(|point| point.valence > 0);
            self.probes
                .extend(used.map(|it| Probe { position: it.position.into(), triangle: (it.first_corner / 3) as u16 }));
        }
    }

    fn edges(&self) -> Vec<Edge> {
        // The two points and the corner, in one number that sorts quickly. No group has a million of either.
        const BITS: u32 = 21;
        let side = |corner: u32| {
            let [a, b] =
                [corner as usize, other_corners(corner)[0]].map(|corner| u64::from(self.corners[corner].point));
            (a.min(b) << (2 * BITS)) | (a.max(b) << BITS) | u64::from(corner)
        };
        let mut sides: Vec<u64> = (0..self.corners.len() as u32).map(side).collect();
        sides.sort_unstable();
        let field = |side: u64, place: u32| (side >> (place * BITS)) as u32 & ((1 << BITS) - 1);
        let edge = |same: &[u64]| Edge {
            ends: [field(same[0], 2), field(same[0], 1)],
            corners: [field(same[0], 0), same.get(1).map_or(NONE, |&side| field(side, 0))],
            triangles: same.len(),
        };
        sides.chunk_by(|a, b| a >> BITS == b >> BITS).map(edge).collect()
    }

    /// An open edge between locked points is where another group goes on.
    pub fn is_shared(&self, edge: &Edge) -> bool {
        edge.ends.iter().all(|&end| self.points[end as usize].is_locked)
    }

    /// Gives each point the planes of its faces, and planes that stand on its borders and seams.
    fn add_planes(&mut self, edges: &[Edge]) {
        for triangle in 0..self.triangles {
            let cross = self.cross(triangle as u32);
            let face = Quadric::plane(cross.normalize_or_zero(), cross.length());
            for point in self.first_points[triangle] {
                self.points[point as usize].quadric += face;
                self.points[point as usize].normal += cross;
            }
        }
        for edge in edges {
            let wedges = |corner: u32| [corner as usize, other_corners(corner)[0]].map(|it| self.corners[it].wedge);
            let [first, second] = edge.corners;
            let is_smooth = second != NONE && wedges(first).iter().all(|wedge| wedges(second).contains(wedge));
            if !is_smooth && !self.is_shared(edge) {
                self.add_wall(edge);
            }
        }
    }

    fn add_wall(&mut self, edge: &Edge) {
        let [from, to] = edge.ends.map(|end| self.points[end as usize].position);
        for corner in edge.corners.into_iter().filter(|&corner| corner != NONE) {
            let across = (to - from).cross(self.cross(corner / 3)).normalize_or_zero();
            let wall = Quadric::plane(across, 2.0 * from.distance_squared(to));
            edge.ends.iter().for_each(|&end| self.points[end as usize].quadric += wall);
        }
        for end in edge.ends {
            let point = &mut self.points[end as usize];
            if edge.triangles == 1 && !point.is_locked && point.first_border_mark == NONE {
                point.first_border_mark = self.border_marks.len() as u32;
                self.border_marks.push(BorderMark { position: point.position, next: NONE });
            }
        }
    }

    pub fn position(&self, corner: Corner) -> Vec3A {
        self.points[corner.point as usize].position
    }

    pub fn triangle(&self, triangle: u32) -> &[Corner; 3] {
        &self.corners.as_chunks().0[triangle as usize]
    }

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
        linked(self.first_samples[triangle as usize], |sample| self.samples[sample].next)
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
                self.samples[sample as usize].next = std::mem::replace(&mut self.first_samples[index / 3], sample);
            }
        }
    }

    pub fn remove(&mut self, triangle: u32) {
        for corner in &mut self.corners[3 * triangle as usize..][..3] {
            self.points[std::mem::replace(&mut corner.point, NONE) as usize].valence -= 1;
        }
        self.triangles -= 1;
    }

    /// Removes whole parts, with their probes, given whether a point is in one.
    pub fn remove_where(&mut self, goes: impl Fn(u32) -> bool) {
        let going = self.live_triangles().filter(|(_, corners)| goes(corners[0].point));
        going.map(|(triangle, _)| triangle).collect::<Vec<_>>().into_iter().for_each(|triangle| self.remove(triangle));
        self.probes.retain(|probe| !goes(self.first_points[probe.triangle as usize][0]));
    }

    pub fn vertex(&self, corner: Corner) -> Vertex {
        let (Point { position, id, .. }, wedge) =
            (&self.points[corner.point as usize], &self.wedges[corner.wedge as usize]);
        let vertex = Vertex { position: (*position).into(), point: *id, ..wedge.vertex };
        if wedge.is_locked { vertex } else { wedge.look.applied_to(vertex) }
    }

    pub fn into_patch(self, mut evidence: Evidence) -> Patch {
        let (mut indices, mut places) = (vec![NONE; self.wedges.len()], vec![NONE; self.first_points.len()]);
        let mut patch = Patch { vertices: Vec::with_capacity(self.triangles), ..Patch::default() };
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

fn linked(mut at: u32, next: impl Fn(usize) -> u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let current = at;
        (current != NONE).then(|| {
            at = next(current as usize);
            current
        })
    })
}
