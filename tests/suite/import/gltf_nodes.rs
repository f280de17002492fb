//! glTF hierarchies, instancing, cameras and poses.

use std::f64::consts::FRAC_1_SQRT_2;

use serde_json::{Value, json};
use vkgrit::{
    glam::{DMat4, Mat4, Vec3, Vec4},
    import::Lens,
};

use super::{gltf_file::*, *};

const QUARTER_TURN_ABOUT_Z: [f64; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

fn moved_square(place: impl Fn(DVec3) -> DVec3) -> Vec<Triangle> {
    square().into_iter().map(|triangle| triangle.map(&place)).collect()
}

#[test]
fn transforms_nest_in_double_precision_and_names_pass_down() {
    let far = 10_000_000.001;
    let nodes = json!([
        {"name": "car", "matrix": DMat4::from_translation(DVec3::X * far), "children": [1]},
        {"scale": [-2, 1, 1], "children": [2, 3]},
        {"mesh": 0, "name": "", "rotation": QUARTER_TURN_ABOUT_Z, "translation": [0, 0, 3]},
        {"mesh": 0, "name": "wheel"},
    ]);
    let model = Gltf::square().with("nodes", nodes).read();
    let turned = moved_square(|it| dvec3(far + 2.0 * it.y, it.x, 3.0));
    assert_triangles(&model, &[turned, moved_square(|it| dvec3(far - 2.0 * it.x, it.y, 0.0))].concat());
    assert_eq!(model.instances.iter().map(|it| it.name.as_deref().unwrap()).collect::<Vec<_>>(), ["car", "wheel"]);
    assert_eq!(model.meshes.len(), 1);
}

#[test]
fn the_default_scene_is_shown() {
    let gltf = Gltf::square()
        .with("nodes", json!([{"mesh": 0}, {"mesh": 0, "translation": [0, 0, 1]}]))
        .with("scenes", json!([{"nodes": [0]}, {"nodes": [1, 1]}]));
    assert_triangles(&gltf.read(), &square());
    let second = gltf.with("scene", json!(1)).read();
    assert_triangles(&second, &moved_square(|it| it + DVec3::Z));
    assert_notices(&second, &["only scene 1"]);
    assert_eq!(gltf.with("scenes", json!([])).read().instances.len(), 2);
}

#[test]
fn an_invisible_node_hides_the_meshes_below_it_but_no_camera() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let nodes = json!([
        {"mesh": 0, "children": [1], "extensions": {"KHR_node_visibility": {}}},
        {"mesh": 0, "children": [2], "translation": [0, 0, 1], "extensions": visible(false)},
        {"mesh": 0, "camera": 0, "extensions": visible(true)},
    ]);
    let gltf = Gltf::square().with("nodes", nodes).with("extensionsRequired", json!(["KHR_node_visibility"]));
    let model = gltf.with("cameras", json!([{"perspective": {"yfov": 0.5, "znear": 0.25}}])).read();
    assert_triangles(&model, &square());
    assert_eq!(model.cameras.len(), 1);
}

#[test]
fn a_deep_chain_is_read_and_a_tangle_is_refused() {
    let chain = |count: usize, node: &dyn Fn(usize) -> Value| {
        Gltf::square().with("nodes", (0..count).map(node).chain([json!({"mesh": 0}), json!({})]).collect())
    };
    let deep = chain(50_000, &|index| json!({"children": [index + 1], "translation": [1, 0, 0]}));
    assert_triangles(&deep.read(), &moved_square(|it| it + DVec3::X * 50_000.0));
    assert_triangles(&chain(100, &|index| json!({"children": [index + 1, index + 1]})).read(), &square());

    chain(100, &|index| json!({"children": [index + 1, index + 2]})).assert_refused("two parents");
    chain(3, &|index| json!({"children": [(index + 1) % 3]})).assert_refused("cycle");
    chain(1, &|_| json!({"children": [0]})).assert_refused("cycle");
    chain(1, &|_| json!({"children": [9]})).assert_refused("node 9 does not exist");
    chain(20, &|index| json!({"children": [index + 1], "scale": [1e30, 1, 1]})).assert_refused("not finite");
}

