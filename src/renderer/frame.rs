//! A whole frame: uploads, visibility, shadows, shading and readback, with the barriers between them.
//! `visibility/frame.rs` and `shading/frame.rs` have the passes inside.

use super::{
    controls::Controls,
    readback::{Readback, RecordedFrame},
    settings::Settings,
};
use crate::{
    Error, Result,
    gpu::{Commands, Gpu, barrier::*},
    resident::ResidentScene,
    scene::{Camera, Scene, Surroundings},
    shading::{CascadeChains, ShadedCamera, Shading, ShadingOptions},
    visibility::{Pose, Sample, Variant, ViewGroup, Visibility, count_overflows, layout::Counters},
};

const WHOLE_FRAME: Access = SHADERS.and(DEPTH_READ_WRITE).and(TRANSFER_READ).and(TRANSFER_WRITE);

/// What one frame is asked to do.
#[derive(Clone, Copy)]
pub(super) struct FrameRequest<'a> {
    pub cameras: &'a [Camera],
    pub sample: Sample,
    /// Whether anybody will look at the images. While streaming settles, they are made only to ask for tiles.
    pub is_shown: bool,
}

/// All that lasts from one frame to the next.
pub(super) struct Recorder {
    pub scene: Scene,
    pub controls: Controls,
    pub resident: ResidentScene,
    pub visibility: Visibility,
    shading: Shading,
    /// A view for each camera of the last frame, and what shades it.
    pub views: Option<ViewGroup>,
    pub cameras: Vec<ShadedCamera>,
    /// What those showed, without the sample's offset.
    poses: Vec<Pose>,
    pub was_shaded: bool,
    frame_count: u64,
}

impl Recorder {
    pub fn record(&mut self, cmd: &mut Commands, request: FrameRequest, readback: &mut Readback) -> Result<()> {
        cmd.barrier(WHOLE_FRAME, WHOLE_FRAME, "last frame -> this frame");
        let shading = cmd.pass(c"upload", |cmd| self.prepare(cmd, request))?;
        self.resident.apply_moves(cmd)?;

        let scene = &self.resident;
        let views = self.views.as_ref().expect("it has been prepared");
        cmd.with_statistics(self.controls.counted_feed(), |cmd| {
            cmd.pass(c"visibility", |cmd| self.visibility.record(cmd, scene, views))
        })?;

        // Shadows are drawn only where the cameras' pixels will look them up.
        let shadows: Vec<_> = self.cameras.iter().flat_map(|camera| camera.shadows.to_draw()).collect();
        if !shadows.is_empty() {
            cmd.whole_pass(c"shadows", |cmd| {
                self.shading.find_wanted_pages(cmd, scene, views, &self.cameras)?;
                shadows.iter().try_for_each(|cascades| self.visibility.record(cmd, scene, cascades))
            })?;
        }

        cmd.barrier(COMPUTE_WRITE, COMPUTE_READ_WRITE | TRANSFER_READ, "HZBs, counters -> shading, readback");
        if request.is_shown || scene.textures.has_tiles() {
            self.shading.record(cmd, scene, views, &self.cameras, &shading)?;
        }
        if !scene.textures.is_empty() {
            cmd.barrier(COMPUTE_WRITE, TRANSFER_READ, "tile requests -> readback");
        }
        let drawn = [&[views], &shadows[..]].concat();
        cmd.pass(c"readback", |cmd| {
            self.visibility.complete_hzb(cmd, scene, views)?;
            readback.copy(cmd, self.frame_count, scene, &drawn)
        })?;
        cmd.barrier(TRANSFER_WRITE, HOST_READ, "readback -> host");

        self.was_shaded = request.is_shown;
        self.frame_count += 1;
        Ok(())
    }

