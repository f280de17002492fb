//! Self-tests that need no files: `vkgrit check` and the test suite both run them.
//!
//! A case is a function of a `Rig`. It draws generated scenes and compares them with a CPU reference, or with
//! another way through the renderer. It passes only if the validation layer also stays silent through teardown.

/// Lists a module's cases, under its name.
macro_rules! cases {
    ($group:literal: $($case:ident),+ $(,)?) => {
        pub(super) const CASES: &[super::Case] =
            &[$(super::Case { name: concat!($group, "/", stringify!($case)), body: $case }),+];
    };
}

/// A failure unless the condition holds. The message should give the numbers; the condition is added to it.
macro_rules! holds {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => Ok::<(), super::Stop>(()),
            false => {
                let rule = stringify!($condition).split_whitespace().collect::<Vec<_>>().join(" ");
                let why = format!("{}\nexpected `{rule}`, at {}:{}", format_args!($($message)+), file!(), line!());
                Err(super::Stop::Failed(why))
            }
        }
    };
}

/// Fails the case unless the condition holds.
macro_rules! ensure {
    ($($arguments:tt)+) => {
        holds!($($arguments)+)?
    };
}

mod backgrounds;
mod barrier_counts;
mod barriers;
mod box_tree;
mod cameras;
mod changes;
mod compare;
mod configurations;
mod coverage;
mod culling;
mod device;
mod environment;
mod evidence;
mod extensions;
mod film;
mod lighting;
mod materials;
mod memory;
mod overdraw;
mod picture;
mod pipelines;
mod puppet;
mod random;
mod raster;
mod ray;
mod reference;
mod rig;
mod safety;
mod scenes;
mod shadows;
mod shapes;
mod shortcuts;
mod show;
mod skins;
mod source_scene;
mod splats;
mod spot_check;
mod stage;
mod strays;
mod streaming;
mod swapchain;
mod tangents;
mod texels;
mod textbook;
mod tile_streaming;
mod tiles;
mod two_passes;
mod variants;
mod views;

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use self::rig::{Checked, Rig, Stop};
pub use self::{
    evidence::FailurePictures,
    pipelines::{PipelineSurvey, PipelineVariant, survey_pipelines},
    source_scene::SourceScene,
    spot_check::{SpotCheck, SpotVerdict},
};
use crate::{Error, GpuOptions, Result};

/// What the random cases are run with unless others are asked for.
pub const SEEDS: Range<u64> = 0..32;

/// Every case, group by group.
pub fn cases() -> impl Iterator<Item = &'static Case> {
    [
        picture::CASES,
        raster::CASES,
        culling::CASES,
        two_passes::CASES,
        variants::CASES,
        textbook::CASES,
        shortcuts::CASES,
        views::CASES,
        streaming::CASES,
        changes::CASES,
        memory::CASES,
        safety::CASES,
        strays::CASES,
        splats::CASES,
        skins::CASES,
        materials::CASES,
        coverage::CASES,
        tiles::CASES,
        tile_streaming::CASES,
        lighting::CASES,
        environment::CASES,
        backgrounds::CASES,
        cameras::CASES,
        shadows::CASES,
        extensions::CASES,
        tangents::CASES,
        show::CASES,
        random::CASES,
        device::CASES,
        swapchain::CASES,
        barriers::CASES,
    ]
    .into_iter()
    .flatten()
}

/// One self-test.
pub struct Case {
    /// Its group, a slash, and what it shows.
    pub name: &'static str,
    body: fn(&Rig) -> Checked,
}

/// How a case ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseVerdict {
    /// The pictures were right, and the layer was silent.
    Passed,
    /// What was wrong.
    Failed(String),
    /// Why it cannot run here.
    Skipped(String),
}

/// What running a case gave.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// How it ended.
    pub verdict: CaseVerdict,
    /// What it measured, a line each.
    pub notes: Vec<String>,
    /// All that the validation layer said.
    pub messages: Vec<String>,
    /// From opening its first device to closing its last.
    pub time: Duration,
    /// If it failed on wrong pixels.
    pub evidence: Option<FailurePictures>,
    /// The seed of the round in which a random case stopped, unless it came to its end.
    pub seed: Option<u64>,
}

impl From<CaseVerdict> for Outcome {
    fn from(verdict: CaseVerdict) -> Self {
        Self { verdict, notes: Vec::new(), messages: Vec::new(), time: Duration::ZERO, evidence: None, seed: None }
    }
}

impl Case {
    /// Runs it on devices of its own, opened with `options`. Only a lost device is an error.
    pub fn run(&self, options: &GpuOptions) -> Result<Outcome> {
        self.run_with_seeds(options, SEEDS)
    }

    /// The same, where a random case has a round for each of `seeds`.
    pub fn run_with_seeds(&self, options: &GpuOptions, seeds: Range<u64>) -> Result<Outcome> {
        let start = Instant::now();
        let rig = Rig::new(options, seeds);
        let ending = catch_unwind(AssertUnwindSafe(|| (self.body)(&rig)));
        let seed = rig.seed.get().filter(|_| !matches!(ending, Ok(Ok(()))));
        let (notes, messages) = rig.finish();
        let mut evidence = None;
        let verdict = match ending {
            Ok(Err(Stop::Error(lost @ Error::DeviceLost { .. }))) => return Err(lost),
            Ok(Err(Stop::Error(error))) => CaseVerdict::Failed(error.to_string()),
            Ok(Err(Stop::Failed(why))) => CaseVerdict::Failed(why),
            Ok(Err(Stop::WrongPixels(why, pictures))) => {
                evidence = Some(*pictures);
                CaseVerdict::Failed(why)
            }
            Err(_) => CaseVerdict::Failed("it panicked".into()),
            _ if !messages.is_empty() => CaseVerdict::Failed(format!(
                "the validation layer gave {} message(s), and none is allowed",
                messages.len()
            )),
            Ok(Err(Stop::Skipped(why))) => CaseVerdict::Skipped(why),
            Ok(Ok(())) => CaseVerdict::Passed,
        };
        Ok(Outcome { verdict, notes, messages, time: start.elapsed(), evidence, seed })
    }
}
