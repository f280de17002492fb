//! The renderer's state, and the ring of frames in flight.

use std::{collections::VecDeque, time::Instant};

use ash::vk;

use super::{
    FrameReport, Outputs, Sample, Settings, Variant, bindings::Bindings, instances::Instances, layout::MAX_CASCADES,
    materials::Materials, pipelines::Pipelines, pose::Pose, prepare::Shot, queues::Queues, readback::Readback,
    resolve::Resolve, threshold, view::View,
};
use crate::{
    Error, Result,
    gpu::{BarrierFilter, Commands, DescriptorPool, FrameResources, Gpu, Submitter},
    scene::{Camera, Scene},
    stream::Streamer,
};

/// Frames that the host may be ahead of the GPU.
pub const FRAMES_IN_FLIGHT: usize = 3;
/// Reports beyond this many are forgotten, the oldest first.
const KEPT_REPORTS: usize = 64;

/// What one frame in flight has to itself. The submitter comes first, so that dropping waits for the frame.
pub(super) struct InFlight {
    pub submitter: Submitter,
    resources: FrameResources,
    sets: DescriptorPool,
    readback: Readback,
}

/// Draws a [`Scene`] on a [`Gpu`].
///
/// After a frame has failed, every later one fails too: the GPU's copy of the scene may be half written. A view
/// that is too detailed for the queues is the exception, and can be drawn again with more error.
pub struct Renderer {
    /// The oldest first. Before the other fields, so that they outlast every frame.
    ring: VecDeque<InFlight>,
    reports: VecDeque<FrameReport>,
    has_failed: bool,
    pub(super) gpu: Gpu,
    pub(super) scene: Scene,
    pub(super) settings: Settings,
    pub(super) variant: Variant,
    pub(super) bindings: Bindings,
    pub(super) pipelines: Pipelines,
    pub(super) streamer: Streamer,
    pub(super) instances: Instances,
    pub(super) materials: Materials,
    pub(super) queues: Queues,
    pub(super) resolve: Resolve,
    /// The main view, then the shadow views.
    pub(super) views: Vec<View>,
    /// What the main view and the shadow views last showed.
    pub(super) pose: Option<Pose>,
    pub(super) cascades: Vec<Pose>,
    pub(super) hierarchy_depth: u32,
    pub(super) frame_count: u64,
    /// Whether the last frame went on from visibility to images.
    pub(super) has_resolved: bool,
    pub(super) is_cut: bool,
    pub(super) is_frozen: bool,
    pub(crate) barrier_filter: Option<BarrierFilter>,
}

impl Renderer {
    /// The first time that a device's threshold is needed, this submits work to measure it.
    pub fn new(gpu: &Gpu, mut scene: Scene, settings: Settings) -> Result<Self> {
        settings.check()?;
        scene.mark_all_changed();
        let variant = Variant::new(&settings, gpu.adapter(), scene.instance_end(), || threshold::of(gpu))?;
        let (bindings, materials) = (Bindings::new(gpu)?, Materials::new(gpu)?);
        let in_flight = |_| {
            Ok(InFlight {
                submitter: Submitter::new(gpu, "frame")?,
                resources: FrameResources::new(gpu)?,
                sets: DescriptorPool::new("views", &bindings.layout, 1 + MAX_CASCADES as u32)?,
                readback: Readback::new(gpu)?,
            })
        };
        Ok(Self {
            ring: (0..FRAMES_IN_FLIGHT).map(in_flight).collect::<Result<_>>()?,
            reports: VecDeque::new(),
            has_failed: false,
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, &bindings.layout, &materials.textures.layout)?,
            streamer: Streamer::new(gpu, settings.pool_bytes)?,
            instances: Instances::new(gpu)?,
            queues: Queues::new(gpu, settings.queue_entries, scene.instance_end())?,
            resolve: Resolve::new(gpu)?,
            scene,
            settings,
            variant,
            bindings,
            materials,
            views: Vec::new(),
            pose: None,
            cascades: Vec::new(),
            hierarchy_depth: 0,
            frame_count: 0,
            has_resolved: false,
            is_cut: false,
            is_frozen: false,
            barrier_filter: None,
        })
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Changes reach the GPU with the next frame.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// How it is drawn.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Takes effect with the next frame. Like [`Self::new`], it may submit work to measure the threshold.
    pub fn set_settings(&mut self, settings: Settings) -> Result<()> {
        settings.check()?;
        if settings != self.settings {
            self.variant =
                Variant::new(&settings, self.gpu.adapter(), self.scene.instance_end(), || threshold::of(&self.gpu))?;
            self.settings = settings;
            self.streamer.start_view();
        }
        Ok(())
    }

    /// What really runs on this device.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// Says that the next frame has nothing in common with the last. Large jumps are noticed anyway.
    pub fn declare_cut(&mut self) {
        self.is_cut = true;
    }

