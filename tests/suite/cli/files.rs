//! `info` and `bake`.

use vkgrit::glam::DVec3;

use super::*;

#[test]
fn info_counts_and_bounds_a_scene() {
    let folder = Folder::new();
    let info = folder.run_json("info square.obj --json");
    assert_eq!((&info["triangles"], &info["instances"]), (&2.into(), &1.into()));
    assert_eq!([&info["bbox_min"], &info["bbox_max"]].map(vector), [DVec3::ZERO, DVec3::new(2.0, 1.0, 0.0)]);

    let turned = folder.run_json("info square.obj --json --up z");
    assert!(vector(&turned["bbox_min"]).abs_diff_eq(DVec3::NEG_Z, 1e-9), "{turned}");

    let triangles = u64::from(2 * HILLS_SIDE * HILLS_SIDE);
    let both = folder.run_json("info hills.obj square.obj --json");
    assert_eq!(both["triangles"], triangles + 2);
    let levels = both["meshes"][0]["levels"].as_array().unwrap();
    let column = |name: &str| levels.iter().map(|level| level[name].as_f64().unwrap()).collect::<Vec<_>>();
    assert_eq!((column("triangles")[0], column("clusters").pop()), (triangles as f64, Some(1.0)));
    assert!(column("triangles").is_sorted_by(|finer, coarser| finer > coarser) && column("error").is_sorted());
    assert!(folder.run("info hills.obj").starts_with(&format!("{triangles} triangles")));
}

#[test]
fn a_bake_is_the_same_on_any_number_of_threads_and_needs_no_source() {
    let folder = Folder::new();
    let info = folder.run_json("info hills.obj --json");
    folder.run("bake hills.obj --out one.grit --threads 1");
    folder.run("bake hills.obj --out MANY.GRIT --threads 16");
    assert!(folder.read("one.grit") == folder.read("MANY.GRIT"));
    fs::remove_file(folder.path("hills.obj")).unwrap();
    assert_eq!(folder.run_json("info MANY.GRIT --json"), info);
}

#[test]
fn bad_files_get_one_line_that_names_them() {
    let folder = Folder::new();
    folder.run("bake hills.obj --out whole.grit");
    let whole = folder.read("whole.grit");
    let files: [(&str, &[u8]); 7] = [
        ("cut.grit", &whole[..whole.len() / 2]),
        ("empty.obj", b""),
        ("points.obj", b"v 0 0 0\n"),
        ("index.obj", b"v 0 0 0\nf 1 2 3\n"),
        ("noise.glb", b"glTF\x02\0\0\0\xff\xff\xff\xff"),
        ("broken.gltf", b"{\n\"asset\":\n"),
        ("notes.txt", b"hello"),
    ];
    files.iter().for_each(|(name, contents)| folder.write(name, contents));
    fs::create_dir(folder.path("folder.ply")).unwrap();
    for name in files.map(|(name, _)| name).into_iter().chain(["missing.stl", "folder.ply"]) {
        folder.refuses(&format!("info {name}"), 1, name);
        folder.refuses(&format!("bake {name} --out out.grit"), 1, name);
        folder.refuses(&format!("render {name} --out out.png"), 1, name);
    }
    assert!(!folder.path("out.grit").exists() && !folder.path("out.png").exists());
}

#[test]
fn a_failed_bake_keeps_the_old_file() {
    let folder = Folder::new();
    folder.write("old.grit", "precious");
    folder.refuses("bake missing.obj --out old.grit", 1, "missing.obj");
    assert_eq!(folder.read("old.grit"), b"precious");
    folder.refuses("bake square.obj --out square.obj", 1, ".grit");
    folder.refuses("bake square.obj --out nowhere/a.grit", 1, "a.grit");
    folder.refuses("bake square.obj", 2, "--out");
}
