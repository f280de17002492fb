//! The hardware rasterizer: indirect-count draws of opaque clusters, then of masked ones.

use std::mem::offset_of;

use super::{
    Hardware,
    layout::*,
    passes::{Passes, groups_offset},
    shaders::*,
};
use crate::{Result, gpu::Commands};

impl Passes<'_> {
    pub fn draw_hardware(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        let depth = self.view.depth_attachment.as_ref().expect("a view that uses the hardware has made one");
        cmd.render(depth, self.view.viewport(), pass != Pass::Second, |cmd| {
            self.draw_queue(cmd, pass, Queue::HardwareOpaque)?;
            if self.features.masks { self.draw_queue(cmd, pass, Queue::HardwareMasked) } else { Ok(()) }
        })
    }

    fn draw_queue(&self, cmd: &mut Commands, pass: Pass, queue: Queue) -> Result<()> {
        let shaders: &[_] = match self.variant.hardware {
            Hardware::Task => &[HARDWARE_TASK, HARDWARE_AFTER_TASK_MESH, HARDWARE_FRAG],
            Hardware::Mesh => &[HARDWARE_MESH, HARDWARE_FRAG],
            Hardware::Vertex => &[HARDWARE_VERT, HARDWARE_AFTER_VERTEX_FRAG],
        };
        let is_masked = queue == Queue::HardwareMasked;
        let with = (self.culling(self.drawing(is_masked)))
            .with(Constant::MeshGroupSize, self.variant.mesh_group_size)
            .with(Constant::TaskGroupSize, self.variant.task_group_size)
            .with(Constant::TaskPayloadSize, self.variant.task_group_size);
        self.pipelines.bind_specialized(cmd, shaders, with, pass, queue as u32)?;

        let commands = offset_of!(Scratch, draws)
            + (2 * pass as usize + usize::from(is_masked)) * size_of::<[DrawCommand; MAX_DRAWS]>();
        let count = groups_offset(pass, queue as usize);
        let most = self.plan.uniforms.regions[pass as usize][queue as usize]
            .capacity
            .div_ceil(self.variant.draw_group_items() * DRAW_GROUPS);
        match self.variant.hardware {
            Hardware::Task | Hardware::Mesh => cmd.draw_mesh_tasks(&self.view.scratch, commands, count, most),
            Hardware::Vertex => cmd.draw_vertices(&self.view.scratch, commands, count, most),
        }
        Ok(())
    }
}
