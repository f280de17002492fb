//! glTF containers, accessors and primitives.

use serde_json::{Value, json};
use vkgrit::{
    glam::{Vec2, Vec3, Vec4, vec2},
    import::Material,
};

use super::{gltf_file::*, *};

#[test]
fn every_container_gives_the_same_mesh() {
    let (positions, triangles) = random_mesh(5);
    let (folder, gltf) = (Folder::new(), Gltf::new(&positions, triangles.as_flattened()));
    let binary = folder.write("my data ❤.bin", &gltf.binary);
    for (name, content) in [
        ("a.GLB", gltf.glb()),
        ("misnamed.gltf", gltf.glb()),
        ("embedded.gltf", gltf.text(&data_uri(&gltf.binary)).into()),
        ("decimals.glb", gltf.with("accessors/0/count", json!(200.0)).glb()),
        ("a.gltf", gltf.text("my%20data ❤.bin").into()),
    ] {
        let model = folder.read(name, content);
        assert_triangles(&model, &triangles_of(&positions, &triangles));
        assert_eq!(model.materials, [Material::default()]);
        assert!(model.meshes[0].normals.is_empty() && model.meshes[0].is_faceted);
    }
    assert_eq!(import::inputs(&folder.path("a.gltf")).unwrap(), [folder.path("a.gltf"), binary]);
    assert_eq!(import::inputs(&folder.path("embedded.gltf")).unwrap().len(), 1);
}

#[test]
fn interleaved_and_unindexed_over_many_batches() {
    let positions: Vec<_> = (0..30_000).map(|index| dvec3(index.into(), (index % 7).into(), 1.0)).collect();
    let mut gltf = Gltf::square();
    let rows: Vec<_> = positions.iter().map(|it| [-it.x as f32, 0.5, it.x as f32, it.y as f32, 1.0]).collect();
    let view = gltf.view(&rows);
    gltf.json["bufferViews"][view]["byteStride"] = json!(20);
    let accessor = |offset, shape| {
        let count = rows.len();
        json!({"bufferView": view, "byteOffset": offset, "componentType": FLOAT, "type": shape, "count": count})
    };
    gltf.json["accessors"] = json!([accessor(8, "VEC3"), accessor(0, "VEC2")]);
    *gltf.primitive() = json!({"attributes": {"POSITION": 0, "TEXCOORD_1": 1}});
    let model = gltf.read();
    assert_triangles(&model, positions.as_chunks().0);
    assert_eq!(model.meshes[0].uvs[1][29_999], vec2(-29_999.0, 0.5));
}

#[test]
fn quantized_attributes() {
    let mut gltf = Gltf::square().with("extensionsRequired", json!(["KHR_mesh_quantization"]));
    let attributes = json!({
        "POSITION": gltf.accessor(&SQUARE.map(|it| (it * -300.0).as_i16vec3().to_array()), SHORT, "VEC3"),
        "NORMAL": gltf.normalized(&[[-128_i8, 127, 0, 0]; 4], BYTE, "VEC3"),
        "TEXCOORD_0": gltf.normalized(&[[65_535_u16, 0]; 4], UNSIGNED_SHORT, "VEC2"),
        "COLOR_0": gltf.normalized(&[[255_u8, 128, 0, 128]; 4], UNSIGNED_BYTE, "VEC4"),
    });
    gltf.json["bufferViews"][attributes["NORMAL"].as_u64().unwrap() as usize]["byteStride"] = json!(4);
    let indices = gltf.accessor(&[0_u8, 1, 2, 0, 2, 3], UNSIGNED_BYTE, "SCALAR");
    *gltf.primitive() = json!({"attributes": attributes, "indices": indices});
    let model = gltf.with("nodes/0/scale", json!(vec![-1.0 / 300.0; 3])).read();
    assert_triangles(&model, &square());
    let mesh = &model.meshes[0];
    assert_eq!(mesh.normals[3], Vec3::new(-1.0, 1.0, 0.0).normalize());
    assert_eq!((mesh.uvs[0][3], mesh.colors[3]), (Vec2::X, [255, 188, 0, 128]));
    assert_eq!(model.materials[0].base_color.min_element(), 1.0);
}

