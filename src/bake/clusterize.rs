//! Cuts a surface into clusters by region growing: each starts at a seed, and takes the neighbour that is nearest to
//! its centre until it is full. Round clusters have the fewest vertices, the tightest bounds and the shortest borders.
//!
//! Each seed borders a finished cluster, as far from the middle as can be. So the clusters eat inwards from the rim,
//! and what is left stays in one piece instead of falling into scraps.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec3A;

use super::adjacency::Adjacency;
use crate::asset::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};

/// A cluster with fewer triangles takes more even if they lie apart from it.
const MIN_CLUSTER_TRIANGLES: usize = 44;
/// A cluster's centre is first found at this size, and again whenever it has gained so many more triangles.
const FIRST_CENTRING: usize = 8;
const CENTRING_INTERVAL: usize = 32;
/// The centre is drawn back towards the seed by this share, so that the cluster fills the nook that it started in.
const SEED_PULL: f32 = 0.25;
/// A triangle that is one of the last two at a vertex counts with this share of its squared distance. Taking them
/// spares the next cluster that vertex.
const LAST_AT_VERTEX_SHARE: f32 = 0.4;

/// A triangle and its squared distance from somewhere, in one number that compares quickly. The nearest is greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(Reverse<u64>);

impl Candidate {
    fn new(triangle: u32, squared_distance: f32) -> Self {
        Self(Reverse((u64::from(squared_distance.to_bits()) << u32::BITS) | u64::from(triangle)))
    }

    fn triangle(self) -> u32 {
        self.0.0 as u32
    }

    fn squared_distance(self) -> f32 {
        f32::from_bits((self.0.0 >> u32::BITS) as u32)
    }
}

/// The cluster that is growing.
#[derive(Default)]
struct Region {
    /// From 1, so that a zero in any list of the [`Clusterizer`] is no region.
    number: u32,
    triangles: Vec<u32>,
    vertices: usize,
    center: Vec3A,
    next_centring: usize,
    /// Neighbours that bring no new vertex, or that would be left alone. They go first.
    urgent: Vec<u32>,
    frontier: BinaryHeap<Candidate>,
    /// They go last. A cluster that keeps to one face needs fewer vertices, and leaves its edges free to collapse.
    across_seams: BinaryHeap<Candidate>,
    /// What else is near, for when it has no neighbour left.
    nearby: BinaryHeap<Candidate>,
}

pub(super) struct Clusterizer<'a> {
    triangles: &'a [[u32; 3]],
    adjacency: &'a Adjacency,
    /// For each triangle: its centre, its area, and whether it waits for a cluster.
    centers: Vec<Vec3A>,
    areas: Vec<f32>,
    is_free: Vec<bool>,
    /// For each vertex: how many triangles at it are in no cluster, and the last region that used it.
    valences: Vec<u32>,
    users: Vec<u32>,
    region: Region,
}

