//! What a frame did.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::layout::*;
use crate::{
    gpu::{PassTime, PipelineStatistics},
    stream::Streaming,
};

/// What one frame did. The counts are the main view's; overflows are every view's.
#[derive(Clone, Debug)]
pub struct FrameReport {
    /// Frames that the renderer had recorded before it.
    pub frame: u64,
    /// GPU time for each pass. `visibility` spans those from `clear` to `last_hzb`.
    pub times: Vec<PassTime>,
    /// Host time to record the frame, and to submit it if the renderer did.
    pub cpu_time: Duration,
    /// The pass that drew from the guess.
    pub first: PassCounts,
    /// The pass that drew the rest.
    pub second: PassCounts,
    /// Queues that overflowed. With any, the picture may be incomplete; they have been enlarged.
    pub overflows: u32,
    /// Where streaming stood afterwards.
    pub streaming: Streaming,
    /// With [`Settings::counting`](super::Settings::counting), on a device that offers them.
    pub pipeline_statistics: Option<PipelineStatistics>,
}

impl FrameReport {
    /// Sent to either rasterizer, in both passes.
    pub fn drawn(&self) -> Drawn {
        self.software() + self.hardware()
    }

    /// Sent to the software rasterizer, in both passes.
    pub fn software(&self) -> Drawn {
        self.first.software + self.second.software
    }

    /// Sent to the hardware rasterizer, in both passes.
    pub fn hardware(&self) -> Drawn {
        self.first.hardware + self.second.hardware
    }

    /// The GPU time of a pass, if the frame had it.
    pub fn milliseconds(&self, pass: &str) -> Option<f64> {
        self.times.iter().find(|time| time.name == pass).map(|time| time.milliseconds)
    }
}

/// What one pass drew and culled. The verdicts are zero without [`Settings::counting`](super::Settings::counting).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassCounts {
    /// Sent to the software rasterizer.
    pub software: Drawn,
    /// Sent to the hardware rasterizer.
    pub hardware: Drawn,
    /// Triangles that software shared among threads.
    pub large_triangles: u64,
    /// What became of instances.
    pub instances: Verdicts,
    /// What became of the children of nodes.
    pub nodes: Verdicts,
    /// What became of clusters.
    pub clusters: Verdicts,
    /// What became of triangles in the mesh shader.
    pub triangles: Verdicts,
}

/// An amount of geometry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawn {
    /// Clusters.
    pub clusters: u64,
    /// The triangles in them.
    pub triangles: u64,
}

impl std::ops::Add for Drawn {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { clusters: self.clusters + other.clusters, triangles: self.triangles + other.triangles }
    }
}

/// What one stage of culling decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdicts {
    /// Passed on.
    pub visible: u32,
    /// Too fine or too coarse for the cut.
    pub wrong_detail: u32,
    /// Outside the frustum.
    pub outside: u32,
    /// Facing away.
    pub back_facing: u32,
    /// Covering no pixel centre.
    pub no_pixel: u32,
    /// Hidden; in the first pass, left to the second.
    pub occluded: u32,
}

impl PassCounts {
    pub(super) fn new(counters: &Counters, pass: Pass) -> Self {
        let pass = pass as usize;
        let drawn = |side: usize| Drawn {
            clusters: counters.clusters[pass][side].into(),
            triangles: counters.triangles[pass][side].into(),
        };
        let verdicts = |stage: Stage| {
            let count = |verdict: Verdict| counters.verdicts[pass][stage as usize][verdict as usize];
            Verdicts {
                visible: count(Verdict::Visible),
                wrong_detail: count(Verdict::WrongDetail),
                outside: count(Verdict::Outside),
                back_facing: count(Verdict::BackFacing),
                no_pixel: count(Verdict::NoPixel),
                occluded: count(Verdict::Occluded),
            }
        };
        Self {
            software: drawn(0),
            hardware: drawn(1),
            large_triangles: counters.queues[pass][Queue::Large as usize].count.into(),
            instances: verdicts(Stage::Instances),
            nodes: verdicts(Stage::Nodes),
            clusters: verdicts(Stage::Clusters),
            triangles: verdicts(Stage::Triangles),
        }
    }
}
