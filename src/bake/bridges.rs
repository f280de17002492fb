//! Measures from a level back to the source.
//!
//! The source's vertices are measured against each level. Where that is nearly flat, it lies as near to them as they do
//! to it. But a sharp edge can bridge a hollow like the ridge of a tent: all the floor is close to the tent's sides, and
//! yet the ridge is far from the floor. So such edges are climbed, to where they are highest over the source.
//!
//! ```text
//!        /|\         The sides slope by an angle A. A vertex v that lies w to one side of
//!       / | \        the ridge and d from the tent has the ridge above it by
//!      /  |  \
//!     /___|_v_\      (d + w sin A) / cos A.
//! ```

use glam::{Vec3, Vec3A};

use super::{
    adjacency::Adjacency,
    context::MeshContext,
    distance::longest_side,
    layers::Clearance,
    patch::{Patch, Vertex},
    sharing::Sharing,
    source_shape::SourceShape,
};

/// A foothold that is lower than this share of some height is taken to have no higher peak beside it.
const FOOTHILL_SHARE: f32 = 0.7;
/// A climb's first step, as a share of the triangle's sides.
const FIRST_STEP: f32 = 0.125;
/// A climb ends once the peak can be no more than this share higher, or after so many steps.
const PEAK_TOLERANCE: f32 = 0.03;
const MOST_STEPS: u32 = 24;

/// The side of a triangle that starts at one of its corners.
#[derive(Clone, Copy)]
struct Side {
    triangle: [u32; 3],
    corner: usize,
}

impl Side {
    fn all_of(triangle: [u32; 3]) -> [Self; 3] {
        [0, 1, 2].map(|corner| Self { triangle, corner })
    }

    /// Vertices of the patch.
    fn ends(self) -> [usize; 2] {
        [self.corner, (self.corner + 1) % 3].map(|corner| self.triangle[corner] as usize)
    }

    fn foothold(self, share: f32) -> Foothold {
        let weights = Vec3::AXES[self.corner].lerp(Vec3::AXES[(self.corner + 1) % 3], share);
        Foothold { triangle: self.triangle, weights }
    }
}

/// A place from which to start a climb.
struct Foothold {
    triangle: [u32; 3],
    /// Of its corners.
    weights: Vec3,
}

/// Tells whether an edge is sharp enough to rise above a bound.
pub(super) struct RidgeTest {
    /// No vertex of the source is farther from the patch.
    pub measured: f32,
    pub bound: f32,
    /// How long the source's edges are, as a share of the patch's.
    pub fineness: f32,
}

impl RidgeTest {
    /// The bound, or else the height over the source of the highest ridge that passes it.
    pub fn raised_bound(
        &self,
        patch: &Patch,
        adjacency: &Adjacency,
        source: &SourceShape,
        context: &MeshContext,
    ) -> f32 {
        self.footholds(patch, adjacency, context)
            .into_iter()
            .fold(self.bound, |bound, Foothold { triangle, weights }| {
                bound.max(climb(patch.corners(triangle), weights, source, bound))
            })
    }

    /// Whether the ridge of the tent could pass the bound, given an edge's length and its two faces' normals.
    fn may_rise(&self, length: f32, [first, second]: [Vec3A; 2]) -> bool {
        // Of the sides' slope, which is half the angle between the normals.
        let (sine, cosine) = (first.distance(second) / 2.0, (first + second).length() / 2.0);
        // The floor's nearest vertex may lie half an edge away from under the ridge.
        self.measured + self.fineness * length / 2.0 * sine > self.bound * cosine
    }

    /// The edges that may rise, and the open ones that no other group shares.
    fn ridges(&self, patch: &Patch, adjacency: &Adjacency, sharing: &Sharing) -> Vec<Side> {
        let normal = |[a, b, c]: [Vec3A; 3]| (b - a).cross(c - a).normalize_or_zero();
        let normals: Vec<_> = patch.triangles.iter().map(|&triangle| normal(patch.corners(triangle))).collect();
        let side = |at: u32| Side { triangle: patch.triangles[at as usize / 3], corner: at as usize % 3 };
        let is_sharp = |pair: &[u32; 2]| {
            let [from, to] = pair.map(|it| patch.vertex_at(it));
            // Where two sides run the same way, nothing can be told from their normals.
            from.point == to.point
                || self.may_rise(from.position.distance(to.position), pair.map(|it| normals[it as usize / 3]))
        };
        let is_shared = |side: &Side| side.ends().iter().all(|&end| sharing.is_locked(patch.vertices[end].point));
        let sharp = adjacency.pairs().filter(is_sharp).map(|[first, _]| side(first));
        sharp.chain(adjacency.open().map(side).filter(|side| !is_shared(side))).collect()
    }

    /// On the middles and ends of ridges, and on the vertices of layers. Those are pushed away from their source, whose
    /// own vertices may then be near the next layer instead.
    fn footholds(&self, patch: &Patch, adjacency: &Adjacency, context: &MeshContext) -> Vec<Foothold> {
        let ridges = self.ridges(patch, adjacency, &context.sharing);
        let is_layer = |vertex: &Vertex| context.clearances.get(vertex.point) != Clearance::FREE;
        let mut lacks_foothold: Vec<bool> = patch.vertices.iter().map(is_layer).collect();
        ridges.iter().flat_map(|side| side.ends()).for_each(|end| lacks_foothold[end] = true);
        let sides = ridges.iter().copied().chain(patch.triangles.iter().copied().flat_map(Side::all_of));
        let on_vertices = sides.filter(|side| std::mem::take(&mut lacks_foothold[side.ends()[0]]));
        ridges.iter().map(|side| side.foothold(0.5)).chain(on_vertices.map(|side| side.foothold(0.0))).collect()
    }
}

/// The greatest distance to the source from the corners, middles of sides and centres of all triangles, or `at_least`.
pub(super) fn farthest_sample(patch: &Patch, source: &SourceShape, at_least: f32) -> f32 {
    let samples = |[a, b, c]: [Vec3A; 3]| [a, a.midpoint(b), b, b.midpoint(c), c, c.midpoint(a), (a + b + c) / 3.0];
    let all = patch.triangles.iter().flat_map(|&triangle| samples(patch.corners(triangle)));
    all.fold(at_least, |farthest, point| source.distance_beyond(point, farthest).unwrap_or(farthest))
}

/// It may stop short of a peak that is lower than `at_least`.
fn climb([a, b, c]: [Vec3A; 3], mut weights: Vec3, source: &SourceShape, at_least: f32) -> f32 {
    let height_beyond = |at: Vec3, least: f32| source.distance_beyond(a * at.x + b * at.y + c * at.z, least);
    let Some(mut height) = height_beyond(weights, FOOTHILL_SHARE * at_least) else { return 0.0 };
    let longest = longest_side([a, b, c]);
    let mut step = FIRST_STEP;
    for _ in 0..MOST_STEPS {
        // Height grows no faster than a point moves.
        let most_gain = 2.0 * step * longest;
        if height + most_gain <= at_least || most_gain <= PEAK_TOLERANCE * height {
            break;
        }
        let start = weights;
        for (from, to) in [(0, 1), (1, 0), (1, 2), (2, 1), (2, 0), (0, 2)] {
            let moved = start + (Vec3::AXES[to] - Vec3::AXES[from]) * start[from].min(step);
            if moved != start
                && let Some(higher) = height_beyond(moved, height)
            {
                (weights, height) = (moved, higher);
            }
        }
        if weights == start {
            step /= 2.0;
        }
    }
    height * (1.0 + PEAK_TOLERANCE)
}
