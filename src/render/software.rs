//! The software rasterizer: small triangles a thread each, then large ones in tiles.

use super::{layout::*, passes::Passes, pipelines::Specialization, shaders};
use crate::{Result, gpu::Commands};

impl Passes<'_> {
    /// Splats need it whatever the threshold.
    pub fn uses_software(&self) -> bool {
        self.variant.uses_software() || self.features.splats
    }

    fn in_software(&self) -> Specialization {
        self.drawing(self.features.masks).with(Constant::Splats, self.features.splats)
    }

    /// `queue` is one of the two software queues.
    pub fn draw_small_triangles(&self, cmd: &mut Commands, pass: Pass, queue: Queue) -> Result<()> {
        let clusters_a_group = if queue == Queue::SoftwareTiny { TINY_CLUSTERS } else { 1 };
        let with = self.in_software().with(Constant::ClustersAGroup, clusters_a_group);
        self.pipelines.bind_specialized(cmd, &[shaders::SOFTWARE_COMP], with, pass, 0)?;
        self.dispatch_queue(cmd, pass, queue as usize);
        Ok(())
    }

    pub fn draw_large_triangles(&self, cmd: &mut Commands, pass: Pass) -> Result<()> {
        self.pipelines.bind_specialized(cmd, &[shaders::SOFTWARE_TILES_COMP], self.in_software(), pass, 0)?;
        self.dispatch_queue(cmd, pass, Queue::Bins as usize);
        Ok(())
    }
}
