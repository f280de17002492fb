//! The integration tests, in one binary to save link time.

mod bake;
mod cache;
mod grit;
mod import;
