//! The material table, and the bindless set of the textures that it names.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    sync::Arc,
};

use ash::vk;
use bytemuck::Zeroable;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::layout::*;
use crate::{
    Error, Result,
    gpu::{
        AdapterKind, Commands, Descriptor, DescriptorPool, DescriptorSet, Gpu, Image, ImageSpec, Owned, SetLayout,
        Table,
    },
    import::{Alpha, Filter, Material, Sampler, Texture, Wrap},
    scene::{Appearance, SceneMesh},
};

const MAX_TEXTURES: u32 = 8192;
/// Sampled images that the view's own set needs room for.
const OTHER_IMAGES: u32 = 32;

/// One image of one asset, read as sRGB or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TextureKey {
    /// The address of the asset's [`Appearance`], which [`Entry`] keeps alive.
    appearance: usize,
    image: u32,
    is_srgb: bool,
}

struct Loaded {
    slot: u32,
    users: usize,
    image: Image,
}

/// What one mesh has taken.
struct Entry {
    mesh: SceneMesh,
    records: Range<u32>,
}

pub(super) struct Materials {
    pub table: Table<MaterialRecord>,
    pub layout: SetLayout,
    set: (DescriptorPool, DescriptorSet),
    samplers: Vec<Owned<vk::Sampler>>,
    textures: HashMap<TextureKey, Loaded>,
    free_slots: Vec<u32>,
    entries: BTreeMap<u32, Entry>,
    /// Whether any material has an alpha test.
    pub has_masks: bool,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let slots = MAX_TEXTURES.min(gpu.adapter().limits.sampled_images.saturating_sub(OTHER_IMAGES)).max(1);
        let bindings =
            [(vk::DescriptorType::SAMPLER, SAMPLER_COUNT as u32), (vk::DescriptorType::SAMPLED_IMAGE, slots)];
        let layout = SetLayout::new(gpu, "textures", bindings, vk::DescriptorBindingFlags::PARTIALLY_BOUND)?;
        let samplers = every_sampler().map(|sampler| create_sampler(gpu, sampler)).collect::<Result<Vec<_>>>()?;
        let (textures, free_slots) = (HashMap::new(), (0..slots).rev().collect());
        let set = describe(&layout, &samplers, &textures)?;
        let table = Table::new(gpu, "materials")?;
        Ok(Self { table, layout, set, samplers, textures, free_slots, entries: BTreeMap::new(), has_masks: false })
    }

    pub fn set(&self) -> DescriptorSet {
        self.set.1
    }

    /// Where a mesh's materials start in the table.
    pub fn first_of(&self, mesh: u32) -> u32 {
        self.entries[&mesh].records.start
    }

    /// Gives each of these mesh indices the materials of its new mesh, or none.
    pub fn update(&mut self, cmd: &mut Commands, changes: &[(u32, Option<SceneMesh>)]) -> Result<()> {
        for Entry { mesh, records } in changes.iter().filter_map(|(index, _)| self.entries.remove(index)) {
            self.table.remove(records);
            for key in texture_keys(&mesh) {
                let loaded = self.textures.get_mut(&key).expect("a mesh's textures are loaded");
                loaded.users -= 1;
                if loaded.users == 0 {
                    self.free_slots.push(loaded.slot);
                    cmd.retire(self.textures.remove(&key));
                }
            }
        }
        let added = changes.iter().filter_map(|(index, mesh)| Some((*index, mesh.as_ref()?)));
        self.load_textures(cmd, added.clone().map(|(_, mesh)| mesh))?;
        for (index, mesh) in added {
            let slot = |texture: &Texture, is_srgb| self.textures[&key_of(&mesh.appearance, texture, is_srgb)].slot;
            let records = self.table.insert(mesh.materials().map(|material| record(material, slot)));
            self.entries.insert(index, Entry { mesh: mesh.clone(), records });
        }
        self.has_masks = self
            .entries
            .values()
            .flat_map(|entry| entry.mesh.materials())
            .any(|material| material.alpha != Alpha::Opaque);
        cmd.replace(&mut self.set, describe(&self.layout, &self.samplers, &self.textures)?);
        self.table.upload(cmd)
    }

    fn load_textures<'a>(&mut self, cmd: &mut Commands, meshes: impl Iterator<Item = &'a SceneMesh>) -> Result<()> {
        let mut missing = HashMap::new();
        for mesh in meshes {
            for key in texture_keys(mesh) {
                match self.textures.get_mut(&key) {
                    Some(loaded) => loaded.users += 1,
                    None => missing.entry(key).or_insert((&mesh.appearance, 0)).1 += 1,
                }
            }
        }
        if missing.len() > self.free_slots.len() {
            let (needed, most) = (self.textures.len() + missing.len(), self.textures.len() + self.free_slots.len());
            return Err(Error::Invalid(format!("the scene has {needed} textures, and at most {most} can be bound")));
        }
        // A few at a time, so that they are not all held decoded at once.
        for batch in Vec::from_iter(missing).chunks(rayon::current_num_threads()) {
            let decoded = batch.par_iter().map(|(key, (appearance, _))| {
                let stored = appearance.images[key.image as usize].read()?;
                Ok((stored.decode()?, stored.name))
            });
            for (&(key, (_, users)), (texels, name)) in batch.iter().zip(decoded.collect::<Result<Vec<_>>>()?) {
                let image = upload(cmd, &name, &texels, key.is_srgb)?;
                self.textures
                    .insert(key, Loaded { slot: self.free_slots.pop().expect("they were counted"), users, image });
            }
        }
        Ok(())
    }
}

