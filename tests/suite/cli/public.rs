//! The public models, through import, bake and `info`.

use super::*;

#[test]
fn info_gives_the_manifests_triangles_and_bounds() {
    let data = std::env::var_os("VKGRIT_TEST_DATA").expect("VKGRIT_TEST_DATA names the folder of public models");
    let (data, folder) = (fs::canonicalize(data).unwrap(), Folder::new());
    let manifest: Vec<Value> = serde_json::from_slice(&fs::read(data.join("manifest.json")).unwrap()).unwrap();
    assert!(!manifest.is_empty());
    for entry in manifest {
        let (path, mut command) = (entry["path"].as_str().unwrap(), folder.command("info --json"));
        command.arg(data.join(path));
        if entry["triangles"] == 0 {
            fails(&mut command, 1, "no triangles");
            continue;
        }
        let info: Value = serde_json::from_str(&succeeds(&mut command)).unwrap();
        assert_eq!(info["triangles"], entry["triangles"], "{path}");
        let tolerance = 1e-5 * vector(&entry["bbox_min"]).distance(vector(&entry["bbox_max"]));
        for corner in ["bbox_min", "bbox_max"] {
            assert!(vector(&info[corner]).abs_diff_eq(vector(&entry[corner]), tolerance), "{path}: {}", info[corner]);
        }
    }
}
