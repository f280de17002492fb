//! What the caller asks for, and the variant of the pipeline that a device gives for it.

use glam::UVec2;
use serde::Serialize;

use super::{Show, layout::MAX_CLUSTER_THREADS};
use crate::{
    Error, Result,
    gpu::{Adapter, Feed},
};

/// How to draw. Variants and culling change only the cost; which rasterizer draws changes depth by rounding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settings {
    /// Of the picture, in pixels; at most [`Self::MAX_SIDE`] a side.
    pub size: UVec2,
    /// How far, in pixels, the drawn surface may be from the source. 0 is full detail.
    pub error_pixels: f32,
    /// Where the first pass gets its guess.
    pub occlusion: Occlusion,
    /// Which rasterizers draw.
    pub raster: Raster,
    /// Under [`Raster::Auto`], clusters with edges shorter than this go to software, as do those that need
    /// clipping. Without it, it is measured.
    pub threshold_pixels: Option<f32>,
    /// What feeds the hardware rasterizer.
    pub hardware: Hardware,
    /// How the hierarchy is walked.
    pub traversal: Traversal,
    /// How the HZB is read.
    pub hzb: HzbRead,
    /// Which tests are made besides occlusion.
    pub culling: Culling,
    /// Threads in a task workgroup, up to 128. Without it, what the device prefers.
    pub task_group_size: Option<u32>,
    /// Threads in a mesh workgroup, up to 128. Without it, what the device prefers.
    pub mesh_group_size: Option<u32>,
    /// What the picture shows. Without it there is no picture: only depth, visibility and the G-buffer.
    pub show: Option<Show>,
    /// Whether the sun casts shadows in a shaded picture.
    pub shadows: bool,
    /// Whether nearby geometry hides the sky in a shaded picture.
    pub ambient_occlusion: bool,
    /// Whether normals, base colour, motion and ids are written too.
    pub gbuffer: bool,
    /// Whether each stage counts its verdicts, and pipeline statistics are gathered. This slows the frame.
    pub counting: bool,
    /// The most that the page pool may grow to. Without it, an eighth of the device's memory, within its binding
    /// limit and 2 GiB. Lowering it evicts what no longer fits.
    pub pool_bytes: Option<u64>,
    /// Entries that each queue starts with, and starts again with when this changes. They grow when they overflow.
    pub queue_entries: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: UVec2::new(1920, 1080),
            error_pixels: 1.0,
            occlusion: Occlusion::default(),
            raster: Raster::default(),
            threshold_pixels: None,
            hardware: Hardware::default(),
            traversal: Traversal::default(),
            hzb: HzbRead::default(),
            culling: Culling::ALL,
            task_group_size: None,
            mesh_group_size: None,
            show: Some(Show::Shaded),
            shadows: true,
            ambient_occlusion: true,
            gbuffer: false,
            counting: false,
            pool_bytes: None,
            queue_entries: 1 << 18,
        }
    }
}

impl Settings {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 8192;
    /// The most that the page pool grows to without [`Self::pool_bytes`].
    pub const LARGEST_DEFAULT_POOL: u64 = 2 << 30;

    /// Width over height.
    pub fn aspect(&self) -> f64 {
        f64::from(self.size.x) / f64::from(self.size.y)
    }

    /// Fails on a value that is out of range.
    pub fn check(&self) -> Result<()> {
        let is_group = |size: Option<u32>| size.is_none_or(|size| (1..=MAX_CLUSTER_THREADS).contains(&size));
        let rules = [
            (
                self.size.min_element() > 0 && self.size.max_element() <= Self::MAX_SIDE,
                "each side of the picture must be from 1 to 8192 pixels",
            ),
            (self.error_pixels >= 0.0 && self.error_pixels.is_finite(), "the error must be 0 or more pixels"),
            (self.threshold_pixels.is_none_or(|pixels| pixels >= 0.0), "the threshold must be 0 or more pixels"),
            (
                is_group(self.task_group_size) && is_group(self.mesh_group_size),
                "a workgroup must have from 1 to 128 threads",
            ),
            (self.queue_entries > 0, "a queue must have room for an entry"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::Invalid(rule.into())))
    }
}

/// What the first pass draws. A wrong guess costs time only: the second pass draws whatever it missed.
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
    /// `persistent` on NVIDIA's H100 and H200, for scenes of under 16,384 instances; else `levels`.
    /// Chosen when the renderer is made or its settings change.
    #[default]
    Auto,
    /// One indirect dispatch for each level.
    Levels,
    /// One dispatch of workers on a shared queue.
    Persistent,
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

/// What really runs: the settings' choices, once the device has had its say.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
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
}

/// Persistent workers wait for each other, which Vulkan does not promise to be safe. It has been measured on the
/// H200, and the H100 is the same chip.
const PERSISTENT_DEVICES: [&str; 2] = ["NVIDIA H100", "NVIDIA H200"];
/// With this many instances each level is wide enough to hide its dispatch, and one shared queue is the slower way.
const PERSISTENT_INSTANCES: u32 = 1 << 14;

impl Variant {
    pub(super) fn new(
        settings: &Settings,
        adapter: &Adapter,
        instances: u32,
        measure_threshold: impl FnOnce() -> Result<f32>,
    ) -> Result<Self> {
        let group_size = |asked: Option<u32>, preferred: u32| asked.unwrap_or(preferred.clamp(1, MAX_CLUSTER_THREADS));
        Ok(Self {
            threshold_pixels: match settings.raster {
                Raster::Auto => settings.threshold_pixels.map_or_else(measure_threshold, Ok)?,
                Raster::Hardware => 0.0,
                Raster::Software => f32::INFINITY,
            },
            hardware: if adapter.capabilities.mesh_shaders { settings.hardware } else { Hardware::Vertex },
            traversal: match settings.traversal {
                Traversal::Auto
                    if instances < PERSISTENT_INSTANCES
                        && PERSISTENT_DEVICES.iter().any(|name| adapter.name.starts_with(name)) =>
                {
                    Traversal::Persistent
                }
                Traversal::Auto => Traversal::Levels,
                chosen => chosen,
            },
            hzb: if adapter.capabilities.reduction_samplers { settings.hzb } else { HzbRead::Gather },
            task_group_size: group_size(settings.task_group_size, adapter.limits.preferred_task_invocations),
            mesh_group_size: group_size(settings.mesh_group_size, adapter.limits.preferred_mesh_invocations),
        })
    }

    pub(super) fn uses_software(&self) -> bool {
        self.threshold_pixels > 0.0
    }

    pub(super) fn uses_hardware(&self) -> bool {
        self.threshold_pixels.is_finite()
    }

    pub(super) fn feed(&self) -> Feed {
        if self.hardware == Hardware::Vertex { Feed::Vertex } else { Feed::Mesh }
    }

    /// Clusters for each workgroup of a hardware draw.
    pub(super) fn draw_group_items(&self) -> u32 {
        if self.hardware == Hardware::Task { self.task_group_size } else { 1 }
    }
}
