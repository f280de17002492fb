//! Keeps the pages that the view needs in a pool, which grows with that need up to a limit.
//!
//! Shaders say which groups they want. The host reads that a few frames later, and never waits for it. Uploads
//! are recorded behind a barrier on all earlier frames, so no page is overwritten while a frame can read it.

pub(crate) mod layout;
mod policy;
mod pool;
mod pool_buffer;
mod residency;
mod tables;

use std::{collections::BTreeMap, sync::Arc};

use ash::vk;
use serde::{Deserialize, Serialize};

pub use self::pool_buffer::LARGEST_DEFAULT_POOL;
use self::{
    policy::{Move, Policy},
    pool::{PAGE_LEAD_BYTES, bytes_of, units_of_page},
    pool_buffer::{PoolBuffer, pool_limit, too_small},
    tables::{Ranges, Tables},
};
use super::{
    loader::{Loader, Workers},
    textures::TextureStreaming,
};
use crate::{
    Result,
    asset::{BakedMesh, MAX_PAGE_BYTES},
    gpu::{Buffer, Commands, Gpu},
};

const UPLOAD_BYTES_A_FRAME: usize = 8 << 20;
/// Enough to fill the next frame's budget while this one's is uploaded.
const MOST_LOADS: usize = 2 * UPLOAD_BYTES_A_FRAME / MAX_PAGE_BYTES;

/// Where streaming stood once a frame's requests had been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streaming {
    /// No page or tile is on its way: drawing the same view again would give the same picture.
    pub is_settled: bool,
    /// The page pool cannot hold all that the view wants, so the picture is coarser than was asked.
    pub is_pool_short: bool,
    /// The size that the pool has grown to.
    pub pool_bytes: u64,
    /// The most that it may grow to.
    #[serde(default)]
    pub pool_limit_bytes: u64,
    /// How much of it is taken.
    pub used_bytes: u64,
    /// Uploaded since the renderer was made.
    pub uploaded_bytes: u64,
    /// Pages evicted since then.
    pub evictions: u64,
    /// The same for textures, which have a pool of their own.
    #[serde(default)]
    pub textures: TextureStreaming,
}

/// A mesh that is to be entered.
pub(crate) struct NewMesh<'a> {
    /// In the scene.
    pub index: u32,
    pub mesh: &'a Arc<BakedMesh>,
    pub first_material: u32,
}

struct StreamedMesh {
    mesh: Arc<BakedMesh>,
    ranges: Ranges,
}

pub(crate) struct Streamer {
    pub tables: Tables,
    pub pool: PoolBuffer,
    /// For each group, what the shaders ask for in this frame.
    pub feedback: Buffer,
    limit_bytes: u64,
    policy: Policy,
    loader: Loader<Vec<u32>>,
    /// By the scene's mesh index.
    entries: BTreeMap<u32, StreamedMesh>,
    /// The mesh index, by first page.
    owners: BTreeMap<u32, u32>,
    /// Counts the changes of residency, to tell whether a frame saw the latest.
    version: u64,
    uploaded_bytes: u64,
    evictions: u64,
}

impl Streamer {
    pub(super) fn new(gpu: &Gpu, pool_bytes: Option<u64>, workers: Workers) -> Result<Self> {
        let limit_bytes = pool_limit(gpu, pool_bytes)?;
        let policy = Policy::new(limit_bytes);
        Ok(Self {
            tables: Tables::new(gpu)?,
            pool: PoolBuffer::new(gpu, policy.pool.size())?,
            feedback: Buffer::storage::<f32>(gpu, "feedback", 1)?,
            limit_bytes,
            policy,
            loader: Loader::new(workers),
            entries: BTreeMap::new(),
            owners: BTreeMap::new(),
            version: 0,
            uploaded_bytes: 0,
            evictions: 0,
        })
    }

