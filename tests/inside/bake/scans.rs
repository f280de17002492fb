//! Public models, from the folder that `VKGRIT_TEST_DATA` names.

use std::path::PathBuf;

use vkgrit::{asset::Content, glam::DVec3, import};

use super::{
    dag::Dag,
    honesty::{assert_honest, baked_for_shape},
    shapes::try_bake,
    textures::decibels,
};

fn folder() -> PathBuf {
    std::env::var_os("VKGRIT_TEST_DATA").expect("set VKGRIT_TEST_DATA").into()
}

#[test]
fn the_dragon_is_small_smooth_and_honest() {
    let model = import::read(&folder().join("dense/dragon_vrip_res2.ply")).unwrap();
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

/// Its first level passes under one of the source's sharp edges.
#[test]
fn the_dragon_is_honest_by_its_shape_alone() {
    let model = import::read(&folder().join("dense/dragon_vrip_res2.ply")).unwrap();
    assert_honest(&model.meshes[0], &baked_for_shape(model.clone()));
}

#[test]
fn every_model_keeps_its_triangles_and_bounds_and_ends_in_a_few() {
    let manifest: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder().join("manifest.json")).unwrap()).unwrap();
    let mut meshes = 0;
    for entry in manifest.iter().filter(|entry| entry["triangles"] != 0) {
        let name = entry["path"].as_str().unwrap();
        let asset = try_bake(import::read(&folder().join(name)).unwrap()).unwrap();
        let triangles: u64 = asset.instances.iter().map(|it| asset.meshes[it.mesh as usize].source_triangles).sum();
        assert_eq!(entry["triangles"], triangles, "{name}");
        let [min, max]: [DVec3; 2] =
            ["bbox_min", "bbox_max"].map(|key| serde_json::from_value(entry[key].clone()).unwrap());
        let is_near = |got: DVec3, wanted| got.abs_diff_eq(wanted, 1e-5 * min.distance(max));
        assert!(is_near(asset.bounds[0], min) && is_near(asset.bounds[1], max), "{name}: {:?}", asset.bounds);
        for mesh in &asset.meshes {
            Dag::checked(mesh);
            assert!(mesh.levels.last().unwrap().triangles <= 6, "{name}: {:?}", mesh.levels);
            meshes += 1;
        }
    }
    assert!(meshes > 100);
}

/// With `--nocapture` it prints its figures.
#[test]
fn sponzas_colour_maps_keep_40_decibels() {
    let model = import::read(&folder().join("scenes/sponza/plain/sponza.gltf")).unwrap();
    let asset = try_bake(model.clone()).unwrap();
    let sorted_decibels = |is_wanted: fn(Content) -> bool| {
        let mut all = Vec::new();
        for (source, baked) in model.images.iter().zip(&asset.images) {
            let textures = baked.textures.iter().filter(|texture| is_wanted(texture.usage.content));
            all.extend(textures.map(|texture| decibels(&source.decode().unwrap(), texture)));
        }
        all.sort_by(f64::total_cmp);
        all
    };
    let colors = sorted_decibels(Content::is_srgb);
    println!("colour: {colors:.1?}\nnumbers: {:.1?}", sorted_decibels(|content| content == Content::Data));
    assert!(colors.len() == 25 && colors[0] >= 40.0);
}
