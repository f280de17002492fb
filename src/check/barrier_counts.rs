//! Counts the barriers that a renderer records, which tells a test what steps its frames took.

use std::sync::{Arc, Mutex};

use crate::Renderer;

pub struct BarrierCounts(Arc<Mutex<Vec<&'static str>>>);

impl BarrierCounts {
    pub fn of(renderer: &mut Renderer) -> Self {
        let recorded = Arc::new(Mutex::new(Vec::new()));
        let names = recorded.clone();
        renderer.filter_barriers(Arc::new(move |name| {
            names.lock().unwrap().push(name);
            true
        }));
        Self(recorded)
    }

    /// How often each of these was recorded since the last call.
    pub fn take<const N: usize>(&self, names: [&str; N]) -> [usize; N] {
        let recorded = std::mem::take(&mut *self.0.lock().unwrap());
        names.map(|name| recorded.iter().filter(|&&other| other == name).count())
    }
}
