//! A group of views of one size, which are culled and rasterized in one chain of dispatches.
//!
//! Every item in a queue names its view, so the passes work on all of them at once. The caller's cameras are one
//! group, and a camera's shadow cascades another.

use std::{
    mem::offset_of,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use ash::vk;
use bytemuck::Zeroable;
use glam::{UVec2, UVec3};

use super::{
    bindings::ViewBindings,
    cache_state::CacheState,
    layout::*,
    plan::{Options, Plan},
    pose::{CacheWindow, Pose},
    queues::{Capacities, Queues},
    targets::Targets,
};
use crate::{
    Result,
    gpu::{Buffer, Commands, DescriptorSet, Memory, SetContents, Specialization},
};

/// A few times what a large GPU draws at once.
const FEW_CLUSTERS: u32 = 1 << 14;

/// Names a group for as long as it lives, so that its counts find it again when they come back from the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupId(u64);

/// For cached views: a buffer with a mask like those of [`PageMasks`] for each, of the pages that will be looked at.
#[derive(Clone, Copy)]
pub struct WantedPages<'a> {
    pub buffer: &'a Buffer,
    /// The entry of the group's first view.
    pub first: u32,
}

pub struct ViewGroup {
    pub id: GroupId,
    pub targets: Targets,
    /// Of the latest frame.
    pub(super) plan: Plan,
    queues: Queues,
    uniforms: Buffer,
    pub(super) scratch: Buffer,
    cache: CacheState,
    set: Option<DescriptorSet>,
}

