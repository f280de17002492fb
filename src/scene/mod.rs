//! Instances, cameras, and opening a file through the bake cache. No Vulkan.

pub mod cache;
