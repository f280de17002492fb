//! Every struct and constant that culling and raster share with their shaders, defined once.
//!
//! The build script turns this file into `visibility/host.glsl`, and checks that each field lies where std430 puts it.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, UVec4, Vec2, Vec3};

use crate::{
    asset::MAX_HIERARCHY_DEPTH,
    gpu::{Binding, Constant},
    resident::layout::{InstanceRecord, SCENE_CONSTANTS},
};

/// Descriptor set 1, which belongs to a group of views.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum ViewBinding {
    /// [`FrameUniforms`].
    Frame,
    /// [`Scratch`]: the queues' counts, and the indirect arguments.
    Scratch,
    History,
    InstanceQueue,
    NodeQueue,
    CandidateQueue,
    VisibleQueue,
    LargeQueue,
    BinQueue,
    /// The visibility buffer.
    Pixels,
    Overdraw,
    /// For cached views: the [`PageMasks`] of this frame and the last, and the pages that will be looked at.
    PageMasks,
    WantedPages,
    /// The HZB as one image to read, a level at a time to read, and a level at a time to write.
    Hzb,
    HzbLevels,
    HzbTargets,
    MinSampler,
    PointSampler,
}

impl Binding for ViewBinding {
    fn set(&self) -> u32 {
        1
    }

    fn number(&self) -> u32 {
        *self as u32
    }
}

/// The specialization constants that follow the scene's.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum ViewConstant {
    ManyViews = SCENE_CONSTANTS,
    Cached,
    MeshGroupSize,
    /// The task workgroup's size needs two ids: one for the workgroup and one for its payload.
    TaskGroupSize,
    TaskPayloadSize,
    SoftwareGroupSize,
    ClustersAGroup,
    CountOverdraw,
    CountVerdicts,
    HzbGather,
}

impl Constant for ViewConstant {
    fn id(self) -> usize {
        self as usize
    }
}

/// One run of culling and raster.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Draws what is likely to be visible, and keeps the rest for the second.
    First,
    /// Draws what the first pass kept and its depth does not hide.
    Second,
    /// Draws marked occluders or a coarse cut, only to give the first pass an HZB.
    Pre,
}
pub const PASS_COUNT: usize = 3;

#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Rasterizer {
    Software,
    Hardware,
}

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
    /// The others that have an alpha test. Its code would slow every cluster that shared a pipeline with it.
    SoftwareMasked,
    /// The others that hold splats, for the same reason.
    SoftwareSplats,
    HardwareOpaque,
    HardwareMasked,
    /// Triangles too large for one thread.
    Large,
    /// Squares of the screen that a large triangle may touch.
    Bins,
    /// Those of masked triangles, and of large splats.
    CostlyBins,
    /// Short pieces of large triangles that are thin.
    #[expect(dead_code, reason = "only shaders name it")]
    Segments,
    MaskedSegments,
    /// Children of nodes. One such queue follows for each level of the hierarchy.
    Nodes,
}
pub const QUEUE_COUNT: usize = 13 + MAX_HIERARCHY_DEPTH;
const _: () = assert!(QUEUE_COUNT == Queue::Nodes as usize + MAX_HIERARCHY_DEPTH);

/// What is being culled.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum CullStage {
    Instances,
    Nodes,
    Clusters,
    Triangles,
}
pub const CULL_STAGE_COUNT: usize = 4;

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

/// The bits of [`FrameUniforms::switches`].
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
pub enum Switch {
    CullFrustum,
    CullCones,
    CullSubpixelBounds,
    CullBackTriangles,
    CullSubpixelTriangles,
    CullOccludedTriangles,
    /// The HZB holds occluders for the first pass.
    FirstPassHasHzb,
    /// It is the last frame's, with the instances where they stood then.
    HzbIsPrevious,
    /// A second pass follows, so the first keeps what it hides.
    SecondPass,
    History,
    FlatTraversal,
    /// The prepass draws the marked occluders rather than a coarse cut.
    MarkedOccluders,
    /// Tiny clusters have a queue of their own.
    PackTinyClusters,
    /// The software rasterizer is the textbook's: it has one queue, and cannot clip.
    TextbookSoftware,
    TaskStage,
    VertexStage,
    /// The views are the sun's.
    Shadow,
    /// Sample 0 is the whole picture, so the layers of glass must show all that it passes through.
    LoneSample,
}