#[test]
fn sparse_accessors_with_and_without_a_base() {
    let mut gltf = Gltf::new(&[DVec3::Z; 5], &[2, 3, 4]);
    let (indices, values) = (gltf.view(&[0_u16, 2, 4]), gltf.view(&[Vec3::ONE, Vec3::X, Vec3::Y]));
    gltf.json["accessors"][0]["sparse"] = json!({
        "count": 3,
        "indices": {"bufferView": indices, "componentType": UNSIGNED_SHORT},
        "values": {"bufferView": values},
    });
    assert_triangles(&gltf.read(), &[[DVec3::X, DVec3::Z, DVec3::Y]]);
    assert_triangles(&gltf.with("accessors/0/bufferView", Value::Null).read(), &[[DVec3::X, DVec3::ZERO, DVec3::Y]]);
    gltf.with("accessors/0/sparse/indices/bufferView", json!(values)).assert_refused("sparse index");
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [1, 2, 0, 3]), (6, [0, 1, 2, 3])] {
        assert_triangles(
            &Gltf::new(&SQUARE, &indices).with("meshes/0/primitives/0/mode", json!(mode)).read(),
            &square(),
        );
    }
}

#[test]
fn primitives_become_surfaces_of_one_mesh() {
    let mut gltf = Gltf::new(&SQUARE, &[0, 1, 2]);
    let (normals, colors) = (gltf.floats(&[[0.0, 0.0, 1.0]; 4]), gltf.floats(&[[1.0, 0.0, 0.0]; 4]));
    let second = gltf.accessor(&[0_u16, 2, 3], UNSIGNED_SHORT, "SCALAR");
    gltf.json["meshes"] = json!([{"primitives": [{"attributes": {"POSITION": 0}, "mode": 0}]}, {"primitives": [
        {"attributes": {"POSITION": 0, "NORMAL": normals}, "indices": 1},
        {"attributes": {"POSITION": 0}, "mode": 1},
        {"attributes": {"POSITION": 0, "COLOR_0": colors}, "indices": second},
    ]}, {"primitives": [{"attributes": {"POSITION": 0}}]}]);
    gltf.assert_refused("no triangles");

    let model = gltf.with("nodes", json!([{"mesh": 0, "children": [1]}, {"mesh": 1}])).read();
    assert_triangles(&model, &square());
    assert_notices(&model, &["points and lines"]);
    let [mesh] = &model.meshes[..] else { panic!("{} meshes", model.meshes.len()) };
    assert_eq!(mesh.surfaces.iter().map(|surface| surface.material).collect::<Vec<_>>(), [0, 1]);
    assert_eq!([mesh.normals[0], mesh.normals[5]], [Vec3::Z, Vec3::ZERO]);
    assert_eq!([mesh.colors[0], mesh.colors[5]], [[255; 4], [255, 0, 0, 255]]);
}

#[test]
fn tangents_follow_their_vertices() {
    let mut gltf = Gltf::new(&SQUARE, &[0, 2, 3]).with("asset/minVersion", json!("2.0"));
    let normals = gltf.floats(&[[0.0, 0.0, 1.0]; 4]);
    let tangents = gltf.floats(&[[2.0, 0.0, 0.0, 1.0], [9.0; 4], [0.0, 1.0, 0.0, -1.0], [f32::NAN; 4]]);
    let primitive = |attributes| json!({"attributes": attributes, "indices": 1});
    gltf.json["meshes"][0]["primitives"] = json!([
        primitive(json!({"POSITION": 0, "NORMAL": normals})),
        primitive(json!({"POSITION": 0, "NORMAL": normals, "TANGENT": tangents})),
    ]);
    let mesh = gltf.read().meshes.remove(0);
    assert_eq!(mesh.tangents, [[Vec4::ZERO; 3], [Vec4::X + Vec4::W, Vec4::Y - Vec4::W, Vec4::ZERO]].concat());
    assert!(!mesh.is_faceted);

    let without_normals = primitive(json!({"POSITION": 0, "TANGENT": tangents}));
    let mesh = gltf.with("meshes/0/primitives/1", without_normals).read().meshes.remove(0);
    assert!(mesh.tangents.is_empty() && mesh.is_faceted);
}

/// Each accessor is within its own limit.
#[test]
fn a_tiny_file_cannot_ask_for_a_huge_scene() {
    const CAUSE: &str = "vertices, triangles and instances, which is their limit";
    let mut gltf = Gltf::square().with("scenes", json!([]));
    let mut zeros = |count| gltf.push("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": count}));
    let (most, many) = (zeros(1 << 24), zeros(1 << 19));
    let instanced = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": most}}}});
    gltf.with("nodes", json!(vec![instanced; 4])).assert_refused(CAUSE);
    let primitives = |accessor, count| json!(vec![json!({"attributes": {"POSITION": accessor}}); count]);
    gltf.with("meshes/0/primitives", primitives(most, 40)).assert_refused(CAUSE);
    gltf.with("meshes/0/primitives", primitives(many, 40)).assert_refused(CAUSE);
    assert_eq!(gltf.with("meshes/0/primitives", primitives(many, 1)).read().meshes[0].triangles.len(), (1 << 19) / 3);
}

