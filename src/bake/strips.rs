//! Orders a cluster's triangles so that most follow a neighbour. Their vertices then differ little from one to the
//! next, and their indices fall into a few patterns, which is what lets a page compress.

use super::adjacency::Adjacency;

/// Marks a triangle that is in another cluster, or has its place already.
const NOT_WAITING: u8 = u8::MAX;

pub(super) struct StripMaker<'a> {
    adjacency: &'a Adjacency,
    /// For each triangle of the patch, its place in the order in which its cluster grew.
    ranks: Vec<u8>,
}

impl<'a> StripMaker<'a> {
    pub fn new(adjacency: &'a Adjacency, triangles: usize) -> Self {
        Self { adjacency, ranks: vec![NOT_WAITING; triangles] }
    }

    /// For each triangle, the half-edge by which its strip enters it. A strip goes on to the neighbour that the cluster
    /// took first, so it winds outwards from the seed.
    pub fn order(&mut self, cluster: &[u32]) -> Vec<u32> {
        cluster.iter().zip(0..).for_each(|(&triangle, rank)| self.ranks[triangle as usize] = rank);
        let mut entries = Vec::with_capacity(cluster.len());
        for &start in cluster {
            let mut entry = 3 * start;
            while self.rank(entry) != NOT_WAITING {
                entries.push(entry);
                self.ranks[entry as usize / 3] = NOT_WAITING;
                let exits = [0, 1, 2].map(|side| self.adjacency.across(entry - entry % 3 + side));
                entry = exits.into_iter().min_by_key(|&exit| self.rank(exit)).expect("there are three");
            }
        }
        entries
    }

    fn rank(&self, half_edge: u32) -> u8 {
        self.ranks[half_edge as usize / 3]
    }
}
