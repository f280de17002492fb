//! The integration tests, in one binary to save link time.

mod bake;
mod builtin;
mod cache;
mod grit;
mod import;
