//! The technique: from a scene's hierarchies to a visibility buffer, which names the nearest triangle at each pixel.
//!
//! Start with `frame.rs`, which has every pass and barrier in order. The passes are in `cull.rs`, `software.rs`,
//! `hardware.rs` and `hzb.rs`, and their shaders in `glsl/visibility/`. They work on a group of views (`group.rs`),
//! which is descriptor set 1. `docs/frame.md` tells the same story in words. Only shadows use `cache.rs`, so a first
//! reading can skip whatever speaks of cached views.
//!
//! The design follows Karis, Stubbe and Wihlidal, "A Deep Dive into Nanite Virtualized Geometry", 2021. The two
//! passes of occlusion culling are from Haar and Aaltonen, "GPU-Driven Rendering Pipelines", 2015.

mod bindings;
mod cache;
mod cache_state;
mod counts;
mod cull;
mod frame;
mod group;
mod hardware;
mod hzb;
mod labels;
pub mod layout;
mod plan;
mod pose;
mod queues;
mod sample;
mod software;
mod targets;
mod variant;

pub use bindings::ViewBindings;
pub use counts::{Drawn, PassCounts, Verdicts};
pub use frame::Visibility;
pub use group::{GroupId, ViewGroup, WantedPages};
#[cfg(feature = "check")]
pub use plan::{FEW_LEAVES, INSTANCES_FOR_PACKING};
pub use plan::{Options, Purpose};
pub use pose::{CacheWindow, Pose};
pub use queues::{Capacities, USUAL_QUEUE_ENTRIES, count_overflows};
pub use sample::Sample;
pub use targets::check_room;
pub use variant::{Culling, Hardware, HzbRead, Occlusion, Raster, ReferenceStages, Traversal, Variant};

/// A constant for each shader in `glsl/visibility/`, and checks that the shared structs are laid out alike.
mod shaders {
    use std::mem::offset_of;

    use super::layout::*;
    use crate::gpu::Shader;

    include!(concat!(env!("OUT_DIR"), "/visibility/shaders.rs"));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::reflect;

    #[test]
    fn each_pass_declares_what_its_shaders_use() {
        let interfaces = [
            &cache::PAGE_CACHE,
            &cull::INSTANCE_CULL,
            &cull::TRAVERSAL,
            &cull::CLUSTER_CULL,
            &software::SMALL_TRIANGLES,
            &software::LARGE_TRIANGLES,
            &hardware::HARDWARE_RASTER,
            &hzb::HZB_BUILD,
            &hzb::REPROJECTION,
        ];
        reflect::assert_declared(shaders::ALL, &interfaces);
        reflect::assert_non_uniform_lookups_are_declared(shaders::ALL);
    }
}
