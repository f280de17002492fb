//! Faces that lie back to back, in the formats that promise no winding.

use super::{obj::VERTICES, *};

/// For each triangle, whether it faces +Z and whether its back is drawn; sorted.
fn sides(model: &Model) -> Vec<(bool, bool)> {
    let triangles = world_triangles(model);
    let mut sides = Vec::new();
    for surface in &model.meshes[0].surfaces {
        let double_sided = model.materials[surface.material as usize].double_sided;
        let of_triangle = |&[a, b, c]: &Triangle| ((b - a).cross(c - a).z > 0.0, double_sided);
        sides.extend(triangles[surface.triangles.clone()].iter().map(of_triangle));
    }
    sides.sort();
    sides
}

const BACK: (bool, bool) = (false, false);
const FRONT: (bool, bool) = (true, false);
const BOTH: (bool, bool) = (true, true);

#[test]
fn each_side_of_a_sheet_is_drawn_from_its_own_side_alone() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    let front = format!("mtllib a.mtl\n{VERTICES}v 2 0 0\nvt 0 0\nvt 1 1\nusemtl red\nf 1 2 3 4\nf 2 5 3\n");
    for (back, blue_triangles) in [
        ("usemtl blue\nf 1 4 3 2", 2),
        ("usemtl blue\nf 4 3 2 1", 2),
        ("usemtl blue\nv -0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf -1 -2 -3 -4", 2),
        ("f 4/2 3/2 2/2 1/2", 0),
    ] {
        let model = folder.read("a.obj", format!("{front}{back}"));
        assert_eq!(sides(&model), [BACK, BACK, FRONT, FRONT, BOTH], "{back}");
        let is_blue = |it: &&import::Surface| model.materials[it.material as usize].base_color.z == 1.0;
        let blue = model.meshes[0].surfaces.iter().filter(is_blue).map(|surface| surface.triangles.len());
        assert_eq!(blue.sum::<usize>(), blue_triangles);
    }
    for same_look_or_way in ["f 4 3 2 1", "usemtl blue\nf 2 3 4 1"] {
        let model = folder.read("a.obj", format!("{front}{same_look_or_way}"));
        assert!(model.materials.iter().all(|material| material.double_sided), "{same_look_or_way}");
    }
}

#[test]
fn the_sides_may_differ_in_colour_alone() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 2\nproperty list uchar int vertex_indices\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n\
        0 0 0\n1 0 0\n1 1 0\n3 0 1 2 255 0 0\n3 2 1 0 0 0 255\n";
    assert_eq!(sides(&Folder::new().read("a.ply", ply)), [BACK, FRONT]);

    let mut stl = stl::binary("COLOR=abcd", 2, &triangles_of(&SQUARE, &[[0, 1, 2], [2, 1, 0]]));
    *stl.last_mut().unwrap() = 0x7c;
    assert_eq!(sides(&Folder::new().read("a.stl", stl)), [BACK, FRONT]);
}