    /// The host's share: uploads what has changed, and plans every view.
    fn prepare(&mut self, cmd: &mut Commands, request: FrameRequest) -> Result<ShadingOptions> {
        let size = self.controls.settings.size;
        self.scene.find_islands();
        let islands = self.scene.islands();
        let surroundings = |camera| Surroundings::new(&islands, camera, size);
        let poses: Vec<_> =
            request.cameras.iter().map(|camera| Pose::new(*camera, size, surroundings(camera))).collect();

        self.shading.environment.upload(cmd, self.scene.environment())?;
        let scene = self.resident.upload(cmd, &mut self.scene, self.frame_count as u32)?;
        if scene.has_come_or_gone || scene.move_count > 0 || poses != self.poses {
            self.resident.start_view();
        }
        if scene.has_come_or_gone {
            self.controls.variant.traversal = self.controls.settings.traversal_for(cmd.gpu.adapter(), &self.scene);
        }
        if scene.is_new {
            self.controls.cascade_chains = CascadeChains::default();
        }
        self.poses = poses;

        let shading = self.controls.shading_options(&self.scene);
        let mut sample = request.sample;
        if self.provide_cameras(cmd, &shading)? {
            sample.earlier = 0;
        }
        let options = self.controls.take_options(scene, self.frame_count as u32, sample);
        let jittered: Vec<_> = self.poses.iter().map(|pose| pose.with_jitter(sample.jitter())).collect();
        let views = match &mut self.views {
            Some(views) => views,
            none => none.insert(ViewGroup::new(cmd, &jittered, options)?),
        };
        let bindings = &self.visibility.bindings;
        views.prepare(cmd, bindings, &jittered, None, options)?;
        for (shaded, camera) in self.cameras.iter_mut().zip(request.cameras) {
            shaded.prepare_shadows(cmd, bindings, views, surroundings(camera), &shading)?;
            shaded.upload(cmd, &self.shading.set_layout, &self.shading.environment, bindings, views, &shading)?;
        }
        Ok(shading)
    }

    /// Keeps one for each pose, with its images. Says whether any of those is new, and so holds no samples.
    fn provide_cameras(&mut self, cmd: &mut Commands, options: &ShadingOptions) -> Result<bool> {
        if self.cameras.len() > self.poses.len() {
            cmd.retire(self.cameras.split_off(self.poses.len()));
        }
        for view in self.cameras.len()..self.poses.len() {
            self.cameras.push(ShadedCamera::new(cmd.gpu, view)?);
        }
        let mut is_any_new = false;
        for camera in &mut self.cameras {
            is_any_new |= camera.provide_images(cmd, self.controls.settings.size, options)?;
        }
        Ok(is_any_new)
    }

    /// Has the queues learn from a frame that has ended, and counts those that overflowed in it.
    pub fn review_queues(&mut self, frame: &RecordedFrame, counters: &[Counters]) -> Result<u32> {
        let mut overflows = 0;
        let mut failure = None;
        // Every group is reviewed, even after one that held too much.
        for (index, (recorded, counters)) in frame.groups.iter().zip(counters).enumerate() {
            let shadows = self.cameras.iter_mut().flat_map(|camera| &mut camera.shadows.groups);
            let review = match self.views.iter_mut().chain(shadows).find(|group| group.id == recorded.id) {
                Some(group) => group.review(counters, recorded.capacities, frame.number..self.frame_count),
                None => Ok(count_overflows(counters, recorded.capacities)),
            };
            let are_cascades = index > 0;
            match review {
                Ok(count) => overflows += count,
                Err(Error::TooDetailed(_)) if are_cascades && recorded.views > 1 => {
                    self.controls.cascade_chains = CascadeChains::OneEach;
                    overflows += 1;
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(overflows), Err)
    }

    pub fn new(gpu: &Gpu, scene: Scene, settings: Settings, variant: Variant) -> Result<Self> {
        let resident = ResidentScene::new(gpu, settings.pool_bytes, settings.texture_pool_bytes)?;
        let visibility = Visibility::new(gpu, &resident)?;
        let shading = Shading::new(gpu, &resident, &visibility.bindings)?;
        Ok(Self {
            scene,
            controls: Controls::new(settings, variant),
            resident,
            visibility,
            shading,
            views: None,
            cameras: Vec::new(),
            poses: Vec::new(),
            was_shaded: false,
            frame_count: 0,
        })
    }
}
