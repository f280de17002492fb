//! glTF's metallic-roughness material, which the other formats are mapped onto.

use glam::{Affine2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// How a surface looks. Colours are linear, and each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// As the file calls it; may be empty.
    pub name: String,
    /// With alpha.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// Perceptual, from 0 to 1.
    pub roughness: f32,
    /// Light given off; may exceed 1.
    pub emissive: Vec3,
    /// Scales the normal map's X and Y.
    pub normal_scale: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// What alpha does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Shows its base colour whatever the light.
    pub unlit: bool,
    /// sRGB with alpha.
    pub base_color_texture: Option<Texture>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// In tangent space, with +Y towards the image's top.
    pub normal_texture: Option<Texture>,
    /// In red.
    pub occlusion_texture: Option<Texture>,
    /// sRGB.
    pub emissive_texture: Option<Texture>,
}

impl Default for Material {
    /// Grey clay, seen from the front.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::new(0.36, 0.36, 0.36, 1.0),
            metallic: 0.0,
            roughness: 0.6,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface exists where alpha reaches this cutoff.
    Mask(f32),
    /// Alpha is the chance that a sample is covered.
    Blend,
}

/// An image, and how it is laid on a surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Texture {
    /// Indexes the images of the model or asset that holds the material.
    pub image: u32,
    /// 0 or 1.
    pub uv_set: u32,
    /// Applied to the UVs first.
    pub transform: Affine2,
    /// Filtering and wrapping.
    pub sampler: Sampler,
}

/// How texels are looked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// When a texel is larger than a pixel.
    pub magnify: Filter,
    /// When it is smaller.
    pub minify: Filter,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The edge texel.
    Clamp,
}

/// How neighbouring texels combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Filter {
    /// Blended.
    #[default]
    Linear,
    /// Not at all.
    Nearest,
}
