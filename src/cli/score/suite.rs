//! What is scored. Whatever changes this work, in here, in the scenes or in the bake, raises [`VERSION`].

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vkgrit::{
    Settings,
    glam::UVec2,
    gpu::Adapter,
    render::{Hardware, Raster},
    scene::{Builtin, Motion},
};

pub const VERSION: u32 = 11;

/// The self-tests that a device must pass first. They compare every pixel with the CPU reference.
pub const CASES: [&str; 12] = [
    "picture/both_rasterizers_match_the_reference",
    "picture/a_cut_stays_within_its_error",
    "splats/every_way_draws_the_same",
    "culling/a_crowd_of_specks",
    "materials/uvs_transforms_wraps_and_vertex_colours",
    "materials/the_mip_level_follows_the_footprint",
    "materials/stripes_survive_a_slant",
    "materials/masks_in_every_rasterizer",
    "textures/each_level_is_the_mean_of_its_texels",
    "lighting/normals_and_normal_maps",
    "lighting/sunlight_follows_the_gltf_model",
    "lighting/shadows_fall_where_rays_are_blocked",
];

/// Of the pixels that are spot-checked in a timed frame. It is not 0, because rays can all miss a needle.
pub const MOST_WRONG_SHARE: f64 = 0.0025;

pub struct SuiteScene {
    pub builtin: Builtin,
    pub motion: Motion,
}

pub const SCENES: [SuiteScene; 5] = [
    SuiteScene { builtin: Builtin::Dense, motion: Motion::Orbit },
    SuiteScene { builtin: Builtin::Instances, motion: Motion::FlyThrough },
    SuiteScene { builtin: Builtin::Gallery, motion: Motion::Orbit },
    SuiteScene { builtin: Builtin::Forest, motion: Motion::FlyThrough },
    SuiteScene { builtin: Builtin::Scaffold, motion: Motion::Orbit },
];

/// How much work there is.
pub struct SuiteSize {
    pub size: UVec2,
    /// Each scene has its usual number of instances, over this.
    pub thinning: u32,
    /// A lap is this many frames from the start of a scene's camera path.
    pub frames: usize,
    /// Before the first lap; without it, for a second.
    pub warmup: Option<usize>,
    /// Laps are timed until there are this many, and they have taken this long.
    pub least_laps: usize,
    pub least_time: Duration,
}

impl SuiteSize {
    pub const FULL: Self = Self {
        size: UVec2::new(1920, 1080),
        thinning: 1,
        frames: 120,
        warmup: None,
        least_laps: 3,
        least_time: Duration::from_millis(2500),
    };
    pub const QUICK: Self = Self {
        size: UVec2::new(320, 180),
        thinning: 20,
        frames: 6,
        warmup: Some(0),
        least_laps: 1,
        least_time: Duration::ZERO,
    };
}

/// A way from clusters to pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RasterPath {
    /// The best mix, by the device's measured threshold.
    Auto,
    Mesh,
    Vertex,
    Compute,
}

impl RasterPath {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Mesh, Self::Vertex, Self::Compute];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Auto => "best mix",
            Self::Mesh => "mesh shaders",
            Self::Vertex => "vertex shaders",
            Self::Compute => "compute",
        }
    }

    pub fn is_offered_by(self, adapter: &Adapter) -> bool {
        self != Self::Mesh || adapter.capabilities.mesh_shaders
    }

    /// Whole frames, as a user has them: at one pixel of error, shaded, with shadows and ambient occlusion.
    pub fn settings(self, extent: &SuiteSize) -> Settings {
        let (raster, hardware) = match self {
            Self::Auto => (Raster::Auto, Hardware::Task),
            Self::Mesh => (Raster::Hardware, Hardware::Task),
            Self::Vertex => (Raster::Hardware, Hardware::Vertex),
            Self::Compute => (Raster::Software, Hardware::Task),
        };
        // The threshold is measured afresh, so that no score rests on an earlier run.
        Settings { size: extent.size, raster, hardware, threshold_cache: None, ..Settings::default() }
    }
}
