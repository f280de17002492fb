//! Where a mesh's clusters are kept from one level to the next. The DAG is built in the same way wherever that is.

use super::{bounds::Aabb, compact::CompactMeshlet, context::MeshContext, lineage::LiveCluster, patch::Meshlet};
use crate::{Result, asset::fields::PackedCluster, spill::ScratchFile};

/// The clusters of a finished group.
pub(super) type Encoded = Vec<(PackedCluster, Aabb)>;

/// For each cluster, the others that it touches, and at how many vertices.
pub(super) type Neighbours = Vec<Vec<(u32, u32)>>;

/// What stands for a meshlet while it waits.
pub(super) trait KeptMeshlet: Send + Sync {
    fn triangle_count(&self) -> usize;
}

pub(super) trait Keeper: Sync {
    type Meshlet: KeptMeshlet;
    /// What stands for a finished group's clusters until the pages are filled.
    type Finished: Send;
    /// What the groups of one level share.
    type Level: Sync;

    fn neighbours(&self, clusters: &[LiveCluster<Self::Meshlet>]) -> Result<Neighbours>;

    /// Locks the points that groups share. Follows [`Keeper::neighbours`] of the same clusters.
    fn lock_borders(&self, clusters: &[LiveCluster<Self::Meshlet>], group_of: &[u32]) -> Result<Self::Level>;

    /// Hands one group's meshlets to `work`, and keeps what that makes: the group encoded, and the next level's meshlets.
    fn work_on<T>(
        &self,
        level: &Self::Level,
        meshlets: Vec<Self::Meshlet>,
        work: impl FnOnce(Vec<Meshlet>, &MeshContext) -> Result<(Encoded, Vec<Meshlet>, T)>,
    ) -> Result<(Self::Finished, Vec<Self::Meshlet>, T)>;

    fn fetch(finished: Self::Finished) -> Result<Encoded>;

    /// Where the source's shape waits, unless it may stay in memory.
    fn shape_file(&self) -> Option<&ScratchFile>;
}

/// In memory, meshlets only shed what they repeat.
impl Keeper for MeshContext<'_> {
    type Meshlet = CompactMeshlet;
    type Finished = Encoded;
    type Level = ();

    fn neighbours(&self, clusters: &[LiveCluster<CompactMeshlet>]) -> Result<Neighbours> {
        Ok(self.sharing.neighbours(clusters))
    }

    fn lock_borders(&self, clusters: &[LiveCluster<CompactMeshlet>], group_of: &[u32]) -> Result<()> {
        self.sharing.lock_borders(clusters, group_of);
        Ok(())
    }

    fn work_on<T>(
        &self,
        (): &(),
        meshlets: Vec<CompactMeshlet>,
        work: impl FnOnce(Vec<Meshlet>, &MeshContext) -> Result<(Encoded, Vec<Meshlet>, T)>,
    ) -> Result<(Encoded, Vec<CompactMeshlet>, T)> {
        let (encoded, coarser, rest) = work(meshlets.into_iter().map(CompactMeshlet::expand).collect(), self)?;
        Ok((encoded, coarser.into_iter().map(CompactMeshlet::new).collect(), rest))
    }

    fn fetch(finished: Encoded) -> Result<Encoded> {
        Ok(finished)
    }

    fn shape_file(&self) -> Option<&ScratchFile> {
        None
    }
}
