//! The integration tests, in one binary to save link time.

mod bake;
#[cfg(feature = "cli")]
mod bench;
mod builtin;
mod cache;
mod grit;
mod import;
#[cfg(feature = "test-window")]
mod viewer;
