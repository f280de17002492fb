//! Baked geometry: nodes, clusters, pages, and the `.grit` file. No Vulkan.

mod cluster;
mod mesh;
mod node;

pub use cluster::*;
pub use mesh::*;
pub use node::*;
