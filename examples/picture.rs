//! Draws a model, or else the built-in scene, to a PNG.
//!
//! `cargo run --example picture -- picture.png [MODEL]`

use vkgrit::{
    Gpu, GpuOptions, Renderer, Scene, Settings,
    bake::BakeSettings,
    glam::UVec2,
    scene::{Builtin, cache::open_asset},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let out = arguments.next().unwrap_or("picture.png".into());
    let scene = match arguments.next() {
        Some(model) => Scene::of(&open_asset(model, &BakeSettings::default(), &|_| ())?)?,
        None => Builtin::Showcase.scene()?,
    };
    let settings = Settings { size: UVec2::new(640, 360), ..Settings::default() };
    let camera = scene.default_camera(settings.aspect());

    let gpu = Gpu::new(&GpuOptions::default())?;
    let mut renderer = Renderer::new(&gpu, scene, settings)?;
    renderer.settle(&camera)?; // Streams in the detail that this view needs.
    let report = renderer.render_still(&camera, 4)?;
    renderer.read_picture()?.save(out)?;

    assert!(renderer.read_depth()?.values.iter().any(|&distance| distance > 0.0), "nothing is in view");
    println!("drew {} of {} triangles", report.drawn().triangles, renderer.scene().source_triangles());
    Ok(())
}
