//! Baked geometry and textures, and the `.grit` file. An asset can be asked what it holds, but not edited. No Vulkan.

mod append;
pub(crate) mod bits;
mod blob;
mod cluster;
mod decode;
pub(crate) mod fields;
mod file;
mod grid_patch;
mod inspect;
mod lod_sphere;
mod mesh;
mod moving_parts;
mod node;
mod octahedral;
mod open;
mod page;
mod save;
mod skin;
mod splat;
mod table;
mod texture;
mod validate;

#[cfg(target_endian = "big")]
compile_error!("assets are little-endian, and are read in place");

pub(crate) use cluster::*;
#[cfg(test)]
pub(crate) use decode::DecodedCluster;
pub use file::FORMAT_VERSION;
pub use inspect::MeshStatistics;
pub(crate) use lod_sphere::*;
pub(crate) use mesh::*;
pub use mesh::{Asset, BakedMesh, Level};
pub(crate) use node::*;
pub(crate) use octahedral::encode_normal;
pub(crate) use save::UNFINISHED_PREFIX;
pub use save::{abandon_writes, check_writable, write_atomically};
pub(crate) use skin::*;
pub(crate) use splat::{Grille, Lobe, Splat};
pub(crate) use texture::*;
pub(crate) use validate::check_scene;