    /// While frozen, the last camera goes on choosing and culling, so that later ones can look at what it drew.
    pub fn freeze_culling(&mut self, is_frozen: bool) {
        self.is_frozen = is_frozen;
    }

    /// Submits a frame with whatever is resident. It waits only if [`FRAMES_IN_FLIGHT`] are still unfinished.
    pub fn render(&mut self, camera: &Camera) -> Result<()> {
        self.submit(Shot { camera: *camera, sample: Sample::default(), resolves: true })
    }

    /// Records a frame into a host's command buffer. [`Outputs`] says how to use what it leaves.
    ///
    /// # Safety
    /// `command_buffer` is recording, outside a render pass. Frames are submitted once each, in the order of
    /// their recording, to the device's queue. The frame recorded [`FRAMES_IN_FLIGHT`] calls ago has ended, and all
    /// have before the renderer is dropped or any of its calls that submit or wait is made. After an error the
    /// command buffer is not submitted.
    pub unsafe fn record(
        &mut self,
        command_buffer: vk::CommandBuffer,
        camera: &Camera,
        sample: Sample,
    ) -> Result<Outputs> {
        camera.check()?;
        // SAFETY: by this function's contract.
        self.advance(|renderer, frame| unsafe {
            renderer.record_into(frame, command_buffer, Shot { camera: *camera, sample, resolves: true })
        })?;
        Ok(self.outputs())
    }

    /// Waits for every frame in flight, and returns the report of the latest, unless that has been taken.
    pub fn finish(&mut self) -> Result<Option<&FrameReport>> {
        for _ in 0..FRAMES_IN_FLIGHT {
            self.advance(|_, _| Ok(()))?;
        }
        Ok(self.reports.back())
    }

    /// The reports of the frames that have ended since the last call, the oldest first; at most the latest 64.
    pub fn take_reports(&mut self) -> Vec<FrameReport> {
        self.reports.drain(..).collect()
    }

    pub(super) fn submit(&mut self, shot: Shot) -> Result<()> {
        shot.camera.check()?;
        self.advance(|renderer, frame| {
            let command_buffer = frame.submitter.begin()?;
            // SAFETY: it has just begun, and `advance` waited for the frame that last had it.
            unsafe { renderer.record_into(frame, command_buffer, shot) }?;
            frame.submitter.submit(&[], &[])
        })
    }

    /// Submits commands that are no frame, after all frames, and waits for them.
    pub(super) fn run(&mut self, record: impl FnOnce(&Self, &mut Commands) -> Result<()>) -> Result<()> {
        self.finish()?;
        self.advance(|renderer, frame| {
            let command_buffer = frame.submitter.begin()?;
            // SAFETY: as in `submit`.
            record(renderer, &mut unsafe { Commands::new(&renderer.gpu, command_buffer, &mut frame.resources) })?;
            frame.submitter.submit(&[], &[])?;
            frame.submitter.wait()
        })
    }

    /// Waits for the oldest frame and reports it, then lets `reuse` have its place in the ring.
    fn advance(&mut self, reuse: impl FnOnce(&mut Self, &mut InFlight) -> Result<()>) -> Result<()> {
        if self.has_failed {
            return Err(Error::Invalid("the renderer cannot go on after a failed frame".into()));
        }
        let mut frame = self.ring.pop_front().expect("the ring is never empty");
        let outcome = frame.submitter.wait().and_then(|()| {
            let start = Instant::now();
            let report = frame.readback.report(self, &frame.resources)?;
            self.reports.extend(report);
            self.reports.drain(..self.reports.len().saturating_sub(KEPT_REPORTS));
            self.has_failed = true;
            reuse(self, &mut frame)?;
            self.has_failed = false;
            frame.readback.pending.iter_mut().for_each(|pending| pending.cpu_time = start.elapsed());
            Ok(())
        });
        self.has_failed |= matches!(outcome, Err(Error::DeviceLost { .. } | Error::Vulkan(_)));
        // A frame that was not reused keeps its turn, so that a host's count of frames in flight stays true.
        if outcome.is_ok() {
            self.ring.push_back(frame)
        } else {
            self.ring.push_front(frame)
        }
        outcome
    }

    /// # Safety
    /// `command_buffer` is recording, and what was last recorded with `frame` has run.
    unsafe fn record_into(
        &mut self,
        frame: &mut InFlight,
        command_buffer: vk::CommandBuffer,
        shot: Shot,
    ) -> Result<()> {
        let gpu = self.gpu.clone();
        // SAFETY: by this function's contract.
        let mut cmd = unsafe { Commands::new(&gpu, command_buffer, &mut frame.resources) };
        cmd.barrier_filter = self.barrier_filter.clone();
        frame.sets.reset()?;
        self.frame(&mut cmd, shot, &mut frame.sets, &mut frame.readback)?;
        self.frame_count += 1;
        self.has_resolved = shot.resolves;
        Ok(())
    }
}
