//! glTF materials and images.

use image::{DynamicImage, ImageFormat};
use serde_json::{Value, json};
use vkgrit::{
    glam::{Vec3, Vec4, vec2, vec4},
    import::{Alpha, Filter, Image, Material, Sampler, Wrap},
};

use super::{gltf_file::*, *};

const TEXEL: [u8; 4] = [255, 20, 30, 200];

/// A square with `material`, and one texture for it to use.
pub fn with_material(material: Value) -> Gltf {
    let mut gltf = Gltf::square().with("meshes/0/primitives/0/material", json!(0));
    let view = gltf.view(&png(2, 2, TEXEL));
    gltf.push("images", json!({"bufferView": view, "mimeType": "image/png"}));
    gltf.push("textures", json!({"source": 0}));
    gltf.push("materials", material);
    gltf
}

pub fn textured() -> Gltf {
    with_material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}))
}

fn converted(material: Value) -> Material {
    with_material(material).read().materials.remove(0)
}

#[test]
fn factors_and_their_defaults() {
    let plain = Material { base_color: Vec4::ONE, metallic: 1.0, roughness: 1.0, ..Material::default() };
    assert_eq!(converted(json!({})), plain);
    let material = converted(json!({
        "name": "lamp", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1e39, -1, 1], "metallicFactor": 0, "roughnessFactor": 0.5},
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let expected = Material {
        name: "lamp".into(),
        base_color: vec4(0.5, 1.0, 0.0, 1.0),
        roughness: 0.5,
        emissive: Vec3::new(4.0, 2.0, 0.0),
        alpha: Alpha::Mask(0.25),
        double_sided: true,
        unlit: true,
        ..Material::default()
    };
    assert_eq!(material, expected);
}

#[test]
fn textures_share_an_image_and_keep_their_own_placement() {
    let transform =
        json!({"offset": [0, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 0.25], "texCoord": 1});
    let gltf = with_material(json!({
        "normalTexture": {"index": 0, "scale": 2, "extensions": {"KHR_texture_transform": transform}},
        "occlusionTexture": {"index": 0, "strength": 0.5},
        "emissiveTexture": {"index": 0, "texCoord": 2}, "emissiveFactor": [1, 1, 1],
    }));
    let samplers = json!([{"magFilter": 9728, "minFilter": 9987, "wrapS": 33071, "wrapT": 33648}]);
    let model = gltf.with("samplers", samplers).with("textures/0/sampler", json!(0)).read();
    let material = &model.materials[0];
    let (normal, occlusion) = (material.normal_texture.unwrap(), material.occlusion_texture.unwrap());
    assert_eq!((model.images.len(), normal.uv_set, occlusion.uv_set), (1, 1, 0));
    assert_eq!((material.normal_scale, material.occlusion_strength, material.emissive), (2.0, 0.5, Vec3::ZERO));
    assert!(normal.transform.transform_point2(vec2(1.0, 1.0)).abs_diff_eq(vec2(0.25, 0.5), 1e-6));
    let sampler = Sampler { wrap: [Wrap::Clamp, Wrap::Mirror], magnify: Filter::Nearest, minify: Filter::Linear };
    assert_eq!(normal.sampler, sampler);
    assert_notices(&model, &["two UV sets"]);
}

#[test]
fn each_image_format_and_its_size_limit() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let with_image = |width| {
            let encoded = encode(DynamicImage::new_rgb8(width, 1), format);
            textured().with("images/0", json!({"uri": data_uri(&encoded)}))
        };
        let extension = json!({"source": 9, "extensions": {"EXT_texture_webp": {"source": 0}}});
        assert_eq!(with_image(3).with("textures/0", extension).read().images[0].decode().unwrap().width(), 3);
        // WebP cannot be larger than the limit.
        if format != ImageFormat::WebP {
            assert_eq!(with_image(Image::MAX_SIDE).read().images.len(), 1);
            with_image(Image::MAX_SIDE + 1).assert_refused("16385x1; the limit is 16384");
        }
    }
}

#[test]
fn a_huge_image_is_refused_from_its_header() {
    for side in [100_000, i32::MAX] {
        let mut encoded = png(1, 1, TEXEL);
        encoded[16..24].copy_from_slice([side.to_be_bytes(); 2].as_flattened());
        let checksum = crc32fast::hash(&encoded[12..29]);
        encoded[29..33].copy_from_slice(&checksum.to_be_bytes());
        textured().with("images/0", json!({"uri": data_uri(&encoded)})).assert_refused("the limit is 16384");
    }
}

#[test]
fn an_unusable_image_is_a_notice() {
    for image in
        [json!({"uri": "lost.png"}), json!({"uri": data_uri(b"GIF89a")}), json!({"uri": "data:;base64,!"}), json!({})]
    {
        let model = textured().with("images/0", image).read();
        assert_notices(&model, &["is left out"]);
        assert!(model.images.is_empty() && model.materials[0].base_color_texture.is_none());
    }
}

#[test]
fn transmission_becomes_coverage() {
    let glass = |metallic: f32, transmission: Value| {
        let surface = json!({"metallicFactor": metallic, "baseColorFactor": [1, 1, 1, 0]});
        with_material(
            json!({"pbrMetallicRoughness": surface, "extensions": {"KHR_materials_transmission": transmission}}),
        )
        .read()
    };
    let clear = &glass(0.0, json!({"transmissionFactor": 1})).materials[0];
    assert_eq!((clear.alpha, clear.base_color.w), (Alpha::Blend, 0.25));
    assert_eq!(glass(1.0, json!({"transmissionFactor": 1})).materials[0].alpha, Alpha::Opaque);
    assert_eq!(glass(0.0, json!({})).materials[0].alpha, Alpha::Opaque);
    let mapped = glass(0.0, json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}}));
    let material = &mapped.materials[0];
    assert_eq!((first_texel(&mapped, material.base_color_texture), material.base_color.w), ([255, 255, 255, 64], 1.0));
}

#[test]
fn specular_glossiness() {
    let read = |surface| with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": surface}})).read();
    let gold =
        read(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25], "glossinessFactor": 0.75}));
    let gold = &gold.materials[0];
    assert_eq!((gold.base_color, gold.metallic, gold.roughness), (vec4(1.0, 0.75, 0.25, 1.0), 1.0, 0.25));
    let model = read(json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 0}}));
    let mapped = &model.materials[0];
    assert_eq!((first_texel(&model, mapped.base_color_texture), mapped.metallic), (TEXEL, 0.0));
    assert_eq!(first_texel(&model, mapped.metallic_roughness_texture)[1], 255 - TEXEL[3]);
}
