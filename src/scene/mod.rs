//! Instances, cameras and camera paths, built-in scenes, and opening a file through the bake cache. No Vulkan.

mod bounds;
mod builtin;
pub mod cache;
mod camera;
mod changes;
mod islands;
mod lighting;
mod path;
mod slots;
mod survey;
mod world;

pub use bounds::Bounds;
pub use builtin::Builtin;
pub use camera::{Camera, Projection, Span};
pub(crate) use changes::Stamp;
pub(crate) use islands::ISLAND_REACH;
pub use lighting::Lighting;
pub use path::{CameraPath, Motion, PathFrame};
pub(crate) use slots::Change;
pub(crate) use world::{Appearance, SceneMesh};
pub use world::{InstanceId, MeshId, Placement, Scene};
