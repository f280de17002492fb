//! The commands that fill buffers and images, and copy between them.
//!
//! Every `unsafe` block here records one command, and holds for the reasons that `commands.rs` gives.

use std::ops::Range;

use ash::vk;
use bytemuck::Pod;

use super::{Buffer, Commands, GpuImage, staging::CHUNK_BYTES};
use crate::Result;

/// A frame that loads a scene submits its uploads each time that they come to this much.
const BATCH_BYTES: usize = 32 << 20;

impl Commands<'_> {
    pub fn zero(&mut self, buffer: &Buffer) {
        self.zero_range(buffer, 0..buffer.bytes());
    }

    pub fn zero_range(&mut self, buffer: &Buffer, bytes: Range<u64>) {
        assert!(bytes.end <= buffer.bytes(), "a fill leaves its buffer");
        self.gpu.note(|journal| journal.fill_buffer(buffer));
        unsafe { self.gpu.device().cmd_fill_buffer(self.raw, buffer.raw(), bytes.start, bytes.end - bytes.start, 0) };
    }

    /// Every channel of every texel, in an image of floats.
    pub fn fill_image(&mut self, image: &GpuImage, value: f32) {
        let device = self.gpu.device();
        let color = vk::ClearColorValue { float32: [value; 4] };
        self.gpu.note(|journal| journal.fill_image(image));
        unsafe {
            device.cmd_clear_color_image(self.raw, image.raw(), image.spec.layout(), &color, &[image.spec.whole()])
        };
    }

    /// Writes a small value that travels in the command buffer itself.
    pub fn update(&mut self, buffer: &Buffer, value: &impl Pod) {
        self.gpu.note(|journal| journal.fill_buffer(buffer));
        unsafe { self.gpu.device().cmd_update_buffer(self.raw, buffer.raw(), 0, bytemuck::bytes_of(value)) };
    }

    /// Copies the first `size` bytes of `from` to `dst_offset` in `to`.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, dst_offset: u64, size: u64) {
        self.copy_regions(from, to, &[vk::BufferCopy { src_offset: 0, dst_offset, size }]);
    }

    pub fn copy_regions(&mut self, from: &Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
        let is_inside = |region: &vk::BufferCopy| {
            region.src_offset + region.size <= from.bytes() && region.dst_offset + region.size <= to.bytes()
        };
        assert!(regions.iter().all(is_inside), "a copy leaves its buffer");
        if !regions.is_empty() {
            self.gpu.note(|journal| journal.copy(from, to));
            unsafe { self.gpu.device().cmd_copy_buffer(self.raw, from.raw(), to.raw(), regions) };
        }
    }

    /// For what may change in every frame. It never waits.
    pub fn upload(&mut self, to: &Buffer, mut dst_offset: u64, bytes: &[u8]) -> Result<()> {
        assert!(dst_offset + bytes.len() as u64 <= to.bytes(), "an upload leaves its buffer");
        for piece in bytes.chunks(CHUNK_BYTES) {
            let (from, src_offset) = self.resources.staging.stage(self.gpu, piece)?;
            let region = vk::BufferCopy { src_offset, dst_offset, size: piece.len() as u64 };
            unsafe { self.gpu.device().cmd_copy_buffer(self.raw, from, to.raw(), &[region]) };
            dst_offset += region.size;
        }
        Ok(())
    }

    /// Like [`Self::upload`], for what a scene brings with it. It may submit and wait, so nothing is to be bound yet.
    pub fn load(&mut self, to: &Buffer, dst_offset: u64, bytes: &[u8]) -> Result<()> {
        for (offset, piece) in (dst_offset..).step_by(CHUNK_BYTES).zip(bytes.chunks(CHUNK_BYTES)) {
            self.submit_full_batch()?;
            self.upload(to, offset, piece)?;
        }
        Ok(())
    }

    /// Fills an image as [`Self::load`] does a buffer. `texels` has one level after another, at four bytes each.
    pub fn load_levels(&mut self, image: &GpuImage, mut texels: &[u8]) -> Result<()> {
        for level in 0..image.spec.levels {
            let size = image.spec.level_size(level);
            let row_bytes = 4 * size.x as usize;
            let rows = texels.split_off(..row_bytes * size.y as usize).expect("the image has more texels");
            let rows_at_once = CHUNK_BYTES / row_bytes;
            for (top, strip) in (0..).step_by(rows_at_once).zip(rows.chunks(rows_at_once * row_bytes)) {
                self.submit_full_batch()?;
                let mut region = whole_level(image, level, 0);
                region.image_offset.y = top;
                region.image_extent.height = (strip.len() / row_bytes) as u32;
                self.upload_region(image, region, strip)?;
            }
        }
        Ok(())
    }

    /// Fills one layer's first level with `texels`, which are all of it. It never waits.
    pub fn upload_layer(&mut self, image: &GpuImage, layer: u32, texels: &[u8]) -> Result<()> {
        assert!(layer < image.spec.layers.unwrap_or(1), "an upload leaves its image");
        self.upload_region(image, whole_level(image, 0, layer), texels)
    }

    fn upload_region(&mut self, image: &GpuImage, region: vk::BufferImageCopy, texels: &[u8]) -> Result<()> {
        let (from, offset) = self.resources.staging.stage(self.gpu, texels)?;
        let regions = [region.buffer_offset(offset)];
        self.gpu.note(|journal| journal.fill_image(image));
        unsafe {
            self.gpu.device().cmd_copy_buffer_to_image(self.raw, from, image.raw(), image.spec.layout(), &regions)
        };
        Ok(())
    }

    /// Copies one level of one layer, row by row with no padding.
    pub fn copy_image(&mut self, from: &GpuImage, level: u32, layer: u32, to: &Buffer) {
        let device = self.gpu.device();
        let whole = whole_level(from, level, layer);
        unsafe { device.cmd_copy_image_to_buffer(self.raw, from.raw(), from.spec.layout(), to.raw(), &[whole]) };
    }

    /// A host's command buffer is not ours to submit, so there the staging grows until the frame has ended.
    fn submit_full_batch(&mut self) -> Result<()> {
        if let Some(submitter) = &mut self.submitter
            && self.resources.staging.taken_bytes() >= BATCH_BYTES
        {
            submitter.submit(&[], &[])?;
            self.raw = submitter.begin()?;
            self.resources.staging.rewind();
        }
        Ok(())
    }
}

fn whole_level(image: &GpuImage, level: u32, layer: u32) -> vk::BufferImageCopy {
    let size = image.spec.level_size(level);
    let color = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
    vk::BufferImageCopy::default()
        .image_subresource(color.mip_level(level).base_array_layer(layer).layer_count(1))
        .image_extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
}
