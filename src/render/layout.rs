//! Every struct and constant that the renderer shares with its shaders, defined once.
//!
//! The build script turns this file into `host.glsl`, and checks that each field lies where std430 puts it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3, Vec4};

use crate::asset::MAX_HIERARCHY_DEPTH;

/// Descriptor set 0, which every pass of a view shares. `bindings.glsl` says what each one holds.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    View,
    Counters,
    Instances,
    PreviousInstances,
    Moves,
    History,
    Meshes,
    Materials,
    Nodes,
    ChildStates,
    GroupStates,
    PageTable,
    Pool,
    Feedback,
    InstanceQueue,
    NodeQueue,
    CandidateQueue,
    VisibleQueue,
    LargeQueue,
    BinQueue,
    Pixels,
    Overdraw,
    Hzb,
    HzbLevels,
    HzbTargets,
    MinSampler,
    PointSampler,
    Shading,
    ShadowMaps,
    Ambient,
    Color,
    AmbientTarget,
    Picture,
    Normals,
    BaseColor,
    Motion,
    Ids,
}

/// One run of culling and raster.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Draws what the guess does not hide, and keeps the rest for the second.
    First,
    /// Draws what the first pass kept and its depth does not hide.
    Second,
    /// Draws occluders or a coarse cut, only to make a guess.
    Pre,
}
pub const PASS_COUNT: usize = 3;

/// The queues of one pass.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queue {
    /// Instances that the first pass hid.
    Instances,
    /// Clusters of the group parts that traversal reached.
    Candidates,
    Software,
    /// Software clusters so small that several share a workgroup.
    SoftwareTiny,
    HardwareOpaque,
    HardwareMasked,
    /// Triangles too large for one thread.
    Large,
    /// Squares of the screen that a large triangle may touch.
    Bins,
    /// Children of nodes. One such queue follows for each level of the hierarchy.
    Nodes,
}
pub const QUEUE_COUNT: usize = 8 + MAX_HIERARCHY_DEPTH;
const _: () = assert!(QUEUE_COUNT == Queue::Nodes as usize + MAX_HIERARCHY_DEPTH);

/// What is being culled.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    Instances,
    Nodes,
    Clusters,
    Triangles,
}
pub const STAGE_COUNT: usize = 4;

/// What became of it.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Verdict {
    Visible,
    WrongDetail,
    Outside,
    BackFacing,
    NoPixel,
    Occluded,
}
pub const VERDICT_COUNT: usize = 6;

/// The bits of [`View::switches`].
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    CullFrustum,
    CullCones,
    CullSubpixelBounds,
    CullBackTriangles,
    CullSubpixelTriangles,
    CullOccludedTriangles,
    /// The HZB holds a guess for the first pass.
    Guess,
    /// That guess saw the instances where they stood in the last frame.
    GuessIsOld,
    /// A second pass follows, so the first keeps what it hides.
    SecondPass,
    History,
    /// The prepass draws the marked occluders rather than a coarse cut.
    Occluders,
    /// Tiny clusters have a queue of their own.
    PackTinyClusters,
    TaskStage,
    VertexStage,
    /// The view is the sun's.
    Shadow,
    /// Sample 0 is the whole picture, so the layers of glass must show all that it passes through.
    LoneSample,
}

/// The ids of the specialization constants. What they switch off leaves no code behind, and a short dispatch
/// spends much of its time fetching code.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    MeshGroupSize,
    /// The task workgroup's size needs two ids: one for the workgroup and one for its payload.
    TaskGroupSize,
    TaskPayloadSize,
    ClustersAGroup,
    Masks,
    Splats,
    Glass,
    MaterialExtensions,
    CountOverdraw,
    CountVerdicts,
    ShaderAnisotropy,
    HzbGather,
}

