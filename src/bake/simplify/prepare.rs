//! Turns a patch into a [`Surface`].

use glam::Vec3A;

use super::{
    look::Look,
    quadric::{Guess, Quadric},
    sample::Sample,
    surface::{BorderMark, Corner, Edge, NONE, Point, Surface, Wedge, other_corners},
};
use crate::bake::{
    Context,
    evidence::Probe,
    patch::{Patch, Vertex},
};

impl Surface {
    /// Also returns each edge, once. At full detail, which is `depth` 0, the vertices are the evidence.
    pub fn new(patch: Patch, depth: u32, context: &Context) -> (Self, Vec<Edge>) {
        let mut surface = Self { triangles: patch.triangles.len(), guess: Guess::at(depth), ..Self::default() };
        let points = surface.add_points(&patch.vertices, context);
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
            let probe =
                |point: &Point| Probe { position: point.position.into(), triangle: (point.first_corner / 3) as u16 };
            self.probes = vec![self.points.iter().filter(|point| point.valence > 0).map(probe).collect()];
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