#[test]
fn gpu_instancing() {
    const ATTRIBUTES: &str = "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes";
    let mut gltf = Gltf::square().with("nodes/0/scale", json!([1, 1, 10]));
    let attributes = json!({
        "TRANSLATION": gltf.floats(&[[0.0; 3], [0.0, 0.0, 1.0]]),
        "ROTATION": gltf.normalized(&[[0_i8, 0, 0, 127], [0, 0, 90, 90]], BYTE, "VEC4"),
        "SCALE": gltf.floats(&[[1.0; 3], [2.0, 1.0, 1.0]]),
    });
    let expected = [square(), moved_square(|it| dvec3(-it.y, 2.0 * it.x, 10.0))].concat();
    assert_triangles(&gltf.with(ATTRIBUTES, attributes).read(), &expected);

    let not_finite = gltf.floats(&[[f32::NAN; 3]]);
    gltf.with(ATTRIBUTES, json!({"SCALE": not_finite})).assert_refused("not finite");
    gltf.with(ATTRIBUTES, json!({"SCALE": not_finite, "TRANSLATION": 0})).assert_refused("differ in length");

    let zeros = gltf.push("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 1 << 24}));
    let node = gltf.with(ATTRIBUTES, json!({"TRANSLATION": zeros})).json["nodes"][0].take();
    gltf.with("nodes", json!(vec![node; 5])).with("scenes", json!([])).assert_refused("instances");
}

#[test]
fn cameras_come_in_scene_order() {
    let cameras = json!([
        {"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}},
        {"type": "orthographic", "orthographic": {"xmag": 9, "ymag": 2, "znear": 0, "zfar": 1}},
        {"type": "perspective", "perspective": {"yfov": 0, "znear": 0}},
    ]);
    let nodes = json!([
        {"mesh": 0, "children": [3, 2, 1], "scale": [2, 2, 2]},
        {"camera": 0, "translation": [1, 2, 3], "rotation": QUARTER_TURN_ABOUT_Z},
        {"camera": 2},
        {"camera": 1},
    ]);
    let model = Gltf::square().with("cameras", cameras).with("nodes", nodes).read();
    let [first, second] = model.cameras[..] else { panic!("{:?}", model.cameras) };
    assert_eq!(first.lens, Lens::Orthographic { height: 4.0 });
    assert_eq!((second.lens, second.eye), (Lens::Perspective { vertical_fov: 0.5, near: 0.25 }, dvec3(2.0, 4.0, 6.0)));
    assert!((second.rotation * DVec3::X).abs_diff_eq(DVec3::Y, 1e-9));
    assert_notices(&model, &["camera 2"]);
}

#[test]
fn morphs_take_the_nodes_weights_or_the_meshs() {
    let mut gltf = Gltf::square().with("meshes/0/weights", json!([0.5, 0])).with("scenes", json!([]));
    let [up, right] = [[0.0, 0.0, 2.0], [1.0, 0.0, 0.0]].map(|offset| gltf.floats(&[offset; 4]));
    gltf.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": right}]);
    let model = gltf.with("nodes", json!([{"mesh": 0}, {"mesh": 0, "weights": [1, 3]}, {"mesh": 0}])).read();
    let expected = [DVec3::Z, dvec3(3.0, 0.0, 2.0), DVec3::Z].map(|offset| moved_square(|it| it + offset));
    assert_triangles(&model, &expected.concat());
    assert_eq!(model.meshes.len(), 2);
}

#[test]
fn tangents_are_morphed_and_then_skinned() {
    let mut gltf = Gltf::square().with("meshes/0/weights", json!([0.5]));
    gltf.primitive()["attributes"] = json!({
        "POSITION": 0,
        "NORMAL": gltf.floats(&[[0.0, 0.0, 1.0]; 4]),
        "TANGENT": gltf.floats(&[[0.6, 0.0, 0.0, 1.0]; 4]),
        "JOINTS_0": gltf.accessor(&[[0_u8; 4]; 4], UNSIGNED_BYTE, "VEC4"),
        "WEIGHTS_0": gltf.floats(&[[1.0, 0.0, 0.0, 0.0]; 4]),
    });
    gltf.primitive()["targets"] = json!([{"TANGENT": gltf.floats(&[[0.0, 1.6, 0.0]; 4])}]);
    gltf.json["skins"] = json!([{"joints": [1]}]);
    gltf.json["nodes"] = json!([{"mesh": 0, "skin": 0}, {"scale": [-1, 1, 1]}]);
    let tangent = gltf.read().meshes[0].tangents[2];
    assert!(tangent.abs_diff_eq(Vec4::new(-0.6, 0.8, 0.0, -1.0), 1e-6), "{tangent}");
}

#[test]
fn joints_alone_place_a_skinned_mesh() {
    let mut gltf = Gltf::square();
    gltf.primitive()["attributes"] = json!({
        "POSITION": 0,
        "NORMAL": gltf.floats(&[[1.0, 0.0, 0.0]; 4]),
        "JOINTS_0": gltf.accessor(&[[0_u8, 1, 77, 77]; 4], UNSIGNED_BYTE, "VEC4"),
        "WEIGHTS_0": gltf.floats(&[0.0, 0.0, 0.5, 1.0].map(|weight| [1.0 - weight, weight, 0.0, 0.0])),
    });
    let unbind = gltf.floats(&[Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)].map(|it| it.to_cols_array()));
    gltf.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": unbind}]);
    gltf.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"translation": [0, 0, 5], "children": [2]},
        {"translation": [0, 1, 0], "rotation": QUARTER_TURN_ABOUT_Z},
    ]);
    let model = gltf.read();
    let posed = [dvec3(0.0, 0.0, 5.0), dvec3(1.0, 0.0, 5.0), dvec3(0.5, 1.5, 5.0), dvec3(0.0, 1.0, 5.0)];
    assert_triangles(&model, &triangles_of(&posed, &[[0, 1, 2], [0, 2, 3]]));
    assert!(model.meshes[0].normals[3].abs_diff_eq(Vec3::Y, 1e-6));
    gltf.with("skins/0/joints", json!([1])).assert_refused("joint 1 does not exist");
}
