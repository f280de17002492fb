//! How a renderer learns what has changed in a scene.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Change, Scene, SceneMesh};

/// Names the moment from which a scene's log of changes runs.
///
/// A program can put any scene in a renderer's hands: another renderer's, or an old clone of its own. Only the stamp
/// tells whether the log leads on from what that renderer has on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

impl Default for Stamp {
    /// One that is unlike all before it.
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Scene {
    /// Is called before the changes are taken, with the stamp that the last call left. Says whether the log leads on
    /// from there; if not, everything counts as changed.
    pub(crate) fn resume_log(&mut self, known: &mut Stamp) -> bool {
        let leads_on = self.stamp == *known;
        if !leads_on {
            self.meshes.touch_all();
            self.instances.touch_all();
        }
        self.stamp = Stamp::default();
        *known = self.stamp;
        leads_on
    }

    pub(crate) fn mark_instances_changed(&mut self) {
        self.instances.touch_all();
    }

    /// Each mesh index that was touched, with what it holds now if that can be drawn.
    pub(crate) fn take_mesh_changes(&mut self) -> Vec<(u32, Option<SceneMesh>)> {
        let changes = self.meshes.take_changes().into_iter();
        let mesh_at = |index| self.meshes.at(index)?.1.if_sound().cloned();
        changes.map(|(index, _)| (index, mesh_at(index))).collect()
    }

    pub(crate) fn take_instance_changes(&mut self) -> Vec<(u32, Change)> {
        self.instances.take_changes()
    }

    /// One more than the greatest mesh index.
    pub(crate) fn mesh_end(&self) -> u32 {
        self.meshes.end()
    }
}
