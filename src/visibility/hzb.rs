//! The passes that build the depth pyramid, and that warp the last frame's depth to build one from.

use std::sync::Arc;

use super::{group::ViewGroup, layout::*, shaders::*};
use crate::{
    Result,
    gpu::{Commands, Interface, PipelineLayout, Pipelines},
};

pub(super) const HZB_BUILD: Interface = Interface {
    shaders: &[HZB_BUILD_COMP, REFERENCE_HZB_COPY_COMP, REFERENCE_HZB_REDUCE_COMP],
    reads: &[
        &ViewBinding::PageMasks,
        &ViewBinding::Frame,
        &ViewBinding::Scratch,
        &ViewBinding::Pixels,
        &ViewBinding::Hzb,
        &ViewBinding::HzbLevels,
        &ViewBinding::MinSampler,
        &ViewBinding::PointSampler,
    ],
    writes: &[&ViewBinding::HzbTargets],
};

/// From the visibility buffer's depth to every level of the HZB.
pub(super) struct HzbBuild(Pipelines);

impl HzbBuild {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &HZB_BUILD))
    }

    /// For each dispatch that [`Self::record`] takes, the level to give it. Each reads what the one before wrote.
    pub fn steps(views: &ViewGroup) -> impl Iterator<Item = u32> + use<> {
        let levels = views.targets.hzb.spec.levels;
        match views.options().variant.reference.hzb {
            true => (0..levels).step_by(1),
            false => (0..views.targets.coarsest_hzb_level()).step_by(HZB_LEVELS_AT_ONCE as usize),
        }
    }

    /// The same for the one dispatch, if any, that makes the levels which those have left out.
    pub fn last_step(views: &ViewGroup) -> Option<u32> {
        let built = views.targets.coarsest_hzb_level();
        (!views.options().variant.reference.hzb && built + 1 < views.targets.hzb.spec.levels).then_some(built)
    }

    /// The textbook form writes `level`, and the tuned one the six above it. `after` is the pass that has just
    /// drawn: after the second, the tuned form reads only the pages that it has marked.
    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup, after: Pass, level: u32) -> Result<()> {
        let (shader, texels_a_group) = match views.options().variant.reference.hzb {
            true if level == 0 => (REFERENCE_HZB_COPY_COMP, PIXEL_GROUP_SIDE),
            true => (REFERENCE_HZB_REDUCE_COMP, PIXEL_GROUP_SIDE),
            false => (HZB_BUILD_COMP, 1 << HZB_LEVELS_AT_ONCE),
        };
        let constants = views.plan.for_culling(views.constants());
        self.0.bind_compute(cmd, shader, constants, &PassPush { level, ..after.into() })?;
        cmd.dispatch(views.squares(texels_a_group << level));
        Ok(())
    }
}

pub(super) const REPROJECTION: Interface = Interface {
    shaders: &[HZB_REPROJECT_COMP],
    reads: &[&ViewBinding::Frame, &ViewBinding::Hzb],
    writes: &[&ViewBinding::Pixels],
};

/// From level 0 of the last frame's HZB to this frame's visibility buffer.
pub(super) struct Reprojection(Pipelines);

impl Reprojection {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        Self(Pipelines::new(layout, &REPROJECTION))
    }

    pub fn record(&mut self, cmd: &mut Commands, views: &ViewGroup) -> Result<()> {
        self.0.bind_compute(cmd, HZB_REPROJECT_COMP, views.constants(), &PassPush::default())?;
        cmd.dispatch(views.squares(PIXEL_GROUP_SIDE));
        Ok(())
    }
}
