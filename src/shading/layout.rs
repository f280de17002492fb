//! Every struct and constant that shading shares with its shaders, defined once.
//!
//! The build script turns this file into `shading/host.glsl`, and checks that each field lies where std430 puts it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3};

use crate::{
    gpu::{Binding, Constant},
    visibility::layout::{Eye, ViewConstant},
};

/// Descriptor set 2, which belongs to one camera.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum ShadingBinding {
    /// [`ShadingUniforms`].
    Uniforms,
    ShadowMaps,
    ShadowSampler,
    /// For each cascade, the pages that this camera's pixels look up.
    WantedPages,
    /// The environment as it is seen, and as surfaces of each roughness mirror it.
    Backdrop,
    BlurredEnvironment,
    EnvironmentSampler,
    /// The image of ambient occlusion, to read and to write.
    Ambient,
    AmbientTarget,
    Color,
    Picture,
    Normals,
    BaseColor,
    Motion,
    Ids,
}

impl Binding for ShadingBinding {
    fn set(&self) -> u32 {
        2
    }

    fn number(&self) -> u32 {
        *self as u32
    }
}

/// The specialization constants that only shading has.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum ShadingConstant {
    /// An image takes the place of the sky.
    Environment = 20,
    /// The background is a colour, or transparent.
    PlainBackground,
    Unlit,
}
const _: () = assert!(ShadingConstant::Environment as u32 > ViewConstant::HzbGather as u32);

impl Constant for ShadingConstant {
    fn id(self) -> usize {
        self as usize
    }
}

/// Levels of the blurred environment, and how many times as wide each one's GGX lobe is as that of the one before.
pub const ENVIRONMENT_LEVELS: u32 = 6;
pub const ENVIRONMENT_RATIO: f32 = 2.5;
const _: () = assert!(ENVIRONMENT_LEVELS == crate::scene::BLUR_LEVELS && ENVIRONMENT_RATIO == crate::scene::BLUR_RATIO);

pub const MAX_CASCADES: usize = 4;
/// Pixels along a side of the square in which one workgroup looks for wanted pages.
pub const WANTED_PAGES_SIDE: u32 = 32;
/// Pixels along the top of a workgroup of shading. Its threads fetch less the more of them share a triangle.
pub const SHADE_GROUP_WIDTH: u32 = 16;
/// Pixels along a side of a workgroup of the tone map. It does so little for each that small workgroups would spend
/// their time starting.
pub const TONE_MAP_SIDE: u32 = 16;
/// In the last channel of the ids image.
pub const IDS_HARDWARE: u32 = 1;
pub const IDS_SECOND_PASS: u32 = 2;

/// One shadow view, as shading sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cascade {
    /// From positions relative to the camera's eye to the view's clip space.
    pub clip_from_relative: Mat4,
    /// The first texel of its window.
    pub window: Vec2,
    /// Texels along a side of that, which is half of the view.
    pub side: f32,
    /// The width of a texel in the world.
    pub texel: f32,
}

/// The uniforms of one camera's shading.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ShadingUniforms {
    /// The last frame's camera, and this one's, without the offset of the sample.
    pub previous: Eye,
    pub current: Eye,
    pub cascades: [Cascade; MAX_CASCADES],
    /// The ray through a point of clip space that lies `x` and `y` from `axis_in_clip` is
    /// `x * ray_right + y * ray_down + forward`. If orthographic, the first two terms are where it starts.
    pub ray_right: Vec3,
    pub cascade_count: u32,
    pub ray_down: Vec3,
    pub show: u32,
    pub sun_direction: Vec3,
    /// This sample's share of the picture so far.
    pub sample_weight: f32,
    pub sun: Vec3,
    pub exposure: f32,
    pub zenith: Vec3,
    /// The distances that the depth views paint white and black.
    pub nearest: f32,
    pub horizon: Vec3,
    pub farthest: f32,
    pub ground: Vec3,
    /// Of this camera, in its group.
    pub view_index: u32,
    /// 1 if the image of it has been written.
    pub has_ambient_occlusion: u32,
    /// Texels along a side of a cascade's page.
    pub page_side: u32,
    pub axis_in_clip: Vec2,
    /// If it is plain. A transparent one counts as white.
    pub background: Vec3,
    pub is_transparent: u32,
    /// What a texel of 1 stands for, in each of the environment's images.
    pub backdrop_unit: f32,
    pub blurred_unit: f32,
    /// The environment's mean radiance.
    pub environment_mean: f32,
    pub padding: u32,
}
