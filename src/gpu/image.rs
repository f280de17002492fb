//! Images and samplers.

use ash::vk;
use glam::UVec2;

use super::{Gpu, Memory, Owned, memory::Block};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct ImageSpec {
    pub size: UVec2,
    pub levels: u32,
    /// If shaders are to see it as an array.
    pub layers: Option<u32>,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
}

impl ImageSpec {
    /// One level that compute shaders write, and that can be sampled or copied out.
    pub fn target(size: UVec2, format: vk::Format) -> Self {
        use vk::ImageUsageFlags as Usage;
        Self { size, levels: 1, layers: None, format, usage: Usage::STORAGE | Usage::SAMPLED | Usage::TRANSFER_SRC }
    }

    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    pub(super) fn is_depth(&self) -> bool {
        self.usage.contains(vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)
    }

    pub(super) fn whole(&self) -> vk::ImageSubresourceRange {
        let aspect = if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect);
        range.level_count(self.levels).layer_count(self.layers.unwrap_or(1))
    }

    /// An array of sRGB texels may be [seen as plain numbers](GpuImage::view_as) too.
    fn create_flags(&self) -> vk::ImageCreateFlags {
        let is_srgb = matches!(self.format, vk::Format::R8G8B8A8_SRGB | vk::Format::BC7_SRGB_BLOCK);
        if is_srgb && self.layers.is_some() { vk::ImageCreateFlags::MUTABLE_FORMAT } else { Default::default() }
    }

    fn view_type(&self) -> vk::ImageViewType {
        if self.layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D }
    }

    /// The layout in which the image spends its life, so that memory barriers alone order its uses.
    pub(super) fn layout(&self) -> vk::ImageLayout {
        // The layout for depth alone would need `separateDepthStencilLayouts`.
        if self.is_depth() { vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL } else { vk::ImageLayout::GENERAL }
    }
}

/// A 2D image, or an array of them, with a view of all of it.
pub(crate) struct GpuImage {
    view: Owned<vk::ImageView>,
    handle: Owned<vk::Image>,
    _block: Block,
    pub spec: ImageSpec,
}

impl GpuImage {
    /// Leaves the layout transition to the caller.
    pub(super) fn undefined(gpu: &Gpu, name: &str, spec: ImageSpec) -> Result<Self> {
        let device = gpu.device();
        let most = gpu.adapter().limits.image_side;
        if spec.size.min_element() == 0 || spec.size.max_element() > most {
            let UVec2 { x, y } = spec.size;
            let device = &gpu.adapter().name;
            return Err(Error::Unsupported(format!("{name} is {x}x{y}, and {device} has sides from 1 to {most}")));
        }
        let info = vk::ImageCreateInfo::default()
            .flags(spec.create_flags())
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(vk::Extent3D { width: spec.size.x, height: spec.size.y, depth: 1 })
            .mip_levels(spec.levels)
            .array_layers(spec.layers.unwrap_or(1))
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(spec.usage);
        // SAFETY: the memory is allocated for this image's requirements, and dropped after it.
        let (handle, block) = unsafe {
            let handle = gpu.own(name, device.create_image(&info, None)?, ash::Device::destroy_image)?;
            let block = Block::new(gpu, name, device.get_image_memory_requirements(*handle), Memory::GpuOnly, false)?;
            device.bind_image_memory(*handle, block.allocation.memory(), block.allocation.offset())?;
            (handle, block)
        };
        let view = create_view(&handle, name, spec.format, spec.view_type(), spec.whole())?;
        Ok(Self { view, handle, _block: block, spec })
    }

    pub fn raw(&self) -> vk::Image {
        *self.handle
    }

    pub fn view(&self) -> vk::ImageView {
        *self.view
    }

    /// All of an sRGB array, in its format's twin that is not.
    pub fn view_as(&self, name: &str, format: vk::Format) -> Result<Owned<vk::ImageView>> {
        create_view(&self.handle, name, format, self.spec.view_type(), self.spec.whole())
    }

    /// One level of every layer.
    pub fn level_view(&self, name: &str, level: u32) -> Result<Owned<vk::ImageView>> {
        let range = self.spec.whole().base_mip_level(level).level_count(1);
        create_view(&self.handle, name, self.spec.format, self.spec.view_type(), range)
    }

    /// The first `levels` levels of one layer, as a plain 2D image.
    pub fn layer_view(&self, name: &str, layer: u32, levels: u32) -> Result<Owned<vk::ImageView>> {
        let range = self.spec.whole().level_count(levels).base_array_layer(layer).layer_count(1);
        create_view(&self.handle, name, self.spec.format, vk::ImageViewType::TYPE_2D, range)
    }
}

fn create_view(
    image: &Owned<vk::Image>,
    name: &str,
    format: vk::Format,
    view_type: vk::ImageViewType,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default().image(**image).view_type(view_type);
    // SAFETY: the image is bound, and has this format and these levels and layers.
    let view = unsafe { image.gpu.device().create_image_view(&info.format(format).subresource_range(range), None) }?;
    image.gpu.note(|journal| journal.add_view(view, **image));
    image.gpu.own(name, view, ash::Device::destroy_image_view)
}

impl Gpu {
    pub(crate) fn sampler(&self, name: &str, info: &vk::SamplerCreateInfo) -> Result<Owned<vk::Sampler>> {
        // SAFETY: `info` borrows all it points to.
        self.own(name, unsafe { self.device().create_sampler(info, None) }?, ash::Device::destroy_sampler)
    }
}
