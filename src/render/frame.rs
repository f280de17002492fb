//! One frame: every pass and every barrier, in order. A barrier's name says what it orders.

use super::{
    Renderer, Traversal,
    layout::{Pass, Queue},
    passes::Passes,
    prepare::Shot,
    readback::Readback,
    view::Guess,
};
use crate::{
    Result,
    gpu::{Commands, DescriptorPool, barrier::*},
};

/// The next dispatch takes its size and its input from the one before.
const NEXT_DISPATCH: Access = INDIRECT_READ.and(COMPUTE_READ_WRITE);
const SHADERS: Access = COMPUTE_READ_WRITE.and(GRAPHICS_READ_WRITE);
const WHOLE_FRAME: Access = SHADERS.and(DEPTH_READ_WRITE).and(TRANSFER_READ).and(TRANSFER_WRITE);

impl Renderer {
    pub(super) fn frame(
        &mut self,
        cmd: &mut Commands,
        shot: Shot,
        sets: &mut DescriptorPool,
        readback: &mut Readback,
    ) -> Result<()> {
        cmd.barrier(WHOLE_FRAME, WHOLE_FRAME, "last frame -> this frame");
        let plans = cmd.pass(c"upload", |cmd| self.prepare(cmd, shot))?;
        let views = self.passes(sets, &plans)?;
        let (main, shadows) = (&views[0], &views[1..]);

        if self.instances.has_moves() {
            main.bind(cmd);
            cmd.barrier(TRANSFER_WRITE, COMPUTE_READ_WRITE, "moves -> instances");
            cmd.pass(c"move_instances", |cmd| self.instances.apply_moves(cmd, &self.pipelines))?;
        }
        // The views share their queues. The main one goes last, because its pixels point into them.
        if !shadows.is_empty() {
            cmd.whole_pass(c"shadows", |cmd| shadows.iter().try_for_each(|shadow| shadow.draw_view(cmd)))?;
        }
        let counted = self.settings.counting.then(|| self.variant.feed());
        cmd.with_statistics(counted, |cmd| cmd.pass(c"visibility", |cmd| main.draw_view(cmd)))?;

        cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE | TRANSFER_READ, "HZBs, counters -> resolve, readback");
        if shot.resolves && self.settings.gbuffer {
            cmd.pass(c"gbuffer", |cmd| main.write_gbuffer(cmd))?;
        }
        if let Some(show) = self.settings.show.filter(|_| shot.resolves) {
            if main.has_ambient_occlusion() {
                cmd.pass(c"ambient", |cmd| main.occlude_ambient(cmd))?;
                cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "ambient occlusion -> shade");
            }
            cmd.pass(c"shade", |cmd| main.shade(cmd, show))?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "colour -> tone map");
            cmd.pass(c"tone_map", |cmd| main.tone_map(cmd))?;
        }
        cmd.pass(c"readback", |cmd| readback.copy(cmd, self, views.len()))?;
        cmd.barrier(TRANSFER_WRITE, HOST_READ, "readback -> host");
        Ok(())
    }
}

impl Passes<'_> {
    /// Fills one view's visibility buffer and HZB.
    fn draw_view(&self, cmd: &mut Commands) -> Result<()> {
        self.bind(cmd);
        cmd.pass(c"clear", |cmd| self.clear(cmd));
        cmd.barrier(TRANSFER_WRITE | COMPUTE_WRITE, INDIRECT_READ | SHADERS, "uploads, clear -> culling");
        if matches!(self.plan.guess, Guess::Prepass | Guess::Reprojection) {
            cmd.whole_pass(c"guess", |cmd| self.make_guess(cmd))?;
        }

        self.cull(cmd, Pass::First)?;
        self.draw(cmd, Pass::First)?;
        if self.plan.has_second_pass {
            cmd.pass(c"first_hzb", |cmd| self.build_hzb(cmd))?;
            cmd.barrier(COMPUTE_WRITE, SHADERS, "HZB -> second pass");
            self.cull(cmd, Pass::Second)?;
            self.draw(cmd, Pass::Second)?;
        }
        if !self.plan.keeps_hzb {
            cmd.pass(c"last_hzb", |cmd| self.build_hzb(cmd))?;
        }
        Ok(())
    }

    /// Makes an HZB for the first pass when the last frame's will not do as it is.
    fn make_guess(&self, cmd: &mut Commands) -> Result<()> {
        if self.plan.guess == Guess::Prepass {
            self.cull(cmd, Pass::Pre)?;
            self.draw(cmd, Pass::Pre)?;
        } else {
            self.reproject(cmd)?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "warped depth -> HZB");
        }
        self.build_hzb(cmd)?;
        cmd.barrier(COMPUTE_READ_WRITE, TRANSFER_WRITE, "guess HZB -> clear");
        self.clear_pixels(cmd);
        cmd.barrier(TRANSFER_WRITE | COMPUTE_WRITE, SHADERS, "guess HZB, clear -> first pass");
        Ok(())
    }

    /// From instances, through the hierarchy, to a list of clusters for each rasterizer.
    fn cull(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        cmd.pass(pass.labels().instances, |cmd| self.cull_instances(cmd, pass))?;
        cmd.pass(pass.labels().nodes, |cmd| {
            if self.variant.traversal == Traversal::Persistent {
                cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "roots -> persistent traversal");
                return self.cull_all_levels(cmd, pass);
            }
            (0..self.hierarchy_depth).try_for_each(|level| {
                cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "nodes -> next level");
                self.cull_level(cmd, pass, level)
            })
        })?;
        cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "candidates -> cluster cull");
        cmd.pass(pass.labels().clusters, |cmd| self.cull_clusters(cmd, pass))
    }

    /// Both rasterizers write the one visibility buffer.
    fn draw(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        if self.uses_software() {
            cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "visible clusters -> software raster");
            cmd.pass(pass.labels().software, |cmd| {
                if self.plan.packs_tiny_clusters {
                    self.draw_small_triangles(cmd, pass, Queue::SoftwareTiny)?;
                    cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "tiny clusters -> other clusters");
                }
                self.draw_small_triangles(cmd, pass, Queue::Software)
            })?;
            cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "large triangles -> tiles");
            cmd.pass(pass.labels().tiles, |cmd| self.draw_large_triangles(cmd, pass))?;
        }
        if self.variant.uses_hardware() {
            cmd.barrier(
                COMPUTE_WRITE,
                INDIRECT_READ | GRAPHICS_READ_WRITE,
                "visible clusters, pixels -> hardware raster",
            );
            cmd.pass(pass.labels().hardware, |cmd| self.draw_hardware(cmd, pass))?;
            let later = INDIRECT_READ | SHADERS | DEPTH_READ_WRITE | TRANSFER_READ;
            cmd.barrier(
                GRAPHICS_WRITE | DEPTH_READ_WRITE | COMPUTE_WRITE,
                later,
                "hardware pixels, kept clusters -> HZB",
            );
        } else {
            cmd.barrier(COMPUTE_WRITE, NEXT_DISPATCH, "software pixels -> HZB");
        }
        Ok(())
    }

    fn build_hzb(&self, cmd: &mut Commands) -> Result<()> {
        self.hzb_sources().try_for_each(|source| {
            if source > 0 {
                cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "HZB levels -> coarser levels");
            }
            self.reduce_hzb(cmd, source)
        })
    }
}
