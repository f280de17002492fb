//! The software rasterizer: small triangles a thread each, then large ones in tiles.

use super::{layout::*, passes::Passes, shaders};
use crate::{Result, gpu::Commands};

impl Passes<'_> {
    pub fn draw_small_triangles(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        let with = self.specialization(super::tune("SWGROUP", 64), self.has_masks);
        self.pipelines.bind_specialized(cmd, &[shaders::SOFTWARE_COMP], with, pass, 0)?;
        self.dispatch_queue(cmd, pass, Queue::Software as usize);
        Ok(())
    }

    pub fn draw_large_triangles(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        self.pipelines.bind_specialized(
            cmd,
            &[shaders::SOFTWARE_TILES_COMP],
            self.specialization(0, self.has_masks),
            pass,
            0,
        )?;
        self.dispatch_queue(cmd, pass, Queue::Bins as usize);
        Ok(())
    }
}
