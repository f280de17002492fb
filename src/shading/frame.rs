//! A frame of shading: every pass and every barrier, in order.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use super::{
    camera::{ShadedCamera, ShadingOptions},
    environment::EnvironmentMaps,
    layout::{MAX_CASCADES, SHADE_GROUP_WIDTH, ShadingBinding, ShadingConstant, TONE_MAP_SIDE, WANTED_PAGES_SIDE},
    passes::{AMBIENT, GBUFFER, ImagePass, SHADE, Subjects, TONE_MAP, WANTED_PAGES},
    shaders::*,
    show::Show,
};
use crate::{
    Result,
    gpu::{Commands, Gpu, PipelineLayout, SetLayout, barrier::*},
    resident::{ResidentScene, layout::SceneConstant},
    scene::Background,
    visibility::{ViewBindings, ViewGroup, layout::PIXEL_GROUP_SIDE},
};

pub struct Shading {
    /// Of set 2.
    pub set_layout: SetLayout,
    pub environment: EnvironmentMaps,
    wanted_pages: ImagePass,
    gbuffer: ImagePass,
    ambient: ImagePass,
    shade: ImagePass,
    tone_map: ImagePass,
}

impl Shading {
    /// From the visibility buffers of `views` to the pages of their cameras' shadow maps that shading will read.
    pub fn find_wanted_pages(
        &mut self,
        cmd: &mut Commands,
        scene: &ResidentScene,
        views: &ViewGroup,
        cameras: &[ShadedCamera],
    ) -> Result<()> {
        let subjects = &Subjects { scene_set: scene.set(), views, cameras };
        self.wanted_pages.record(cmd, subjects, WANTED_PAGES_COMP, views.constants())
    }

    /// From the visibility buffers of `views`, and their cameras' shadow maps, to those cameras' images.
    pub fn record(
        &mut self,
        cmd: &mut Commands,
        scene: &ResidentScene,
        views: &ViewGroup,
        cameras: &[ShadedCamera],
        options: &ShadingOptions,
    ) -> Result<()> {
        let subjects = &Subjects { scene_set: scene.set(), views, cameras };
        let features = views.options().scene.features;
        let with_materials = (views.constants())
            .with(SceneConstant::Textures, features.textures)
            .with(SceneConstant::ShaderAnisotropy, features.shader_anisotropy)
            .with(SceneConstant::Glass, features.glass)
            .with(SceneConstant::Splats, features.splats)
            .with(SceneConstant::MaterialExtensions, features.extensions);

        if options.gbuffer {
            cmd.pass(c"gbuffer", |cmd| self.gbuffer.record(cmd, subjects, GBUFFER_COMP, with_materials))?;
        }
        let Some(show) = options.show else { return Ok(()) };
        if options.has_ambient_occlusion(views) {
            cmd.pass(c"ambient", |cmd| self.ambient.record(cmd, subjects, AMBIENT_COMP, views.constants()))?;
            cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "ambient occlusion -> shade");
        }
        let is_plain = options.background != Background::Sky;
        let with_light = with_materials
            .with(ShadingConstant::Environment, options.environment.is_some())
            .with(ShadingConstant::PlainBackground, is_plain)
            .with(ShadingConstant::Unlit, show == Show::Unlit);
        let (shader, constants) =
            if show.has_materials() { (SHADE_COMP, with_light) } else { (DEBUG_COMP, with_materials) };
        cmd.pass(c"shade", |cmd| self.shade.record(cmd, subjects, shader, constants))?;
        cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE, "colour -> tone map");
        let constants = views.constants().with(ShadingConstant::PlainBackground, is_plain);
        cmd.pass(c"tone_map", |cmd| self.tone_map.record(cmd, subjects, TONE_MAP_COMP, constants))
    }

    pub fn new(gpu: &Gpu, scene: &ResidentScene, views: &ViewBindings) -> Result<Self> {
        use vk::DescriptorType as Type;
        let mut kinds = [(Type::STORAGE_IMAGE, 1); ShadingBinding::Ids as usize + 1];
        kinds[ShadingBinding::Uniforms as usize] = (Type::UNIFORM_BUFFER, 1);
        kinds[ShadingBinding::ShadowMaps as usize] = (Type::SAMPLED_IMAGE, MAX_CASCADES as u32);
        kinds[ShadingBinding::ShadowSampler as usize] = (Type::SAMPLER, 1);
        kinds[ShadingBinding::WantedPages as usize] = (Type::STORAGE_BUFFER, 1);
        kinds[ShadingBinding::Backdrop as usize] = (Type::SAMPLED_IMAGE, 1);
        kinds[ShadingBinding::BlurredEnvironment as usize] = (Type::SAMPLED_IMAGE, 1);
        kinds[ShadingBinding::EnvironmentSampler as usize] = (Type::SAMPLER, 1);
        kinds[ShadingBinding::Ambient as usize] = (Type::SAMPLED_IMAGE, 1);
        let set_layout = SetLayout::new(gpu, "shading", kinds, vk::DescriptorBindingFlags::empty())?;
        let layout =
            Arc::new(PipelineLayout::new::<()>(gpu, "shading", &[scene.layout(), &views.layout, &set_layout])?);
        Ok(Self {
            set_layout,
            environment: EnvironmentMaps::new(gpu)?,
            wanted_pages: ImagePass::new(&layout, &WANTED_PAGES, UVec2::splat(WANTED_PAGES_SIDE)),
            gbuffer: ImagePass::new(&layout, &GBUFFER, UVec2::splat(PIXEL_GROUP_SIDE)),
            ambient: ImagePass::new(&layout, &AMBIENT, UVec2::splat(2 * PIXEL_GROUP_SIDE)),
            shade: ImagePass::new(&layout, &SHADE, UVec2::new(SHADE_GROUP_WIDTH, PIXEL_GROUP_SIDE)),
            tone_map: ImagePass::new(&layout, &TONE_MAP, UVec2::splat(TONE_MAP_SIDE)),
        })
    }
}
