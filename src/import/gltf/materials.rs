//! The materials that primitives use, with their images.

use std::{collections::HashMap, io::Cursor};

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::{
    container::{self, Container},
    schema::{self, TextureInfo, Whole},
};
use crate::import::{
    Alpha, Filter, Material, Model, Parsed, Sampler, Texture, Wrap,
    images::{self, Images},
};

/// The share of samples that pass through clear glass. The others carry its tint and highlights.
const GLASS_CLARITY: f32 = 0.75;

pub struct Materials<'a> {
    container: &'a Container,
    added: HashMap<Key, u32>,
    added_images: HashMap<Whole, Option<u32>>,
    images: Images,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Defined(Whole),
    Plain { is_colored: bool },
}

impl<'a> Materials<'a> {
    pub fn new(container: &'a Container) -> Self {
        Self { container, added: HashMap::new(), added_images: HashMap::new(), images: Images::default() }
    }

    /// The index in `model` of a primitive's material, which is added on first use.
    pub fn index(&mut self, model: &mut Model, material: Option<Whole>, is_colored: bool) -> Parsed<u32> {
        let key = material.map_or(Key::Plain { is_colored }, Key::Defined);
        if let Some(&index) = self.added.get(&key) {
            return Ok(index);
        }
        let material = match material {
            Some(index) => self.convert(model, index.of(&self.container.document.materials, "material")?)?,
            None => Material::plain(is_colored),
        };
        let index = model.materials.len() as u32;
        model.materials.push(material);
        self.added.insert(key, index);
        Ok(index)
    }

