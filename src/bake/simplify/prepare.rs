//! Turns a patch into a [`EditableSurface`].

use glam::Vec3A;

use super::{
    list::NONE,
    look::Look,
    quadric::Quadric,
    sample::SurfaceSample,
    surface::{BorderMark, Corner, Edge, EditableSurface, Point, Wedge},
};
use crate::bake::{
    context::MeshContext,
    patch::{Patch, Vertex},
};

/// A triangle's side.
#[derive(Clone, Copy, Default)]
struct HalfEdge {
    /// In rising order.
    ends: [u32; 2],
    /// The one that it starts at.
    corner: u32,
}

/// A counting sort by one of the ends. Those that share it keep their order.
fn sorted_by_end(sides: &[HalfEdge], end: usize, points: usize) -> Vec<HalfEdge> {
    let mut places = vec![0u32; points];
    sides.iter().for_each(|side| places[side.ends[end] as usize] += 1);
    let mut start = 0;
    for place in &mut places {
        start += std::mem::replace(place, start);
    }
    let mut sorted = vec![HalfEdge::default(); sides.len()];
    for &side in sides {
        let place = &mut places[side.ends[end] as usize];
        sorted[*place as usize] = side;
        *place += 1;
    }
    sorted
}

impl EditableSurface {
    /// Also returns each edge, once. At full detail, which is `depth` 0, the vertices are the evidence.
    pub fn new(patch: Patch, depth: u32, context: &MeshContext) -> (Self, Vec<Edge>) {
        let mut surface = Self { triangles: patch.triangles.len(), depth, ..Self::default() };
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
        if depth == 0 {
            surface.add_probes(&edges);
        }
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
        by_point.sort_unstable_by_key(|&(point, vertex)| (u64::from(point) << u32::BITS) | u64::from(vertex));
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
            });
        }
        self.next_samples.reserve(self.samples.capacity());
        self.next_samples.resize(self.samples.len(), NONE);
        for (triangle, index) in patch.triangles.iter().zip(0..).filter(|_| is_source) {
            let third = self.cross(index).length() / 6.0;
            triangle.iter().for_each(|&vertex| self.samples[vertex as usize].area += third);
        }
        self.add_pins(&patch.evidence.pins);
        for witness in patch.evidence.witnesses {
            self.add_sample(SurfaceSample::of_witness(witness), witness.triangle);
        }
        self.probes = patch.evidence.probes;
    }

    fn edges(&self) -> Vec<Edge> {
        let mut sides = Vec::with_capacity(self.corners.len());
        for (&[a, b, c], triangle) in self.first_points.iter().zip(0u32..) {
            let side =
                |a: u32, b: u32, corner: u32| HalfEdge { ends: [a.min(b), a.max(b)], corner: 3 * triangle + corner };
            sides.extend([side(a, b, 0), side(b, c, 1), side(c, a, 2)]);
        }
        for end in [1, 0] {
            sides = sorted_by_end(&sides, end, self.points.len());
        }
        let edge = |same: &[HalfEdge]| Edge {
            ends: same[0].ends,
            corners: [same[0].corner, same.get(1).map_or(NONE, |side| side.corner)],
            triangles: same.len(),
        };
        // A surface has about as many edges as points and triangles together.
        let mut edges = Vec::with_capacity(self.points.len() + self.triangles);
        edges.extend(sides.chunk_by(|a, b| a.ends == b.ends).map(edge));
        edges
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
            if self.is_seam(edge) && !self.is_shared(edge) {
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
