//! The bare triangles of full detail, which stay until the last level has been measured against them.

use std::{borrow::Cow, sync::OnceLock};

use glam::{Vec3, Vec3A};

use super::{
    bounds::{Aabb, split_longest_side},
    distance::{squared_distance, squared_distance_to_box},
    islands::triangle_area,
    patch::Meshlet,
};
use crate::{
    Error, Result,
    asset::MAX_CLUSTER_VERTICES,
    spill::{ScratchFile, SpilledBytes},
};

/// A search tries no more clusters, or a heap of long slivers would take quadratic time. What it has found by then may
/// be too far, but is never too near.
const MOST_CLUSTERS: u32 = 512;
/// A search that finds nothing starts again with twice the reach, and at least this.
const LEAST_REACH: f32 = 1e-3;

/// The triangles of one cluster.
struct ClusterShape {
    aabb: Aabb,
    area: f32,
    triangles: u32,
    /// One for each triangle, with an index in each of its first three bytes, and then the vertices' x, their y and their z.
    words: Words,
}

enum Words {
    InMemory(Box<[u32]>),
    OnDisk(SpilledBytes),
}

impl ClusterShape {
    fn new(meshlet: &Meshlet, file: Option<&ScratchFile>) -> Result<Self> {
        let mut words = Vec::with_capacity(meshlet.triangles.len() + 3 * meshlet.vertices.len());
        words.extend(meshlet.triangles.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])));
        (0..3).for_each(|axis| words.extend(meshlet.positions().map(|position| position[axis].to_bits())));
        Ok(Self {
            aabb: Aabb::of(meshlet.positions()),
            area: meshlet.corners().map(|corners| triangle_area(corners.map(Vec3::from))).sum(),
            triangles: meshlet.triangles.len() as u32,
            words: match file {
                Some(file) => Words::OnDisk(file.add(&words)?),
                None => Words::InMemory(words.into()),
            },
        })
    }

    fn search(&self, query: &mut Query) -> Result<()> {
        let words = match &self.words {
            Words::InMemory(words) => Cow::Borrowed(&words[..]),
            Words::OnDisk(bytes) => Cow::Owned(bytes.read()?),
        };
        let (triangles, positions) = words.split_at(self.triangles as usize);
        let positions: &[f32] = bytemuck::cast_slice(positions);
        let axes @ [xs, ys, zs] = [0, 1, 2].map(|axis| &positions[axis * positions.len() / 3..][..positions.len() / 3]);

        // Most triangles lie wholly beyond one side of a cube round the point. Each vertex gets a bit for each side.
        let mut beyond = [0u32; MAX_CLUSTER_VERTICES];
        let reach = query.nearest.sqrt();
        for (coordinates, center) in axes.into_iter().zip(query.point.to_array()) {
            for (sides, &coordinate) in beyond.iter_mut().zip(coordinates) {
                *sides = (*sides << 2)
                    | (u32::from(coordinate < center - reach) << 1)
                    | u32::from(coordinate > center + reach);
            }
        }
        for word in triangles {
            // The remainder changes nothing, but spares this loop its bounds checks.
            let [a, b, c, _] = word.to_le_bytes().map(|index| usize::from(index) % MAX_CLUSTER_VERTICES);
            if beyond[a] & beyond[b] & beyond[c] == 0 {
                let corners = [a, b, c].map(|vertex| Vec3A::new(xs[vertex], ys[vertex], zs[vertex]));
                query.nearest = query.nearest.min(squared_distance(query.point, corners));
                if !query.is_open() {
                    break;
                }
            }
        }
        query.clusters_left -= 1;
        Ok(())
    }
}

/// Clusters in a binary tree of boxes. A node is a range of them, and its children `2n` and `2n + 1` are the halves.
pub(super) struct SourceShape {
    clusters: Vec<ClusterShape>,
    /// The least and the greatest corner of each.
    boxes: Vec<[Vec3A; 2]>,
    /// The first read from the disk that failed. The searches are too deep in the simplifier to return it.
    failure: OnceLock<Error>,
}

const ROOT: usize = 1;

/// The state of one search. Its distances are squared.
struct Query {
    point: Vec3A,
    near_enough: f32,
    /// Until something is found, how far it looks.
    nearest: f32,
    clusters_left: u32,
}

impl SourceShape {
    /// There is at least one meshlet. Their shapes wait in the `file`, or else in memory.
    pub fn of(meshlets: &[Meshlet], file: Option<&ScratchFile>) -> Result<Self> {
        meshlets.iter().map(|meshlet| ClusterShape::new(meshlet, file)).collect::<Result<_>>().map(Self::new)
    }

    fn new(mut clusters: Vec<ClusterShape>) -> Self {
        let mut boxes = vec![[Vec3A::ZERO; 2]; 2 * clusters.len().next_power_of_two()];
        build(&mut clusters, &mut boxes, ROOT);
        Self { clusters, boxes, failure: OnceLock::new() }
    }

