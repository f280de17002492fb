//! The renderer. Start with `frame.rs`, which shows every pass and barrier of a frame in order.

mod bindings;
mod cull;
mod cut_out;
mod frame;
mod hardware;
mod hzb;
mod instances;
mod layout;
mod materials;
mod outputs;
mod passes;
mod pipelines;
mod pose;
mod prepare;
pub mod quality;
mod queues;
mod raster_times;
mod read;
mod readback;
mod renderer;
mod report;
mod resolve;
mod samplers;
mod settings;
mod shadows;
mod show;
mod software;
mod still;
mod textures;
mod threshold;
mod view;

pub use outputs::{GBufferImages, OutputImage, Outputs};
pub use raster_times::{RasterTimes, time_rasterizers};
pub use read::{Hit, Pixels};
pub use renderer::{FRAMES_IN_FLIGHT, Renderer};
pub use report::{Drawn, FrameReport, PassCounts, Verdicts};
pub use resolve::Sample;
pub use settings::{Culling, Hardware, HzbRead, Occlusion, Raster, Settings, Traversal, Variant};
pub use show::Show;

pub use crate::stream::Streaming;

/// A constant for each file in `glsl/`, and the checks that host and shaders lay their structs out alike.
mod shaders {
    use std::mem::offset_of;

    use ash::vk::ShaderStageFlags;

    use super::layout::*;
    use crate::{
        asset::{Cluster, Node, PageHeader, Tagged},
        gpu::Shader,
        stream::layout::MeshRecord,
    };

    include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
}
