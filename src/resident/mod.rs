//! The scene on the GPU: its pages, instances, materials and textures. Any number of views share it, as descriptor
//! set 0. `scene.rs` holds it together.

mod instances;
pub mod layout;
mod loader;
mod materials;
mod move_instances;
mod poses;
mod scene;
mod stream;
mod textures;

pub use instances::split_position;
pub use materials::Features;
pub use scene::{ResidentScene, SceneState};
pub use stream::{LARGEST_DEFAULT_POOL, Streaming};
pub use textures::{TextureStreaming, TileEpoch};

/// A constant for each shader in `glsl/resident/`, and checks that the shared structs are laid out alike.
mod shaders {
    use std::mem::offset_of;

    use super::{
        layout::*,
        stream::layout::{LeafRecord, MeshRecord},
    };
    use crate::{
        asset::{Cluster, Node, PageHeader, Tagged},
        gpu::Shader,
    };

    include!(concat!(env!("OUT_DIR"), "/resident/shaders.rs"));
}

#[test]
fn each_pass_declares_what_its_shaders_use() {
    crate::gpu::reflect::assert_declared(shaders::ALL, &[&move_instances::INTERFACE]);
}
