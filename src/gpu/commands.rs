//! Recording a frame: barriers, labelled and timed passes, dispatches, draws and copies.
//!
//! Every `unsafe` block here records one command. It holds because a `Commands` is made only round a command
//! buffer that is recording, and because what a command names is borrowed now and retired rather than dropped.

use std::{any::Any, ffi::CStr, sync::Arc};

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use super::{
    Buffer, DescriptorSet, Gpu, Image, Memory, PassTime, Pipeline, PipelineLayout, PipelineStatistics,
    barrier::{self, Access},
    query::Queries,
};
use crate::Result;

const STAGING_BYTES: usize = 4 << 20;

/// Hears each barrier's name and says whether to record it, so that a test can leave one out.
pub(crate) type BarrierFilter = Arc<dyn Fn(&'static str) -> bool + Send + Sync>;

/// What a frame's commands need until they have run. Reused once they have.
pub(crate) struct FrameResources {
    queries: Queries,
    staging: Buffer,
    staged: usize,
    retired: Vec<Box<dyn Any + Send>>,
}

impl FrameResources {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let staging = Buffer::new(gpu, "staging", STAGING_BYTES as u64, Memory::CpuToGpu)?;
        Ok(Self { queries: Queries::new(gpu)?, staging, staged: 0, retired: Vec::new() })
    }

    pub fn times(&self) -> Result<Vec<PassTime>> {
        self.queries.times()
    }

    pub fn statistics(&self) -> Result<Option<PipelineStatistics>> {
        self.queries.statistics()
    }
}

pub(crate) struct Commands<'a> {
    pub gpu: &'a Gpu,
    raw: vk::CommandBuffer,
    resources: &'a mut FrameResources,
    /// Whether passes get timestamps as well as labels.
    timed: bool,
    pub barrier_filter: Option<BarrierFilter>,
}

impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` is recording outside a render pass, and the commands last recorded with `resources` have run.
    pub unsafe fn new(gpu: &'a Gpu, raw: vk::CommandBuffer, resources: &'a mut FrameResources) -> Self {
        resources.retired.clear();
        resources.staged = 0;
        resources.queries.begin(raw);
        Self { gpu, raw, resources, timed: true, barrier_filter: None }
    }

    /// Keeps `object` until this frame, and so every earlier one, has ended.
    pub fn retire(&mut self, object: impl Any + Send) {
        self.resources.retired.push(Box::new(object));
    }

    /// Puts `new` in the place of something that frames in flight may be using.
    pub fn replace<T: Any + Send>(&mut self, place: &mut T, new: T) {
        self.retire(std::mem::replace(place, new));
    }

    /// Labels and times what `record` records. Passes nest.
    pub fn pass<T>(&mut self, name: &'static CStr, record: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(debug_utils) = self.gpu.debug_utils() {
            unsafe {
                debug_utils.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(name))
            };
        }
        if let Some(checkpoints) = self.gpu.checkpoints() {
            unsafe { checkpoints.cmd_set_checkpoint(self.raw, name.as_ptr().cast()) };
        }
        let start = self.resources.queries.latest();
        let result = record(self);
        if self.timed {
            // A pass made of passes ends with the last of them.
            if self.resources.queries.latest() == start {
                self.resources.queries.stamp(self.raw);
            }
            self.resources.queries.end_span(name, start);
        }
        if let Some(debug_utils) = self.gpu.debug_utils() {
            unsafe { debug_utils.cmd_end_debug_utils_label(self.raw) };
        }
        result
    }

    /// A pass that is timed as one: those inside it are only labelled.
    pub fn whole_pass<T>(&mut self, name: &'static CStr, record: impl FnOnce(&mut Self) -> T) -> T {
        self.pass(name, |cmd| {
            let timed = std::mem::replace(&mut cmd.timed, false);
            let result = record(cmd);
            cmd.timed = timed;
            result
        })
    }

    /// Gathers pipeline statistics over `record`, once a frame at most, if `wanted` and the device can.
    pub fn with_statistics<T>(&mut self, wanted: bool, record: impl FnOnce(&mut Self) -> T) -> T {
        if !wanted {
            return record(self);
        }
        self.resources.queries.begin_statistics(self.raw);
        let result = record(self);
        self.resources.queries.end_statistics(self.raw);
        result
    }

    /// A global memory barrier. `orders` says what it is for.
    pub fn barrier(&mut self, before: Access, after: Access, orders: &'static str) {
        if self.barrier_filter.as_ref().is_some_and(|keeps| !keeps(orders)) {
            return;
        }
        let has_mesh_stages = self.gpu.adapter().capabilities.mesh_shaders;
        let [before, after] =
            [before, after].map(|side| if has_mesh_stages { side } else { side.without_mesh_stages() });
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(before.stages)
            .src_access_mask(before.accesses)
            .dst_stage_mask(after.stages)
            .dst_access_mask(after.accesses)];
        unsafe {
            self.gpu.device().cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&barrier))
        };
    }

    pub(super) fn initialize(&mut self, image: &Image) {
        let accesses = match image.spec.layout() {
            vk::ImageLayout::DEPTH_ATTACHMENT_OPTIMAL => barrier::DEPTH_READ_WRITE.accesses,
            _ => vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE,
        };
        let barrier = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(accesses)
            .new_layout(image.spec.layout())
            .image(image.raw())
            .subresource_range(image.spec.range(0..image.spec.levels))];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        unsafe { self.gpu.device().cmd_pipeline_barrier2(self.raw, &dependency) };
    }

    /// Binds `sets` for compute and graphics alike.
    pub fn bind_sets<const N: usize>(&mut self, layout: &PipelineLayout, sets: [DescriptorSet; N]) {
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            unsafe {
                self.gpu.device().cmd_bind_descriptor_sets(self.raw, point, *layout.0, 0, &sets.map(|set| set.0), &[])
            };
        }
    }

    pub fn bind(&mut self, pipeline: &Pipeline, layout: &PipelineLayout, push: &impl Pod) {
        let device = self.gpu.device();
        unsafe {
            device.cmd_bind_pipeline(self.raw, pipeline.bind_point, *pipeline.handle);
            device.cmd_push_constants(self.raw, *layout.0, vk::ShaderStageFlags::ALL, 0, bytemuck::bytes_of(push));
        }
    }

    pub fn dispatch(&mut self, groups: UVec2) {
        if groups.min_element() > 0 {
            unsafe { self.gpu.device().cmd_dispatch(self.raw, groups.x, groups.y, 1) };
        }
    }

    pub fn dispatch_indirect(&mut self, arguments: &Buffer, offset: usize) {
        unsafe { self.gpu.device().cmd_dispatch_indirect(self.raw, arguments.raw(), offset as u64) };
    }

    /// Renders to the whole of a depth image, which is first cleared to the far plane if `clear`.
    pub fn render<T>(&mut self, depth: &Image, viewport: UVec2, clear: bool, record: impl FnOnce(&mut Self) -> T) -> T {
        let (device, UVec2 { x: width, y: height }) = (self.gpu.device(), depth.spec.size);
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let attachment = vk::RenderingAttachmentInfo::default()
            .image_view(depth.view())
            .image_layout(depth.spec.layout())
            .load_op(if clear { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD });
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).depth_attachment(&attachment);
        let viewport = vk::Viewport::default().width(viewport.x as f32).height(viewport.y as f32).max_depth(1.0);
        unsafe {
            device.cmd_begin_rendering(self.raw, &info);
            device.cmd_set_viewport(self.raw, 0, &[viewport]);
            device.cmd_set_scissor(self.raw, 0, &[area]);
        }
        let result = record(self);
        unsafe { device.cmd_end_rendering(self.raw) };
        result
    }

    /// Draws as many of the 16-byte commands at `commands` as the word at `count` says, and at most `most`.
    pub fn draw_mesh_tasks(&mut self, buffer: &Buffer, commands: usize, count: usize, most: u32) {
        let (mesh_shader, buffer) = (self.gpu.mesh_shader(), buffer.raw());
        unsafe {
            mesh_shader.cmd_draw_mesh_tasks_indirect_count(
                self.raw,
                buffer,
                commands as u64,
                buffer,
                count as u64,
                most,
                16,
            )
        };
    }

    /// Like [`Self::draw_mesh_tasks`], for a vertex shader.
    pub fn draw_vertices(&mut self, buffer: &Buffer, commands: usize, count: usize, most: u32) {
        let (device, buffer) = (self.gpu.device(), buffer.raw());
        unsafe { device.cmd_draw_indirect_count(self.raw, buffer, commands as u64, buffer, count as u64, most, 16) };
    }

    pub fn zero(&mut self, buffer: &Buffer) {
        unsafe { self.gpu.device().cmd_fill_buffer(self.raw, buffer.raw(), 0, vk::WHOLE_SIZE, 0) };
    }

    /// Writes a small value that travels in the command buffer itself.
    pub fn update(&mut self, buffer: &Buffer, value: &impl Pod) {
        unsafe { self.gpu.device().cmd_update_buffer(self.raw, buffer.raw(), 0, bytemuck::bytes_of(value)) };
    }

    /// Copies the first `size` bytes of `from` to `dst_offset` in `to`.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, dst_offset: u64, size: u64) {
        let region = vk::BufferCopy { src_offset: 0, dst_offset, size };
        unsafe { self.gpu.device().cmd_copy_buffer(self.raw, from.raw(), to.raw(), &[region]) };
    }

    pub fn upload(&mut self, to: &Buffer, dst_offset: u64, bytes: &[u8]) -> Result<()> {
        let (from, src_offset) = self.stage(bytes)?;
        let region = vk::BufferCopy { src_offset, dst_offset, size: bytes.len() as u64 };
        unsafe { self.gpu.device().cmd_copy_buffer(self.raw, from, to.raw(), &[region]) };
        Ok(())
    }

    /// Fills an image's first level, and each later one from the level before.
    pub fn upload_mipmapped(&mut self, image: &Image, texels: &[u8]) -> Result<()> {
        let (device, layout) = (self.gpu.device(), image.spec.layout());
        let (from, offset) = self.stage(texels)?;
        unsafe {
            device.cmd_copy_buffer_to_image(
                self.raw,
                from,
                image.raw(),
                layout,
                &[first_level(image).buffer_offset(offset)],
            )
        };
        let corners = |level: u32| {
            let size = (image.spec.size >> level).max(UVec2::ONE).as_ivec2();
            [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
        };
        for level in 1..image.spec.levels {
            self.barrier(barrier::TRANSFER_WRITE, barrier::TRANSFER_READ, "texture level -> next level");
            let blit = vk::ImageBlit {
                src_subresource: color_level(level - 1),
                src_offsets: corners(level - 1),
                dst_subresource: color_level(level),
                dst_offsets: corners(level),
            };
            unsafe {
                device.cmd_blit_image(self.raw, image.raw(), layout, image.raw(), layout, &[blit], vk::Filter::LINEAR)
            };
        }
        Ok(())
    }

    /// Copies an image's first level, row by row with no padding.
    pub fn copy_image(&mut self, from: &Image, to: &Buffer) {
        unsafe {
            self.gpu.device().cmd_copy_image_to_buffer(
                self.raw,
                from.raw(),
                from.spec.layout(),
                to.raw(),
                &[first_level(from)],
            )
        };
    }

    fn stage(&mut self, bytes: &[u8]) -> Result<(vk::Buffer, u64)> {
        if self.resources.staged + bytes.len() > self.resources.staging.bytes() as usize {
            let larger = Buffer::new(self.gpu, "staging", bytes.len().max(STAGING_BYTES) as u64, Memory::CpuToGpu)?;
            let full = std::mem::replace(&mut self.resources.staging, larger);
            self.retire(full);
            self.resources.staged = 0;
        }
        let start = self.resources.staged;
        self.resources.staging.write()[start..start + bytes.len()].copy_from_slice(bytes);
        self.resources.staged = (start + bytes.len()).next_multiple_of(16);
        Ok((self.resources.staging.raw(), start as u64))
    }
}

fn color_level(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

fn first_level(image: &Image) -> vk::BufferImageCopy {
    let extent = vk::Extent3D { width: image.spec.size.x, height: image.spec.size.y, depth: 1 };
    vk::BufferImageCopy::default().image_subresource(color_level(0)).image_extent(extent)
}