    fn convert(&mut self, model: &mut Model, source: &schema::Material) -> Parsed<Material> {
        let extensions = &source.extensions;
        let surface = match &extensions.specular_glossiness {
            Some(surface) => self.specular_glossiness(model, surface)?,
            None => self.metallic_roughness(model, &source.pbr_metallic_roughness)?,
        };
        let mut material = Material {
            name: source.name.clone().unwrap_or_default(),
            emissive: source.emissive_factor * extensions.emission.emissive_strength.unwrap_or(1.0),
            normal_scale: source.normal_texture.as_ref().and_then(|it| it.scale).unwrap_or(1.0),
            occlusion_strength: source.occlusion_texture.as_ref().and_then(|it| it.strength).unwrap_or(1.0),
            alpha: match source.alpha_mode.as_str() {
                "MASK" => Alpha::Mask(source.alpha_cutoff.unwrap_or(0.5)),
                "BLEND" => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            double_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            normal_texture: self.texture(model, &source.normal_texture)?,
            occlusion_texture: self.texture(model, &source.occlusion_texture)?,
            emissive_texture: self.texture(model, &source.emissive_texture)?,
            ..surface
        };
        if source.emissive_texture.is_some() && material.emissive_texture.is_none() {
            // The factor alone would light up the whole surface.
            material.emissive = Vec3::ZERO;
        }
        self.transmit(model, &mut material, &extensions.transmission)?;
        Ok(material)
    }

    fn metallic_roughness(&mut self, model: &mut Model, source: &schema::MetallicRoughness) -> Parsed<Material> {
        Ok(Material {
            base_color: source.base_color_factor.unwrap_or(Vec4::ONE),
            metallic: source.metallic_factor.unwrap_or(1.0),
            roughness: source.roughness_factor.unwrap_or(1.0),
            base_color_texture: self.texture(model, &source.base_color_texture)?,
            metallic_roughness_texture: self.texture(model, &source.metallic_roughness_texture)?,
            ..Material::default()
        })
    }

    /// A dielectric, unless its factors alone say that it reflects more than it scatters.
    fn specular_glossiness(&mut self, model: &mut Model, source: &schema::SpecularGlossiness) -> Parsed<Material> {
        let diffuse = source.diffuse_factor.unwrap_or(Vec4::ONE);
        let specular = source.specular_factor.unwrap_or(Vec3::ONE);
        let glossiness = source.glossiness_factor.unwrap_or(1.0);
        let map = self.texture(model, &source.specular_glossiness_texture)?;
        let is_metal = map.is_none() && specular.max_element() > diffuse.truncate().max_element().max(0.25);
        let to_roughness = |texel: [u8; 4], _| [255, 255 - (f32::from(texel[3]) * glossiness) as u8, 0, 255];
        let map = self.images.combine(model, [map, None], &format!("roughness at gloss {glossiness}"), to_roughness);
        Ok(Material {
            base_color: if is_metal { specular.extend(diffuse.w) } else { diffuse },
            metallic: if is_metal { 1.0 } else { 0.0 },
            roughness: if map.is_some() { 1.0 } else { 1.0 - glossiness },
            base_color_texture: self.texture(model, &source.diffuse_texture)?,
            metallic_roughness_texture: map,
            ..Material::default()
        })
    }

    /// Turns light that passes through a surface into samples that miss it.
    fn transmit(&mut self, model: &mut Model, material: &mut Material, source: &schema::Transmission) -> Parsed<()> {
        let metallic = if material.metallic_roughness_texture.is_some() { 0.0 } else { material.metallic };
        let clarity = GLASS_CLARITY * source.transmission_factor.clamp(0.0, 1.0) * (1.0 - metallic.clamp(0.0, 1.0));
        if clarity == 0.0 || material.unlit {
            return Ok(());
        }
        let was_opaque = std::mem::replace(&mut material.alpha, Alpha::Blend) == Alpha::Opaque;
        if was_opaque {
            material.base_color.w = 1.0;
        }
        // Where the map lies as the colours do, it goes into their alpha. Otherwise all of the surface is glass.
        let color = material.base_color_texture;
        let lies_alike =
            |map: &Texture| color.is_none_or(|it| (it.uv_set, it.transform) == (map.uv_set, map.transform));
        let map = self.texture(model, &source.transmission_texture)?.filter(lies_alike);
        let mix = |[r, g, b, a]: [u8; 4], map: [u8; 4]| {
            let alpha = if was_opaque { 255.0 } else { f32::from(a) };
            [r, g, b, (alpha * (1.0 - clarity * f32::from(map[0]) / 255.0)).round() as u8]
        };
        let recipe = format!("{} glass of clarity {clarity}", if was_opaque { "whole" } else { "cut" });
        match map.and_then(|_| self.images.combine(model, [color, map], &recipe, mix)) {
            Some(combined) => material.base_color_texture = Some(combined),
            None => material.base_color.w *= 1.0 - clarity,
        }
        Ok(())
    }

    fn texture(&mut self, model: &mut Model, info: &Option<TextureInfo>) -> Parsed<Option<Texture>> {
        let Some(info) = info else { return Ok(None) };
        let document = &self.container.document;
        let texture = info.index.of(&document.textures, "texture")?;
        let placed = &info.extensions.transform;
        let uv_set = placed.tex_coord.unwrap_or(info.tex_coord).0;
        let source = match texture.extensions.webp.source.or(texture.source) {
            Some(source) if uv_set < 2 => source,
            unusable => {
                let cause = if unusable.is_some() { "only two UV sets are read" } else { "it has no usable image" };
                model.notices.push(format!("texture {} is left out: {cause}", info.index.0));
                return Ok(None);
            }
        };
        let sampler = texture.sampler.map(|index| index.of(&document.samplers, "sampler")).transpose()?;
        // V points down, so the extension's counter-clockwise turn is a negative angle.
        let transform =
            Affine2::from_scale_angle_translation(placed.scale.unwrap_or(Vec2::ONE), -placed.rotation, placed.offset);
        let sampler = sampler.map(convert_sampler).unwrap_or_default();
        Ok(self.image(model, source)?.map(|image| Texture { image, uv_set: uv_set as u32, transform, sampler }))
    }

    fn image(&mut self, model: &mut Model, index: Whole) -> Parsed<Option<u32>> {
        if let Some(&known) = self.added_images.get(&index) {
            return Ok(known);
        }
        let image = index.of(&self.container.document.images, "image")?;
        let added = match image.uri.as_deref() {
            Some(uri) if !container::is_embedded(uri) => {
                self.images.add_file(model, &self.container.path, &container::file_name(uri))?
            }
            uri => {
                let name = image.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| index.0.to_string());
                let in_view = || self.container.view(image.buffer_view.ok_or("it has no data")?)?.bytes();
                match uri.and_then(container::embedded).unwrap_or_else(in_view) {
                    Ok(bytes) => images::add(model, &name, Cursor::new(&bytes), bytes.len() as u64)?,
                    Err(cause) => images::leave_out(model, &name, &cause),
                }
            }
        };
        self.added_images.insert(index, added);
        Ok(added)
    }
}

/// The codes are OpenGL's.
fn convert_sampler(sampler: &schema::Sampler) -> Sampler {
    const CLAMP_TO_EDGE: usize = 33071;
    const MIRRORED_REPEAT: usize = 33648;
    const NEAREST_AND_ITS_MIPMAP_MODES: [usize; 3] = [9728, 9984, 9986];
    let wrap = |code: Whole| match code.0 {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    };
    let filter =
        |code: Whole| if NEAREST_AND_ITS_MIPMAP_MODES.contains(&code.0) { Filter::Nearest } else { Filter::Linear };
    Sampler {
        wrap: [sampler.wrap_s, sampler.wrap_t].map(wrap),
        magnify: filter(sampler.mag_filter),
        minify: filter(sampler.min_filter),
    }
}
