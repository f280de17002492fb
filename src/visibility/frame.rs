//! A frame of visibility: every pass and every barrier, in order. A barrier's name says what it orders.

use std::sync::Arc;

use super::{
    bindings::ViewBindings,
    cache::PageCache,
    cull::{ClusterCull, InstanceCull, NodeCull},
    group::ViewGroup,
    hardware::HardwareRaster,
    hzb::{HzbBuild, Reprojection},
    layout::{Pass, PassPush},
    plan::Occluders,
    software::{LargeTriangles, SmallTriangles},
    variant::Traversal,
};
use crate::{
    Result,
    gpu::{Commands, Gpu, PipelineLayout, barrier::*},
    resident::ResidentScene,
};

/// The next dispatch takes its size and its input from the one before.
const NEXT_DISPATCH: Access = INDIRECT_READ.and(COMPUTE_READ_WRITE);

/// The passes. They hold no state of any view, so they draw every group in turn.
pub struct Visibility {
    pub bindings: ViewBindings,
    layout: Arc<PipelineLayout>,
    cache: PageCache,
    instances: InstanceCull,
    nodes: NodeCull,
    clusters: ClusterCull,
    small_triangles: SmallTriangles,
    large_triangles: LargeTriangles,
    hardware: HardwareRaster,
    hzb: HzbBuild,
    reprojection: Reprojection,
}

impl Visibility {
    /// Fills the visibility buffer and the HZB of each view in a group that has been prepared.
    pub fn record(&mut self, cmd: &mut Commands, scene: &ResidentScene, views: &ViewGroup) -> Result<()> {
        cmd.bind_sets(&self.layout, &[scene.set(), views.set()]);
        cmd.pass(c"clear", |cmd| views.clear(cmd));
        cmd.barrier(TRANSFER_WRITE | COMPUTE_WRITE, INDIRECT_READ | SHADERS, "uploads, clear -> culling");
        if views.plan.is_cached() {
            self.find_dirty_pages(cmd, views)?;
        }
        if matches!(views.plan.occluders, Occluders::Prepass | Occluders::Reprojection) {
            cmd.whole_pass(c"guess", |cmd| self.find_occluders(cmd, views))?;
        }

        self.cull(cmd, views, Pass::First)?;
        self.draw(cmd, views, Pass::First)?;
        let mut last_pass = Pass::First;
        if views.plan.has_second_pass() {
            cmd.pass(c"first_hzb", |cmd| self.build_hzb(cmd, views, Pass::First))?;
            cmd.barrier(COMPUTE_WRITE, SHADERS, "HZB -> second pass");
            self.cull(cmd, views, Pass::Second)?;
            self.draw(cmd, views, Pass::Second)?;
            last_pass = Pass::Second;
        }
        if !views.is_frozen() {
            cmd.pass(c"last_hzb", |cmd| self.build_hzb(cmd, views, last_pass))?;
        }
        Ok(())
    }

    /// Makes the HZB's coarsest levels, which only a host may read. That can wait until nothing else reads the image.
    pub fn complete_hzb(&mut self, cmd: &mut Commands, scene: &ResidentScene, views: &ViewGroup) -> Result<()> {
        let Some(level) = HzbBuild::last_step(views) else { return Ok(()) };
        cmd.bind_sets(&self.layout, &[scene.set(), views.set()]);
        self.hzb.record(cmd, views, Pass::First, level)
    }