    /// Fails if a part's [check](Self::check) does.
    pub fn joined(parts: impl Iterator<Item = Self>) -> Result<Self> {
        let mut clusters = Vec::new();
        for mut part in parts {
            part.check()?;
            clusters.append(&mut part.clusters);
        }
        Ok(Self::new(clusters))
    }

    /// Fails if any search since the last check could not read a cluster.
    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn area(&self) -> f32 {
        self.clusters.iter().map(|cluster| cluster.area).sum()
    }

    /// The distance from `point`, if that is more than `near_enough`.
    pub fn distance_beyond(&self, point: Vec3A, near_enough: f32) -> Option<f32> {
        // A search that need not look far is much quicker, and nearly always settles it.
        let near_enough = near_enough * near_enough;
        let mut reach = near_enough.next_up();
        while reach.is_finite() {
            let mut query = Query { point, near_enough, nearest: reach, clusters_left: MOST_CLUSTERS };
            if let Err(failure) = self.visit(&self.clusters, ROOT, &mut query) {
                self.failure.get_or_init(|| failure);
                return None;
            }
            if query.nearest < reach {
                return (query.nearest > near_enough).then(|| query.nearest.sqrt());
            }
            reach = (4.0 * reach).max(LEAST_REACH * LEAST_REACH);
        }
        None
    }

    fn visit(&self, clusters: &[ClusterShape], node: usize, query: &mut Query) -> Result<()> {
        if let [cluster] = clusters {
            return cluster.search(query);
        }
        let (low, high) = clusters.split_at(clusters.len() / 2);
        let child = |node: usize, half| (squared_distance_to_box(query.point, self.boxes[node]), node, half);
        let (first, second) = (child(2 * node, low), child(2 * node + 1, high));
        for (gap, node, half) in if first.0 <= second.0 { [first, second] } else { [second, first] } {
            if gap < query.nearest && query.is_open() {
                self.visit(half, node, query)?;
            }
        }
        Ok(())
    }
}

impl Query {
    fn is_open(&self) -> bool {
        self.nearest > self.near_enough && self.clusters_left > 0
    }
}

/// Returns the node's box.
fn build(clusters: &mut [ClusterShape], boxes: &mut [[Vec3A; 2]], node: usize) -> Aabb {
    let aabb = if let [cluster] = clusters {
        cluster.aabb
    } else {
        let half = clusters.len() / 2;
        split_longest_side(clusters, half, |cluster| cluster.aabb.center());
        let (low, high) = clusters.split_at_mut(half);
        build(low, boxes, 2 * node).union(build(high, boxes, 2 * node + 1))
    };
    boxes[node] = [aabb.min.into(), aabb.max.into()];
    aabb
}

#[cfg(test)]
mod tests {
    use bytemuck::Zeroable;

    use super::*;
    use crate::{bake::patch::Vertex, spill::Spill};

    #[test]
    fn a_search_that_runs_out_of_clusters_never_understates() {
        // Every box holds the point, and no triangle comes near it.
        let sliver = |index: u32| {
            let side = 1.0 + index as f32 / 1000.0;
            let corners = [Vec3::new(side, -side, 0.0), Vec3::new(side, side, 0.0), Vec3::new(-side, side, 0.0)];
            let vertices = corners
                .map(|corner| Vertex { position: corner + 0.5 * side * Vec3::new(1.0, 1.0, 0.0), ..Vertex::zeroed() });
            Meshlet { vertices: vertices.into(), triangles: vec![[0, 1, 2]], ..Meshlet::default() }
        };
        let shape = SourceShape::of(&(0..2 * MOST_CLUSTERS).map(sliver).collect::<Vec<_>>(), None).unwrap();
        assert!(shape.distance_beyond(Vec3A::ZERO, 0.1).is_some_and(|distance| (0.7..1.5).contains(&distance)));
        assert_eq!(shape.distance_beyond(Vec3A::NAN, 0.1), None);
    }

    #[test]
    fn it_finds_what_trying_every_triangle_finds_in_memory_and_on_disk() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32());
        let spill = Spill::new(0, vec![std::env::temp_dir()]);
        for count in [1, 2, 7, 40] {
            let meshlet = |_| {
                let corner = 10.0 * vector();
                let vertices = (0..30).map(|_| Vertex { position: corner + vector(), ..Vertex::zeroed() }).collect();
                let triangles = (0..28).map(|first| [first, first + 1, first + 2]).collect();
                Meshlet { vertices, triangles, ..Meshlet::default() }
            };
            let meshlets: Vec<_> = (0..count).map(meshlet).collect();
            let shapes = [None, Some(&spill.shelf)].map(|file| SourceShape::of(&meshlets, file).unwrap());
            for point in (0..100).map(|_| Vec3A::from(11.0 * vector())) {
                let all = meshlets.iter().flat_map(Meshlet::corners).map(|corners| squared_distance(point, corners));
                let distance = all.fold(f32::MAX, f32::min).sqrt();
                for shape in &shapes {
                    let found = [0.0, 0.99, 1.01].map(|share| shape.distance_beyond(point, share * distance));
                    assert_eq!(found, [Some(distance), Some(distance), None]);
                }
            }
        }
    }
}
