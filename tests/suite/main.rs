//! The integration tests, in one binary to save link time.

mod bake;
#[cfg(feature = "cli")]
mod bench;
mod builtin;
mod cache;
#[cfg(feature = "check")]
mod check;
#[cfg(feature = "cli")]
mod cli;
mod grit;
mod import;
mod looks;
#[cfg(feature = "test-window")]
mod viewer;
