//! What the last frame drew for one camera, on the device or read back to the host.

use ash::vk;
use bytemuck::Pod;
use glam::{DVec3, UVec2, Vec2, Vec4};
use half::f16;

use super::{engine::Engine, frame::Recorder, outputs::Outputs};
use crate::{
    Error, Result,
    gpu::{Buffer, Commands, Memory, barrier::*},
    shading::{
        ShadedImage,
        layout::{IDS_HARDWARE, IDS_SECOND_PASS},
    },
    visibility::ViewGroup,
};

/// A value for each pixel, row by row from the top left.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixels<T> {
    /// Width and height.
    pub size: UVec2,
    /// `size.x * size.y` of them.
    pub values: Vec<T>,
}

impl<T: Copy> Pixels<T> {
    /// The value in column `x` of row `y`.
    pub fn at(&self, x: u32, y: u32) -> T {
        self.values[(y * self.size.x + x) as usize]
    }

    /// Converts each value.
    pub fn map<U>(&self, convert: impl FnMut(T) -> U) -> Pixels<U> {
        Pixels { size: self.size, values: self.values.iter().copied().map(convert).collect() }
    }
}

/// What a pixel shows, and how it got there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// See [`Scene::instance_at`](crate::scene::Scene::instance_at).
    pub instance: u32,
    /// A hash that names the cluster, wherever it is resident.
    pub cluster: u32,
    /// Within the cluster.
    pub triangle: u32,
    /// Else the software rasterizer drew it.
    pub is_from_hardware: bool,
    /// Else the first pass drew it.
    pub is_from_second_pass: bool,
}

/// One camera's share of the last frame, from [`Renderer::view`](super::Renderer::view). Each read submits, and waits.
pub struct RenderedView<'a> {
    engine: &'a mut Engine,
    index: usize,
}

fn views_of(recorder: &Recorder) -> &ViewGroup {
    recorder.views.as_ref().expect("a frame has been drawn")
}

impl<'a> RenderedView<'a> {
    pub(super) fn new(engine: &'a mut Engine, index: usize) -> Result<Self> {
        match engine.recorder.views.as_ref().map_or(0, ViewGroup::view_count) {
            0 => Err(Error::Invalid("no frame has been drawn".into())),
            count if index >= count => {
                Err(Error::Invalid(format!("there is no view {index}: the last frame had {count}")))
            }
            _ => Ok(Self { engine, index }),
        }
    }

    /// Where it lies on the device.
    pub fn outputs(&self) -> Outputs {
        let recorder = &self.engine.recorder;
        Outputs::new(&recorder.resident, views_of(recorder), &recorder.cameras[self.index], self.index)
    }

    /// The picture, as 8-bit sRGB. It is opaque, unless the [background](crate::scene::Background) is transparent.
    pub fn read_picture(&mut self) -> Result<image::RgbaImage> {
        let Pixels { size, values } = self.read_image::<[u8; 4]>(ShadedImage::Picture)?;
        Ok(image::RgbaImage::from_vec(size.x, size.y, values.into_flattened()).expect("it has a value for each pixel"))
    }

    /// The picture before tone mapping, with the share of samples that met a surface in `w`. Unless the
    /// background is the sky, it is left out, so that colours are multiplied by `w`.
    pub fn read_color(&mut self) -> Result<Pixels<Vec4>> {
        self.read_image(ShadedImage::Color)
    }

    /// Distance along the view axis; 0 where nothing was drawn.
    pub fn read_depth(&mut self) -> Result<Pixels<f32>> {
        let pose = views_of(&self.engine.recorder).pose(self.index);
        let src_offset = self.outputs().visibility_offset;
        let pixels = self.read::<u64>(pose.size, |recorder, cmd, to| {
            let region = vk::BufferCopy { src_offset, dst_offset: 0, size: to.bytes() };
            cmd.copy_regions(&views_of(recorder).targets.pixels, to, &[region]);
        })?;
        let distance_from_depth = pose.distance_from_depth();
        let distance = |depth: f64| distance_from_depth.dot(DVec3::new(1.0, depth, depth.recip())) as f32;
        Ok(pixels.map(|pixel| match (pixel >> 32) as u32 {
            0 => 0.0,
            depth_bits => distance(f32::from_bits(depth_bits).into()),
        }))
    }

