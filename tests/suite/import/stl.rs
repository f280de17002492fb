use super::*;

pub fn binary(header: &str, declared: u32, triangles: &[Triangle]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend(declared.to_le_bytes());
    for triangle in triangles {
        let floats = [DVec3::NAN].iter().chain(triangle).flat_map(|it| it.as_vec3().to_array());
        bytes.extend(floats.flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

pub fn ascii(name: &str, triangles: &[Triangle]) -> String {
    let facet = |triangle: &Triangle| {
        let vertices = triangle.map(|it| format!("  vertex {:e} {} {:+}\n", it.x, it.y, it.z)).concat();
        format!("facet normal -1.#IND 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!("solid {name}\n{}endsolid {name}\n", triangles.iter().map(facet).collect::<String>())
}

#[test]
fn binary_is_read_whole_whatever_its_header_says() {
    let (positions, triangles) = random_mesh(1);
    let expected = triangles_of(&positions, &triangles);
    for (header, declared) in [("part", 150), ("solid part\nfacet normal", 150), ("solid", 0)] {
        let model = Folder::new().read("a.STL", binary(header, declared, &expected));
        assert_triangles(&model, &expected);
        assert!(model.meshes[0].positions.len() < positions.len() && model.meshes[0].normals.is_empty());
        assert!(model.materials[0].double_sided);
    }
}

#[test]
fn binary_with_a_wrong_count() {
    let folder = Folder::new();
    folder.refuses("a.stl", binary("solid", 3, &square()), "declares 3 triangles, but the file holds 2");
    folder.refuses("a.stl", binary("solid", u32::MAX, &square()), "but the file holds 2");
    folder.refuses("a.stl", binary("", 0, &[]), "no triangles");
    assert_notices(&folder.read("a.stl", binary("solid", 1, &square())), &["after the 1 declared"]);
}

#[test]
fn facets_are_coloured_in_either_convention() {
    const FLAG: u16 = 1 << 15;
    const MESHLAB: &str = "COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f \x7f\x7f\x7f \x7f\x7f\x7f";
    const ORANGE: u16 = 31 | (16 << 5);
    let read = |title: &str, spares: [u16; 2]| {
        let mut bytes = binary(title, 2, &square());
        for (facet, spare) in bytes[84..].chunks_mut(50).zip(spares) {
            facet[48..].copy_from_slice(&spare.to_le_bytes());
        }
        let model = Folder::new().read("a.stl", bytes);
        assert_triangles(&model, &square());
        let mesh = &model.meshes[0];
        assert_eq!(model.materials[0].base_color.min_element() == 1.0, !mesh.colors.is_empty());
        let corners = mesh.triangles.iter().flatten().filter_map(|&vertex| mesh.colors.get(vertex as usize));
        corners.map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>()
    };
    for (title, spares, colors) in [
        ("part COLOR=abcd", [ORANGE, FLAG], [[255, 132, 0], *b"abc"]),
        ("COLOR=abcd", [0, 0], [*b"abc"; 2]),
        ("COLOR=abcd,MATERIAL=efghijklmnop", [0, FLAG], [[0; 3], *b"efg"]),
        (MESHLAB, [FLAG | ORANGE, FLAG], [[255, 132, 0], [0; 3]]),
        ("VisCAM", [FLAG | ORANGE, ORANGE], [[0, 132, 255], [162; 3]]),
    ] {
        assert_eq!(read(title, spares), colors.map(|color| [color; 3]).concat(), "{title}");
    }
    assert!(read("padded with spaces", [0x2020; 2]).is_empty());
    assert!(read(MESHLAB, [0; 2]).is_empty());
}

#[test]
fn ascii_with_several_solids() {
    let (positions, triangles) = random_mesh(2);
    let expected = triangles_of(&positions, &triangles);
    let text = ascii("", &expected[..50]) + &ascii("vertex and facet", &expected[50..]);
    for text in [text.clone(), text.to_uppercase(), text.replace('\n', "\r\n\r\n"), text.replace('\n', " ")] {
        let model = Folder::new().read("a.stl", text);
        assert_triangles(&model, &expected);
        assert_notices(&model, &[]);
    }
}

#[test]
fn damaged_ascii() {
    let (folder, text) = (Folder::new(), ascii("a", &square()));
    folder.refuses("a.stl", &text[..text.rfind("outer").unwrap()], "ends inside a facet");
    folder.refuses("a.stl", text.replace("1e0", "1,0"), "line 5: `1,0` is not a number");
    folder.refuses("a.stl", text.replace("1e0", "nan"), "not finite");
    folder.refuses("a.stl", text.replace("vertex 0e0 0 +0", ""), "fewer than three");
    assert_notices(&folder.read("a.stl", text.replace("endsolid a", "")), &["cut short"]);
}
