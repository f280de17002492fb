//! Nanite-style virtualized geometry on raw Vulkan.

pub mod asset;
pub mod bake;
#[cfg(feature = "check")]
pub mod check;
mod error;
pub mod gpu;
pub mod import;
pub mod render;
pub mod scene;
mod stream;

pub use ash;
pub use asset::Asset;
pub use error::{Error, Result};
pub use glam;
pub use gpu::{Gpu, GpuOptions};
pub use image;
pub use render::{Pixels, Renderer, Settings};
pub use scene::{Camera, Projection, Scene};