    /// Makes an HZB for the first pass when the last frame's will not do as it is.
    fn find_occluders(&mut self, cmd: &mut Commands, views: &ViewGroup) -> Result<()> {
        if views.plan.occluders == Occluders::Prepass {
            self.cull(cmd, views, Pass::Pre)?;
            self.draw(cmd, views, Pass::Pre)?;
        } else {
            self.reprojection.record(cmd, views)?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "warped depth -> HZB");
        }
        self.build_hzb(cmd, views, Pass::Pre)?;
        cmd.barrier(COMPUTE_READ_WRITE, TRANSFER_WRITE | COMPUTE_READ_WRITE, "occluder HZB -> clear");
        if views.plan.is_cached() {
            self.cache.select(cmd, views)?;
        } else {
            views.clear_pixels(cmd);
        }
        cmd.barrier(TRANSFER_WRITE | COMPUTE_WRITE, SHADERS, "occluder HZB, clear -> first pass");
        Ok(())
    }

    /// For cached views, which draw only those.
    fn find_dirty_pages(&mut self, cmd: &mut Commands, views: &ViewGroup) -> Result<()> {
        if views.options().scene.move_count > 0 {
            self.cache.invalidate(cmd, views)?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "page masks -> their readers");
        }
        self.cache.select(cmd, views)?;
        cmd.barrier(COMPUTE_WRITE, SHADERS, "page masks -> their readers");
        Ok(())
    }

    /// From instances, through the hierarchy, to a list of clusters for each rasterizer.
    fn cull(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        cmd.pass(pass.labels().instances, |cmd| match views.plan.skips_instance_cull() {
            true => Ok(()),
            false => self.instances.record(cmd, views, pass),
        })?;
        cmd.pass(pass.labels().nodes, |cmd| match views.options().variant.traversal {
            Traversal::Auto | Traversal::Levels => (0..views.options().scene.hierarchy_depth).try_for_each(|level| {
                cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "nodes -> next level");
                self.nodes.record_level(cmd, views, pass, level)
            }),
            Traversal::Persistent => {
                cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "instances -> traversal in one dispatch");
                self.nodes.record_all_levels(cmd, views, pass)
            }
            Traversal::Flat if views.plan.skips_instance_cull() => self.nodes.record_direct(cmd, views, pass),
            Traversal::Flat => {
                cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "instances -> traversal in one dispatch");
                self.nodes.record_flat(cmd, views, pass)
            }
        })?;
        cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "candidates -> cluster cull");
        cmd.pass(pass.labels().clusters, |cmd| self.clusters.record(cmd, views, pass))
    }

    /// Both rasterizers write the one visibility buffer.
    fn draw(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        if views.plan.uses_software() {
            self.draw_in_software(cmd, views, pass)?;
        }
        if !views.options().variant.uses_hardware() {
            cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "software pixels -> HZB");
            return Ok(());
        }
        cmd.barrier(COMPUTE_WRITE, INDIRECT_READ | GRAPHICS_READ_WRITE, "visible clusters, pixels -> hardware raster");
        cmd.pass(pass.labels().hardware, |cmd| self.hardware.record(cmd, views, pass))?;
        let written = GRAPHICS_WRITE | DEPTH_READ_WRITE | COMPUTE_WRITE;
        let later = INDIRECT_READ | SHADERS | DEPTH_READ_WRITE | TRANSFER_READ;
        cmd.barrier(written, later, "hardware pixels, kept clusters -> HZB");
        Ok(())
    }

    fn draw_in_software(&mut self, cmd: &mut Commands, views: &ViewGroup, pass: Pass) -> Result<()> {
        cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "visible clusters -> software raster");
        cmd.pass(pass.labels().software, |cmd| {
            for (index, batch) in SmallTriangles::batches(views, pass).into_iter().enumerate() {
                if index > 0 {
                    cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "one software queue -> the next");
                }
                self.small_triangles.record(cmd, views, pass, batch)?;
            }
            Result::<()>::Ok(())
        })?;
        if !views.plan.uses_tiles() {
            return Ok(());
        }
        cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "large triangles -> tiles");
        cmd.pass(pass.labels().tiles, |cmd| {
            for (index, batch) in LargeTriangles::batches(views, pass).into_iter().enumerate() {
                if index > 0 {
                    cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "one software queue -> the next");
                }
                self.large_triangles.record(cmd, views, pass, batch)?;
            }
            Ok(())
        })
    }

    fn build_hzb(&mut self, cmd: &mut Commands, views: &ViewGroup, after: Pass) -> Result<()> {
        for level in HzbBuild::steps(views) {
            if level > 0 {
                cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "HZB levels -> coarser levels");
            }
            self.hzb.record(cmd, views, after, level)?;
        }
        Ok(())
    }

    pub fn new(gpu: &Gpu, scene: &ResidentScene) -> Result<Self> {
        let bindings = ViewBindings::new(gpu)?;
        let layout = Arc::new(PipelineLayout::new::<PassPush>(gpu, "visibility", &[scene.layout(), &bindings.layout])?);
        Ok(Self {
            bindings,
            cache: PageCache::new(&layout),
            instances: InstanceCull::new(&layout),
            nodes: NodeCull::new(&layout),
            clusters: ClusterCull::new(&layout),
            small_triangles: SmallTriangles::new(&layout),
            large_triangles: LargeTriangles::new(&layout),
            hardware: HardwareRaster::new(&layout),
            hzb: HzbBuild::new(&layout),
            reprojection: Reprojection::new(&layout),
            layout,
        })
    }
}
