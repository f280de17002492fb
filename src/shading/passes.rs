//! The passes of shading. Each is a compute shader that runs over a camera's pixels.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::{camera::ShadedCamera, layout::ShadingBinding, shaders::*};
use crate::{
    Result,
    gpu::{Commands, Interface, PipelineLayout, Pipelines, Shader, Specialization},
    resident::layout::SceneBinding,
    visibility::{ViewGroup, layout::ViewBinding},
};

pub(super) const GBUFFER: Interface = Interface {
    shaders: &[GBUFFER_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::PreviousInstances,
        &SceneBinding::Poses,
        &SceneBinding::Meshes,
        &SceneBinding::Materials,
        &SceneBinding::Pool,
        &SceneBinding::TileTable,
        &SceneBinding::Samplers,
        &SceneBinding::Textures,
        &ViewBinding::Frame,
        &ViewBinding::VisibleQueue,
        &ViewBinding::Pixels,
        &ShadingBinding::Uniforms,
    ],
    writes: &[
        &SceneBinding::TileRequests,
        &ShadingBinding::Normals,
        &ShadingBinding::BaseColor,
        &ShadingBinding::Motion,
        &ShadingBinding::Ids,
    ],
};

pub(super) const AMBIENT: Interface = Interface {
    shaders: &[AMBIENT_COMP],
    reads: &[&ViewBinding::Frame, &ViewBinding::Hzb, &ShadingBinding::Uniforms],
    writes: &[&ShadingBinding::AmbientTarget],
};

pub(super) const SHADE: Interface = Interface {
    shaders: &[SHADE_COMP, DEBUG_COMP],
    reads: &[
        &SceneBinding::Instances,
        &SceneBinding::Poses,
        &SceneBinding::Meshes,
        &SceneBinding::Materials,
        &SceneBinding::GroupStates,
        &SceneBinding::Pool,
        &SceneBinding::TileTable,
        &SceneBinding::Samplers,
        &SceneBinding::Textures,
        &ViewBinding::Frame,
        &ViewBinding::VisibleQueue,
        &ViewBinding::Pixels,
        &ViewBinding::Overdraw,
        &ViewBinding::Hzb,
        &ViewBinding::PointSampler,
        &ShadingBinding::Uniforms,
        &ShadingBinding::ShadowMaps,
        &ShadingBinding::ShadowSampler,
        &ShadingBinding::Backdrop,
        &ShadingBinding::BlurredEnvironment,
        &ShadingBinding::EnvironmentSampler,
        &ShadingBinding::Ambient,
    ],
    writes: &[&SceneBinding::TileRequests, &ShadingBinding::Color],
};

pub(super) const TONE_MAP: Interface = Interface {
    shaders: &[TONE_MAP_COMP],
    reads: &[&ViewBinding::Frame, &ShadingBinding::Uniforms, &ShadingBinding::Color],
    writes: &[&ShadingBinding::Picture],
};

pub(super) const WANTED_PAGES: Interface = Interface {
    shaders: &[WANTED_PAGES_COMP],
    reads: &[&ViewBinding::Frame, &ViewBinding::Pixels, &ShadingBinding::Uniforms],
    writes: &[&ShadingBinding::WantedPages],
};

/// What the passes are run on.
pub(super) struct Subjects<'a> {
    pub scene_set: vk::DescriptorSet,
    pub views: &'a ViewGroup,
    /// One for each view.
    pub cameras: &'a [ShadedCamera],
}

pub(super) struct ImagePass {
    layout: Arc<PipelineLayout>,
    pipelines: Pipelines,
    /// The pixels that a workgroup takes.
    group_size: UVec2,
}

impl ImagePass {
    pub fn new(layout: &Arc<PipelineLayout>, interface: &'static Interface, group_size: UVec2) -> Self {
        Self { layout: layout.clone(), pipelines: Pipelines::new(layout, interface), group_size }
    }

    /// A dispatch for each camera.
    pub fn record(
        &mut self,
        cmd: &mut Commands,
        subjects: &Subjects,
        shader: Shader,
        constants: Specialization,
    ) -> Result<()> {
        let Subjects { scene_set, views, cameras } = *subjects;
        let groups = (views.targets.size + self.group_size - 1) / self.group_size;
        self.pipelines.bind_compute(cmd, shader, constants, &())?;
        for camera in cameras {
            cmd.bind_sets(&self.layout, &[scene_set, views.set(), camera.set()]);
            cmd.dispatch(groups.extend(1));
        }
        Ok(())
    }
}
