//! No command destroys a file.

use std::collections::BTreeMap;

use super::*;

/// With no such device, status 1 shows that the outputs were checked before the work.
const RENDER: &str = "render --device abacus";
const BENCH: &str = "bench --device abacus";
const CHECK: &str = "check --device abacus";
const QUICK: &str = "square.obj --size 8x8 --threshold 8 --shadows off --frames 1";

/// Each option that takes any name.
fn free_options() -> [String; 5] {
    [
        format!("{RENDER} square.obj --out new.png --stats"),
        format!("{BENCH} square.obj --json"),
        format!("{BENCH} square.obj --csv"),
        format!("{CHECK} --junit"),
        "report results.json --out".into(),
    ]
}

impl Folder {
    fn with_results() -> Self {
        let folder = Self::new();
        folder.run(&format!("bench {QUICK} --warmup 0 --json results.json"));
        folder
    }

    fn contents(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let files = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().path());
        files.map(|file| (file.clone(), fs::read(file).ok())).collect()
    }

    #[track_caller]
    fn refuses_untouched(&self, words: &str, part: &str) {
        let before = self.contents();
        self.refuses(words, 1, part);
        assert!(self.contents() == before, "{words}");
    }
}

#[test]
fn no_output_replaces_a_model_or_a_file_of_another_kind() {
    let folder = Folder::with_results();
    let models = ["scan.ply", "PART.STL", "scene.gltf", "scene.glb"];
    let others = ["baked.grit", "scene.bin", "wood.mtl", "wood.png", "robot.fbx", "notes"];
    models.iter().chain(&others).for_each(|name| folder.write(name, "{ precious }"));
    for option in free_options() {
        models.iter().for_each(|name| folder.refuses_untouched(&format!("{option} {name}"), "this model"));
        others.iter().for_each(|name| folder.refuses_untouched(&format!("{option} {name}"), "another kind"));
    }
    folder.write("report.html", "<p>precious");
    folder.refuses_untouched("report results.json", "another kind");
}

#[test]
fn no_output_replaces_an_input_or_what_that_names() {
    let folder = Folder::with_results();
    folder.run("bake square.obj --out a.grit");
    folder.refuses_untouched("bake a.grit --out cache/../a.grit", "this input");
    folder.refuses_untouched("report results.json --out ./results.json", "this input");
    let camera = r#"{"eye": [0, 0, 5], "rotation": [0, 0, 0, 1], "projection": {"orthographic": {"vertical": 4}}}"#;
    folder.write("path.json", format!(r#"{{"version": 1, "frames": [{camera}]}}"#));
    folder.refuses_untouched(&format!("{BENCH} square.obj --path path.json --json path.json"), "this input");

    folder.write("a.obj", "mtllib a.mtl\n");
    folder.write("a.mtl", "newmtl a\nmap_Kd WOOD.png\nmap_Ks shine.png\nmap_Ke -s 2 2 tile.<UDIM>.png\n");
    folder.write("a.ply", "ply\ncomment TextureFile wood.png\nend_header\n");
    folder.write("a.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "wood.png"}]}"#);
    ["wood.png", "shine.png", "tile.1012.png"].iter().for_each(|name| folder.write(name, "precious"));
    for (model, output) in [
        ("a.obj", "--out wood.png"),
        ("a.obj", "--out new.png --normals shine.png"),
        ("a.obj", "--out new.png --instance-ids tile.1012.png"),
        ("a.ply", "--out new.png --base-color wood.png"),
        ("a.gltf", "--out ./wood.png"),
    ] {
        folder.refuses_untouched(&format!("{RENDER} square.obj {model} {output}"), &format!("which {model} names"));
    }
}

#[test]
fn outputs_are_checked_before_the_work() {
    let folder = Folder::with_results();
    folder.write("locked.json", "{}");
    let mut permissions = fs::metadata(folder.path("locked.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.json"), permissions).unwrap();
    for option in free_options() {
        for (name, cause) in [
            ("nope/a.json", "its folder does not exist"),
            ("nope/", "not the name of a file"),
            ("cache", "not a regular file"),
            ("locked.json", "read-only"),
        ] {
            folder.refuses_untouched(&format!("{option} {name}"), cause);
        }
    }
    folder.refuses_untouched("bake missing.obj --out nope/a.grit", "nope/a.grit");
    for layer in ["depth", "normals", "base-color", "motion", "instance-ids"] {
        folder.refuses_untouched(&format!("{RENDER} --out a.png --{layer} nope/a.pfm"), "nope/a.pfm");
    }
    for words in [
        format!("{RENDER} --out a.png --normals ./a.png"),
        format!("{RENDER} --out a.png --depth a.pfm --stats cache/../a.pfm"),
        format!("{BENCH} --json a --csv a"),
        "report results.json --svg . --out passes.svg".into(),
    ] {
        folder.refuses_untouched(&words, "two outputs");
    }
}

#[test]
fn an_output_replaces_an_empty_file_and_its_own_kind_under_any_name() {
    let folder = Folder::new();
    for name in ["stats", "results", "rows", "junit", "page"] {
        folder.write(name, "");
    }
    folder.write("a.png", "old");
    for _ in 0..2 {
        folder.run(&format!("render {QUICK} --out a.png --stats stats"));
        folder.run(&format!("bench {QUICK} --warmup 0 --json results --csv rows"));
        folder.run("check the_bounds_are_those --validate=off --junit junit");
        folder.run("report results --out page");
        folder.run("report results");
    }
    assert!(folder.read("a.png").starts_with(b"\x89PNG") && folder.json("stats")["triangles_drawn"] == 2);
}

#[cfg(unix)]
#[test]
fn a_link_counts_as_its_file_which_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("private.grit", "old");
    fs::set_permissions(folder.path("private.grit"), PermissionsExt::from_mode(0o600)).unwrap();
    for (link, file) in [("model.png", "hills.obj"), ("lost.png", "nothing"), ("link.grit", "private.grit")] {
        symlink(file, folder.path(link)).unwrap();
    }
    folder.refuses_untouched(&format!("{RENDER} --out model.png"), "this model");
    folder.refuses_untouched(&format!("{RENDER} --out lost.png"), "leads nowhere");
    folder.run("bake square.obj --out link.grit");
    assert!(folder.path("link.grit").is_symlink() && folder.run_json("info private.grit --json")["triangles"] == 2);
    assert_eq!(fs::metadata(folder.path("private.grit")).unwrap().permissions().mode() & 0o777, 0o600);
}
