//! Each kind of detail that a simplifier can lose, drawn at the default error and compared with full detail.

mod aggregates;
mod inlays;
mod layers;
mod plates;
mod skins;
mod supports;
mod surfaces;
mod uneven;
mod voxels;
mod wires;

use vkgrit::{
    Camera, Gpu, GpuOptions, Projection, Renderer, Scene, Settings,
    glam::{UVec2, Vec3},
    import::{Material, Mesh, Model},
    render::{FrameReport, Raster, quality::Reference},
    scene::Span,
};

use crate::shapes::*;

const SIZE: u32 = 48;
const SAMPLES: u32 = 256;
/// Splats are a dither. Against a strong contrast, its noise alone makes a few percent of the pixels wrong with fewer.
const CONVERGED_SAMPLES: u32 = 1024;
const ASLANT: Vec3 = Vec3::new(0.6, 0.35, 0.72);

/// Matte.
fn paint(red: f32, green: f32, blue: f32) -> Material {
    Material { base_color: [red, green, blue, 1.0].into(), roughness: 0.9, ..Material::default() }
}

fn painted(mesh: Mesh, material: Material) -> Model {
    Model { materials: vec![material], ..model(mesh) }
}

/// Asserts that at most `limit` of the pixels are wrong in each view of the origin, given by its direction and width.
/// Full detail is drawn in software, and the levels by mesh shaders with `samples`.
/// Returns what the last view drew.
fn assert_looks_right(model: Model, views: &[(Vec3, f64)], limit: f64, samples: u32) -> FrameReport {
    let scene = Scene::of(&try_bake(model).unwrap()).unwrap();
    let settings = |raster| Settings { size: UVec2::splat(SIZE), raster, ..Settings::default() };
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let mut renderer = Renderer::new(&gpu, scene, settings(Raster::Software)).unwrap();
    let judge = |&(from, width): &(Vec3, f64)| {
        let camera =
            Camera::look_at(50.0 * from.as_dvec3(), [0.0; 3].into(), Projection::Orthographic(Span::Horizontal(width)));
        renderer.set_settings(settings(Raster::Software)).unwrap();
        let mut reference = Reference::draw(&mut renderer, &camera, SAMPLES).unwrap();
        assert!(reference.error_pixels == 0.0 && reference.covered.values.contains(&true));
        renderer.set_settings(settings(Raster::Hardware)).unwrap();
        reference.samples = samples;
        let quality = reference.judge(&mut renderer).unwrap();
        println!("from {from}, {width} wide: {:.2}% wrong, {:?}", 100.0 * quality.wrong_share, quality.report.drawn());
        assert!(quality.wrong_share <= limit, "{} wrong from {from}, {width} wide", quality.wrong_share);
        quality.report
    };
    views.iter().map(judge).collect::<Vec<_>>().pop().unwrap()
}

/// The same, and that the last view drew no more than `most` triangles, with mesh shaders.
fn assert_simplifies_unseen(model: Model, views: &[(Vec3, f64)], limit: f64, most: u64) {
    let drawn = assert_looks_right(model, views, limit, SAMPLES).hardware().triangles;
    assert!((1..=most).contains(&drawn), "{drawn} triangles");
}

/// Asserts also that the last view drew splats, and no more than `most`.
fn assert_dissolves_unseen(model: Model, views: &[(Vec3, f64)], most: u64) {
    assert_splats(assert_looks_right(model, views, 0.02, SAMPLES), most);
}

/// The same once the dither has averaged out.
fn assert_dissolves_to_its_mean(model: Model, views: &[(Vec3, f64)], most: u64) {
    assert_splats(assert_looks_right(model, views, 0.02, CONVERGED_SAMPLES), most);
}

fn assert_splats(report: FrameReport, most: u64) {
    let drawn = report.software().triangles;
    assert!((1..=most).contains(&drawn), "{drawn} splats");
}
