//! Says whether two runs did the same work, and whether two devices are one.

use serde_json::{Value, json};
use vkgrit::{Settings, gpu::Adapter};

use super::entry::Findings;
use crate::{
    bench::results::{Run, VISIBILITY, WHOLE_FRAME},
    score::suite::RasterPath,
};

/// A run of `bench`, or a path of `score` on all its scenes or on one.
pub struct TimedWork {
    pub label: String,
    /// What must be the same in a like one. The driver, vkgrit and its choice of variant may differ: they are on trial.
    conditions: Vec<(&'static str, Value)>,
    settings: Value,
    is_valid: bool,
    /// In milliseconds, the one to quote first.
    pub times: Vec<(&'static str, f64)>,
}

impl TimedWork {
    /// The one to quote comes first. There is always one.
    pub fn all_in(findings: &Findings) -> Vec<Self> {
        match findings {
            Findings::Bench(results) => {
                let of_run = |run: &Run| Self {
                    label: run.label.clone(),
                    conditions: vec![
                        ("scene", json!(results.scene.hash)),
                        ("camera path", json!(run.workload.path_hash)),
                        ("moving instances", json!(run.workload.moving)),
                        ("moving sun", json!(run.workload.moving_sun)),
                        ("animation", json!(run.workload.animation)),
                        ("streaming or pace", json!((run.workload.stream, run.workload.fps))),
                        ("validation", json!(results.validation_layer.is_some())),
                    ],
                    settings: run.settings.clone(),
                    is_valid: run.valid,
                    times: [VISIBILITY, WHOLE_FRAME].map(|pass| (pass, run.gpu_ms[pass].median)).into(),
                };
                results.runs().map(of_run).collect()
            }
            Findings::Score(results) => {
                let timed = |label: String, milliseconds: f64| Self {
                    label,
                    conditions: vec![
                        ("suite", json!((results.suite_version, results.quick))),
                        ("validation", json!(results.validation_layer.is_some())),
                    ],
                    settings: Value::Null,
                    is_valid: results.valid,
                    times: vec![(WHOLE_FRAME, milliseconds)],
                };
                let of_path = |path: RasterPath| {
                    timed(path.description().into(), results.rate(path).map_or(0.0, |rate| 1e3 / rate))
                };
                // A mean would hide most of what one scene has lost.
                let by_scene = results.paths.iter().flat_map(|(path, result)| {
                    let label = |scene| format!("{}, {scene}", path.description());
                    result.scenes.iter().map(move |(scene, times)| timed(label(scene), times.frame_ms))
                });
                let was_tried = |path: &RasterPath| *path == RasterPath::Auto || !results.left_out.contains(path);
                RasterPath::ALL.into_iter().filter(was_tried).map(of_path).chain(by_scene).collect()
            }
        }
    }

    pub fn is_usable(&self) -> bool {
        self.is_valid && self.times.iter().all(|&(_, time)| time > 0.0 && time.is_finite())
    }

    /// The first condition in which the two differ.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        let mut defaults = json!(Settings::default());
        // It is written only where some stage is the textbook's.
        defaults["reference"] = Value::Null;
        let unlike = self.conditions.iter().zip(&other.conditions).find(|(ours, theirs)| ours != theirs);
        let unlike_settings = !are_alike(&self.settings, &other.settings, Some(&defaults));
        unlike.map(|((name, _), _)| *name).or(unlike_settings.then_some("settings"))
    }
}

/// Two versions of vkgrit may know other settings. One that a file lacks had its default, where that is known.
fn are_alike(ours: &Value, theirs: &Value, defaults: Option<&Value>) -> bool {
    let (Some(our_fields), Some(their_fields)) = (ours.as_object(), theirs.as_object()) else { return ours == theirs };
    our_fields.keys().chain(their_fields.keys()).all(|key| {
        let default = defaults.and_then(|defaults| defaults.get(key));
        let both = ours.get(key).or(default).zip(theirs.get(key).or(default));
        both.is_none_or(|(ours, theirs)| are_alike(ours, theirs, default))
    })
}

/// Drivers put their own versions in a device's name, and now and then rename it.
pub fn is_same_device(ours: &Adapter, theirs: &Adapter) -> bool {
    let maker = |adapter: &Adapter| adapter.driver.split(' ').next().map(String::from);
    let is_upgrade = maker(ours) == maker(theirs) && ours.driver != theirs.driver;
    // An id of 0 says nothing: the file is from before they were recorded, or the device is software.
    let ids_agree = (ours.device_id != 0 && theirs.device_id != 0).then_some(ours.device_id == theirs.device_id);
    // Cards of one family may share an id, and differ in memory.
    let [our_memory, their_memory] = [ours, theirs].map(|adapter| adapter.limits.memory_bytes);
    let is_renamed = is_upgrade && ids_agree == Some(true) && our_memory.abs_diff(their_memory) <= our_memory / 20;
    let has_same_name = model(&ours.name) == model(&theirs.name) && ids_agree != Some(false);
    ours.vendor_id == theirs.vendor_id && (has_same_name || is_renamed)
}

/// The words of a name that stand outside brackets, in lower case.
fn model(name: &str) -> String {
    let outside = name.split(['(', ')']).step_by(2);
    outside.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ").to_lowercase()
}