    /// From the G-buffer: normals in the world, with roughness in `w`.
    pub fn read_normals(&mut self) -> Result<Pixels<Vec4>> {
        self.read_halves(ShadedImage::Normals)
    }

    /// From the G-buffer: linear base colour, with metalness in `w`.
    pub fn read_base_color(&mut self) -> Result<Pixels<Vec4>> {
        self.read_halves(ShadedImage::BaseColor)
    }

    /// From the G-buffer: how many pixels each surface has moved right and down since the frame before.
    pub fn read_motion(&mut self) -> Result<Pixels<Vec2>> {
        self.read_image(ShadedImage::Motion)
    }

    /// From the G-buffer: what each pixel shows.
    pub fn read_hits(&mut self) -> Result<Pixels<Option<Hit>>> {
        Ok(self.read_image::<[u32; 4]>(ShadedImage::Ids)?.map(|[instance, cluster, triangle, how]| {
            let is_from_hardware = (how & IDS_HARDWARE) != 0;
            let is_from_second_pass = (how & IDS_SECOND_PASS) != 0;
            Some(Hit { instance: instance.checked_sub(1)?, cluster, triangle, is_from_hardware, is_from_second_pass })
        }))
    }

    /// The first `count` visibility bits of the `history` variant.
    #[cfg(feature = "check")]
    pub(crate) fn read_history(&mut self, count: usize) -> Result<Vec<bool>> {
        let words = views_of(&self.engine.recorder).targets.history_words();
        let src_offset = (self.index * words as usize * size_of::<u32>()) as u64;
        let words = self.read::<u32>(UVec2::new(words, 1), |recorder, cmd, to| {
            let region = vk::BufferCopy { src_offset, dst_offset: 0, size: to.bytes() };
            cmd.copy_regions(&views_of(recorder).targets.history, to, &[region]);
        })?;
        Ok((0..count).map(|instance| (words.values[instance / 32] >> (instance % 32)) & 1 == 1).collect())
    }

    /// Each level, with its padding.
    #[cfg(feature = "check")]
    pub(crate) fn read_hzb(&mut self) -> Result<Vec<Pixels<f32>>> {
        let (spec, layer) = (views_of(&self.engine.recorder).targets.hzb.spec, self.index as u32);
        let read_level = |level| {
            self.read(spec.level_size(level), |recorder, cmd, to| {
                cmd.copy_image(&views_of(recorder).targets.hzb, level, layer, to);
            })
        };
        (0..spec.levels).map(read_level).collect()
    }

    fn read_halves(&mut self, kind: ShadedImage) -> Result<Pixels<Vec4>> {
        Ok(self.read_image::<[u16; 4]>(kind)?.map(|texel| Vec4::from(texel.map(|bits| f16::from_bits(bits).to_f32()))))
    }

    fn read_image<T: Pod>(&mut self, kind: ShadedImage) -> Result<Pixels<T>> {
        let absent = || {
            Error::Invalid(format!(
                "the last frame wrote no {kind:?} image; see `Settings::show` and `Settings::gbuffer`"
            ))
        };
        let index = self.index;
        let recorder = &self.engine.recorder;
        let size = recorder.cameras[index].image(kind).filter(|_| recorder.was_shaded).ok_or_else(absent)?.spec.size;
        self.read(size, |recorder, cmd, to| {
            cmd.copy_image(recorder.cameras[index].image(kind).expect("it was just found"), 0, 0, to);
        })
    }

    fn read<T: Pod>(&mut self, size: UVec2, copy: impl FnOnce(&Recorder, &mut Commands, &Buffer)) -> Result<Pixels<T>> {
        let bytes = size.element_product() as usize * size_of::<T>();
        let buffer = Buffer::new(&self.engine.gpu, "readback", bytes as u64, Memory::GpuToCpu)?;
        self.engine.run(|recorder, cmd| {
            cmd.whole_pass(c"read", |cmd| {
                cmd.barrier(COMPUTE_WRITE | GRAPHICS_WRITE | TRANSFER_WRITE, TRANSFER_READ, "results -> copy");
                copy(recorder, cmd, &buffer);
                cmd.barrier(TRANSFER_WRITE, HOST_READ, "copy -> host");
            });
        })?;
        Ok(Pixels { size, values: bytemuck::pod_collect_to_vec(buffer.read::<u8>()) })
    }
}
