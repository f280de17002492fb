//! Finds the points at which a level's clusters meet, and from those the borders between its groups.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{compact::CompactMeshlet, lineage::LiveCluster};

/// For each point of a mesh, the first and the last cluster at it. A level touches only its own points.
pub(super) struct Sharing(Vec<[AtomicU32; 2]>);

/// In place of the last cluster: the point is in more than one group.
const LOCKED: u32 = u32::MAX;

/// Room for a cluster's neighbours, and for those that it gains as its group starts to grow, which one thread does.
const USUAL_LINKS: usize = 16;

impl Sharing {
    pub fn new(points: usize) -> Self {
        Self((0..points).into_par_iter().map(|_| Default::default()).collect())
    }

    /// For points whose locks are known already.
    pub fn with_locks(are_locked: impl Iterator<Item = bool>) -> Self {
        Self(are_locked.map(|is_locked| [0, if is_locked { LOCKED } else { 0 }].map(AtomicU32::new)).collect())
    }

    /// For each cluster, the others that it touches, and at how many vertices.
    pub fn neighbours(&self, clusters: &[LiveCluster<CompactMeshlet>]) -> Vec<Vec<(u32, u32)>> {
        // Any cluster at the point will do for a start; then only those on a border need a read-modify-write.
        self.visit(clusters, |cluster, ends| ends.iter().for_each(|end| end.store(cluster, Relaxed)));
        self.visit(clusters, |cluster, [first, last]| {
            if cluster < first.load(Relaxed) {
                first.fetch_min(cluster, Relaxed);
            }
            if cluster > last.load(Relaxed) {
                last.fetch_max(cluster, Relaxed);
            }
        });
        let neighbours_of = |others: &mut Vec<u32>, (index, cluster): (usize, &LiveCluster<CompactMeshlet>)| {
            let ends = cluster.meshlet.points().flat_map(|point| &self.0[point as usize]);
            others.clear();
            others.extend(ends.map(|end| end.load(Relaxed)).filter(|&end| end != index as u32));
            others.sort_unstable();
            let mut links = Vec::with_capacity(USUAL_LINKS);
            links.extend(others.chunk_by(u32::eq).map(|same| (same[0], same.len() as u32)));
            links
        };
        clusters.par_iter().enumerate().map_init(Vec::new, neighbours_of).collect()
    }

    /// Locks the points that groups share. Follows [`Sharing::neighbours`] of the same clusters.
    pub fn lock_borders(&self, clusters: &[LiveCluster<CompactMeshlet>], group_of: &[u32]) {
        self.visit(clusters, |cluster, [first, last]| {
            if group_of[cluster as usize] != group_of[first.load(Relaxed) as usize] {
                last.store(LOCKED, Relaxed);
            }
        });
    }

    pub fn is_locked(&self, point: u32) -> bool {
        self.0[point as usize][1].load(Relaxed) == LOCKED
    }

    fn visit(&self, clusters: &[LiveCluster<CompactMeshlet>], action: impl Fn(u32, &[AtomicU32; 2]) + Sync) {
        clusters.par_iter().enumerate().with_min_len(32).for_each(|(index, cluster)| {
            cluster.meshlet.points().for_each(|point| action(index as u32, &self.0[point as usize]));
        });
    }
}
