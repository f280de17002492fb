//! Public models, from the folder that `VKGRIT_TEST_DATA` names.

use std::path::PathBuf;

use vkgrit::import::{self, Model};

use super::{assert_honest, dag::Dag, shapes::try_bake};

fn read(name: &str) -> Model {
    import::read(&PathBuf::from(std::env::var_os("VKGRIT_TEST_DATA").expect("set VKGRIT_TEST_DATA")).join(name))
        .unwrap()
}

#[test]
fn the_dragon_is_small_smooth_and_honest() {
    let model = read("dense/dragon_vrip_res2.ply");
    let asset = try_bake(model.clone()).unwrap();
    let mesh = &asset.meshes[0];
    assert_honest(&model.meshes[0], mesh);

    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    asset.save(&file).unwrap();
    assert!(file.metadata().unwrap().len() <= 12 * mesh.source_triangles);
    let gpu_bytes = size_of_val(&mesh.nodes[..]) + mesh.pages.iter().map(|page| page.bytes as usize).sum::<usize>();
    assert!(gpu_bytes as u64 <= 20 * mesh.source_triangles);

    // Creases would add vertices.
    let vertices: usize = Dag::checked(mesh).cut_at(0.0).iter().map(|cluster| cluster.positions.len()).sum();
    assert!((vertices as f64) < 0.7 * mesh.source_triangles as f64, "{vertices}");
}

#[test]
fn textured_models_end_in_a_few_triangles() {
    for name in ["scenes/sponza/plain/sponza.gltf", "gltf/Fox/glTF-Binary/Fox.glb"] {
        for mesh in &try_bake(read(name)).unwrap().meshes {
            Dag::checked(mesh);
            assert!(mesh.levels.last().unwrap().triangles <= 6, "{name}");
        }
    }
}
