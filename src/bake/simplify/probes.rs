//! Measures every vertex and sharp edge of the source against the finished surface. Witnesses are averages, and miss peaks.

use glam::Vec3A;
use rayon::prelude::*;

use super::{
    list::NONE,
    prepare::Outset,
    surface::{Edge, EditableSurface},
};
use crate::bake::{
    distance::{Barycentric, search, squared_distance_at},
    evidence::Probe,
};

/// An edge of the source whose faces turn by an angle with a smaller cosine is sharp.
const SHARP_COSINE: f32 = 0.5;

impl EditableSurface {
    /// For full detail. A sharp edge gets one too, since its ends may be near a level that passes far below its middle.
    pub fn add_probes(&mut self, Outset { edges, normals, .. }: &Outset) {
        let probe = |position: Vec3A, corner: u32| Probe { position: position.into(), triangle: (corner / 3) as u16 };
        let is_sharp = |&&Edge { corners: [first, second], .. }: &&Edge| {
            second != NONE && normals[first as usize / 3].dot(normals[second as usize / 3]) < SHARP_COSINE
        };
        let on_edge = |edge: &Edge| {
            let [from, to] = edge.ends.map(|end| self.points[end as usize].position);
            probe(from.midpoint(to), edge.corners[0])
        };
        let on_points = self.points.iter().filter(|it| it.valence > 0).map(|it| probe(it.position, it.first_corner));
        self.probes = vec![on_points.chain(edges.iter().filter(is_sharp).map(on_edge)).collect()];
    }

    /// The greatest distance from a probe to the surface, or `at_least`. Each probe moves to a triangle within that.
    pub fn farthest_probe(&mut self, at_least: f32) -> f32 {
        let mut probes = std::mem::take(&mut self.probes);
        if self.triangles == 0 {
            return at_least;
        }
        let targets: Vec<_> = (0..self.first_points.len() as u32).map(|triangle| self.target(triangle)).collect();
        let of_batch = |batch: &mut Vec<Probe>| self.settle(batch, &targets, at_least * at_least);
        let farthest = probes.par_iter_mut().map(of_batch).reduce(|| at_least * at_least, f32::max);
        self.probes = probes;
        farthest.sqrt()
    }

    fn target(&self, triangle: u32) -> Option<ProbeTarget> {
        self.is_live(triangle).then(|| ProbeTarget::new(self.positions(triangle)))
    }

    /// Takes and returns a squared distance.
    fn settle(&self, probes: &mut [Probe], targets: &[Option<ProbeTarget>], mut farthest: f32) -> f32 {
        let with_corners = |triangle: u32| (triangle, self.positions(triangle));
        let mut last = 0;
        for probe in probes {
            let position = Vec3A::from(probe.position);
            let is_near = |&triangle: &u32| {
                targets[triangle as usize].as_ref().is_some_and(|target| target.squared_bound(position) <= farthest)
            };
            // Neighbours in the list are mostly neighbours on the surface.
            if !is_near(&last) {
                let nearby = || self.successors(probe.triangle.into());
                last = nearby().find(is_near).unwrap_or_else(|| {
                    let mut found = search(position, nearby().map(with_corners), farthest);
                    if found.1 > farthest {
                        found = search(position, self.live_triangles().map(|(it, _)| with_corners(it)), farthest);
                    }
                    farthest = farthest.max(found.1);
                    found.0
                });
            }
            probe.triangle = last as u16;
        }
        farthest
    }

    /// A triangle if it is left, and all those at what its points have become.
    fn successors(&self, triangle: u32) -> impl Iterator<Item = u32> {
        let points = self.first_points[triangle as usize].into_iter().map(|point| self.survivor(point));
        let around = points.flat_map(|point| self.corners_at(point).map(|corner| corner / 3));
        self.is_live(triangle).then_some(triangle).into_iter().chain(around)
    }
}

/// A triangle, made ready for many probes.
struct ProbeTarget {
    apex: Vec3A,
    spokes: [Vec3A; 2],
    barycentric: Barycentric,
}

impl ProbeTarget {
    fn new([apex, first, second]: [Vec3A; 3]) -> Self {
        let spokes = [first - apex, second - apex];
        Self { apex, spokes, barycentric: Barycentric::new(spokes) }
    }

    /// The squared distance to a point of the triangle, which is the nearest if `position` lies over that.
    #[inline]
    fn squared_bound(&self, position: Vec3A) -> f32 {
        let offset = position - self.apex;
        squared_distance_at(offset, self.spokes, self.barycentric.clamped(offset))
    }
}
