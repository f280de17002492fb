//! Brings a frame's counters and requests to the host, and acts on them once the frame has ended.

use std::time::Duration;

use super::{FrameReport, PassCounts, Renderer, layout::*, queues::Capacities};
use crate::{
    Result,
    gpu::{Buffer, Commands, FrameResources, Gpu, Memory},
};

/// Where a frame leaves its counters and its requests for the host.
pub(super) struct Readback {
    counters: Buffer,
    feedback: Buffer,
    /// Set from when a frame is recorded until it is reported.
    pub pending: Option<Pending>,
}

/// What the host knew when it recorded a frame.
pub(super) struct Pending {
    frame: u64,
    views: usize,
    capacities: Capacities,
    residency: u64,
    pub cpu_time: Duration,
}

impl Readback {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            counters: Buffer::new(
                gpu,
                "counter readback",
                size_of::<[Counters; 1 + MAX_CASCADES]>() as u64,
                Memory::GpuToCpu,
            )?,
            feedback: Buffer::new(gpu, "feedback readback", 4, Memory::GpuToCpu)?,
            pending: None,
        })
    }

    /// Records the copies, for a frame that drew the first `views` views.
    pub fn copy(&mut self, cmd: &mut Commands, renderer: &Renderer, views: usize) -> Result<()> {
        let (feedback, size) = (&renderer.streamer.feedback, size_of::<Counters>() as u64);
        if self.feedback.bytes() != feedback.bytes() {
            self.feedback = Buffer::new(cmd.gpu, "feedback readback", feedback.bytes(), Memory::GpuToCpu)?;
        }
        cmd.copy(feedback, &self.feedback, 0, feedback.bytes());
        (0..)
            .zip(&renderer.views[..views])
            .for_each(|(index, view)| cmd.copy(&view.scratch, &self.counters, index * size, size));
        let (capacities, residency) = (renderer.queues.capacities(), renderer.streamer.version());
        self.pending =
            Some(Pending { frame: renderer.frame_count, views, capacities, residency, cpu_time: Duration::ZERO });
        Ok(())
    }

    /// Acts on a frame that has ended, and reports it.
    pub fn report(&mut self, renderer: &mut Renderer, resources: &FrameResources) -> Result<Option<FrameReport>> {
        let Some(Pending { frame, views, capacities, residency, cpu_time }) = self.pending.take() else {
            return Ok(None);
        };
        let counters = &self.counters.read::<Counters>()[..views];
        // Every view is reviewed, even after one that held too much.
        let frames = frame..renderer.frame_count;
        let reviews: Vec<_> =
            counters.iter().map(|view| renderer.queues.review(view, capacities, frames.clone())).collect();
        Ok(Some(FrameReport {
            frame,
            times: resources.times()?,
            cpu_time,
            first: PassCounts::new(&counters[0], Pass::First),
            second: PassCounts::new(&counters[0], Pass::Second),
            overflows: reviews.into_iter().sum::<Result<_>>()?,
            streaming: renderer.streamer.hear(self.feedback.read(), residency),
            pipeline_statistics: resources.statistics()?,
        }))
    }
}
