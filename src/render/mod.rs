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
mod surroundings;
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

    /// VUID-RuntimeSpirv-SampledImageArrayNonUniformIndexing-10135, which the layer cannot check.
    #[test]
    fn a_shader_that_marks_a_lookup_as_not_uniform_declares_the_capability() {
        use crate::gpu::spirv::{declares, instructions};
        const OP_DECORATE: u32 = 71;
        const NON_UNIFORM: u32 = 5300;
        const SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING: u32 = 5307;
        let mut marking = Vec::new();
        for shader in ALL {
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(shader.spirv);
            if instructions(&words).any(|instruction| matches!(instruction, (OP_DECORATE, [_, NON_UNIFORM]))) {
                assert!(declares(&words, SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING), "{}", shader.name);
                marking.push(shader.name);
            }
        }
        assert!(marking.contains(&CULL_CLUSTERS_COMP.name), "only {marking:?} mark any");
    }
}
