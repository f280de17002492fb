//! Keeps the pages that the view needs in a pool of fixed size.
//!
//! Shaders say which groups they want. The host reads that a few frames later, and never waits for it. Uploads
//! are recorded behind a barrier on all earlier frames, so no page is overwritten while a frame can read it.

pub(crate) mod layout;
mod loader;
mod policy;
mod residency;
mod tables;

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use self::{
    loader::Loader,
    policy::{PAGE_LEAD_BYTES, Policy, UNIT_BYTES},
    tables::{Ranges, Tables},
};
use crate::{
    Error, Result,
    asset::{BakedMesh, MAX_PAGE_BYTES},
    gpu::{Buffer, Commands, Gpu},
};

const UPLOAD_BYTES_A_FRAME: usize = 8 << 20;
/// Enough to fill the next frame's budget while this one's is uploaded.
const MOST_LOADS: usize = 2 * UPLOAD_BYTES_A_FRAME / MAX_PAGE_BYTES;
const LARGEST_DEFAULT_POOL: u64 = 2 << 30;

/// Where streaming stood once a frame's requests had been heard.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streaming {
    /// Nothing is on its way: drawing the same view again would give the same picture.
    pub is_settled: bool,
    /// The pool cannot hold all that the view wants, so the picture is coarser than was asked.
    pub is_pool_short: bool,
    /// The pool's size.
    pub pool_bytes: u64,
    /// How much of it is taken.
    pub used_bytes: u64,
    /// Uploaded since the renderer was made.
    pub uploaded_bytes: u64,
    /// Pages evicted since then.
    pub evictions: u64,
}

struct Entry {
    mesh: Arc<BakedMesh>,
    ranges: Ranges,
}

pub(crate) struct Streamer {
    pub tables: Tables,
    pub pool: Buffer,
    /// For each group, what the shaders ask for in this frame.
    pub feedback: Buffer,
    policy: Policy,
    loader: Loader,
    /// By the scene's mesh index.
    entries: BTreeMap<u32, Entry>,
    /// The mesh index, by first page.
    owners: BTreeMap<u32, u32>,
    /// Counts the changes of residency, to tell whether a frame saw the latest.
    version: u64,
    uploaded_bytes: u64,
    evictions: u64,
}

impl Streamer {
    pub fn new(gpu: &Gpu, pool_bytes: Option<u64>) -> Result<Self> {
        let limits = gpu.adapter().limits;
        let default = (limits.memory_bytes / 8).min(limits.storage_buffer_bytes).min(LARGEST_DEFAULT_POOL);
        let pool_bytes = pool_bytes.unwrap_or(default).max(UNIT_BYTES.into());
        Ok(Self {
            tables: Tables::new(gpu)?,
            pool: Buffer::storage::<u32>(gpu, "page pool", (pool_bytes / 4) as usize)?,
            feedback: Buffer::storage::<f32>(gpu, "feedback", 1)?,
            policy: Policy::new(pool_bytes),
            loader: Loader::new()?,
            entries: BTreeMap::new(),
            owners: BTreeMap::new(),
            version: 0,
            uploaded_bytes: 0,
            evictions: 0,
        })
    }

    /// Enters a mesh, and uploads its root pages at once.
    pub fn add_mesh(
        &mut self,
        cmd: &mut Commands,
        index: u32,
        mesh: &Arc<BakedMesh>,
        first_material: u32,
    ) -> Result<()> {
        // The room kept for pages on their way may be needed. The next frames will ask for those again.
        self.loader.cancel_all().for_each(|page| self.policy.abandon(page));
        let ranges = self.tables.add(index, mesh, first_material);
        self.policy.residency.add(&mesh.groups, ranges.groups.start, ranges.pages.clone());
        for (in_mesh, (page, stored)) in (0..).zip(ranges.pages.clone().zip(&mesh.pages)) {
            let is_root = in_mesh < mesh.root_pages;
            self.policy.add_page(page, stored.bytes, is_root);
            if is_root && !self.policy.place_root(page) {
                let mib = self.pool.bytes() as f64 / f64::from(1 << 20);
                return Err(Error::Invalid(format!("a page pool of {mib:.2} MiB cannot hold the scene's root pages")));
            }
            if is_root {
                self.upload_page(cmd, page, &mesh.read_page(in_mesh)?)?;
            }
        }
        self.owners.insert(ranges.pages.start, index);
        self.entries.insert(index, Entry { mesh: mesh.clone(), ranges });
        Ok(())
    }

    pub fn remove_mesh(&mut self, index: u32) {
        let Some(Entry { ranges, .. }) = self.entries.remove(&index) else { return };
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
        let budget_end = self.uploaded_bytes + (UPLOAD_BYTES_A_FRAME - MAX_PAGE_BYTES) as u64;
        while self.uploaded_bytes <= budget_end
            && let Some(arrival) = self.loader.take()
        {
            self.upload_page(cmd, arrival.page, &arrival.words?)?;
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

    /// Acts on the feedback of a frame that saw the residency `version`.
    pub fn hear(&mut self, feedback: &[f32], version: u64) -> Streaming {
        let requests = &feedback[..feedback.len().min(self.tables.group_states.len())];
        let plan = self.policy.plan(requests, MOST_LOADS - self.loader.awaited());
        for page in plan.loads {
            let (&first_page, owner) = self.owners.range(..=page).next_back().expect("every page has a mesh");
            self.loader.start(page, self.entries[owner].mesh.clone(), page - first_page);
        }
        self.evictions += u64::from(plan.evictions);
        Streaming {
            is_settled: version == self.version && self.loader.awaited() == 0 && plan.evictions == 0,
            is_pool_short: plan.is_pool_short,
            pool_bytes: self.pool.bytes(),
            used_bytes: self.policy.used_bytes(),
            uploaded_bytes: self.uploaded_bytes,
            evictions: self.evictions,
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

    fn upload_page(&mut self, cmd: &mut Commands, page: u32, words: &[u32]) -> Result<()> {
        let place = self.policy.place_of(page);
        cmd.upload(
            &self.pool,
            u64::from(place) * u64::from(UNIT_BYTES) + u64::from(PAGE_LEAD_BYTES),
            bytemuck::cast_slice(words),
        )?;
        self.tables.pages.set(page, place + 1);
        self.policy.mark_loaded(page);
        self.uploaded_bytes += size_of_val(words) as u64;
        Ok(())
    }
}
