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
    adjacency::{HalfEdge, half_edges},
    context::MeshContext,
    patch::{Patch, Vertex},
};

/// What a surface is like before any collapse.
pub(super) struct Outset {
    /// Each once.
    pub edges: Vec<Edge>,
    /// For each triangle.
    pub normals: Vec<Vec3A>,
    pub areas: Vec<f32>,
}

impl EditableSurface {
    /// At full detail, which is `depth` 0, the vertices are the evidence.
    pub fn new(patch: Patch, depth: u32, context: &MeshContext) -> (Self, Outset) {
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
        let outset = surface.outset();
        surface.add_planes(&outset);
        surface.add_evidence(patch);
        if depth == 0 {
            surface.share_out_areas(&outset.areas);
            surface.add_probes(&outset);
        }
        (surface, outset)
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

    fn add_evidence(&mut self, patch: Patch) {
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
        self.add_pins(&patch.evidence.pins);
        for witness in patch.evidence.witnesses {
            self.add_sample(SurfaceSample::of_witness(witness), witness.triangle);
        }
        self.probes = patch.evidence.probes;
    }

    /// Makes witnesses of the vertices.
    fn share_out_areas(&mut self, areas: &[f32]) {
        for (corners, area) in self.corners.as_chunks::<3>().0.iter().zip(areas) {
            corners.iter().for_each(|corner| self.samples[corner.wedge as usize].area += area / 3.0);
        }
    }

    fn outset(&self) -> Outset {
        let face = |triangle: u32| {
            let cross = self.cross(triangle);
            (cross.normalize_or_zero(), cross.length() / 2.0)
        };
        let (normals, areas) = (0..self.triangles as u32).map(face).unzip();
        Outset { edges: self.edges(), normals, areas }
    }

    fn edges(&self) -> Vec<Edge> {
        let sides = half_edges(self.first_points.iter().copied(), self.points.len());
        let wedge_at = |corner: usize| self.corners[corner].wedge;
        let edge = |same: &[HalfEdge]| {
            // A sheet that has both its faces would otherwise seem to have a seam wherever a front came next to a back.
            let smooth = same.iter().skip(2).find(|&&side| same[0].is_smooth_with(side, wedge_at));
            let second = smooth.or(same.get(1)).map_or(NONE, |side| side.corner);
            Edge { ends: same[0].ends, corners: [same[0].corner, second], triangles: same.len() }
        };
        // A surface has about as many edges as points and triangles together.
        let mut edges = Vec::with_capacity(self.points.len() + self.triangles);
        edges.extend(sides.chunk_by(|a, b| a.ends == b.ends).map(edge));
        edges
    }

    /// Gives each point the planes of its faces, and planes that stand on its borders and seams.
    fn add_planes(&mut self, Outset { edges, normals, areas }: &Outset) {
        for ((points, &normal), area) in self.first_points.iter().zip(normals).zip(areas) {
            let face = Quadric::plane(normal, 2.0 * area);
            for &point in points {
                self.points[point as usize].quadric += face;
                self.points[point as usize].normal += 2.0 * area * normal;
            }
        }
        for edge in edges {
            if self.is_seam(edge) && !self.is_shared(edge) {
                self.add_wall(edge, normals);
            }
        }
    }

    fn add_wall(&mut self, edge: &Edge, normals: &[Vec3A]) {
        let [from, to] = edge.ends.map(|end| self.points[end as usize].position);
        for corner in edge.corners.into_iter().filter(|&corner| corner != NONE) {
            let across = (to - from).cross(normals[corner as usize / 3]).normalize_or_zero();
            let wall = Quadric::plane(across, 2.0 * from.distance_squared(to));
            edge.ends.iter().for_each(|&end| self.points[end as usize].quadric += wall);
        }
        for end in edge.ends {
            let point = &mut self.points[end as usize];
            if edge.triangles == 1 && !point.is_locked && !point.is_on_border() {
                point.first_border_mark = self.border_marks.len() as u32;
                self.border_marks.push(BorderMark { position: point.position, next: NONE });
            }
        }
    }
}