/// Bits that name a view in a queue's item. They lie above the instance's, and below three flags.
pub const VIEW_BITS: u32 = 3;
pub const INSTANCE_BITS: u32 = 32 - 3 - VIEW_BITS;
// No device binds a buffer of more instances than those bits can name.
const _: () = assert!(size_of::<InstanceRecord>() << INSTANCE_BITS > u32::MAX as usize);
/// Views that are drawn together.
pub const MAX_VIEWS: usize = 1 << VIEW_BITS;

/// Threads in a workgroup of the culling shaders.
pub const CULL_GROUP_SIZE: u32 = 128;
/// The largest task or mesh workgroup that every device allows.
pub const MAX_CLUSTER_THREADS: u32 = 128;
/// Tiny clusters in a workgroup of the software rasterizer. Together they have no more than one full cluster.
pub const TINY_CLUSTERS: u32 = 8;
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
/// The longest side of a box that one thread rasterizes, in pixels.
pub const SMALL_TRIANGLE_PIXELS: u32 = 32;
pub const MAX_HZB_LEVELS: usize = 14;
/// Levels of the HZB that one dispatch halves, so a workgroup covers 64 texels a side.
pub const HZB_LEVELS_AT_ONCE: u32 = 6;
/// Pixels along a side of the workgroups that run once a pixel.
pub const PIXEL_GROUP_SIDE: u32 = 8;
/// Glass behind this many nearer layers of it is not drawn.
pub const MAX_GLASS_LAYERS: u32 = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct PassPush {
    /// A [`Pass`].
    pub pass: u32,
    /// Of the hierarchy or the HZB.
    pub level: u32,
    /// The [`Queue`] that a rasterizer reads.
    pub queue: u32,
    /// 1 if the pass has so little to draw that what is masked has no software queues of its own.
    pub is_light: u32,
}

impl From<Pass> for PassPush {
    fn from(pass: Pass) -> Self {
        Self { pass: pass as u32, ..Self::default() }
    }
}

/// A camera, for positions that are relative to it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Eye {
    pub clip_from_relative: Mat4,
    pub position_high: Vec3,
    pub near: f32,
    pub position_low: Vec3,
    /// In pixels; if orthographic, pixels for each unit of length.
    pub focal_length: f32,
    pub forward: Vec3,
    /// Of the angle between `forward` and the frustum's corner; 1 if orthographic.
    pub corner_cosine: f32,
    /// Distance along `forward` is `x + y * depth + z / depth`; `z` is 0 if orthographic.
    pub distance_from_depth: Vec3,
    /// In a cached view, the first pixel of the window: `x | y << 16`.
    pub window: u32,
}

/// Where a queue lies in its buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Region {
    pub start: u32,
    pub capacity: u32,
}

/// Pages along a side of a cached view's window.
pub const MAX_WINDOW_PAGES: usize = 32;

/// What one frame knows of a cached view's pages. A mask has a word for each row, and a bit for each page.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct PageMasks {
    /// An instance has moved into it or out of it.
    pub moved: [u32; MAX_WINDOW_PAGES],
    /// This frame draws it.
    pub dirty: [u32; MAX_WINDOW_PAGES],
    /// It is kept or drawn, so it is right once the frame has ended.
    pub valid: [u32; MAX_WINDOW_PAGES],
    /// It was drawn while some of its detail was not resident, and will not do for another frame.
    pub provisional: [u32; MAX_WINDOW_PAGES],
}

/// The cameras of one view.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ViewRecord {
    /// What is rasterized from.
    pub draw: Eye,
    /// What is culled for: the same, unless culling is frozen.
    pub cull: Eye,
    /// What the last frame's HZB was drawn from.
    pub previous: Eye,
    pub clip_from_previous_clip: Mat4,
    /// In a cached view, 1 if the last frame's pages still hold; and its window then, like [`Eye::window`].
    pub keeps_pages: u32,
    pub previous_window: u32,
    /// Its entry among the wanted pages.
    pub wanted: u32,
    pub padding: u32,
}