fn upload(cmd: &mut Commands, name: &str, texels: &image::RgbaImage, is_srgb: bool) -> Result<Image> {
    let (size, most) = (glam::UVec2::from(texels.dimensions()), cmd.gpu.adapter().limits.image_side);
    if size.max_element() > most {
        return Err(Error::Unsupported(format!("image `{name}` is larger than this device's {most} texels a side")));
    }
    let spec = ImageSpec {
        size,
        levels: size.max_element().ilog2() + 1,
        format: if is_srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM },
        usage: vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST,
    };
    let image = Image::new(cmd, &format!("texture {name}"), spec)?;
    cmd.upload_mipmapped(&image, texels)?;
    Ok(image)
}

/// A new set each time the textures change, since frames in flight are reading the old one.
fn describe(
    layout: &SetLayout,
    samplers: &[Owned<vk::Sampler>],
    textures: &HashMap<TextureKey, Loaded>,
) -> Result<(DescriptorPool, DescriptorSet)> {
    let samplers = (0..).zip(samplers).map(|(slot, sampler)| (0, slot, Descriptor::Sampler(**sampler)));
    let textures = textures.values().map(|loaded| (1, loaded.slot, Descriptor::Image(loaded.image.view())));
    let mut pool = DescriptorPool::new("textures", layout, 1)?;
    let set = pool.allocate("textures", layout, &samplers.chain(textures).collect::<Vec<_>>())?;
    Ok((pool, set))
}

/// In the record's order, each with whether it is sRGB.
fn maps(material: &Material) -> [(&Option<Texture>, bool); 5] {
    [
        (&material.base_color_texture, true),
        (&material.metallic_roughness_texture, false),
        (&material.normal_texture, false),
        (&material.occlusion_texture, false),
        (&material.emissive_texture, true),
    ]
}

fn key_of(appearance: &Arc<Appearance>, texture: &Texture, is_srgb: bool) -> TextureKey {
    TextureKey { appearance: Arc::as_ptr(appearance).addr(), image: texture.image, is_srgb }
}

fn texture_keys(mesh: &SceneMesh) -> impl Iterator<Item = TextureKey> {
    mesh.materials()
        .flat_map(maps)
        .filter_map(|(texture, is_srgb)| Some(key_of(&mesh.appearance, texture.as_ref()?, is_srgb)))
}

fn record(material: &Material, slot: impl Fn(&Texture, bool) -> u32) -> MaterialRecord {
    let [base_color_texture, metallic_roughness_texture, normal_texture, occlusion_texture, emissive_texture] =
        maps(material).map(|(texture, is_srgb)| match texture {
            None => TextureRecord { image: NO_TEXTURE, ..Zeroable::zeroed() },
            Some(texture) => TextureRecord {
                axes: Vec4::from(texture.transform.matrix2.to_cols_array()),
                offset: texture.transform.translation,
                image: slot(texture, is_srgb),
                lookup: (every_sampler().take_while(|&sampler| sampler != texture.sampler).count() as u32) << 1
                    | texture.uv_set & 1,
            },
        });
    let (alpha_flag, alpha_cutoff) = match material.alpha {
        Alpha::Opaque => (0, 0.0),
        Alpha::Mask(cutoff) => (MATERIAL_MASK, cutoff),
        Alpha::Blend => (MATERIAL_BLEND, 0.0),
    };
    MaterialRecord {
        base_color: material.base_color,
        emissive: material.emissive,
        flags: alpha_flag
            | (u32::from(material.double_sided) * MATERIAL_DOUBLE_SIDED)
            | (u32::from(material.unlit) * MATERIAL_UNLIT),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        padding: Vec3::ZERO,
        alpha_cutoff,
        base_color_texture,
        metallic_roughness_texture,
        normal_texture,
        occlusion_texture,
        emissive_texture,
    }
}

fn every_sampler() -> impl Iterator<Item = Sampler> {
    let (wraps, filters) = ([Wrap::Repeat, Wrap::Mirror, Wrap::Clamp], [Filter::Linear, Filter::Nearest]);
    (0..SAMPLER_COUNT).map(move |n| Sampler {
        wrap: [wraps[n % 3], wraps[n / 3 % 3]],
        magnify: filters[n / LINEAR_SAMPLERS % 2],
        minify: filters[n / 18],
    })
}

/// Lavapipe spreads its taps by the neighbouring threads' UVs instead of the derivatives it is given, which speckles
/// every border between triangles. There the resolve takes the taps itself.
pub(super) fn has_sampler_anisotropy(gpu: &Gpu) -> bool {
    gpu.adapter().kind != AdapterKind::Cpu
}

fn create_sampler(gpu: &Gpu, sampler: Sampler) -> Result<Owned<vk::Sampler>> {
    let [wrap_u, wrap_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let filters = [sampler.magnify, sampler.minify]
        .map(|filter| if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST });
    // Some devices blend texels whenever anisotropy is on.
    let is_anisotropic = filters == [vk::Filter::LINEAR; 2] && has_sampler_anisotropy(gpu);
    let info = vk::SamplerCreateInfo::default()
        .address_mode_u(wrap_u)
        .address_mode_v(wrap_v)
        .mag_filter(filters[0])
        .min_filter(filters[1])
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        .anisotropy_enable(is_anisotropic)
        .max_anisotropy(8.0);
    gpu.sampler("texture sampler", &info)
}
