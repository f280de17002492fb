//! Reads glTF, OBJ, PLY and STL files into plain meshes, materials and instances.

mod material;
mod model;

pub use material::*;
pub use model::*;