/// A grid whose views have no fallback, and the triangles that it holds.
pub fn meshopt_grid(extension: &str, index_mode: &str) -> (Gltf, Vec<Triangle>) {
    let positions: Vec<_> = (0..100).map(|index| dvec3((index % 10).into(), (index / 10).into(), 0.5)).collect();
    let triangles: Vec<_> = (0..80).map(|index| [index, index + 1, index + 10]).collect();
    let floats: Vec<_> = positions.iter().map(|it| it.as_vec3().to_array()).collect();
    let filtered = meshopt::encode_filter_exp(&floats, 16, meshopt::EncodeExpMode::Separate);
    let indices = match index_mode {
        "TRIANGLES" => meshopt::encode_index_buffer(triangles.as_flattened(), 100),
        _ => meshopt::encode_index_sequence(triangles.as_flattened(), 100),
    };
    let mut gltf = Gltf::new(&positions, triangles.as_flattened()).with("extensionsRequired", json!([extension]));
    gltf.binary.clear();
    for (view, encoded, more) in [
        (
            0,
            meshopt::encode_vertex_buffer(&filtered),
            json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 100, "byteStride": 12}),
        ),
        (1, indices, json!({"mode": index_mode, "count": 240, "byteStride": 4})),
    ] {
        let encoded = gltf.view(&encoded.unwrap());
        let mut compressed = gltf.json["bufferViews"][encoded].clone();
        compressed.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        gltf.json["bufferViews"][view]["buffer"] = json!(1);
        gltf.json["bufferViews"][view]["extensions"] = json!({extension: compressed});
    }
    gltf.push("buffers", json!({"byteLength": 2160}));
    (gltf, triangles_of(&positions, &triangles))
}

#[test]
fn meshopt_compression() {
    for (extension, mode) in [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")] {
        let (gltf, expected) = meshopt_grid(extension, mode);
        assert_triangles(&gltf.read(), &expected);
        for (key, value, cause) in [
            ("count", json!(1_u64 << 40), "compressed bytes can hold"),
            ("byteStride", json!(13), "cannot hold"),
            ("filter", json!("QUATERNION"), "cannot take"),
            ("byteLength", json!(40), "damaged"),
        ] {
            gltf.with(&format!("bufferViews/0/extensions/{extension}/{key}"), value).assert_refused(cause);
        }
    }
}

#[test]
fn damaged_files() {
    let draco = json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}});
    let no_data = json!({"componentType": FLOAT, "type": "VEC3", "count": 4_000_000_000_u64});
    for (path, value, cause) in [
        ("extensionsRequired", json!(["EXT_new\nthing"]), "required extension EXT_new thing is not supported"),
        ("asset/version", json!("3.0"), "version 3.0"),
        ("asset/minVersion", json!("2.1"), "needs a reader of glTF 2.1"),
        ("accessors/0/count", json!(1_u64 << 40), "but only 48 are there"),
        ("accessors/0/count", json!(-1), "out of range for an index"),
        ("accessors/0/count", json!(3), "index 3 is out of range"),
        ("accessors/0/type", json!("VEC2"), "2 components where 3"),
        ("accessors/0", no_data, "with no data"),
        ("bufferViews/0/byteLength", json!(1000), "but only 72 are there"),
        ("bufferViews/0/byteStride", json!(4), "stride of 4"),
        ("buffers/0/byteLength", json!(1_u64 << 40), "but only 72 are there"),
        ("buffers/0/uri", json!("lost.bin"), "buffer `lost.bin`"),
        ("meshes/0/primitives/0/material", json!(0), "material 0 does not exist"),
        ("meshes/0/primitives/0/extensions", draco, "Draco data is damaged"),
        ("nodes/0/mesh", json!(1), "mesh 1 does not exist"),
    ] {
        Gltf::square().with(path, value).assert_refused(cause);
    }
    Gltf::new(&[DVec3::NAN; 3], &[0, 1, 2]).assert_refused("not finite");

    let (folder, glb) = (Folder::new(), Gltf::square().glb());
    folder.refuses("a.glb", &glb[..glb.len() - 1], "but the file holds");
    folder.refuses("a.gltf", r#"{"asset": {"version": "1.0"}, "nodes": {"a": {}}}"#, "version 1.0");
    folder.refuses("a.gltf", "<html>", "invalid glTF");
    folder.refuses("a.gltf", format!(r#"{{"extras": {}"#, "[".repeat(100_000)), "invalid glTF");
}