impl ViewGroup {
    /// With room for these poses. [`Self::prepare`] must follow.
    pub fn new(cmd: &mut Commands, poses: &[Pose], options: Options) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let views = poses.len() as u32;
        Ok(Self {
            id: GroupId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            targets: Targets::new(cmd, poses[0].stored_size(), views)?,
            plan: Plan::new(&[], &[], false, options),
            queues: Queues::new(cmd.gpu, &options, views)?,
            uniforms: Buffer::new(cmd.gpu, "frame", size_of::<FrameUniforms>() as u64, Memory::GpuOnly)?,
            scratch: Buffer::storage::<Scratch>(cmd.gpu, "counters", 1)?,
            cache: CacheState::new(cmd.gpu)?,
            set: None,
        })
    }

    /// Plans a frame with a view for each pose, and makes whatever that needs and the group lacks.
    pub fn prepare(
        &mut self,
        cmd: &mut Commands,
        bindings: &ViewBindings,
        poses: &[Pose],
        wanted: Option<WantedPages>,
        options: Options,
    ) -> Result<()> {
        let size = poses[0].stored_size();
        let views = poses.len() as u32;
        let mut previous: Vec<_> = self.plan.views.iter().map(|view| view.cull).collect();
        // Cascades come and go as the camera moves, so their room is kept.
        let keeps_spare_room = wanted.is_some();
        let has_room = if keeps_spare_room { views <= self.targets.room() } else { views == self.targets.room() };
        if size != self.targets.size || !has_room {
            let targets = Targets::new(cmd, size, views)?;
            cmd.replace(&mut self.targets, targets);
            previous.clear();
        }
        self.targets.provide(cmd, &options)?;
        self.queues.prepare(cmd, &options, views)?;
        let keeps_pages = self.cache.start_frame(wanted.map_or(0, |wanted| wanted.first))
            && options.keeps_pages_of(&self.plan.options);
        self.plan = Plan::new(poses, &previous, keeps_pages, options);
        let contents = self.contents(bindings, wanted);
        cmd.describe(&mut self.set, &bindings.layout, contents)
    }

    /// In place of [`Self::prepare`], in a frame that does not draw it. It will miss that frame's changes, so it
    /// forgets what it has drawn.
    pub fn skip_frame(&mut self) {
        self.plan.views.clear();
        self.queues.forget_nodes();
    }

    pub fn set(&self) -> vk::DescriptorSet {
        self.set.as_ref().expect("a group is prepared before it is drawn").raw()
    }

    pub fn options(&self) -> &Options {
        &self.plan.options
    }

    pub fn view_count(&self) -> usize {
        self.plan.views.len()
    }

    /// What a view is drawn from.
    pub fn pose(&self, view: usize) -> Pose {
        self.plan.views[view].draw
    }

    /// If so, the HZB is of the cameras that culling was frozen at.
    pub fn is_frozen(&self) -> bool {
        self.plan.is_frozen
    }

    /// Whether the last frame says nothing of what is hidden in this one.
    pub fn is_cut(&self) -> bool {
        self.plan.is_cut
    }

    /// What every shader that binds this group is specialized with.
    pub fn constants(&self) -> Specialization {
        self.plan.constants()
    }

    /// What the pixels' slots point into.
    pub fn visible_queue(&self) -> &Buffer {
        &self.queues.visible
    }

    /// Copies this frame's [`Counters`] out, and returns the capacities that they are to be read against.
    pub fn copy_counters(&self, cmd: &mut Commands, to: &Buffer, offset: usize) -> Capacities {
        cmd.copy(&self.scratch, to, offset as u64, size_of::<Counters>() as u64);
        self.queues.capacities()
    }

    /// See [`Queues::review`].
    pub fn review(&mut self, counters: &Counters, capacities: Capacities, frames: Range<u64>) -> Result<u32> {
        let review = self.queues.review(counters, capacities, frames.clone());
        if !self.plan.is_cached() {
            return review;
        }
        let has_kept_incomplete_pages = self.cache.soundness.review(frames, !matches!(review, Ok(0)));
        review.map(|overflows| overflows + u32::from(has_kept_incomplete_pages))
    }

    /// Writes the uniforms, and empties the queues and the pixels. Cached views clear theirs page by page.
    pub(super) fn clear(&self, cmd: &mut Commands) {
        cmd.update(&self.uniforms, &self.uniforms());
        cmd.zero(&self.scratch);
        if self.plan.is_cached() {
            self.cache.clear(cmd);
        } else {
            self.clear_pixels(cmd);
        }
    }

    pub(super) fn clear_pixels(&self, cmd: &mut Commands) {
        self.targets.clear_pixels(cmd, self.plan.view_count(), self.plan.options.purpose);
    }

    /// Of each view.
    pub(super) fn size(&self) -> UVec2 {
        self.pose(0).size
    }

    /// The hardware rasterizer's, which overhangs the picture: see `hardwarePosition` in `snap.glsl`.
    pub(super) fn viewport(&self) -> UVec2 {
        self.size().map(u32::next_power_of_two)
    }

    /// The workgroups that cover every view, if each takes a square of `side` pixels.
    pub(super) fn squares(&self, side: u32) -> UVec3 {
        self.in_each_view(self.targets.size.map(|pixels| pixels.div_ceil(side)))
    }

    /// A workgroup's Z is its view.
    pub(super) fn in_each_view(&self, groups: UVec2) -> UVec3 {
        groups.extend(self.plan.view_count())
    }

    /// Runs the bound shader over a queue, with the arguments that its producers wrote.
    pub(super) fn dispatch_over(&self, cmd: &mut Commands, pass: Pass, queue: Queue) {
        cmd.dispatch_indirect(&self.scratch, groups_offset(pass, queue as usize));
    }

    /// The same over the nodes at one level of the hierarchy.
    pub(super) fn dispatch_over_level(&self, cmd: &mut Commands, pass: Pass, level: u32) {
        cmd.dispatch_indirect(&self.scratch, groups_offset(pass, Queue::Nodes as usize + level as usize));
    }

    pub(super) fn capacity_of(&self, queue: Queue) -> u32 {
        self.queues.capacities()[queue as usize]
    }

    /// Whether a pass has lately had so few software clusters that it takes about as long as its slowest one. That
    /// changes how they are dispatched, but no pixel.
    pub(super) fn is_light(&self, pass: Pass) -> bool {
        self.queues.software_clusters(pass) <= FEW_CLUSTERS
    }

    /// For the cluster cull and the software rasterizer, which must agree on it.
    pub(super) fn push_for(&self, pass: Pass) -> PassPush {
        PassPush { is_light: self.is_light(pass).into(), ..pass.into() }
    }

    fn uniforms(&self) -> FrameUniforms {
        let Self { targets, plan, .. } = self;
        let options = &plan.options;
        let mut views = [ViewRecord::zeroed(); MAX_VIEWS];
        for ((record, poses), wanted) in views.iter_mut().zip(&plan.views).zip(self.cache.first_wanted..) {
            *record = poses.record(plan.occluders, wanted);
        }
        FrameUniforms {
            size: self.size(),
            half_size: self.size().as_vec2() / 2.0,
            stored_size: targets.size,
            page_side: CacheWindow::page_side(targets.hzb.spec.size.max_element()),
            page_masks: self.cache.half,
            viewport_scale: 2.0 / (self.viewport() << SUBPIXEL_BITS).as_vec2(),
            hzb_size: targets.hzb.spec.size,
            hzb_levels: targets.hzb.spec.levels,
            coarsest_hzb_level: targets.coarsest_hzb_level(),
            error_pixels: options.error_pixels,
            prepass_error_pixels: plan.prepass_error_pixels(),
            threshold_pixels: options.variant.threshold_pixels,
            switches: plan.switches(targets.glass_layers > 0),
            number: options.frame_number,
            sample_index: options.sample.index,
            sample_subpixel: options.sample.subpixel(),
            sample_visit: options.sample.visit(),
            instance_count: options.scene.instance_count,
            draw_group_items: options.variant.draw_group_items(),
            glass_layers: targets.glass_layers,
            history_words: targets.history_words(),
            view_count: plan.view_count(),
            move_count: options.scene.move_count,
            most_leaves: options.scene.most_leaves,
            padding: 0,
            regions: self.queues.regions(),
            views,
        }
    }

    fn contents(&self, bindings: &ViewBindings, wanted: Option<WantedPages>) -> SetContents {
        let Self { targets, queues, .. } = self;
        let mut contents = SetContents::default();
        contents.buffer(ViewBinding::Frame, &self.uniforms);
        contents.buffer(ViewBinding::Scratch, &self.scratch);
        contents.buffer(ViewBinding::History, &targets.history);
        contents.buffer(ViewBinding::InstanceQueue, &queues.instances);
        contents.buffer(ViewBinding::NodeQueue, &queues.nodes);
        contents.buffer(ViewBinding::CandidateQueue, &queues.candidates);
        contents.buffer(ViewBinding::VisibleQueue, &queues.visible);
        contents.buffer(ViewBinding::LargeQueue, &queues.large);
        contents.buffer(ViewBinding::BinQueue, &queues.bins);
        contents.buffer(ViewBinding::Pixels, &targets.pixels);
        contents.buffer(ViewBinding::Overdraw, &targets.overdraw);
        contents.buffer(ViewBinding::PageMasks, &self.cache.masks);
        contents.buffer(ViewBinding::WantedPages, wanted.map_or(&self.cache.masks, |wanted| wanted.buffer));
        contents.image(ViewBinding::Hzb, 0, targets.hzb.view());
        // Elements that no shader reaches repeat one that it does.
        for level in 0..MAX_HZB_LEVELS {
            let image = *targets.hzb_levels[level.min(targets.hzb_levels.len() - 1)];
            contents.image(ViewBinding::HzbLevels, level, image);
            contents.image(ViewBinding::HzbTargets, level, image);
        }
        bindings.describe_samplers(&mut contents, wanted.is_some());
        contents
    }
}

/// Of [`QueueState::groups`] in the scratch buffer.
pub(super) fn groups_offset(pass: Pass, queue: usize) -> usize {
    let state = pass as usize * QUEUE_COUNT + queue;
    offset_of!(Scratch, counters.queues) + state * size_of::<QueueState>() + offset_of!(QueueState, groups)
}
