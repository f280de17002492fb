//! Keeps a level's clusters on the disk, and brings in one group for each thread.

use rayon::prelude::*;

use super::stored::{self, PointFacts, StoredMeshlet};
use crate::{
    Result,
    bake::{
        context::MeshContext,
        keeper::{Encoded, Keeper, Neighbours},
        lineage::LiveCluster,
        patch::Meshlet,
        sharing::Sharing,
    },
    spill::{ScratchFile, Spill, SpilledBytes},
};

/// Clusters whose points are read side by side.
const BLOCK_CLUSTERS: usize = 4096;

pub(in crate::bake) struct DiskKeeper<'a> {
    /// It knows no points.
    context: &'a MeshContext<'a>,
    point_count: usize,
    island_areas: Vec<f32>,
    spill: &'a Spill,
    finished: ScratchFile,
    shapes: ScratchFile,
}

pub(in crate::bake) struct DiskLevel {
    /// A bit for each point.
    locks: Vec<u8>,
    /// For the next level's meshlets.
    scratch: ScratchFile,
}

/// A point and a cluster that has a vertex there, in one number that sorts quickly.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Touch(u64);

impl Touch {
    fn new(point: u32, cluster: u32) -> Self {
        Self((u64::from(point) << u32::BITS) | u64::from(cluster))
    }

    fn point(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    fn cluster(self) -> u32 {
        self.0 as u32
    }
}

impl<'a> DiskKeeper<'a> {
    pub fn new(context: &'a MeshContext, point_count: usize, island_areas: Vec<f32>, spill: &'a Spill) -> Self {
        Self { context, point_count, island_areas, spill, finished: spill.scratch(), shapes: spill.scratch() }
    }

    /// Visits each point at which clusters meet. Each pass over the clusters takes as many of the points as fit.
    fn for_each_meeting(&self, clusters: &[LiveCluster<StoredMeshlet>], mut visit: impl FnMut(&[Touch])) -> Result<()> {
        let vertices: usize = clusters.iter().map(|cluster| cluster.meshlet.vertex_count()).sum();
        let passes = vertices.div_ceil(self.spill.items_at_once(2 * size_of::<Touch>())) as u32;
        for pass in 0..passes {
            let of_cluster = |(index, cluster): (usize, &LiveCluster<StoredMeshlet>)| {
                let points = cluster.meshlet.facts()?.into_iter().map(|facts| facts.id);
                Ok(points.filter(|point| point % passes == pass).map(|point| Touch::new(point, index as u32)).collect())
            };
            let mut touches = Vec::new();
            for first in (0..clusters.len()).step_by(BLOCK_CLUSTERS) {
                let block = clusters.par_iter().enumerate().skip(first).take(BLOCK_CLUSTERS);
                touches.extend(block.map(of_cluster).collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten());
            }
            touches.par_sort_unstable();
            let points = touches.chunk_by(|a, b| a.point() == b.point());
            points.filter(|same| same[0] != same[same.len() - 1]).for_each(&mut visit);
        }
        Ok(())
    }
}

impl Keeper for DiskKeeper<'_> {
    type Meshlet = StoredMeshlet;
    type Finished = SpilledBytes;
    type Level = DiskLevel;

    /// As in memory, a vertex counts for the first and the last cluster at its point.
    fn neighbours(&self, clusters: &[LiveCluster<StoredMeshlet>]) -> Result<Neighbours> {
        let mut neighbours: Neighbours = vec![Vec::new(); clusters.len()];
        self.for_each_meeting(clusters, |touches| {
            for own in touches.iter().map(|touch| touch.cluster()) {
                let links = &mut neighbours[own as usize];
                let ends = [touches[0], touches[touches.len() - 1]].map(Touch::cluster);
                for other in ends.into_iter().filter(|&other| other != own) {
                    match links.iter_mut().find(|link| link.0 == other) {
                        Some(link) => link.1 += 1,
                        None => links.push((other, 1)),
                    }
                }
            }
        })?;
        Ok(neighbours)
    }

    fn lock_borders(&self, clusters: &[LiveCluster<StoredMeshlet>], group_of: &[u32]) -> Result<DiskLevel> {
        let mut locks = vec![0; self.point_count.div_ceil(8)];
        self.for_each_meeting(clusters, |touches| {
            let group = |touch: &Touch| group_of[touch.cluster() as usize];
            if touches.iter().any(|touch| group(touch) != group(&touches[0])) {
                locks[touches[0].point() / 8] |= 1 << (touches[0].point() % 8);
            }
        })?;
        Ok(DiskLevel { locks, scratch: self.spill.scratch() })
    }

    /// The group becomes a small mesh, with its own numbers for its points and its own tables of them.
    fn work_on<T>(
        &self,
        level: &DiskLevel,
        meshlets: Vec<StoredMeshlet>,
        work: impl FnOnce(Vec<Meshlet>, &MeshContext) -> Result<(Encoded, Vec<Meshlet>, T)>,
    ) -> Result<(SpilledBytes, Vec<StoredMeshlet>, T)> {
        let (mut meshlets, of_vertices): (Vec<_>, Vec<_>) =
            meshlets.iter().map(StoredMeshlet::load).collect::<Result<_>>()?;
        let mut by_point: Vec<_> = of_vertices
            .into_iter()
            .flatten()
            .zip(meshlets.iter_mut().flat_map(|it: &mut Meshlet| &mut it.vertices))
            .collect();
        by_point.sort_unstable_by_key(|(facts, _)| facts.id);
        let mut points: Vec<PointFacts> = Vec::new();
        for same in by_point.chunk_by_mut(|a, b| a.0.id == b.0.id) {
            same.iter_mut().for_each(|(_, vertex)| vertex.point = points.len() as u32);
            points.push(same[0].0);
        }
        let is_locked = |facts: &PointFacts| level.locks[facts.id as usize / 8] & (1 << (facts.id % 8)) != 0;
        let context = MeshContext {
            palette: self.context.palette.clone(),
            supports: None,
            sharing: Sharing::with_locks(points.iter().map(is_locked)),
            clearances: points.iter().map(|facts| facts.clearance).collect(),
            island_areas: points.iter().map(|facts| self.island_areas[facts.island as usize]).collect(),
            skin: None,
            ..*self.context
        };

        let (encoded, coarser, rest) = work(meshlets, &context)?;
        let facts = |point: u32| PointFacts { clearance: context.clearances.get(point), ..points[point as usize] };
        let coarser = coarser.into_iter().map(|meshlet| StoredMeshlet::new(meshlet, facts, &level.scratch));
        Ok((stored::store_group(&encoded, &self.finished)?, coarser.collect::<Result<_>>()?, rest))
    }

    fn fetch(finished: SpilledBytes) -> Result<Encoded> {
        stored::load_group(&finished)
    }

    fn shape_file(&self) -> Option<&ScratchFile> {
        Some(&self.shapes)
    }
}
