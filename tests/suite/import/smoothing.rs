//! OBJ's smoothing groups.

use vkgrit::glam::{Vec3, vec3};

use super::*;

/// Two slopes of 3 in 4, which share the ridge at X = 0.
const ROOF: &str = "v -4 -1 0\nv 0 -1 3\nv 4 -1 0\nv -4 1 0\nv 0 1 3\nv 4 1 0\nvt 0 0\nvt 1 1\nvn 0 1 0\n";
const LEFT: Vec3 = vec3(-0.6, 0.0, 0.8);
const RIGHT: Vec3 = vec3(0.6, 0.0, 0.8);

#[test]
fn faces_share_normals_within_a_group_alone() {
    let (left, right) = ("f 1 2 5 4", "f 2 3 6 5");
    let (creased, rounded) = ([LEFT, LEFT, RIGHT, RIGHT], [LEFT, Vec3::Z, Vec3::Z, RIGHT]);
    for (faces, wanted) in [
        (format!("s 1\n{left}\ns 2\n{right}"), creased),
        (format!("s off\n{left}\n{right}"), creased),
        (format!("s 1\n{left}\ns 0\n{right}"), creased),
        (format!("s on\n{left}\n{right}"), rounded),
        (format!("s 2147483648\n{left}\ns 1\nusemtl other\ns -2147483648\n{right}"), rounded),
        (format!("s 1\n{left}\nf 2/2 3/2 6/2 5/2"), rounded),
        (format!("s 1\n{left}\ns 2\nf 2//1 3//1 6//1 5//1"), [LEFT, LEFT, Vec3::Y, Vec3::Y]),
        (format!("{left}\ns 1\n{right}"), [Vec3::ZERO, Vec3::ZERO, RIGHT, RIGHT]),
    ] {
        let model = Folder::new().read("a.obj", format!("{ROOF}{faces}"));
        let mesh = &model.meshes[0];
        assert_eq!(mesh.triangles.len(), 4);
        for (corner, &vertex) in mesh.triangles.as_flattened().iter().enumerate() {
            let (position, normal) = (mesh.positions[vertex as usize], mesh.normals[vertex as usize]);
            // From left to right: the eaves, the ridge in either slope, and the other eaves.
            let wanted = wanted[(position.x / 4.0 + 1.0) as usize + corner / 6];
            assert!(normal.abs_diff_eq(wanted, 1e-6), "{faces}: {normal} at {position}");
        }
    }
}

#[test]
fn a_scan_that_says_s_off_is_left_to_the_bake() {
    let model = Folder::new().read("a.obj", format!("{ROOF}s off\n{}", "f 1 2 5\n".repeat(20_001)));
    assert!(model.meshes[0].normals.is_empty());
}
