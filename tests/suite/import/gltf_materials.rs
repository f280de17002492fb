//! glTF materials and images.

use image::{DynamicImage, ImageFormat};
use serde_json::{Value, json};
use vkgrit::{
    glam::{Affine2, Vec3, Vec4, vec2, vec4},
    import::{Alpha, Clearcoat, Filter, Image, Material, Sampler, Sheen, Specular, Transmission, Wrap},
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
    let sampler = Sampler {
        wrap: [Wrap::Clamp, Wrap::Mirror],
        magnify: Filter::Nearest,
        minify: Filter::Linear,
        has_mipmaps: true,
    };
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
fn only_the_mipmap_filters_have_mipmaps() {
    for (code, minify, has_mipmaps) in [
        (9728, Filter::Nearest, false),
        (9729, Filter::Linear, false),
        (9984, Filter::Nearest, true),
        (9985, Filter::Linear, true),
        (9986, Filter::Nearest, true),
        (9987, Filter::Linear, true),
    ] {
        let model =
            textured().with("samplers", json!([{"minFilter": code}])).with("textures/0/sampler", json!(0)).read();
        let sampler = model.materials[0].base_color_texture.unwrap().sampler;
        assert_eq!(sampler, Sampler { minify, has_mipmaps, ..Sampler::default() }, "{code}");
    }
}

#[test]
fn extensions_keep_their_factors_and_maps() {
    // Each map is told from the others by its offset.
    let map =
        |mark: u8| json!({"index": 0, "scale": 3, "extensions": {"KHR_texture_transform": {"offset": [mark, 0]}}});
    let extensions = json!({
        "KHR_materials_ior": {"ior": 2},
        "KHR_materials_specular": {
            "specularFactor": 0.5, "specularColorFactor": [2, 1, -1],
            "specularTexture": map(1), "specularColorTexture": map(2),
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [1, 0.5, 0], "sheenRoughnessFactor": 0.25,
            "sheenColorTexture": map(3), "sheenRoughnessTexture": map(4),
        },
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 7, "clearcoatRoughnessFactor": 0.125,
            "clearcoatTexture": map(5), "clearcoatRoughnessTexture": map(6), "clearcoatNormalTexture": map(7),
        },
        "KHR_materials_transmission": {"transmissionFactor": 0.75, "transmissionTexture": map(8)},
        "KHR_materials_volume": {
            "thicknessFactor": 4, "thicknessTexture": map(9),
            "attenuationColor": [1, 0.5, 0], "attenuationDistance": 2,
        },
    });
    let required = extensions.as_object().unwrap().keys().cloned().collect();
    let model = with_material(json!({"extensions": extensions})).with("extensionsRequired", required).read();
    assert_notices(&model, &[]);
    let material = &model.materials[0];
    let first = material.specular.texture.unwrap();
    let map = |mark: f32| Some(import::Texture { transform: Affine2::from_translation(vec2(mark, 0.0)), ..first });
    let color = Vec3::new(2.0, 1.0, 0.0);
    assert_eq!(
        material.specular,
        Specular { ior: 2.0, factor: 0.5, color, texture: map(1.0), color_texture: map(2.0) }
    );
    assert_eq!(
        material.sheen,
        Sheen { color: color / 2.0, roughness: 0.25, color_texture: map(3.0), roughness_texture: map(4.0) }
    );
    let [texture, roughness_texture, normal_texture] = [5.0, 6.0, 7.0].map(map);
    assert_eq!(
        material.clearcoat,
        Clearcoat { factor: 1.0, roughness: 0.125, normal_scale: 3.0, texture, roughness_texture, normal_texture }
    );
    let absorption = material.transmission.absorption;
    assert!(absorption.is_finite() && (-2.0 * absorption).exp().abs_diff_eq(color / 2.0, 1e-6), "{absorption}");
    assert_eq!(
        material.transmission,
        Transmission { factor: 0.75, thickness: 4.0, absorption, texture: map(8.0), thickness_texture: map(9.0) }
    );
}

#[test]
fn metal_is_never_glass() {
    let with_metalness = |metallic: f32| {
        let extensions = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
        converted(json!({"pbrMetallicRoughness": {"metallicFactor": metallic}, "extensions": extensions}))
    };
    assert!(with_metalness(0.0).is_see_through() && !with_metalness(1.0).is_see_through());
}