    /// Takes effect with the next frame. A limit that cannot hold the root pages of `meshes` is refused.
    pub fn set_limit<'a>(
        &mut self,
        gpu: &Gpu,
        pool_bytes: Option<u64>,
        meshes: impl Iterator<Item = &'a BakedMesh>,
    ) -> Result<()> {
        let limit_bytes = pool_limit(gpu, pool_bytes)?;
        let roots = meshes.flat_map(|mesh| &mesh.pages[..mesh.root_pages as usize]);
        if roots.map(|page| bytes_of(units_of_page(page.bytes, true))).sum::<u64>() > limit_bytes {
            return Err(too_small(limit_bytes));
        }
        self.limit_bytes = limit_bytes;
        self.policy.pool.set_limit(limit_bytes);
        Ok(())
    }

    /// Enters meshes, and uploads their root pages at once.
    pub fn add_meshes<'a>(&mut self, cmd: &mut Commands, meshes: impl Iterator<Item = NewMesh<'a>>) -> Result<()> {
        // All are entered and placed first, so that the pool grows once.
        let mut roots = Vec::new();
        for NewMesh { index, mesh, first_material } in meshes {
            let ranges = self.tables.add(index, mesh, first_material);
            self.policy.residency.add(&mesh.groups, ranges.groups.start, ranges.pages.clone());
            for (in_mesh, (page, stored)) in (0..).zip(ranges.pages.clone().zip(&mesh.pages)) {
                let is_root = in_mesh < mesh.root_pages;
                self.policy.add_page(page, stored.bytes, is_root);
                roots.extend(is_root.then_some((page, mesh, in_mesh)));
            }
            self.owners.insert(ranges.pages.start, index);
            self.entries.insert(index, StreamedMesh { mesh: mesh.clone(), ranges });
        }
        roots.iter().try_for_each(|&(page, ..)| self.place_root(cmd, page))?;
        // Before any is written: no barrier would keep a later copy of the pool behind that.
        self.resize_pool(cmd)?;
        for (page, mesh, in_mesh) in roots {
            let words = mesh.read_page(in_mesh)?;
            cmd.load(&self.pool.buffer, self.offset_of(page), bytemuck::cast_slice(&words))?;
            self.mark_uploaded(page, &words);
        }
        Ok(())
    }

    /// The scene's indices of the meshes that have been entered.
    pub fn mesh_indices(&self) -> impl Iterator<Item = u32> {
        self.entries.keys().copied()
    }

    pub fn remove_mesh(&mut self, index: u32) {
        let Some(StreamedMesh { ranges, .. }) = self.entries.remove(&index) else { return };
        self.owners.remove(&ranges.pages.start);
        for page in ranges.pages.clone() {
            self.policy.remove_page(page);
            self.loader.cancel(page);
        }
        self.policy.residency.remove(ranges.groups.clone(), ranges.pages.clone());
        self.tables.remove(ranges);
    }

    /// Uploads the pages that have arrived, within a budget, and clears the feedback.
    pub fn upload(&mut self, cmd: &mut Commands) -> Result<()> {
        self.resize_pool(cmd)?;
        let budget_end = self.uploaded_bytes + (UPLOAD_BYTES_A_FRAME - MAX_PAGE_BYTES) as u64;
        while self.uploaded_bytes <= budget_end
            && let Some((page, words)) = self.loader.take()
        {
            let words = words?;
            cmd.upload(&self.pool.buffer, self.offset_of(page), bytemuck::cast_slice(&words))?;
            self.mark_uploaded(page, &words);
        }
        self.version += u64::from(self.tables.upload(cmd, &mut self.policy.residency)?);
        if self.feedback.capacity::<f32>() < self.tables.group_states.len() {
            cmd.replace(
                &mut self.feedback,
                Buffer::storage::<f32>(cmd.gpu, "feedback", self.tables.group_states.len())?,
            );
        }
        cmd.zero(&self.feedback);
        Ok(())
    }

    /// Names the residency that a frame recorded now would see.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The camera, the scene or the settings have changed.
    pub fn start_view(&mut self) {
        self.policy.start_view();
    }

    /// Acts on the feedback of a frame that saw the residency `version`. The report is of pages alone.
    pub fn take_requests(&mut self, feedback: &[f32], version: u64) -> Streaming {
        let requests = &feedback[..feedback.len().min(self.tables.group_states.len())];
        let plan = self.policy.plan(requests, MOST_LOADS - self.loader.awaited());
        for page in plan.loads {
            let (&first_page, owner) = self.owners.range(..=page).next_back().expect("every page has a mesh");
            let mesh = self.entries[owner].mesh.clone();
            self.loader.start(page, move || mesh.read_page(page - first_page));
        }
        self.evictions += u64::from(plan.evictions);
        Streaming {
            is_settled: version == self.version && self.loader.awaited() == 0 && plan.evictions == 0,
            is_pool_short: plan.is_pool_short,
            pool_bytes: bytes_of(self.policy.pool.size()),
            pool_limit_bytes: self.limit_bytes,
            used_bytes: bytes_of(self.policy.pool.used()),
            uploaded_bytes: self.uploaded_bytes,
            evictions: self.evictions,
            textures: TextureStreaming::default(),
        }
    }

    /// Blocks until the pages on their way are ready to upload.
    pub fn wait_for_pages(&mut self) {
        self.loader.wait();
    }

    /// Nodes on the longest path through any mesh's hierarchy.
    pub fn depth(&self) -> u32 {
        self.entries.values().map(|entry| entry.mesh.depth).max().unwrap_or(0)
    }

    pub fn most_leaves(&self) -> u32 {
        self.entries.values().map(|entry| entry.ranges.leaves.len() as u32).max().unwrap_or(0)
    }

    /// Follows a lowered limit or a scene that has lost most of its pages, or else makes room for new places.
    fn resize_pool(&mut self, cmd: &mut Commands) -> Result<()> {
        let size = self.policy.pool.size();
        if let Some(smaller) = self.policy.pool.smaller_size() {
            self.repack_pool(cmd, smaller)
        } else if bytes_of(size) > self.pool.buffer.bytes() {
            self.pool.resize(cmd, size, &[vk::BufferCopy::default().size(self.pool.buffer.bytes())])
        } else {
            Ok(())
        }
    }

    /// Moves the pages that fit, with no holes between them, into a new pool of `size` units.
    fn repack_pool(&mut self, cmd: &mut Commands, size: u32) -> Result<()> {
        if self.policy.pool.used() > size {
            self.cancel_loads();
        }
        let moves = self.policy.repack(size, &mut self.evictions).ok_or_else(|| too_small(self.limit_bytes))?;
        let mut regions = Vec::with_capacity(moves.len());
        for Move { page, from, to } in moves {
            self.tables.set_place(page, to);
            let size = bytes_of(from.end - from.start);
            regions.push(vk::BufferCopy { src_offset: bytes_of(from.start), dst_offset: bytes_of(to), size });
        }
        self.pool.resize(cmd, size, &regions)
    }

    /// At the pool's limit, loaded pages give way first, then those on their way, then the holes between roots.
    fn place_root(&mut self, cmd: &mut Commands, page: u32) -> Result<()> {
        if self.policy.place_root(page) {
            return Ok(());
        }
        self.cancel_loads();
        if self.policy.place_root(page) {
            return Ok(());
        }
        self.repack_pool(cmd, self.policy.pool.size())?;
        if self.policy.place_root(page) { Ok(()) } else { Err(too_small(self.limit_bytes)) }
    }

    fn offset_of(&self, page: u32) -> u64 {
        bytes_of(self.policy.place_of(page)) + u64::from(PAGE_LEAD_BYTES)
    }

    fn mark_uploaded(&mut self, page: u32, words: &[u32]) {
        self.tables.set_place(page, self.policy.place_of(page));
        self.policy.mark_loaded(page);
        self.uploaded_bytes += size_of_val(words) as u64;
    }

    /// Frees the room that is kept for pages on their way. The next frames will ask for those again.
    fn cancel_loads(&mut self) {
        self.loader.cancel_all().for_each(|page| self.policy.abandon(page));
    }
}
