//! Time and memory.

use std::{fs, time::Instant};

/// Wall and CPU seconds, and peak memory, of the process. The last two come from Linux, and are NaN elsewhere.
pub struct Meter(Instant, f64);

impl Meter {
    pub fn start() -> Self {
        // The peak starts again from what is resident now: the model, without the importer's buffers.
        _ = fs::write("/proc/self/clear_refs", "5");
        Self(Instant::now(), Self::cpu_seconds())
    }

    fn field(file: &str, after: &str, index: usize) -> f64 {
        let text = fs::read_to_string(file).unwrap_or_default();
        let field = text.rsplit_once(after).and_then(|(_, rest)| rest.split_whitespace().nth(index));
        field.and_then(|field| field.parse().ok()).unwrap_or(f64::NAN)
    }

    fn cpu_seconds() -> f64 {
        (Self::field("/proc/self/stat", ")", 11) + Self::field("/proc/self/stat", ")", 12)) / 100.0
    }

    pub fn report(&self, name: &str, triangles: usize, bytes_not_counted: usize) {
        let peak = Self::field("/proc/self/status", "VmHWM:", 0) * 1024.0 - bytes_not_counted as f64;
        println!(
            "{name}: {:.3} s, {:.2} s of CPU, peak {:.0} MiB or {:.0} bytes a triangle",
            self.0.elapsed().as_secs_f64(),
            Self::cpu_seconds() - self.1,
            peak / f64::from(1 << 20),
            peak / triangles as f64
        );
    }
}
