//! What the passes of one view need in order to record themselves. Each pass adds its methods in its own file.

use std::mem::offset_of;

use super::{
    Settings, Show, Variant,
    layout::*,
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
    pub has_masks: bool,
}

impl Passes<'_> {
    pub fn bind(&self, cmd: &mut Commands) {
        cmd.bind_sets(&self.pipelines.layout, self.sets);
    }

    /// Writes the uniforms and empties the queues.
    pub fn reset(&self, cmd: &mut Commands) {
        cmd.update(&self.view.uniforms, &self.plan.uniforms);
        cmd.zero(&self.view.scratch);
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

    pub fn specialization(&self, group_size: u32, masks: bool) -> Specialization {
        Specialization { group_size, masks, count_overdraw: self.counts_overdraw(), ..Specialization::default() }
    }

    fn counts_overdraw(&self) -> bool {
        self.settings.show == Some(Show::Overdraw)
    }
}

/// Of [`QueueState::groups`] in the scratch buffer.
pub(super) fn groups_offset(pass: Pass, queue: usize) -> usize {
    offset_of!(Scratch, counters.queues)
        + (pass as usize * QUEUE_COUNT + queue) * size_of::<QueueState>()
        + offset_of!(QueueState, groups)
}
