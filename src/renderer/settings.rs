//! What the caller asks for, and the variant of the pipeline that a device gives for it.

use std::path::PathBuf;

use glam::UVec2;
use serde::Serialize;

use crate::{
    Error, Result,
    gpu::Adapter,
    resident::LARGEST_DEFAULT_POOL,
    scene::Scene,
    shading::Show,
    visibility::{
        Culling, Hardware, HzbRead, Occlusion, Raster, ReferenceStages, Traversal, USUAL_QUEUE_ENTRIES, Variant,
        layout::{MAX_CLUSTER_THREADS, MAX_VIEWS},
    },
};

/// Persistent workers wait for each other, which Vulkan does not promise to be safe. It has been measured on the
/// H200, and the H100 is the same chip.
const PERSISTENT_DEVICES: [&str; 2] = ["NVIDIA H100", "NVIDIA H200"];
/// With this many instances each level is wide enough to hide its dispatch, and one shared queue is the slower way.
const PERSISTENT_INSTANCES: u32 = 1 << 14;

/// Flat traversal may test every leaf of an instance. In a mesh of up to this many nodes only the few instances near
/// the eye come to that, and inner nodes would spare those little.
const SMALL_MESH_NODES: u64 = 1 << 7;
/// With larger meshes, it costs less than the levels' waits up to this many nodes over all instances.
const FLAT_NODES: u64 = 1 << 19;
/// One subgroup queues all of an instance's leaves.
const FLAT_NODES_A_MESH: u64 = 1 << 13;

/// How to draw. Variants and culling change only the cost; which rasterizer draws changes depth by rounding.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settings {
    /// Of each camera's picture, in pixels; at most [`Self::MAX_SIDE`] a side.
    pub size: UVec2,
    /// How far, in pixels, the drawn surface may be from the source. 0 is full detail.
    pub error_pixels: f32,
    /// What the first pass draws.
    pub occlusion: Occlusion,
    /// Which rasterizers draw.
    pub raster: Raster,
    /// Under [`Raster::Auto`], clusters with edges shorter than this go to software, as do those that need
    /// clipping. Without it, it is measured.
    pub threshold_pixels: Option<f32>,
    /// A folder in which a measured threshold is kept for later runs, such as
    /// [`cache_folder`](crate::scene::cache::cache_folder). Without it nothing is written, and each process measures.
    #[serde(skip)]
    pub threshold_cache: Option<PathBuf>,
    /// The stages that are to run in their textbook form.
    #[serde(skip_serializing_if = "ReferenceStages::is_none")]
    pub reference: ReferenceStages,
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
    /// The most GPU memory for textures. Without it, their smallest levels and an eighth of the device's memory, at
    /// most 1 GiB. Lowering it evicts what no longer fits.
    pub texture_pool_bytes: Option<u64>,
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
            threshold_cache: None,
            reference: ReferenceStages::NONE,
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
            texture_pool_bytes: None,
            queue_entries: USUAL_QUEUE_ENTRIES,
        }
    }
}

impl Settings {
    /// The longest side of a picture.
    pub const MAX_SIDE: u32 = 8192;
    /// Cameras that one frame can draw.
    pub const MAX_CAMERAS: usize = MAX_VIEWS;
    /// The most that the page pool grows to without [`Self::pool_bytes`].
    pub const LARGEST_DEFAULT_POOL: u64 = LARGEST_DEFAULT_POOL;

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

    /// The threshold, unless it is left to be measured.
    pub(super) fn given_threshold(&self) -> Option<f32> {
        match self.raster {
            Raster::Auto => self.threshold_pixels,
            Raster::Hardware => Some(0.0),
            Raster::Software => Some(f32::INFINITY),
        }
    }

    /// Never [`Traversal::Auto`].
    pub(super) fn traversal_for(&self, adapter: &Adapter, scene: &Scene) -> Traversal {
        let instances = scene.instance_end();
        let most_nodes = scene.meshes().map(|mesh| mesh.baked.nodes.len() as u64).max().unwrap_or(0);
        let are_few = most_nodes <= FLAT_NODES_A_MESH && u64::from(instances) * most_nodes <= FLAT_NODES;
        let suits_flat = are_few || most_nodes <= SMALL_MESH_NODES;
        let is_known = PERSISTENT_DEVICES.iter().any(|device| adapter.name.starts_with(device));
        match self.traversal {
            _ if self.reference.traversal => Traversal::Levels,
            Traversal::Auto if suits_flat => Traversal::Flat,
            Traversal::Auto if is_known && instances < PERSISTENT_INSTANCES => Traversal::Persistent,
            Traversal::Auto => Traversal::Levels,
            chosen => chosen,
        }
    }

    /// What really runs on this device, for this scene.
    pub(super) fn variant(&self, adapter: &Adapter, scene: &Scene, threshold_pixels: f32) -> Variant {
        let Adapter { capabilities, limits, .. } = adapter;
        let reference =
            ReferenceStages { hardware: self.reference.hardware && capabilities.mesh_shaders, ..self.reference };
        let group_size = |asked: Option<u32>, preferred: u32| asked.unwrap_or(preferred.clamp(1, MAX_CLUSTER_THREADS));
        Variant {
            threshold_pixels: match reference.software {
                true => threshold_pixels.min(ReferenceStages::SOFTWARE_PIXELS),
                false => threshold_pixels,
            },
            hardware: match self.hardware {
                _ if !capabilities.mesh_shaders => Hardware::Vertex,
                _ if reference.hardware => Hardware::Task,
                chosen => chosen,
            },
            traversal: self.traversal_for(adapter, scene),
            hzb: match self.hzb {
                _ if !capabilities.reduction_samplers => HzbRead::Gather,
                _ if reference.hzb => HzbRead::Sampler,
                chosen => chosen,
            },
            task_group_size: group_size(self.task_group_size, limits.preferred_task_invocations),
            mesh_group_size: match reference.hardware {
                true => MAX_CLUSTER_THREADS,
                false => group_size(self.mesh_group_size, limits.preferred_mesh_invocations),
            },
            reference,
        }
    }
}
