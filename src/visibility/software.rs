//! The software rasterizer's passes: small triangles a thread each, then large ones in tiles or segments.

use std::sync::Arc;

use super::{group::ViewGroup, layout::*, shaders::*};
use crate::{
    Result,
    gpu::{Commands, Interface, PipelineLayout, Pipelines, Specialization},
    resident::{
        Features,
        layout::{SceneBinding, SceneConstant},
    },
};

/// A dispatch over one queue. Its pipeline has the code for just what can be in that queue, since the registers of an
/// alpha test or a splat would slow all the rest. But in a light pass one more dispatch costs more than those do.
#[derive(Clone, Copy)]
pub(super) struct Batch {
    queue: Queue,
    has_masks: bool,
    has_splats: bool,
}

impl Batch {
    fn constants(self, views: &ViewGroup) -> Specialization {
        views.plan.for_drawing(views.constants(), self.has_masks).with(SceneConstant::Splats, self.has_splats)
    }

    fn push(self, views: &ViewGroup, pass: Pass) -> PassPush {
        PassPush { queue: self.queue as u32, ..views.push_for(pass) }
    }
}

pub(super) const SMALL_TRIANGLES: Interface = Interface {
    shaders: &[RASTER_SOFTWARE_COMP, RASTER_SPLATS_COMP, REFERENCE_SOFTWARE_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::Poses,
        &SceneBinding::Meshes,
        &SceneBinding::Materials,
        &SceneBinding::Pool,
        &SceneBinding::TileTable,
        &SceneBinding::Samplers,
        &SceneBinding::Textures,
        &ViewBinding::Frame,
        &ViewBinding::VisibleQueue,
    ],
    writes: &[
        &SceneBinding::TileRequests,
        &ViewBinding::PageMasks,
        &ViewBinding::Pixels,
        &ViewBinding::Overdraw,
        &ViewBinding::Scratch,
        &ViewBinding::LargeQueue,
        &ViewBinding::BinQueue,
    ],
};

/// Draws the small triangles and splats of the software clusters, and queues the large ones.
pub(super) struct SmallTriangles(Pipelines);

impl SmallTriangles {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &SMALL_TRIANGLES))
    }

    /// One for each queue that `queueFor` in `clusters.comp` may have chosen.
    pub fn batches(views: &ViewGroup, pass: Pass) -> Vec<Batch> {
        let Features { masks, splats, .. } = views.options().scene.features;
        let batch = |queue, has_masks, has_splats| Batch { queue, has_masks, has_splats };
        if views.options().variant.reference.software {
            return vec![batch(Queue::Software, masks, splats)];
        }
        let is_light = views.is_light(pass);
        let batches = [
            Some(batch(Queue::Software, masks && is_light, false)),
            views.plan.packs_tiny_clusters().then_some(batch(Queue::SoftwareTiny, masks, splats)),
            (masks && !is_light).then_some(batch(Queue::SoftwareMasked, true, false)),
            splats.then_some(batch(Queue::SoftwareSplats, false, true)),
        ];
        batches.into_iter().flatten().collect()
    }

    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass, batch: Batch) -> Result<()> {
        // As one subgroup, no thread waits at a barrier for another's triangles, so that gets the most done. A thread
        // for each triangle gets one cluster done soonest, and hides a mask's waits for its texture.
        let one_subgroup = cmd.gpu.adapter().limits.subgroup_size.clamp(32, 64);
        let (shader, threads, clusters_a_group) = match batch.queue {
            _ if views.options().variant.reference.software => (REFERENCE_SOFTWARE_COMP, MAX_CLUSTER_THREADS, 1),
            Queue::SoftwareSplats => (RASTER_SPLATS_COMP, MAX_CLUSTER_THREADS / 2, 1),
            Queue::SoftwareTiny => (RASTER_SOFTWARE_COMP, one_subgroup, TINY_CLUSTERS),
            _ if batch.has_masks || views.is_light(pass) => (RASTER_SOFTWARE_COMP, MAX_CLUSTER_THREADS, 1),
            _ => (RASTER_SOFTWARE_COMP, one_subgroup, 1),
        };
        let constants = (batch.constants(views))
            .with(ViewConstant::SoftwareGroupSize, threads)
            .with(ViewConstant::ClustersAGroup, clusters_a_group);
        self.0.bind_compute(cmd, shader, constants, &batch.push(views, pass))?;
        views.dispatch_over(cmd, pass, batch.queue);
        Ok(())
    }
}

pub(super) const LARGE_TRIANGLES: Interface = Interface {
    shaders: &[RASTER_TILES_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::Poses,
        &SceneBinding::Meshes,
        &SceneBinding::Materials,
        &SceneBinding::Pool,
        &SceneBinding::TileTable,
        &SceneBinding::Samplers,
        &SceneBinding::Textures,
        &ViewBinding::Frame,
        &ViewBinding::Scratch,
        &ViewBinding::VisibleQueue,
        &ViewBinding::LargeQueue,
        &ViewBinding::BinQueue,
        &ViewBinding::Hzb,
    ],
    writes: &[&SceneBinding::TileRequests, &ViewBinding::PageMasks, &ViewBinding::Pixels, &ViewBinding::Overdraw],
};

/// Draws what [`SmallTriangles`] has queued.
pub(super) struct LargeTriangles(Pipelines);

impl LargeTriangles {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &LARGE_TRIANGLES))
    }

    /// One for each queue that `queueBins` may have been given.
    pub fn batches(views: &ViewGroup, pass: Pass) -> Vec<Batch> {
        let Features { masks, splats, .. } = views.options().scene.features;
        let mixed = Batch { queue: Queue::Bins, has_masks: masks, has_splats: splats };
        if views.is_light(pass) || !(masks || splats) {
            return vec![mixed];
        }
        vec![Batch { has_masks: false, has_splats: false, ..mixed }, Batch { queue: Queue::CostlyBins, ..mixed }]
    }

    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass, batch: Batch) -> Result<()> {
        self.0.bind_compute(cmd, RASTER_TILES_COMP, batch.constants(views), &batch.push(views, pass))?;
        views.dispatch_over(cmd, pass, batch.queue);
        Ok(())
    }
}
