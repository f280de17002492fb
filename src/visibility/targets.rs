//! What each view has to itself: its pixels, its HZB and its history. A group keeps its views' side by side, so that
//! one dispatch reaches them all.

use ash::vk;
use glam::UVec2;

use super::{
    layout::{HZB_LEVELS_AT_ONCE, MAX_GLASS_LAYERS, MAX_VIEWS},
    plan::{Options, Purpose},
    variant::Occlusion,
};
use crate::{
    Error, Result,
    gpu::{Buffer, Commands, DEPTH_FORMAT, Gpu, GpuImage, ImageSpec, Owned},
};

const PIXELS: &str = "visibility buffer";
/// Along a side of a level.
const FEW_HZB_TEXELS: u32 = 32;

/// Fails unless this many views of this size can be drawn together.
pub fn check_room(gpu: &Gpu, size: UVec2, views: usize) -> Result<()> {
    if !(1..=MAX_VIEWS).contains(&views) {
        return Err(Error::Invalid(format!("a frame has from 1 to {MAX_VIEWS} cameras, not {views}")));
    }
    Buffer::expect_bindable(gpu, PIXELS, views as u64 * u64::from(size.element_product()) * size_of::<u64>() as u64)
}

/// One view's layer of the HZB, as plain 2D images.
pub struct HzbLayer {
    /// Level 0.
    pub depth: Owned<vk::ImageView>,
    pub pyramid: Owned<vk::ImageView>,
}

pub struct Targets {
    /// Of what is stored of each view.
    pub size: UVec2,
    /// A plane of pixels for each view, and then the same again for each layer of glass.
    pub pixels: Buffer,
    pub(super) glass_layers: u32,
    pub(super) overdraw: Buffer,
    pub history: Buffer,
    pub(super) hzb_levels: Vec<Owned<vk::ImageView>>,
    /// One for each view that there is room for.
    pub hzb_layers: Vec<HzbLayer>,
    pub hzb: GpuImage,
    depth_attachment: Option<GpuImage>,
}

impl Targets {
    pub(super) fn new(cmd: &mut Commands, size: UVec2, views: u32) -> Result<Self> {
        // Powers of two halve without loss; whole workgroups fit; and the top level is at most 4x4 texels.
        let padded = size.map(|side| side.next_power_of_two().max(1 << HZB_LEVELS_AT_ONCE));
        let levels = (padded.max_element().ilog2() - 1).max(HZB_LEVELS_AT_ONCE + 1);
        let spec = ImageSpec { levels, layers: Some(views), ..ImageSpec::target(padded, vk::Format::R32_SFLOAT) };
        let hzb = cmd.new_image("HZB", ImageSpec { usage: spec.usage | vk::ImageUsageFlags::TRANSFER_DST, ..spec })?;
        // A cached view leaves pages unwritten. At the nearest depth, those leave a minimum alone.
        cmd.fill_image(&hzb, 1.0);
        let level = |level| hzb.level_view(&format!("HZB level {level}"), level);
        let layer = |view| {
            Ok(HzbLayer {
                depth: hzb.layer_view(&format!("depth of view {view}"), view, 1)?,
                pyramid: hzb.layer_view(&format!("HZB of view {view}"), view, levels)?,
            })
        };
        let history = Buffer::storage::<u32>(cmd.gpu, "history", views as usize)?;
        cmd.zero(&history);
        Ok(Self {
            size,
            pixels: Buffer::storage::<u64>(cmd.gpu, PIXELS, (views * size.element_product()) as usize)?,
            glass_layers: 0,
            overdraw: Buffer::storage::<u32>(cmd.gpu, "overdraw", 1)?,
            history,
            hzb_levels: (0..levels).map(level).collect::<Result<_>>()?,
            hzb_layers: (0..views).map(layer).collect::<Result<_>>()?,
            hzb,
            depth_attachment: None,
        })
    }

    /// The last that culling and shading read. Where one dispatch leaves few texels, reading more of them for the
    /// largest boxes costs less than a second dispatch.
    pub(super) fn coarsest_hzb_level(&self) -> u32 {
        let ImageSpec { size, levels, .. } = self.hzb.spec;
        if size.max_element() >> HZB_LEVELS_AT_ONCE <= FEW_HZB_TEXELS { HZB_LEVELS_AT_ONCE } else { levels - 1 }
    }

    /// For views.
    pub(super) fn room(&self) -> u32 {
        self.hzb_layers.len() as u32
    }

    /// For each view.
    pub fn history_words(&self) -> u32 {
        self.history.capacity::<u32>() as u32 / self.room()
    }

    /// For the hardware rasterizer's early depth test. Views that are drawn together would hide one another's
    /// triangles in it, so they do without, as do cached ones.
    pub(super) fn depth_attachment(&self) -> Option<&GpuImage> {
        self.depth_attachment.as_ref()
    }

    /// Makes whatever these options need and the views lack.
    pub(super) fn provide(&mut self, cmd: &mut Commands, options: &Options) -> Result<()> {
        let room = self.room() as usize;
        let plane = room * self.size.element_product() as usize;

        let shades_glass = options.purpose == Purpose::Shading && options.scene.features.glass;
        let most_planes = cmd.gpu.adapter().limits.storage_buffer_bytes as usize / (plane * size_of::<u64>());
        self.glass_layers = if shades_glass { MAX_GLASS_LAYERS.min(most_planes as u32 - 1) } else { 0 };
        let pixels = plane * (1 + self.glass_layers as usize);
        if self.pixels.capacity::<u64>() != pixels {
            cmd.replace(&mut self.pixels, Buffer::storage::<u64>(cmd.gpu, PIXELS, pixels)?);
        }

        let history_words = options.scene.instance_count.div_ceil(u32::BITS);
        if options.occlusion == Occlusion::History && self.history_words() < history_words {
            let words = room * history_words.next_power_of_two() as usize;
            cmd.replace(&mut self.history, Buffer::storage::<u32>(cmd.gpu, "history", words)?);
            cmd.zero(&self.history);
        }
        if options.purpose == Purpose::Overdraw && self.overdraw.capacity::<u32>() < plane {
            cmd.replace(&mut self.overdraw, Buffer::storage::<u32>(cmd.gpu, "overdraw", plane)?);
        }
        if options.variant.uses_hardware()
            && room == 1
            && options.purpose != Purpose::Shadows
            && self.depth_attachment.is_none()
        {
            let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
            let spec = ImageSpec { usage, ..ImageSpec::target(self.size, DEPTH_FORMAT) };
            self.depth_attachment = Some(cmd.new_image("early depth", spec)?);
        }
        Ok(())
    }

    /// Of the first `views` views.
    pub(super) fn clear_pixels(&self, cmd: &mut Commands, views: u32, purpose: Purpose) {
        let pixels = u64::from(views * self.size.element_product()) * u64::from(1 + self.glass_layers);
        cmd.zero_range(&self.pixels, 0..pixels * size_of::<u64>() as u64);
        if purpose == Purpose::Overdraw {
            cmd.zero(&self.overdraw);
        }
    }
}
