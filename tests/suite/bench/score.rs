//! `vkgrit score`, and the spot check that it rests on.

use base64::Engine;
use vkgrit::{
    Gpu, GpuOptions, Pixels, Renderer, Scene, Settings,
    check::{SourceScene, SpotCheck},
    glam::{UVec2, Vec4, Vec4Swizzles},
    scene::Builtin,
};

use super::*;
use crate::meddler::{Fault, meddle};

const SUITE_VERSION: u32 = 11;

/// For each scene of the quick suite, its source triangles and those drawn. If these change, so has what a score
/// means: raise the suite's version, and measure the results that are shipped again.
const WORK_OF_VERSION_11: [(&str, u64, f64); 5] = [
    ("dense", 4_915_200, 430_646.0),
    ("instances", 4_027_695_116, 679_124.0),
    ("gallery", 11_077_380, 126_998.0),
    ("forest", 6_361_644, 597_616.0),
    ("scaffold", 288_000, 64_231.0),
];

#[test]
fn the_shipped_result_is_of_this_suite_and_can_be_reported() {
    let folder = Folder::new();
    fs::write(folder.file("h200.json"), include_str!("../../../results/nvidia-h200.json")).unwrap();
    let shipped = folder.json("h200.json");
    assert_eq!(shipped["suite_version"], SUITE_VERSION);
    assert_eq!([&shipped["valid"], &shipped["comparable"]], [true, true]);
    folder.run(0, "report h200.json --out h200.html");
    assert!(fs::read_to_string(folder.file("h200.html")).unwrap().contains("NVIDIA H200"));
}

#[test]
fn the_quick_suite_times_each_path_on_the_work_of_its_version() {
    let folder = Folder::new();
    let printed = folder.run(0, "score --quick --json a.json");
    let results = folder.json("a.json");
    assert_eq!([&results["valid"], &results["comparable"], &results["quick"]], [true, false, true]);
    assert!(printed.contains("not comparable") && printed.contains("[2/26] baking dense"), "{printed}");
    assert_eq!(results["suite_version"], SUITE_VERSION);
    assert!(["date", "os", "cpu", "driver"].iter().all(|key| results[key].as_str().unwrap().len() > 3), "{results}");

    for (facts, (name, source, drawn)) in results["scenes"].as_array().unwrap().iter().zip(WORK_OF_VERSION_11) {
        assert_eq!((facts["name"].as_str(), facts["source_triangles"].as_u64()), (Some(name), Some(source)));
        let jpeg = base64::prelude::BASE64_STANDARD.decode(facts["picture"].as_str().unwrap()).unwrap();
        assert_eq!(vkgrit::image::load_from_memory(&jpeg).unwrap().width(), 320);
        for path in ["auto", "mesh", "vertex", "compute"] {
            let times = &results["paths"][path]["scenes"][name];
            let [software, hardware] = ["software_triangles", "hardware_triangles"].map(|key| number(&times[key]));
            assert!(((software + hardware) / drawn - 1.0).abs() < 0.02, "{name} by {path}: {times}");
            assert!(path == "auto" || (hardware > 0.0) == (path != "compute"), "{name} by {path}: {times}");
        }
    }

    let rate = |path: &str| number(&results["paths"][path]["frames_per_second"]);
    let scenes = results["paths"]["auto"]["scenes"].as_object().unwrap().values();
    let product: f64 = scenes.map(|times| 1e3 / number(&times["frame_ms"])).product();
    assert!((product.powf(0.2) / number(&results["score"]) - 1.0).abs() < 1e-9);
    let line = printed.lines().find(|line| line.starts_with("score=")).unwrap();
    let fields: std::collections::HashMap<_, _> = line.split(' ').map(|field| field.split_once('=').unwrap()).collect();
    assert_eq!(fields["score"], format!("{:.2}", rate("auto")));
    assert_eq!(fields["mesh_over_vertex"], format!("{:.3}", rate("mesh") / rate("vertex")));

    let mut slower = results.clone();
    let time = &mut slower["paths"]["mesh"]["scenes"]["forest"]["frame_ms"];
    *time = (number(time) * 2.0).into();
    fs::write(folder.file("b.json"), slower.to_string()).unwrap();
    assert!(folder.run(4, "report a.json b.json --fail-on-regression 5").contains("forest: `frame` is 100.0%"));
    assert_eq!(folder.text("report.html").matches("<img").count(), 5);

    let mut without_mesh = results.clone();
    without_mesh["paths"].as_object_mut().unwrap().remove("mesh");
    without_mesh["left_out"] = ["mesh"].into();
    fs::write(folder.file("b.json"), without_mesh.to_string()).unwrap();
    assert!(folder.run(4, "report a.json b.json --fail-on-regression 5").contains("mesh shaders: it has no such run"));
}

#[test]
fn a_driver_that_draws_wrongly_gets_no_score() {
    let folder = Folder::new();
    let mut command = folder.command("score --quick --json a.json");
    let output = meddle(&mut command, Fault::NoMipmaps).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(4), "{printed}");
    assert!(printed.lines().last().unwrap().starts_with("score=none valid=false"), "{printed}");
    let results = folder.json("a.json");
    assert!(results["valid"] == false && results["score"].is_null() && results["paths"]["auto"].is_null());
    for kind in ["expected", "actual", "difference"] {
        let name = format!("vkgrit-failures/materials.the_mip_level_follows_the_footprint.{kind}.png");
        assert!(printed.contains(&name) && vkgrit::image::open(folder.file(&name)).is_ok(), "{printed}");
    }
    assert!(printed.contains("the_mip_level_follows_the_footprint --validate=off` fails"), "{printed}");
    let report = folder.run(0, "report a.json");
    assert!(report.contains("No score") && !report.contains("vkgrit-failures"), "{report}");
}

#[test]
fn the_spot_check_passes_a_true_frame_and_fails_spoilt_ones() {
    let model = Builtin::Gallery.model(12).unwrap();
    let source = SourceScene::new(&model).unwrap();
    let scene = Scene::of(&try_bake(model).unwrap()).unwrap();
    let camera = scene.cameras[0];
    let size = UVec2::new(320, 180);
    let settings = Settings { size, gbuffer: true, show: None, threshold_pixels: Some(8.0), ..Settings::default() };
    let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default()).unwrap(), scene, settings).unwrap();
    renderer.settle(&camera).unwrap();
    assert!(renderer.render_still(&camera, 1).unwrap().hardware().clusters > 0);
    let (depth, color) = (renderer.read_depth().unwrap(), renderer.read_base_color().unwrap());

    let mut spots = SpotCheck::new(&source, camera, size);
    assert!(spots.judge(&depth, &color).wrong_share < 0.001);
    let mut with_holes = depth.clone();
    with_holes.values.iter_mut().step_by(32).for_each(|depth| *depth = 0.0);
    let mut shifted = color.clone();
    shifted.values.rotate_left(6);
    let spoilt: [(&str, &Pixels<f32>, &Pixels<Vec4>); 5] = [
        ("one lane in 32 is lost", &with_holes, &color),
        ("all is 5% too far", &depth.map(|depth| depth * 1.05), &color),
        ("textures are white", &depth, &color.map(|color| if color == Vec4::ZERO { color } else { Vec4::ONE })),
        ("red and blue are swapped", &depth, &color.map(|color| color.zyxw())),
        ("colours have slipped", &depth, &shifted),
    ];
    for (fault, depth, color) in spoilt {
        let share = spots.judge(depth, color).wrong_share;
        assert!(share > 0.005, "{fault}: {share}");
    }
}