/// Threads in a workgroup of the culling shaders.
pub const CULL_GROUP_SIZE: u32 = 128;
/// The largest task or mesh workgroup that every device allows.
pub const MAX_CLUSTER_THREADS: u32 = 128;
/// Tiny clusters in a workgroup of the software rasterizer. Together they have no more than one full cluster.
pub const TINY_CLUSTERS: u32 = 8;
/// Workgroups in a row of a dispatch. Rows keep it within the 65,535 an axis that every device allows.
pub const DISPATCH_ROW: u32 = 1024;
/// Workgroups in one draw.
pub const DRAW_GROUPS: u32 = 65535;
/// Draws for one queue.
pub const MAX_DRAWS: usize = 48;
/// Bits of a pixel that name the triangle. The visible cluster's slot lies above them, and depth in the high word.
pub const PIXEL_TRIANGLE_BITS: u32 = 7;
/// Vertices are snapped to this many bits below a pixel.
pub const SUBPIXEL_BITS: u32 = 8;
/// A vertex farther than this many pixels from the screen's middle is not snapped. Its triangles are worked out in
/// homogeneous coordinates, as are those that cross the near plane.
#[expect(dead_code, reason = "only shaders use it")]
pub const GUARD_BAND: f32 = 16384.0;
pub const MAX_HZB_LEVELS: usize = 14;
/// Levels of the HZB that one dispatch halves, so a workgroup covers 32 texels a side.
pub const HZB_LEVELS_AT_ONCE: u32 = 5;
/// Pixels along a side of the workgroups that run once a pixel.
pub const PIXEL_GROUP_SIDE: u32 = 8;
pub const MAX_CASCADES: usize = 4;
/// Glass behind this many nearer layers of it is not drawn.
pub const MAX_GLASS_LAYERS: u32 = 4;

/// In [`InstanceRecord::flags`]: the slot is in use.
pub const INSTANCE_ALIVE: u32 = 1;
pub const INSTANCE_OCCLUDER: u32 = 2;
/// The transform turns counter-clockwise triangles clockwise.
pub const INSTANCE_MIRRORED: u32 = 4;

pub const MATERIAL_DOUBLE_SIDED: u32 = 1;
pub const MATERIAL_MASK: u32 = 2;
pub const MATERIAL_BLEND: u32 = 4;
pub const MATERIAL_UNLIT: u32 = 8;
/// It comes with one of the two alpha tests, so that the rasterizers ask about each pixel.
pub const MATERIAL_GLASS: u32 = 16;
/// In the last channel of the ids image.
pub const IDS_HARDWARE: u32 = 1;
pub const IDS_SECOND_PASS: u32 = 2;
pub const NO_TEXTURE: u32 = u32::MAX;
/// Every combination of two wrap modes and two filters.
pub const SAMPLER_COUNT: usize = 36;
/// This many come first, and have both filters linear.
pub const LINEAR_SAMPLERS: usize = 9;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Push {
    pub pass: u32,
    /// A level of the hierarchy or the HZB, a queue, or a count: each shader says which.
    pub argument: u32,
}

/// From a mesh's local space to the world.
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

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextureRecord {
    /// The two columns of the UV transform.
    pub axes: Vec4,
    pub offset: Vec2,
    /// Or [`NO_TEXTURE`].
    pub image: u32,
    /// `sampler << 1 | UV set`.
    pub lookup: u32,
}

/// Indexes [`MaterialRecord::maps`].
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Map {
    BaseColor,
    MetallicRoughness,
    Normal,
    Occlusion,
    Emissive,
    Specular,
    SpecularColor,
    SheenColor,
    SheenRoughness,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    Transmission,
    Thickness,
}
pub const MAP_COUNT: usize = 14;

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
    pub maps: [TextureRecord; MAP_COUNT],
}

/// A camera, for positions that are relative to it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Eye {
    pub to_clip: Mat4,
    pub position_high: Vec3,
    pub near: f32,
    pub position_low: Vec3,
    /// In pixels; if orthographic, pixels for each unit of length.
    pub focal_length: f32,
    pub forward: Vec3,
    /// Of the angle between `forward` and the frustum's corner; 1 if orthographic.
    pub corner_cosine: f32,
    /// Distance along `forward` is `x + y * depth + z / depth`; `z` is 0 if orthographic.
    pub distance_from_depth: Vec4,
}