#[test]
fn an_ignored_material_extension_is_a_notice_even_if_required() {
    let gltf = with_material(json!({"extensions": {"KHR_materials_iridescence": {}, "VENDOR_lacquer": {"coats": 3}}}))
        .with("extensionsUsed", json!(["KHR_materials_variants", "KHR_materials_iridescence", "KHR_xmp_json_ld"]));
    let names = ["KHR_materials_iridescence", "KHR_materials_variants", "VENDOR_lacquer"];
    assert_notices(&gltf.read(), &names);
    assert_notices(&gltf.with("extensionsRequired", json!(names)).read(), &names);
}

fn specular_glossiness(surface: Value) -> Gltf {
    with_material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": surface}}))
}

#[test]
fn specular_glossiness_factors() {
    // What a base colour of (0.8, 0.4, 0.2) scatters and mirrors, at each metalness.
    let color = Vec3::new(0.8, 0.4, 0.2);
    for metallic in [0.0, 0.3, 1.0] {
        let specular = Vec3::splat(0.04).lerp(color, metallic);
        let diffuse = color * (1.0 - metallic) * 0.96 / (1.0 - specular.max_element());
        let surface =
            json!({"diffuseFactor": diffuse.extend(0.5), "specularFactor": specular, "glossinessFactor": 0.75});
        let material = specular_glossiness(surface).read().materials.remove(0);
        assert!(material.base_color.abs_diff_eq(color.extend(0.5), 1e-4), "{}", material.base_color);
        assert!((material.metallic - metallic).abs() < 1e-4 && material.roughness == 0.25, "{material:?}");
    }
}

#[test]
fn specular_glossiness_is_converted_for_each_texel() {
    // Gold, and red paint. An sRGB code of 56 is 0.04.
    let [diffuse, specular] = [[0, 0, 0, 255, 200, 40, 20, 90], [255, 226, 155, 204, 56, 56, 56, 51]].map(|texels| {
        let image = image::RgbaImage::from_vec(2, 1, texels.into()).unwrap();
        json!({"uri": data_uri(&encode(image.into(), ImageFormat::Png))})
    });
    let gltf = specular_glossiness(json!({"diffuseTexture": {"index": 0}, "specularGlossinessTexture": {"index": 1}}))
        .with("images", json!([diffuse, specular]))
        .with("textures", json!([{"source": 0}, {"source": 1}]));
    let model = gltf.read();
    let material = &model.materials[0];
    let texels = |map: Option<import::Texture>| model.images[map.unwrap().image as usize].decode().unwrap().into_raw();
    assert_eq!((material.base_color, material.metallic, material.roughness), (Vec4::ONE, 1.0, 1.0));
    assert_eq!(texels(material.base_color_texture), [255, 226, 155, 255, 200, 40, 20, 90]);
    assert_eq!(texels(material.metallic_roughness_texture), [255, 51, 255, 255, 255, 204, 0, 255]);

    // Maps that lie differently stay apart.
    const SURFACE: &str = "materials/0/extensions/KHR_materials_pbrSpecularGlossiness";
    let model = gltf.with(&format!("{SURFACE}/diffuseTexture/texCoord"), json!(1)).read();
    let material = &model.materials[0];
    assert_eq!((material.metallic, material.specular.ior), (0.0, 0.0));
    assert_eq!(first_texel(&model, material.specular.color_texture), [255, 226, 155, 204]);
    assert_eq!(first_texel(&model, material.metallic_roughness_texture)[1], 51);

    // A lost specular map leaves no mirror.
    let model = gltf.with("images/1", json!({})).read();
    assert_eq!((model.materials[0].metallic, model.materials[0].metallic_roughness_texture), (0.0, None));
}

#[test]
fn a_diffuse_map_with_no_metal_is_kept_as_it_is() {
    let jpeg = encode(image::RgbImage::from_pixel(8, 8, [200, 40, 20].into()).into(), ImageFormat::Jpeg);
    let surface =
        json!({"diffuseTexture": {"index": 0}, "diffuseFactor": [0.48, 0.24, 0, 1], "specularFactor": [0, 0, 0]});
    let model = specular_glossiness(surface)
        .with("images", json!([{"uri": data_uri(&jpeg)}]))
        .with("textures", json!([{"source": 0}]))
        .read();
    let material = &model.materials[0];
    assert!(model.images.len() == 1 && *model.images[0].encoded == jpeg && material.base_color_texture.is_some());
    assert!(material.base_color.abs_diff_eq(Vec4::new(0.5, 0.25, 0.0, 1.0), 1e-6) && material.metallic == 0.0);
}
