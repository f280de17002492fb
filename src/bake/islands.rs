//! The connected pieces of a source mesh, by their area.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

pub(super) fn triangle_area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

/// A mesh has loose parts if it has this many islands, each with at most one part in as many of its area, ...
const LEAST_LOOSE_PARTS: usize = 20;
/// ... and together more than this share. The specks that float round a scan have less.
const LEAST_LOOSE_SHARE: f32 = 0.01;

/// In local units.
pub(super) struct Islands {
    /// For each vertex, that of its island.
    pub areas: Vec<f32>,
    /// The mean of the loose parts, if there are any.
    pub loose_part_area: Option<f32>,
}

impl Islands {
    pub fn new(triangles: &[[u32; 3]], positions: &[Vec3], points: &[u32]) -> Self {
        let forest = Forest(points.par_iter().map(|&point| AtomicU32::new(point)).collect());
        triangles.par_iter().with_min_len(1 << 12).for_each(|&[a, b, c]| {
            forest.join(a, b);
            forest.join(a, c);
        });
        let of_roots = areas_of_roots(&forest, triangles, positions);
        let areas = (0..points.len() as u32).into_par_iter().map(|it| of_roots[forest.root(it) as usize]).collect();

        let all: Vec<f32> = of_roots.into_par_iter().filter(|&area| area > 0.0).collect();
        let whole: f32 = all.iter().sum();
        let small = || all.iter().filter(|&&area| area * LEAST_LOOSE_PARTS as f32 <= whole);
        let (count, area) = (small().count(), small().sum::<f32>());
        let is_loose = count >= LEAST_LOOSE_PARTS && area > LEAST_LOOSE_SHARE * whole;
        Self { areas, loose_part_area: is_loose.then(|| area / count as f32) }
    }
}

/// For each vertex, the area of the island that it is the root of, or zero.
fn areas_of_roots(forest: &Forest, triangles: &[[u32; 3]], positions: &[Vec3]) -> Vec<f32> {
    // Fixed blocks, added in order, make the sums the same on any number of threads.
    let runs_of = |block: &[[u32; 3]]| {
        let mut runs: Vec<(u32, f32)> = Vec::new();
        for triangle in block {
            let island = forest.root(triangle[0]);
            let area = triangle_area(triangle.map(|vertex| positions[vertex as usize]));
            match runs.last_mut() {
                Some((last, sum)) if *last == island => *sum += area,
                _ => runs.push((island, area)),
            }
        }
        runs
    };
    let blocks: Vec<_> = triangles.par_chunks(1 << 14).map(runs_of).collect();
    let mut of_roots = vec![0f32; positions.len()];
    blocks.into_iter().flatten().for_each(|(island, area)| of_roots[island as usize] += area);
    of_roots
}

/// Disjoint sets that threads share. A parent is never greater than its child, so a set's root is its least member
/// in whatever order the joins came.
pub(super) struct Forest(Vec<AtomicU32>);

impl Forest {
    pub fn of_singles(count: usize) -> Self {
        Self((0..count as u32).map(AtomicU32::new).collect())
    }

    pub fn root(&self, mut member: u32) -> u32 {
        loop {
            let parent = self.0[member as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            self.0[member as usize].store(grandparent, Relaxed);
            member = grandparent;
        }
    }

    pub fn join(&self, a: u32, b: u32) {
        loop {
            let (a, b) = (self.root(a), self.root(b));
            let (least, greatest) = (a.min(b), a.max(b));
            if a == b || self.0[greatest as usize].compare_exchange(greatest, least, Relaxed, Relaxed).is_ok() {
                return;
            }
        }
    }
}
