//! What holds for every format.

use serde_json::json;
use vkgrit::glam::DQuat;

use super::{gltf_file::*, *};

fn text_squares() -> [(&'static str, String); 4] {
    let gltf = Gltf::square();
    [
        ("a.obj", obj::polygon(&SQUARE)),
        ("a.ply", String::from_utf8(ply::polygon("ascii", &SQUARE)).unwrap()),
        ("a.stl", stl::ascii("a", &square())),
        ("a.gltf", gltf.text(&data_uri(&gltf.binary))),
    ]
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let folder = Folder::new();
    for (name, text) in text_squares() {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let ends = ["\r\n", "\r", " \t\n\n"].map(|end| text.replace('\n', end));
        let edges = [format!("\u{feff}{text}"), format!("\n{text}"), text.trim_end().into()];
        for saved in ends.into_iter().chain(edges).map(String::into_bytes).chain([utf16]) {
            assert_triangles(&folder.read(&name.to_uppercase(), saved), &square());
        }
    }
}

#[test]
fn concave_polygons_are_covered_once() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(6));
    for count in (4..40).chain([250]) {
        // A comb: a flat back, and teeth of any height.
        let heights: Vec<_> = (0..count - 2).map(|_| f64::from(random.u8(1..20))).collect();
        let area: f64 = heights.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).sum();
        let teeth = heights.iter().enumerate().rev().map(|(x, &y)| dvec3(x as f64, y, 0.0));
        let mut corners: Vec<_> = [DVec3::ZERO, DVec3::X * (count - 3) as f64].into_iter().chain(teeth).collect();
        corners.rotate_left(random.usize(..count));
        let turn = DQuat::from_scaled_axis([0; 3].map(|_| random.f64() * 6.0).into());
        corners.iter_mut().for_each(|corner| *corner = turn * *corner);

        for model in
            [folder.read("a.obj", obj::polygon(&corners)), folder.read("a.ply", ply::polygon("ascii", &corners))]
        {
            let facing = |[a, b, c]: Triangle| (b - a).cross(c - a).dot(turn * DVec3::Z) / 2.0;
            let areas: Vec<_> = world_triangles(&model).into_iter().map(facing).collect();
            assert_eq!(areas.len(), count - 2);
            assert!(areas.iter().all(|&it| it > -1e-3), "{areas:?}");
            assert!((areas.iter().sum::<f64>() / area - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn a_survey_far_from_the_origin_keeps_its_millimetres() {
    let folder = Folder::new();
    let corners = SQUARE.map(|it| dvec3(512_345.678, 5_432_109.876, 321.5) + it * 0.001);
    let expected = triangles_of(&corners, &[[0, 1, 2], [0, 2, 3]]);
    assert_triangles(&folder.read("a.obj", obj::polygon(&corners) + "v 0 0 0"), &expected);
    assert_triangles(&folder.read("a.ply", ply::polygon("binary_little_endian", &corners)), &expected);
    assert_triangles(&folder.read("a.stl", stl::ascii("a", &expected)), &expected);
    assert_eq!(folder.read("a.obj", obj::polygon(&SQUARE.map(|it| it * 0.1))).meshes[0].origin, DVec3::ZERO);
}

#[test]
fn unknown_missing_and_empty_files() {
    let folder = Folder::new();
    folder.refuses("a.fbx", "Kaydara", "unknown format");
    assert!(!import::has_known_extension("obj".as_ref()) && import::has_known_extension("a.b.GlB".as_ref()));
    for (name, _) in text_squares() {
        let missing = std::fs::metadata(folder.path(name)).unwrap_err().to_string();
        assert_refused(&folder.path(name), &missing);
        assert!(import::inputs(&folder.path(name)).is_err());
        folder.refuses(name, "", "empty");
    }
}

/// Checks that no format opens `name`, and that `inputs` does not hand it on.
fn assert_never_opened(folder: &Folder, name: &str, cause: &str) {
    folder.refuses("buffer.gltf", Gltf::square().text(name), cause);
    let image = gltf_materials::textured().with("images/0", json!({"uri": name}));
    assert_notices(&folder.read("image.glb", image.glb()), &[cause]);
    assert_notices(&folder.read("library.obj", format!("mtllib {name}\n{}", obj::polygon(&SQUARE))), &[cause]);
    for model in ["buffer.gltf", "image.glb", "library.obj"] {
        assert_eq!(import::inputs(&folder.path(model)).unwrap(), [folder.path(model)]);
    }
}

#[test]
fn urls_are_never_opened() {
    for url in ["https://example.invalid/a", "FTP://example.invalid/a", "file:///a", r"\\example.invalid\share\a"] {
        assert_never_opened(&Folder::new(), url, "not URLs");
    }
}

#[test]
fn only_regular_files_are_opened() {
    let folder = Folder::new();
    let mut names = vec!["folder.stl"];
    std::fs::create_dir(folder.path(names[0])).unwrap();
    if cfg!(unix) {
        assert!(std::process::Command::new("mkfifo").arg(folder.path("pipe.ply")).status().unwrap().success());
        names.push("pipe.ply");
    }
    for name in names {
        assert_refused(&folder.path(name), "not a regular file");
        assert_never_opened(&folder, name, "not a regular file");
    }
}

#[test]
fn a_damaged_file_gives_an_error_or_a_sound_model() {
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    let binary = [
        ("a.ply", ply::polygon("binary_little_endian", &SQUARE)),
        ("a.stl", stl::binary("solid", 2, &square())),
        ("a.glb", gltf_materials::textured().glb()),
        ("a.glb", gltf::meshopt_grid("EXT_meshopt_compression", "TRIANGLES").0.glb()),
    ];
    for (name, whole) in text_squares().map(|(name, text)| (name, text.into_bytes())).into_iter().chain(binary) {
        let mut refused = 0;
        for _ in 0..400 {
            let mut bytes = whole.clone();
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                2 => bytes[at] = random.u8(b'0'..=b'9'),
                _ => _ = bytes.splice(at..at, *b"4294967295"),
            }
            match import::read(&folder.write(name, bytes)) {
                Ok(model) => assert_sound(&model),
                Err(_) => refused += 1,
            }
        }
        assert!((1..400).contains(&refused), "{name}: {refused} refused");
    }
}
