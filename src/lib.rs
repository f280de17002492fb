//! Nanite-style virtualized geometry on raw Vulkan.

pub mod asset;
pub mod bake;
mod error;
pub mod import;
pub mod scene;

pub use error::{Error, Result};
pub use glam;
