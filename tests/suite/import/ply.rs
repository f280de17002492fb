use vkgrit::glam::{Vec3, vec2};

use super::*;

const ENCODINGS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// A row is its values, each with its type.
type Row = Vec<(&'static str, f64)>;

fn file(encoding: &str, header: &str, rows: &[Row]) -> Vec<u8> {
    let newline = if header.contains('\r') { "\r\n" } else { "\n" };
    let mut bytes = format!("ply{newline}format {encoding} 1.0{newline}{header}end_header{newline}").into_bytes();
    for row in rows {
        if encoding == "ascii" {
            bytes.extend((row.iter().map(|it| format!("{} ", it.1)).collect::<String>() + newline).bytes());
            continue;
        }
        for &(kind, value) in row {
            let mut value = match kind {
                "double" => value.to_le_bytes().to_vec(),
                "float" => (value as f32).to_le_bytes().to_vec(),
                "int" => (value as i32).to_le_bytes().to_vec(),
                "short" => (value as i16).to_le_bytes().to_vec(),
                _ => vec![value as u8],
            };
            if encoding == "binary_big_endian" {
                value.reverse();
            }
            bytes.extend(value);
        }
    }
    bytes
}

fn vertices(kind: &'static str, positions: &[DVec3]) -> (String, Vec<Row>) {
    let header =
        format!("element vertex {}\nproperty {kind} x\nproperty {kind} y\nproperty {kind} z\n", positions.len());
    (header, positions.iter().map(|it| it.to_array().map(|value| (kind, value)).to_vec()).collect())
}

fn lists(element: &str, lists: &[impl AsRef<[i32]>]) -> (String, Vec<Row>) {
    let row = |list: &[i32]| {
        [("uchar", list.len() as f64)].into_iter().chain(list.iter().map(|&it| ("int", it.into()))).collect()
    };
    let header = format!("element {element} {}\nproperty list uchar int vertex_indices\n", lists.len());
    (header, lists.iter().map(|list| row(list.as_ref())).collect())
}

fn join(encoding: &str, first: (String, Vec<Row>), second: (String, Vec<Row>)) -> Vec<u8> {
    file(encoding, &(first.0 + &second.0), &[first.1, second.1].concat())
}

pub fn polygon(encoding: &str, corners: &[DVec3]) -> Vec<u8> {
    join(encoding, vertices("double", corners), lists("face", &[Vec::from_iter(0..corners.len() as i32)]))
}

#[test]
fn every_encoding_type_and_order_gives_the_same_mesh() {
    let (positions, triangles) = random_mesh(3);
    let faces = lists("face", &triangles.iter().map(|it| it.map(|index| index as i32)).collect::<Vec<_>>());
    for (encoding, kind) in ENCODINGS.into_iter().flat_map(|it| ["float", "double", "short"].map(|kind| (it, kind))) {
        let vertices = vertices(kind, &positions);
        for bytes in [join(encoding, vertices.clone(), faces.clone()), join(encoding, faces.clone(), vertices)] {
            let model = Folder::new().read("a.ply", bytes);
            assert_triangles(&model, &triangles_of(&positions, &triangles));
            assert!(model.materials[0].double_sided && model.meshes[0].normals.is_empty());
        }
    }
}

#[test]
fn data_may_start_with_a_line_feed_after_either_line_end() {
    for (encoding, newline) in ENCODINGS.into_iter().flat_map(|it| [(it, "\n"), (it, "\r\n")]) {
        let (vertices, faces) = (vertices("float", &SQUARE), lists("face", &[[0, 1, 2, 3]]));
        let header = format!("comment end_header\nelement other 1\nproperty uchar a\n{}{}", vertices.0, faces.0);
        let rows = [vec![vec![("uchar", 10.0)]], vertices.1, faces.1].concat();
        assert_triangles(
            &Folder::new().read("a.ply", file(encoding, &header.replace('\n', newline), &rows)),
            &square(),
        );
    }
}

#[test]
fn strips_alternate_and_restart() {
    for encoding in ENCODINGS {
        let strips = lists("tristrips", &[[1, 2, 0, -1, 1, 2, 0, 3, 3]]);
        let model = Folder::new().read("a.ply", join(encoding, vertices("float", &SQUARE), strips));
        assert_triangles(&model, &triangles_of(&SQUARE, &[[0, 1, 2], [0, 1, 2], [0, 2, 3]]));
    }
}

fn triangle_with(vertex_properties: &str, values: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        {vertex_properties}element face 1\nproperty list uchar int vertex_index\nend_header\n\
        0 0 0 {values}\n1 0 0 {values}\n1 1 0 {values}\n3 0 1 2\n"
    )
}