/// Where a queue lies in its buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Region {
    pub start: u32,
    pub capacity: u32,
}

/// The uniforms of one view in one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct View {
    /// What is rasterized from.
    pub draw: Eye,
    /// What is culled for: the same, unless culling is frozen.
    pub cull: Eye,
    /// What the guess was drawn from.
    pub guess: Eye,
    /// From the last frame's clip space to this one's.
    pub reprojection: Mat4,
    pub size: UVec2,
    pub half_size: Vec2,
    pub error_pixels: f32,
    pub prepass_error_pixels: f32,
    /// Clusters whose edges project shorter go to software. If infinite all do, and if 0 none.
    pub software_pixels: f32,
    pub switches: u32,
    pub frame: u32,
    pub instance_count: u32,
    /// Clusters for each workgroup of a hardware draw.
    pub draw_group_items: u32,
    /// Which sample of the picture this is.
    pub sample_index: u32,
    pub regions: [[Region; QUEUE_COUNT]; PASS_COUNT],
    /// From subpixels to the hardware's device coordinates, less 1.
    pub viewport_scale: Vec2,
    /// Of level 0.
    pub hzb_size: UVec2,
    pub hzb_levels: u32,
    /// Planes that follow the visibility buffer's own: see `glass.glsl`.
    pub glass_layers: u32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct QueueState {
    /// Items pushed, those that did not fit included.
    pub count: u32,
    /// Persistent traversal: items done. One 64-bit atomic adds to this and `count` together.
    pub finished: u32,
    /// Persistent traversal: slots that workers have claimed.
    pub claimed: u32,
    /// A `VkDispatchIndirectCommand` that covers the items. For a hardware queue, the first is the draw count.
    pub groups: [u32; 3],
    /// Gives each queue a cache line, so that the atomics on one do not wait for those on another.
    pub padding: [u32; 26],
}

/// What a view's frame counted; the host reads it back.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Counters {
    pub queues: [[QueueState; QUEUE_COUNT]; PASS_COUNT],
    /// For each pass, sent to software and to hardware.
    pub clusters: [[u32; 2]; PASS_COUNT],
    pub triangles: [[u32; 2]; PASS_COUNT],
    pub verdicts: [[[u32; VERDICT_COUNT]; STAGE_COUNT]; PASS_COUNT],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DrawCommand {
    pub words: [u32; 4],
}

/// Everything that starts a view's frame at zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Scratch {
    pub counters: Counters,
    /// For each pass and hardware queue: `VkDrawMeshTasksIndirectCommandEXT` or `VkDrawIndirectCommand`.
    pub draws: [[[DrawCommand; MAX_DRAWS]; 2]; PASS_COUNT],
}

/// What an item of [`Queue::Large`] is.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "only shaders use it")]
pub enum Large {
    Opaque,
    Masked,
    /// It has no corners.
    Splat,
}

/// A triangle that is shared among threads.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LargeTriangle {
    /// In clip space, counter-clockwise.
    pub corners: [Vec4; 3],
    /// The first and last pixel it may cover, `x | y << 16`.
    pub first_pixel: u32,
    pub last_pixel: u32,
    /// The low word of its pixels.
    pub id: u32,
    /// A [`Large`].
    pub kind: u32,
}

/// One shadow view, as shading sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cascade {
    /// From positions relative to the main eye to the view's clip space.
    pub to_clip: Mat4,
    pub padding: Vec2,
    /// Texels along a side.
    pub side: f32,
    /// The width of a texel in the world.
    pub texel: f32,
}

/// The uniforms of the resolve.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Shading {
    /// The last frame's camera, and this one's, without the offset of the sample.
    pub previous: Eye,
    pub current: Eye,
    pub cascades: [Cascade; MAX_CASCADES],
    /// The ray through a point of clip space is `x * ray_right + y * ray_down + forward`. If orthographic, the
    /// first two terms are where it starts.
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
    pub padding: u32,
}