/// The uniforms of a group of views in one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct FrameUniforms {
    /// Of each view, in pixels.
    pub size: UVec2,
    pub half_size: Vec2,
    /// Of what is kept of it: all, or in a cached view the window.
    pub stored_size: UVec2,
    /// The pixels along a side of a page; and in cached views, which half of the page masks is this frame's.
    pub page_side: u32,
    pub page_masks: u32,
    /// From subpixels to the hardware's device coordinates, less 1.
    pub viewport_scale: Vec2,
    /// Of level 0.
    pub hzb_size: UVec2,
    pub hzb_levels: u32,
    /// The last level that culling and shading read. Any above it are made at the end of the frame.
    pub coarsest_hzb_level: u32,
    pub error_pixels: f32,
    pub prepass_error_pixels: f32,
    /// Clusters whose edges project shorter go to software. If infinite all do, and if 0 none.
    pub threshold_pixels: f32,
    /// A bit for each [`Switch`].
    pub switches: u32,
    /// Frames that came before.
    pub number: u32,
    /// Which sample of the picture this is.
    pub sample_index: u32,
    /// The sixteenth of the pixel that it lies in, and how many before it did.
    pub sample_subpixel: u32,
    pub sample_visit: u32,
    pub instance_count: u32,
    /// Clusters for each workgroup of a hardware draw.
    pub draw_group_items: u32,
    /// Planes that follow the visibility buffer's own: see `glass.glsl`.
    pub glass_layers: u32,
    /// Words of history for each view.
    pub history_words: u32,
    pub view_count: u32,
    /// Instances that have moved in this frame.
    pub move_count: u32,
    /// Of any mesh.
    pub most_leaves: u32,
    pub padding: u32,
    pub regions: [[Region; QUEUE_COUNT]; PASS_COUNT],
    pub views: [ViewRecord; MAX_VIEWS],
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

/// What a group of views counted in a frame; the host reads it back.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Counters {
    pub queues: [[QueueState; QUEUE_COUNT]; PASS_COUNT],
    /// For each pass, sent to each [`Rasterizer`].
    pub clusters: [[u32; 2]; PASS_COUNT],
    pub triangles: [[u32; 2]; PASS_COUNT],
    pub verdicts: [[[u32; VERDICT_COUNT]; CULL_STAGE_COUNT]; PASS_COUNT],
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DrawCommand {
    pub words: [u32; 4],
}

/// Everything that starts a frame at zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Scratch {
    pub counters: Counters,
    /// For each pass and hardware queue: `VkDrawMeshTasksIndirectCommandEXT` or `VkDrawIndirectCommand`.
    pub draws: [[[DrawCommand; MAX_DRAWS]; 2]; PASS_COUNT],
    /// For each view, a mask like those of [`PageMasks`], of the pages on which the second pass may have drawn.
    pub redrawn: [[u32; MAX_WINDOW_PAGES]; MAX_VIEWS],
}

/// What an item of [`Queue::Large`] is.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "only shaders use it")]
pub enum Large {
    Triangle,
    MaskedTriangle,
    /// It has no edges and no plane.
    Splat,
}

/// A triangle's depth on screen.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DepthPlane {
    /// In pixels from the first pixel's centre.
    pub origin: Vec2,
    /// For each pixel.
    pub slope: Vec2,
    pub at_origin: f32,
    /// Depth is held within these.
    pub least: f32,
    pub greatest: f32,
    pub padding: u32,
}

/// A triangle that is shared among threads, set up once for them all.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LargeTriangle {
    /// See `packEdge` in `large_triangle.glsl`.
    pub edges: [UVec4; 3],
    pub plane: DepthPlane,
    /// The first and last pixel it may cover, `x | y << 16`.
    pub first_pixel: u32,
    pub last_pixel: u32,
    /// The low word of its pixels.
    pub id: u32,
    /// A [`Large`].
    pub kind: u32,
}
