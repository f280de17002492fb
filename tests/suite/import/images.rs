//! Image formats, damaged images and UDIM tiles.

use image::{ImageFormat, RgbImage};
use serde_json::json;
use vkgrit::glam::{Vec2, vec2};

use super::{obj::with_material, *};

fn noise() -> RgbImage {
    let mut random = fastrand::Rng::with_seed(8);
    RgbImage::from_fn(48, 40, |_, _| [0; 3].map(|_| random.u8(..)).into())
}

#[test]
fn every_lossless_format_gives_the_same_texels_under_any_name() {
    let folder = Folder::new();
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Tga, ImageFormat::Tiff, ImageFormat::Bmp] {
        folder.write("a.jpg", encode(noise().into(), format));
        let (model, _) = with_material(&folder, "map_Kd a.jpg");
        assert_notices(&model, &[]);
        assert!(model.images[0].decode().unwrap() == image::DynamicImage::from(noise()).into_rgba8(), "{format:?}");
    }
    // Raw, in BGRA, from the bottom row up.
    folder.write("a.tga", [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0, 32, 8, 1, 2, 3, 4, 5, 6, 7, 8]);
    let (model, material) = with_material(&folder, "map_Kd a.tga");
    assert_eq!(first_texel(&model, material.base_color_texture), [7, 6, 5, 8]);
}

#[test]
fn an_image_cut_short_is_a_notice_in_every_model() {
    use ImageFormat::*;

    let folder = Folder::new();
    let mut files = [Png, Jpeg, WebP, Tga, Tiff, Bmp].map(|format| encode(noise().into(), format)).to_vec();
    // A segment that holds an end marker, as one with a thumbnail does.
    files.push([&[0xff, 0xd8, 0xff, 0xef, 0, 4, 0xff, 0xd9], &files[1][2..]].concat());
    for (number, whole) in files.iter().enumerate() {
        for (percent, notices) in [(100, 0), (50, 1), (90, 1)] {
            let bytes = &whole[..whole.len() * percent / 100];
            folder.write("a.img", bytes);
            let gltf = gltf_materials::textured().with("images/0", json!({"uri": gltf_file::data_uri(bytes)}));
            for model in [with_material(&folder, "map_Kd a.img").0, gltf.read()] {
                assert_eq!(model.images.len(), 1 - notices, "file {number} at {percent}%");
                assert_notices(&model, &["is left out"][..notices]);
            }
        }
    }
}

#[test]
fn a_jpeg_needs_no_end_marker_and_may_go_on_after_it() {
    let (folder, whole) = (Folder::new(), encode(noise().into(), ImageFormat::Jpeg));
    let wanted = image::load_from_memory(&whole).unwrap().into_rgba8();
    for bytes in [whole[..whole.len() - 2].to_vec(), [&whole[..], b"trailer"].concat()] {
        folder.write("a.jpg", bytes);
        let (model, _) = with_material(&folder, "map_Kd a.jpg");
        assert_notices(&model, &[]);
        assert!(model.images[0].decode().unwrap() == wanted);
    }
}

/// Rectangles whose UVs are their positions, each from one corner to the other.
fn tiled(folder: &Folder, name: &str, rectangles: &[[Vec2; 2]]) -> Model {
    folder.write("a.mtl", format!("newmtl a\nmap_Kd {name}"));
    let mut text = String::from("mtllib a.mtl\nusemtl a\n");
    for &[low, high] in rectangles {
        for Vec2 { x, y } in [low, vec2(high.x, low.y), high, vec2(low.x, high.y)] {
            text += &format!("v {x} {y} 0\nvt {x} {y}\n");
        }
        text += "f -4/-4 -3/-3 -2/-2 -1/-1\n";
    }
    folder.read("a.obj", text)
}

#[test]
fn each_point_shows_the_udim_tile_that_its_uv_lies_in() {
    let folder = Folder::new();
    // A texel says which tile and which quarter of it it is in, with V counted from the bottom.
    for (u, v) in [(0, 0), (1, 0), (0, 1), (1, 1), (9, 2)] {
        let tile = RgbImage::from_fn(2, 2, |x, y| [2 * u + x as u8, 2 * v + 1 - y as u8, 0].into());
        let name = format!("maps/Skin.{}.png", 1001 + u32::from(u + 10 * v));
        folder.write(&name, encode(tile.into(), ImageFormat::Png));
    }
    let tile = |u: f32, v: f32| [vec2(u, v) - 1e-5, vec2(u, v) + 1.000_01];
    let apart = [tile(0.0, 0.0), tile(1.0, 1.0), tile(9.0, 2.0)];
    let crossing = [[vec2(0.0, 0.0), vec2(2.0, 1.0)], [vec2(1.0, 0.5), vec2(2.0, 2.0)], tile(0.0, 1.0), tile(9.0, 2.0)];
    let mut random = fastrand::Rng::with_seed(9);
    for (rectangles, images) in [(&apart[..], 3), (&crossing, 2)] {
        let model = tiled(&folder, r"MAPS\skin.<udim>.png", rectangles);
        assert_notices(&model, &[]);
        let mesh = &model.meshes[0];
        assert_eq!((mesh.triangles.len(), model.images.len()), (2 * rectangles.len(), images));
        for surface in &mesh.surfaces {
            let texture = model.materials[surface.material as usize].base_color_texture.unwrap();
            let image = model.images[texture.image as usize].decode().unwrap();
            for triangle in mesh.triangles[surface.triangles.clone()].iter().cycle().take(200) {
                let weights = [0; 3].map(|_| random.f32() + 0.01);
                let weighted = (0..3).map(|corner| mesh.uvs[0][triangle[corner] as usize] * weights[corner]);
                let uv = weighted.sum::<Vec2>() / weights.iter().sum::<f32>();
                let texel = texture.transform.transform_point2(uv) * vec2(image.width() as f32, image.height() as f32);
                let wanted = [2.0 * uv.x, 2.0 * (1.0 - uv.y)].map(|half| half as u8);
                assert_eq!(image[(texel.x as u32, texel.y as u32)].0[..2], wanted, "at {uv}");
            }
        }
    }
    assert_eq!(import::inputs(&folder.path("a.obj")).unwrap().len(), 2 + 5);
    assert_notices(&tiled(&folder, "maps/Skin.<UDIM>.png", &[tile(3.0, 0.0)]), &["Skin.1004.png` is left out"]);
}
