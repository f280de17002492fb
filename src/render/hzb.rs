//! The depth pyramid, and the reprojection that can stand in for a frame's depth.

use super::{layout::*, passes::Passes, shaders};
use crate::{Result, gpu::Commands};

impl Passes<'_> {
    /// The level that each dispatch starts from.
    pub fn hzb_sources(&self) -> impl Iterator<Item = u32> {
        (0..self.view.hzb.spec.levels - 1).step_by(HZB_LEVELS_AT_ONCE as usize)
    }

    pub fn reduce_hzb(&self, cmd: &mut Commands, source: u32) -> Result<()> {
        self.bind_culling(cmd, shaders::HZB_COMP, Pass::First, source)?;
        cmd.dispatch(self.view.size.map(|side| side.div_ceil(1 << (source + HZB_LEVELS_AT_ONCE))));
        Ok(())
    }

    pub fn reproject(&self, cmd: &mut Commands) -> Result<()> {
        self.for_each_pixel(cmd, shaders::REPROJECT_COMP)
    }
}