impl<'a> Clusterizer<'a> {
    pub fn new(triangles: &'a [[u32; 3]], positions: &[Vec3A], adjacency: &'a Adjacency) -> Self {
        let corners = || triangles.iter().map(|triangle| triangle.map(|vertex| positions[vertex as usize]));
        let mut valences = vec![0; positions.len()];
        triangles.as_flattened().iter().for_each(|&vertex| valences[vertex as usize] += 1);
        Self {
            triangles,
            adjacency,
            centers: corners().map(|[a, b, c]| (a + b + c) / 3.0).collect(),
            areas: corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).collect(),
            is_free: vec![false; triangles.len()],
            valences,
            users: vec![0; positions.len()],
            region: Region::default(),
        }
    }

    /// Sorts some of the triangles into clusters. Each lists its own in the order in which it took them.
    pub fn clusters(&mut self, wanted: &[u32]) -> Vec<Vec<u32>> {
        wanted.iter().for_each(|&triangle| self.is_free[triangle as usize] = true);
        let middle = self.mean_center(wanted);
        // The square of about the width of a full cluster, which is as far as one reaches across a gap.
        let area: f32 = wanted.iter().map(|&triangle| self.areas[triangle as usize]).sum();
        let squared_reach = area / wanted.len() as f32 * MAX_CLUSTER_TRIANGLES as f32;

        let mut clusters = Vec::new();
        let mut rest = wanted.to_vec();
        let mut seeds = BinaryHeap::new();
        while let Some(seed) = self.next_seed(&mut seeds, &mut rest, middle) {
            self.grow(seed, &mut rest, squared_reach);
            let Region { urgent, frontier, across_seams, .. } = &self.region;
            let border = frontier.iter().chain(across_seams).map(|it| it.triangle()).chain(urgent.iter().copied());
            seeds.extend(border.filter(|&it| self.is_free[it as usize]).map(|it| Reverse(self.candidate(it, middle))));
            clusters.push(self.region.triangles.clone());
        }
        clusters
    }

    /// `rest` holds at least all the triangles that are free.
    fn next_seed(&self, seeds: &mut BinaryHeap<Reverse<Candidate>>, rest: &mut Vec<u32>, middle: Vec3A) -> Option<u32> {
        let mut bordering = std::iter::from_fn(|| seeds.pop()).map(|Reverse(seed)| seed.triangle());
        bordering
            .find(|&seed| self.is_free[seed as usize])
            .or_else(|| self.free_ones(rest, middle).min().map(Candidate::triangle))
    }

    fn grow(&mut self, seed: u32, rest: &mut Vec<u32>, squared_reach: f32) {
        self.region.restart(seed, self.centers[seed as usize]);
        while self.region.triangles.len() < MAX_CLUSTER_TRIANGLES
            && let Some(triangle) = self.next_neighbour().or_else(|| self.next_across_gap(rest, squared_reach))
        {
            let vertices = self.region.vertices + self.new_vertices(triangle);
            if vertices > MAX_CLUSTER_VERTICES {
                self.region.urgent.push(triangle);
                return;
            }
            self.region.vertices = vertices;
            self.take(triangle);
        }
    }

    fn next_neighbour(&mut self) -> Option<u32> {
        if self.region.triangles.len() >= self.region.next_centring {
            self.recenter();
        }
        let Region { urgent, frontier, across_seams, .. } = &mut self.region;
        std::iter::from_fn(|| {
            urgent.pop().or_else(|| frontier.pop().or_else(|| across_seams.pop()).map(Candidate::triangle))
        })
        .find(|&triangle| self.is_free[triangle as usize])
    }

    fn next_across_gap(&mut self, rest: &mut Vec<u32>, squared_reach: f32) -> Option<u32> {
        if self.region.nearby.is_empty() {
            self.region.nearby = self.nearest_free(rest, self.mean_center(&self.region.triangles));
        }
        let nearest =
            std::iter::from_fn(|| self.region.nearby.pop()).find(|it| self.is_free[it.triangle() as usize])?;
        let is_too_small = self.region.triangles.len() < MIN_CLUSTER_TRIANGLES;
        let touches = self.new_vertices(nearest.triangle()) < 3;
        (is_too_small || touches || nearest.squared_distance() <= squared_reach).then_some(nearest.triangle())
    }

    fn take(&mut self, triangle: u32) {
        self.region.triangles.push(triangle);
        self.is_free[triangle as usize] = false;
        for vertex in self.triangles[triangle as usize] {
            self.users[vertex as usize] = self.region.number;
            self.valences[vertex as usize] -= 1;
        }
        for neighbour in self.adjacency.neighbours(triangle) {
            if !self.is_free[neighbour as usize] {
                continue;
            }
            let new_vertices = self.new_vertices(neighbour);
            if new_vertices == 0 || self.is_alone(neighbour) {
                self.region.urgent.push(neighbour);
            } else if new_vertices == 1 {
                self.region.frontier.push(self.on_frontier(neighbour));
            } else {
                self.region.across_seams.push(self.candidate(neighbour, self.region.center));
            }
        }
    }

    fn recenter(&mut self) {
        let seed = self.centers[self.region.triangles[0] as usize];
        self.region.center = self.mean_center(&self.region.triangles).lerp(seed, SEED_PULL);
        self.region.next_centring = self.region.triangles.len() + CENTRING_INTERVAL;
        let Region { frontier, across_seams, center, .. } = &mut self.region;
        let (frontier, across_seams, center) = (std::mem::take(frontier), std::mem::take(across_seams), *center);
        self.region.frontier = self.measured_again(frontier, |triangle| self.on_frontier(triangle));
        self.region.across_seams = self.measured_again(across_seams, |triangle| self.candidate(triangle, center));
    }

    fn measured_again(&self, heap: BinaryHeap<Candidate>, measure: impl Fn(u32) -> Candidate) -> BinaryHeap<Candidate> {
        let mut all = heap.into_vec();
        all.retain(|it| self.is_free[it.triangle() as usize]);
        all.iter_mut().for_each(|it| *it = measure(it.triangle()));
        all.into()
    }

    /// With their distances from `place`. Those that are no longer free leave `rest`.
    fn free_ones(&self, rest: &mut Vec<u32>, place: Vec3A) -> impl Iterator<Item = Candidate> {
        rest.retain(|&triangle| self.is_free[triangle as usize]);
        rest.iter().map(move |&triangle| self.candidate(triangle, place))
    }

    /// Enough to fill a cluster.
    fn nearest_free(&self, rest: &mut Vec<u32>, place: Vec3A) -> BinaryHeap<Candidate> {
        let mut all: Vec<_> = self.free_ones(rest, place).collect();
        if all.len() > MAX_CLUSTER_TRIANGLES {
            all.select_nth_unstable_by_key(MAX_CLUSTER_TRIANGLES, |&it| Reverse(it));
            all.truncate(MAX_CLUSTER_TRIANGLES);
        }
        all.into()
    }

    fn candidate(&self, triangle: u32, place: Vec3A) -> Candidate {
        Candidate::new(triangle, self.centers[triangle as usize].distance_squared(place))
    }

    fn on_frontier(&self, triangle: u32) -> Candidate {
        let [a, b, c] = self.triangles[triangle as usize].map(|vertex| self.valences[vertex as usize]);
        let share = if a.min(b).min(c) <= 2 { LAST_AT_VERTEX_SHARE } else { 1.0 };
        Candidate::new(triangle, share * self.centers[triangle as usize].distance_squared(self.region.center))
    }

    fn mean_center(&self, triangles: &[u32]) -> Vec3A {
        triangles.iter().map(|&triangle| self.centers[triangle as usize]).sum::<Vec3A>() / triangles.len() as f32
    }

    fn new_vertices(&self, triangle: u32) -> usize {
        self.triangles[triangle as usize].iter().filter(|&&it| self.users[it as usize] != self.region.number).count()
    }

    fn is_alone(&self, triangle: u32) -> bool {
        self.adjacency.neighbours(triangle).iter().all(|&other| other == triangle || !self.is_free[other as usize])
    }
}

impl Region {
    /// It keeps the room in its lists.
    fn restart(&mut self, seed: u32, center: Vec3A) {
        self.number += 1;
        self.triangles.clear();
        self.vertices = 0;
        self.center = center;
        self.next_centring = FIRST_CENTRING;
        self.urgent.clear();
        self.urgent.push(seed);
        self.frontier.clear();
        self.across_seams.clear();
        self.nearby.clear();
    }
}
