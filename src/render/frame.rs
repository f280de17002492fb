//! One frame: every pass and every barrier, in order.

use std::ffi::CStr;

use super::{
    Renderer, Traversal,
    layout::{Pass, Queue},
    passes::Passes,
    prepare::Shot,
    report::Readback,
    view::Guess,
};
use crate::{
    Result,
    gpu::{Commands, DescriptorPool, barrier::*},
};

impl Renderer {
    pub(super) fn frame(
        &mut self,
        cmd: &mut Commands,
        shot: Shot,
        sets: &mut DescriptorPool,
        readback: &mut Readback,
    ) -> Result<()> {
        let shaders = COMPUTE_READ_WRITE | GRAPHICS_READ_WRITE;
        cmd.barrier(
            shaders | DEPTH_READ_WRITE | TRANSFER_READ | TRANSFER_WRITE,
            shaders | DEPTH_READ_WRITE | TRANSFER_READ | TRANSFER_WRITE,
            "last frame -> this frame",
        );

        let plans = cmd.pass(c"upload", |cmd| self.prepare(cmd, shot))?;
        let views = plans
            .iter()
            .zip(&self.views)
            .map(|(plan, view)| self.passes(sets, view, plan))
            .collect::<Result<Vec<_>>>()?;
        let (main, shadows) = views.split_first().expect("there is always a main view");

        if self.instances.has_moves() {
            cmd.pass(c"move_instances", |cmd| {
                main.bind(cmd);
                cmd.barrier(TRANSFER_WRITE, COMPUTE_READ_WRITE, "moves -> instances");
                self.instances.apply_moves(cmd, &self.pipelines)
            })?;
        }
        // The views share their queues. The main one goes last, because its pixels point into them.
        if !shadows.is_empty() {
            cmd.whole_pass(c"shadows", |cmd| shadows.iter().try_for_each(|shadow| shadow.draw_view(cmd)))?;
        }
        cmd.with_statistics(self.settings.counting, |cmd| cmd.pass(c"visibility", |cmd| main.draw_view(cmd)))?;

        cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE | TRANSFER_READ, "HZBs, counters -> resolve, readback");
        if shot.resolves && self.settings.gbuffer {
            cmd.pass(c"gbuffer", |cmd| main.write_gbuffer(cmd))?;
        }
        if let Some(show) = self.settings.show.filter(|_| shot.resolves) {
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
        cmd.pass(c"clear", |cmd| {
            self.reset(cmd);
            self.clear_pixels(cmd);
        });
        cmd.barrier(
            TRANSFER_WRITE | COMPUTE_WRITE,
            INDIRECT_READ | COMPUTE_READ_WRITE | GRAPHICS_READ_WRITE,
            "uploads, clear -> culling",
        );
        if matches!(self.plan.guess, Guess::Prepass | Guess::Reprojection) {
            cmd.whole_pass(c"guess", |cmd| self.make_guess(cmd))?;
        }

        self.draw(
            cmd,
            Pass::First,
            [
                c"first_instances",
                c"first_nodes",
                c"first_clusters",
                c"first_software",
                c"first_tiles",
                c"first_hardware",
            ],
        )?;
        if self.plan.has_second_pass {
            cmd.pass(c"first_hzb", |cmd| self.build_hzb(cmd))?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE | GRAPHICS_READ_WRITE, "HZB -> second pass");
            self.draw(
                cmd,
                Pass::Second,
                [
                    c"second_instances",
                    c"second_nodes",
                    c"second_clusters",
                    c"second_software",
                    c"second_tiles",
                    c"second_hardware",
                ],
            )?;
        }
        if !self.plan.keeps_hzb {
            cmd.pass(c"last_hzb", |cmd| self.build_hzb(cmd))?;
        }
        Ok(())
    }

    /// Makes an HZB for the first pass when the last frame's will not do as it is.
    fn make_guess(&self, cmd: &mut Commands) -> Result<()> {
        if self.plan.guess == Guess::Prepass {
            self.draw(
                cmd,
                Pass::Pre,
                [c"pre_instances", c"pre_nodes", c"pre_clusters", c"pre_software", c"pre_tiles", c"pre_hardware"],
            )?;
        } else {
            self.reproject(cmd)?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "warped depth -> HZB");
        }
        self.build_hzb(cmd)?;
        cmd.barrier(COMPUTE_READ_WRITE, TRANSFER_WRITE, "guess HZB -> clear");
        self.clear_pixels(cmd);
        cmd.barrier(
            TRANSFER_WRITE | COMPUTE_WRITE,
            COMPUTE_READ_WRITE | GRAPHICS_READ_WRITE,
            "guess HZB, clear -> first pass",
        );
        Ok(())
    }

    /// Culls, and draws what is left with both rasterizers.
    fn draw(
        &self,
        cmd: &mut Commands,
        pass: Pass,
        [instances, nodes, clusters, software, tiles, hardware]: [&'static CStr; 6],
    ) -> Result<()> {
        let next_step = INDIRECT_READ | COMPUTE_READ_WRITE;
        cmd.pass(instances, |cmd| self.cull_instances(cmd, pass))?;
        cmd.pass(nodes, |cmd| {
            if self.variant.traversal == Traversal::Persistent {
                cmd.barrier(COMPUTE_WRITE, next_step, "roots -> persistent traversal");
                return self.cull_all_levels(cmd, pass);
            }
            (0..self.hierarchy_depth).try_for_each(|level| {
                cmd.barrier(COMPUTE_WRITE, next_step, "nodes -> next level");
                self.cull_level(cmd, pass, level)
            })
        })?;
        cmd.barrier(COMPUTE_WRITE, next_step, "candidates -> cluster cull");
        cmd.pass(clusters, |cmd| self.cull_clusters(cmd, pass))?;

        if self.variant.uses_software() {
            cmd.barrier(COMPUTE_WRITE, next_step, "visible clusters -> software raster");
            cmd.pass(software, |cmd| {
                self.draw_small_triangles(cmd, pass, Queue::Software)?;
                cmd.barrier(COMPUTE_WRITE, next_step, "software raster -> tiny clusters");
                self.draw_small_triangles(cmd, pass, Queue::SoftwareTiny)
            })?;
            cmd.barrier(COMPUTE_WRITE, next_step, "large triangles -> tiles");
            cmd.pass(tiles, |cmd| self.draw_large_triangles(cmd, pass))?;
        }
        if self.variant.uses_hardware() {
            cmd.barrier(
                COMPUTE_WRITE,
                INDIRECT_READ | GRAPHICS_READ_WRITE,
                "visible clusters, pixels -> hardware raster",
            );
            cmd.pass(hardware, |cmd| self.draw_hardware(cmd, pass))?;
            let later = next_step | GRAPHICS_READ_WRITE | DEPTH_READ_WRITE | TRANSFER_READ;
            cmd.barrier(
                GRAPHICS_WRITE | DEPTH_READ_WRITE | COMPUTE_WRITE,
                later,
                "hardware pixels, kept clusters -> HZB",
            );
        } else {
            cmd.barrier(COMPUTE_WRITE, next_step, "software pixels -> HZB");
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
