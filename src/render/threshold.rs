//! Finds the size of triangle at which a device should change from one rasterizer to the other.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, Mutex},
};

use glam::UVec2;

use super::{Settings, time_rasterizers};
use crate::{Result, gpu::Gpu, scene::cache::cache_folder};

/// The threshold is sought from this size down, in a square picture of [`SIDE`].
const LARGEST_EDGE: u32 = 128;
const SIDE: u32 = 1024;

/// The device's threshold: measured once, then kept in the cache folder for this driver and this version.
pub(super) fn of(gpu: &Gpu) -> Result<f32> {
    /// By key; so that a cache that cannot be written costs one measurement a process.
    static KNOWN: LazyLock<Mutex<BTreeMap<String, f32>>> = LazyLock::new(Mutex::default);
    let adapter = gpu.adapter();
    // Instrumented shaders have a balance of their own.
    let key = format!(
        "{} {} {:?} {:?} {}",
        adapter.name,
        adapter.driver,
        adapter.capabilities,
        gpu.layer_version(),
        env!("CARGO_PKG_VERSION")
    );
    let mut known = KNOWN.lock().unwrap();
    if let Some(&threshold) = known.get(&key) {
        return Ok(threshold);
    }
    let file = cache_folder()
        .map(|folder| folder.join(format!("threshold-{:.16}.txt", blake3::hash(key.as_bytes()).to_hex())));
    let stored = file
        .as_ref()
        .and_then(|file| std::fs::read_to_string(file).ok()?.parse().ok())
        .filter(|pixels: &f32| *pixels > 0.0);
    let threshold = stored.map_or_else(|| measure(gpu), Ok)?;
    if let Some(file) = file.filter(|_| stored.is_none()) {
        let written = file
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&file, threshold.to_string()));
        written.unwrap_or_else(|cause| log::debug!("{}: {cause}", file.display()));
    }
    known.insert(key, threshold);
    Ok(threshold)
}

/// Software gains on hardware as triangles shrink, so the largest size that it wins is the threshold.
fn measure(gpu: &Gpu) -> Result<f32> {
    let settings = Settings { size: UVec2::splat(SIDE), ..Settings::default() };
    for edge in (1..=LARGEST_EDGE.ilog2()).rev().map(|power| 1u32 << power) {
        let times = time_rasterizers(gpu, &settings, edge.into())?;
        if times.software_ms <= times.hardware_ms {
            // Routing goes by the longest edge, here the diagonal, and the true crossing is up to twice as far.
            return Ok(if edge == LARGEST_EDGE { f32::INFINITY } else { 2.0 * edge as f32 });
        }
    }
    Ok(2.0)
}
