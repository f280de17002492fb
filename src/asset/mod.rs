//! Baked geometry: nodes, clusters, pages, and the `.grit` file. No Vulkan.

pub(crate) mod bits;
mod blob;
mod cluster;
mod decode;
pub(crate) mod fields;
mod file;
mod mesh;
mod node;
mod open;
mod page;
mod save;
mod splat;
mod table;
mod validate;

#[cfg(target_endian = "big")]
compile_error!("assets are little-endian, and are read in place");

pub use cluster::*;
pub use decode::DecodedCluster;
pub(crate) use decode::encode_normal;
pub use file::FORMAT_VERSION;
pub use mesh::*;
pub use node::*;
pub use save::*;
pub use splat::{Facet, Splat};
pub(crate) use validate::{check_mesh, check_scene};