#[test]
fn vertex_attributes() {
    let properties =
        |kind: &str, names: &str| names.split(' ').map(|it| format!("property {kind} {it}\n")).collect::<String>();
    for (kind, values) in
        [("uchar", "255 51 0"), ("ushort", "65535 13107 0"), ("float", "1 .2 0"), ("float", "255 51 0")]
    {
        let header = properties("float", "nx ny nz s t") + &properties(kind, "red green blue");
        let model = Folder::new().read("a.ply", triangle_with(&header, &format!("0 0 2 .5 .25 {values}")));
        let mesh = &model.meshes[0];
        assert_eq!((mesh.normals[2], mesh.uvs[0][2], mesh.colors[2]), (Vec3::Z, vec2(0.5, 0.75), [255, 51, 0, 255]));
        assert_eq!(model.materials[0].base_color.min_element(), 1.0);
    }
}

#[test]
fn faces_with_their_own_uvs_textures_and_colours() {
    let folder = Folder::new();
    let images = [folder.write("a b.png", png(1, 1, [1; 4])), folder.write("c.png", png(1, 1, [2; 4]))];
    let text = "ply\nformat ascii 1.0\ncomment TextureFile a b.png\ncomment TextureFile c.png\n\
        element vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
        property int texnumber\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n\
        0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 6 0 0 1 0 1 1 0 9 0 0\n3 0 2 3 6 .5 0 1 1 0 1 1 0 9 0\n";
    let model = folder.read("a.ply", text);
    assert_triangles(&model, &square());
    let mesh = &model.meshes[0];
    assert_eq!([0, 1].map(|face| mesh.uvs[0][mesh.triangles[face][0] as usize]), [vec2(0.0, 1.0), vec2(0.5, 1.0)]);
    let texel =
        |surface: &import::Surface| first_texel(&model, model.materials[surface.material as usize].base_color_texture);
    assert_eq!(mesh.surfaces.iter().map(texel).collect::<Vec<_>>(), [[1; 4], [2; 4]]);
    assert!(mesh.colors.is_empty());
    assert_eq!(import::inputs(&folder.path("a.ply")).unwrap()[1..], images);

    let mesh = &folder.read("a.ply", text.replace("TextureFile", "")).meshes[0];
    assert_eq!([0, 1].map(|face| mesh.colors[mesh.triangles[face][0] as usize]), [[9, 0, 0, 255], [0, 9, 0, 255]]);
}

#[test]
fn rows_longer_than_the_header_says_give_only_their_geometry() {
    let folder = Folder::new();
    let colors = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let long_faces = triangle_with("", "")
        .replace("end_header", &format!("{colors}end_header"))
        .replace("3 0 1 2", "3 0 1 2 6 0 0 1 0 1 1");
    for (text, element) in [(long_faces, "`face`"), (triangle_with(colors, "0 0 1 255 0 0"), "`vertex`")] {
        let model = folder.read("a.ply", text);
        assert_triangles(&model, &square()[..1]);
        assert_notices(&model, &[element]);
        assert!(model.meshes[0].colors.is_empty());
    }
    let geometry_last = triangle_with("", "1 1").replace("property float x", "property float w\nproperty float x");
    folder.refuses("a.ply", geometry_last, "the row does not have");
}

#[test]
fn only_the_vertices_in_use_must_be_finite() {
    let positions = [&SQUARE[..], &[DVec3::NAN]].concat();
    let with_face = |face: [i32; 4]| join("ascii", vertices("float", &positions), lists("face", &[face]));
    assert_triangles(&Folder::new().read("a.ply", with_face([0, 1, 2, 3])), &square());
    Folder::new().refuses("a.ply", with_face([0, 1, 2, 4]), "not finite");
}

#[test]
fn damaged_files() {
    let (folder, text) = (Folder::new(), triangle_with("", ""));
    for (good, bad, cause) in [
        ("vertex 3", "vertex 4000000000000", "more than the file holds"),
        ("vertex 3", "vertex 2", "line 12: the row does not have"),
        ("face 1", "face 0", "more rows than the header declares"),
        ("face 1", "face -1", "`-1` is not a count"),
        ("3 0 1 2", "3 0 1 3", "index 3 is out of range"),
        ("3 0 1 2", "3 0 1 -1", "index -1 is out of range"),
        ("3 0 1 2", "4000000000 0 1 2", "more than the file holds"),
        ("3 0 1 2", "2 0 1", "no triangles"),
        ("float z", "float w", "no x, y and z"),
        ("float z", "half z", "unknown type `half`"),
        ("end_header", "", "no `end_header`"),
        ("ply\n", "", "not a PLY"),
    ] {
        folder.refuses("a.ply", text.replace(good, bad), cause);
    }
    let whole = polygon("binary_big_endian", &SQUARE);
    folder.refuses("a.ply", &whole[..whole.len() - 1], "more than the file holds");
}
