//! What the passes of one view need in order to record themselves. Each pass adds its methods in its own file.

use std::{ffi::CStr, mem::offset_of};

use super::{
    HzbRead, Settings, Show, Variant,
    layout::*,
    materials::Features,
    pipelines::{Pipelines, Specialization},
    view::{Plan, View},
};
use crate::{
    Result,
    gpu::{Commands, DescriptorSet, Shader},
};

pub(super) struct Passes<'a> {
    pub view: &'a View,
    pub plan: &'a Plan,
    pub sets: [DescriptorSet; 2],
    pub pipelines: &'a Pipelines,
    pub settings: &'a Settings,
    pub variant: &'a Variant,
    /// Of the deepest mesh.
    pub hierarchy_depth: u32,
    pub features: Features,
}

impl Passes<'_> {
    pub fn bind(&self, cmd: &mut Commands) {
        cmd.bind_sets(&self.pipelines.layout, self.sets);
    }

    /// Writes the uniforms, and empties the queues and the pixels.
    pub fn clear(&self, cmd: &mut Commands) {
        cmd.update(&self.view.uniforms, &self.plan.uniforms);
        cmd.zero(&self.view.scratch);
        self.clear_pixels(cmd);
    }

    pub fn clear_pixels(&self, cmd: &mut Commands) {
        cmd.zero(&self.view.pixels);
        if self.counts_overdraw() {
            cmd.zero(&self.view.overdraw);
        }
    }

    /// Runs the bound shader over a queue, with the arguments that its producers wrote.
    pub fn dispatch_queue(&self, cmd: &mut Commands, pass: Pass, queue: usize) {
        cmd.dispatch_indirect(&self.view.scratch, groups_offset(pass, queue));
    }

    pub fn for_each_pixel(&self, cmd: &mut Commands, shader: Shader) -> Result<()> {
        self.pipelines.bind(cmd, shader, Pass::First, 0)?;
        cmd.dispatch(self.view.size.map(|side| side.div_ceil(PIXEL_GROUP_SIDE)));
        Ok(())
    }

    /// For shaders that cull.
    pub fn culling(&self, base: Specialization) -> Specialization {
        base.with(Constant::CountVerdicts, self.settings.counting)
            .with(Constant::HzbGather, self.variant.hzb == HzbRead::Gather)
    }

    /// For shaders that write pixels.
    pub fn drawing(&self, masks: bool) -> Specialization {
        Specialization::default()
            .with(Constant::Masks, masks)
            .with(Constant::Glass, masks && self.features.glass)
            .with(Constant::CountOverdraw, self.counts_overdraw())
    }

    /// Binds a compute shader that culls or reads the HZB.
    pub fn bind_culling(&self, cmd: &mut Commands, shader: Shader, pass: Pass, argument: u32) -> Result<()> {
        self.pipelines.bind_specialized(cmd, &[shader], self.culling(Specialization::default()), pass, argument)
    }

    fn counts_overdraw(&self) -> bool {
        self.settings.show == Some(Show::Overdraw)
    }
}

/// What the steps of a pass are called in timings and debuggers.
pub(super) struct Labels {
    pub instances: &'static CStr,
    pub nodes: &'static CStr,
    pub clusters: &'static CStr,
    pub software: &'static CStr,
    pub tiles: &'static CStr,
    pub hardware: &'static CStr,
}

impl Pass {
    pub(super) fn labels(self) -> Labels {
        let [instances, nodes, clusters, software, tiles, hardware] = match self {
            Self::First => [
                c"first_instances",
                c"first_nodes",
                c"first_clusters",
                c"first_software",
                c"first_tiles",
                c"first_hardware",
            ],
            Self::Second => [
                c"second_instances",
                c"second_nodes",
                c"second_clusters",
                c"second_software",
                c"second_tiles",
                c"second_hardware",
            ],
            Self::Pre => {
                [c"pre_instances", c"pre_nodes", c"pre_clusters", c"pre_software", c"pre_tiles", c"pre_hardware"]
            }
        };
        Labels { instances, nodes, clusters, software, tiles, hardware }
    }
}

/// Of [`QueueState::groups`] in the scratch buffer.
pub(super) fn groups_offset(pass: Pass, queue: usize) -> usize {
    offset_of!(Scratch, counters.queues)
        + (pass as usize * QUEUE_COUNT + queue) * size_of::<QueueState>()
        + offset_of!(QueueState, groups)
}
