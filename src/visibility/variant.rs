//! The ways in which each stage can be run. All give the same picture, but for the rounding of depth.

use serde::Serialize;

use super::layout::SMALL_TRIANGLE_PIXELS;

/// What the first pass draws. A poor choice costs time only: the second pass draws whatever it missed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Occlusion {
    /// What passes the last frame's HZB, seen as in that frame. After a camera cut, as `prepass`.
    #[default]
    TwoPass,
    /// The instances that were visible in the last frame.
    History,
    /// What passes an HZB of the last frame's depth, warped to this camera.
    Reproject,
    /// What passes an HZB of the marked occluders, or else of a coarse cut.
    Prepass,
    /// Everything in the frustum; there is no second pass.
    Off,
}

/// Which rasterizers draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Raster {
    /// Each cluster goes to the one that is faster for its size.
    #[default]
    Auto,
    /// The fixed-function rasterizer alone.
    Hardware,
    /// Compute shaders alone.
    Software,
}

/// What feeds the hardware rasterizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Hardware {
    /// A task shader culls clusters, and a mesh shader draws them.
    #[default]
    Task,
    /// Compute culls clusters, and a mesh shader draws them.
    Mesh,
    /// Compute culls clusters, and a vertex shader draws them. Devices without mesh shaders get this.
    Vertex,
}

/// How the hierarchy is walked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Traversal {
    /// `flat` unless meshes are both large and many; else `persistent` on NVIDIA's H100 and H200, under 16,384
    /// instances; else `levels`.
    #[default]
    Auto,
    /// One indirect dispatch for each level.
    Levels,
    /// One dispatch of workers on a shared queue.
    Persistent,
    /// One dispatch that tests leaves, and no inner node.
    Flat,
}

/// How the farthest of 2x2 texels is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum HzbRead {
    /// With a min-reduction sampler.
    #[default]
    Sampler,
    /// With `textureGather`. Devices without reduction samplers get this.
    Gather,
}

/// The tests that can be switched off, to see what each is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Culling {
    /// Boxes outside the frustum.
    pub frustum: bool,
    /// Clusters that face away.
    pub cones: bool,
    /// Boxes that cover no pixel centre.
    pub subpixel_bounds: bool,
    /// In the mesh shader, triangles that face away.
    pub back_triangles: bool,
    /// In the mesh shader, triangles that cover no pixel centre.
    pub subpixel_triangles: bool,
    /// In the second pass, the mesh shader's triangles and software's tiles that the HZB hides.
    pub occluded_triangles: bool,
}

impl Culling {
    /// Every test.
    pub const ALL: Self = Self::every(true);
    /// None.
    pub const NONE: Self = Self::every(false);

    const fn every(on: bool) -> Self {
        Self {
            frustum: on,
            cones: on,
            subpixel_bounds: on,
            back_triangles: on,
            subpixel_triangles: on,
            occluded_triangles: on,
        }
    }
}

/// The stages that run in their textbook form, whatever the other settings ask of them. Each is far
/// easier to read than the tuned form: see `glsl/visibility/reference/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ReferenceStages {
    /// By levels, with an indirect dispatch for each.
    pub traversal: bool,
    /// A task shader culls clusters, and a mesh shader emits every triangle of the rest.
    pub hardware: bool,
    /// It tests edge functions at each pixel, and takes small clusters only. Those with an edge of 32 pixels or more,
    /// and those that need clipping, go to the hardware.
    pub software: bool,
    /// One level a dispatch, through the min-reduction sampler.
    pub hzb: bool,
}

impl ReferenceStages {
    /// Every stage.
    pub const ALL: Self = Self { traversal: true, hardware: true, software: true, hzb: true };
    /// None: all are tuned.
    pub const NONE: Self = Self { traversal: false, hardware: false, software: false, hzb: false };

    /// The highest threshold that the textbook software rasterizer allows.
    pub const SOFTWARE_PIXELS: f32 = SMALL_TRIANGLE_PIXELS as f32;

    pub(crate) fn is_none(&self) -> bool {
        *self == Self::NONE
    }
}

/// What really runs: the settings' choices, once the device has had its say.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variant {
    /// Clusters with edges shorter than this go to software. If it is infinite all do; JSON has `null` for that.
    pub threshold_pixels: f32,
    /// What feeds the hardware rasterizer.
    pub hardware: Hardware,
    /// Never [`Traversal::Auto`].
    pub traversal: Traversal,
    /// How the HZB is read.
    pub hzb: HzbRead,
    /// Threads in a task workgroup.
    pub task_group_size: u32,
    /// Threads in a mesh workgroup.
    pub mesh_group_size: u32,
    /// The stages that run in their textbook form.
    #[serde(skip_serializing_if = "ReferenceStages::is_none")]
    pub reference: ReferenceStages,
}

impl Variant {
    pub(super) fn uses_software(&self) -> bool {
        self.threshold_pixels > 0.0
    }

    pub(super) fn uses_hardware(&self) -> bool {
        self.threshold_pixels.is_finite()
    }

    /// Clusters for each workgroup of a hardware draw.
    pub(super) fn draw_group_items(&self) -> u32 {
        if self.hardware == Hardware::Task { self.task_group_size } else { 1 }
    }
}
