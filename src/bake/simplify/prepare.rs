//! Turns a patch into a [`EditableSurface`].

use glam::Vec3A;

use super::{
    list::NONE,
    look::Look,
    quadric::Quadric,
    sample::SurfaceSample,
    surface::{BorderMark, Corner, Edge, EditableSurface, Point, Wedge, other_corners},
};
use crate::bake::{
    context::MeshContext,
    evidence::Probe,
    patch::{Patch, Vertex},
};

/// A triangle's side: its two points and the corner that it starts at, in one number that sorts quickly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge(u64);

impl HalfEdge {
    /// No group has a million points or corners.
    const FIELD_BITS: u32 = 21;

    fn new([low, high]: [u32; 2], corner: u32) -> Self {
        Self([low, high, corner].into_iter().fold(0, |packed, field| (packed << Self::FIELD_BITS) | u64::from(field)))
    }

    fn field(self, from_last: u32) -> u32 {
        ((self.0 >> (from_last * Self::FIELD_BITS)) as u32) & ((1 << Self::FIELD_BITS) - 1)
    }

    fn ends(self) -> [u32; 2] {
        [self.field(2), self.field(1)]
    }

    fn corner(self) -> u32 {
        self.field(0)
    }
}

impl EditableSurface {
    /// Also returns each edge, once. At full detail, which is `depth` 0, the vertices are the evidence.
    pub fn new(patch: Patch, depth: u32, context: &MeshContext) -> (Self, Vec<Edge>) {
        let mut surface = Self { triangles: patch.triangles.len(), ..Self::default() };
        let points = surface.add_points(&patch.vertices, context);
        if let Some(skin) = &context.skin {
            surface.add_weights(&points, skin);
        }
        surface.corners.reserve(3 * surface.triangles);
        for &wedge in patch.triangles.as_flattened() {
            let point = &mut surface.points[points[wedge as usize] as usize];
            let next = std::mem::replace(&mut point.first_corner, surface.corners.len() as u32);
            point.valence += 1;
            surface.corners.push(Corner { point: points[wedge as usize], wedge, next });
        }
        surface.first_points = patch.triangles.iter().map(|it| it.map(|wedge| points[wedge as usize])).collect();
        surface.add_evidence(patch, depth == 0);
        let edges = surface.edges();
        surface.add_planes(&edges);
        (surface, edges)
    }

    /// Returns each vertex's point.
    fn add_points(&mut self, vertices: &[Vertex], context: &MeshContext) -> Vec<u32> {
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
            let index = self.points.len() as u32;
            let (id, first) = same[0];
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
            self.samples.push(SurfaceSample {
                position: vertex.position.into(),
                look: *look,
                lean: vertex.spread.lean,
                uvs: vertex.uvs,
                area: 0.0,
                next: NONE,
            });
        }
        for (triangle, index) in patch.triangles.iter().zip(0..).filter(|_| is_source) {
            let third = self.cross(index).length() / 6.0;
            triangle.iter().for_each(|&vertex| self.samples[vertex as usize].area += third);
        }
        self.add_pins(&patch.evidence.pins);
        for witness in patch.evidence.witnesses {
            let next =
                std::mem::replace(&mut self.first_samples[usize::from(witness.triangle)], self.samples.len() as u32);
            self.samples.push(SurfaceSample::of_witness(witness, next));
        }
        self.probes = patch.evidence.probes;
        if is_source {
            let probe =
                |point: &Point| Probe { position: point.position.into(), triangle: (point.first_corner / 3) as u16 };
            self.probes = vec![self.points.iter().filter(|point| point.valence > 0).map(probe).collect()];
        }
    }

    fn edges(&self) -> Vec<Edge> {
        let side = |corner: u32| {
            let [a, b] = [corner as usize, other_corners(corner)[0]].map(|corner| self.corners[corner].point);
            HalfEdge::new([a.min(b), a.max(b)], corner)
        };
        let mut sides: Vec<HalfEdge> = (0..self.corners.len() as u32).map(side).collect();
        sides.sort_unstable();
        let edge = |same: &[HalfEdge]| Edge {
            ends: same[0].ends(),
            corners: [same[0].corner(), same.get(1).map_or(NONE, |side| side.corner())],
            triangles: same.len(),
        };
        sides.chunk_by(|a, b| a.ends() == b.ends()).map(edge).collect()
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
}
