//! Every struct and constant that the resident scene shares with shaders, defined once.
//!
//! The build script turns this file into `resident/host.glsl`, and checks that each field lies where std430 puts it.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::{
    asset::MAP_COUNT,
    gpu::{Binding, Constant},
    model::Wrap,
};

/// Descriptor set 0. `glsl/resident/scene.glsl` says what each one holds.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum SceneBinding {
    Instances,
    PreviousInstances,
    Moves,
    Poses,
    JointSets,
    Meshes,
    Materials,
    Nodes,
    Leaves,
    ChildStates,
    GroupStates,
    PageTable,
    Pool,
    Feedback,
    TileTable,
    TileRequests,
    Samplers,
    Textures,
}

impl Binding for SceneBinding {
    fn set(&self) -> u32 {
        0
    }

    fn number(&self) -> u32 {
        *self as u32
    }

    fn is_commutative(&self) -> bool {
        matches!(self, Self::TileRequests)
    }
}

/// The specialization constants that follow from the scene and its samplers.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum SceneConstant {
    Masks,
    Splats,
    Glass,
    Textures,
    MaterialExtensions,
    Skins,
    ShaderAnisotropy,
}
pub const SCENE_CONSTANTS: u32 = 7;
const _: () = assert!(SCENE_CONSTANTS == SceneConstant::ShaderAnisotropy as u32 + 1);

impl Constant for SceneConstant {
    fn id(self) -> usize {
        self as usize
    }
}

/// Workgroups in a row of a dispatch. Rows keep it within the 65,535 an axis that every device allows.
pub const DISPATCH_ROW: u32 = 1024;

/// A dispatch of at least this many workgroups.
pub fn in_rows(groups: u32) -> UVec2 {
    UVec2::new(groups.min(DISPATCH_ROW), groups.div_ceil(DISPATCH_ROW))
}

pub const MOVE_GROUP_SIZE: u32 = 128;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MovePush {
    pub move_count: u32,
}

/// In [`InstanceRecord::flags`]: the slot is in use.
pub const INSTANCE_ALIVE: u32 = 1;
pub const INSTANCE_OCCLUDER: u32 = 2;
/// The transform turns counter-clockwise triangles clockwise.
pub const INSTANCE_MIRRORED: u32 = 4;
/// It has a pose, whose entry among the poses the flags hold from [`INSTANCE_POSE_SHIFT`] on.
pub const INSTANCE_SKINNED: u32 = 8;
pub const INSTANCE_POSE_SHIFT: u32 = 4;

pub const MATERIAL_DOUBLE_SIDED: u32 = 1;
pub const MATERIAL_MASK: u32 = 2;
pub const MATERIAL_BLEND: u32 = 4;
pub const MATERIAL_UNLIT: u32 = 8;
/// It comes with one of the two alpha tests, so that the rasterizers ask about each pixel.
pub const MATERIAL_GLASS: u32 = 16;
pub const NO_TEXTURE: u32 = u32::MAX;

/// In [`TextureRecord::lookup`].
pub const LOOKUP_SECOND_UVS: u32 = 1;
pub const LOOKUP_MAGNIFY_NEAREST: u32 = 2;
pub const LOOKUP_MINIFY_NEAREST: u32 = 4;
pub const LOOKUP_NO_MIPMAPS: u32 = 8;
/// Each axis has two bits for its wrap mode.
pub const LOOKUP_WRAP_U_SHIFT: u32 = 4;
pub const LOOKUP_WRAP_V_SHIFT: u32 = 6;
/// It is placed, sized and filtered like the last map before it that `sampleCoreMaps` reads.
pub const LOOKUP_SHARES_ELLIPSE: u32 = 1 << 8;
pub const WRAP_REPEAT: u32 = 0;
pub const WRAP_MIRROR: u32 = 1;
pub const WRAP_CLAMP: u32 = 2;
pub const WRAP_MODES: usize = 3;
const _: () = assert!(
    WRAP_REPEAT == Wrap::Repeat as u32 && WRAP_MIRROR == Wrap::Mirror as u32 && WRAP_CLAMP == Wrap::Clamp as u32
);
/// Every combination of a filter and two wrap modes.
pub const SAMPLER_COUNT: usize = 2 * WRAP_MODES * WRAP_MODES;

/// A resident tile's entry in the tile table holds its layer in these bits, and its image above them.
pub const TILE_LAYER_BITS: u32 = 8;
/// The entry of any other.
pub const NO_TILE: u32 = u32::MAX;

/// From a mesh's local space to the world; if that is skinned, from its posed space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct InstanceRecord {
    pub x_axis: Vec3,
    pub mesh: u32,
    pub y_axis: Vec3,
    pub flags: u32,
    pub z_axis: Vec3,
    /// The largest singular value of the axes.
    pub scale: f32,
    pub position_high: Vec3,
    /// The frame in which it last moved.
    pub moved_in: u32,
    pub position_low: Vec3,
    /// In that frame, its entry among the previous instances. In a move on its way there, the instance.
    pub link: u32,
}

/// What culling needs to know of a whole pose, in its posed space. Its joints follow it in the same table.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PoseRecord {
    /// Half of a box round zero that holds every level.
    pub extent: Vec3,
    /// Above 1 if it strains some hinge more than the levels' errors allow for.
    pub error_scale: f32,
    /// Holds full detail.
    pub sphere: Vec4,
    /// Where the sets of its mesh's groups, and those of its nodes' children, start among the joint sets.
    pub first_group_set: u32,
    pub first_child_set: u32,
    /// In place of `error_scale` for the coarsest levels. It is greater if the pose throws the mesh's parts apart.
    pub parting_error_scale: f32,
    pub padding: u32,
}

/// From a mesh's local space to a posed one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct JointRecord {
    pub rows: [Vec4; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextureRecord {
    /// The two columns of the UV transform.
    pub axes: Vec4,
    pub offset: Vec2,
    /// Of level 0.
    pub size: UVec2,
    /// That of its tail, or [`NO_TEXTURE`].
    pub image: u32,
    /// The UV set, the filters and the wrap modes.
    pub lookup: u32,
    /// The levels before its tail.
    pub tiled_levels: u32,
    /// In the tile table.
    pub first_entry: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MaterialRecord {
    pub base_color: Vec4,
    pub emissive: Vec3,
    pub flags: u32,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// The share of each colour that glass of this thickness absorbs is `1 - exp(-optical_depth * instance.scale)`.
    pub optical_depth: Vec3,
    pub alpha_cutoff: f32,
    /// What a non-metal mirrors head on, before `specular`.
    pub reflectance: Vec3,
    pub specular: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub transmission: f32,
    /// Indexed by `Map`.
    pub maps: [TextureRecord; MAP_COUNT],
}
