//! The names of materials and files, which are bytes.

use super::{
    obj::{VERTICES, with_material},
    *,
};

/// The red of each of two triangles, which use these materials.
fn reds(library: &[u8], names: [&[u8]; 2]) -> (Vec<f32>, Model) {
    let folder = Folder::new();
    folder.write("a.mtl", library);
    let lines: [&[u8]; 7] = [
        b"mtllib a.mtl # all\n",
        VERTICES.as_bytes(),
        b"usemtl ",
        names[0],
        b"\nf 1 2 3\nusemtl ",
        names[1],
        b"\nf 1 3 4",
    ];
    let model = folder.read("a.obj", lines.concat());
    assert_triangles(&model, &square());
    (model.materials.iter().map(|material| material.base_color.x).collect(), model)
}

#[test]
fn materials_keep_apart_however_they_are_named() {
    let pairs: [[&[u8]; 2]; 5] = [
        [b"Material # 1", b"Material # 2"],
        [b"Material", b"Material # 2"],
        [b"#1", b"#2"],
        [b"caf\xe9", b"caf\xe8"],
        // Shift-JIS. Both end in the byte of a backslash.
        [b"\x95\x5c", b"\x94\x5c"],
    ];
    for names in pairs {
        let library = [b"newmtl ", names[0], b"\nKd 1 0 0\nnewmtl ", names[1], b"\nKd 0 0 1\n"].concat();
        let (found, model) = reds(&library, names);
        assert_eq!(found, [1.0, 0.0], "{names:?}");
        assert_notices(&model, &[]);
    }
}

#[test]
fn a_comment_may_follow_a_name_in_either_file() {
    let library = b"newmtl red # warm\nKd 1 0 0\nnewmtl Material # 1\nKd 0 0 1\nnewmtl Material # 2\n";
    assert_eq!(reds(library, [b"red", b"Material # 1 # cold"]).0, [1.0, 0.0]);
    assert_notices(&reds(library, [b"red # other", b"Material # 3"]).1, &["`Material # 3` is not defined"]);

    let folder = Folder::new();
    folder.write("Map # 1.png", png(1, 1, [7; 4]));
    for name in ["Map # 1.png", "Map # 1.png # diffuse", "\"Map # 1.png\" # diffuse"] {
        let (model, material) = with_material(&folder, &format!("map_Kd {name}"));
        assert_eq!(first_texel(&model, material.base_color_texture), [7; 4], "{name}");
    }
}

#[test]
fn only_geometry_continues_on_the_next_line() {
    let folder = Folder::new();
    let (model, material) = with_material(&folder, "map_Kd C:\\tex\\\nKd 1 0 0");
    assert_eq!(material.base_color.x, 1.0);
    assert_notices(&model, &["`C:\\tex\\` is left out"]);
    for line in ["g a\\", "o a\\", "usemtl a\\", "v 9 9 9 # C:\\"] {
        assert_triangles(&folder.read("a.obj", format!("{VERTICES}{line}\nf\\\n1 2 \\\n\\\n3 4")), &square());
    }
}

/// Other systems have no such names.
#[cfg(target_os = "linux")]
#[test]
fn files_named_in_a_code_page_are_found() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let cases: [(&[u8], &[u8]); 6] = [
        (b"caf\xe9", b"caf\xe9"),
        (b"caf\xe9/a", b"CAF\xe9\\A"),
        (b"\xce\xc6\xc0\xed", b"D:\\\xce\xc6\\\xce\xc6\xc0\xed"),
        (b"\x95\x5c", b"\x95\x5c"),
        (b"\x95\x5c/\x94\x5cx", b".\\\x95\x5c\\\x94\x5cX"),
        (b"\x95\x5cx", b"C:\\tex\\\x95\x5cx"),
    ];
    for (on_disk, written) in cases {
        let folder = Folder::new();
        let file = |ending: &[u8]| folder.0.path().join(OsStr::from_bytes(&[on_disk, ending].concat()));
        std::fs::create_dir_all(file(b".png").parent().unwrap()).unwrap();
        std::fs::write(file(b".png"), png(1, 1, [7; 4])).unwrap();
        std::fs::write(file(b".mtl"), [b"newmtl a\nmap_Kd ", written, b".png"].concat()).unwrap();
        let obj = [b"mtllib ", written, b".mtl\nusemtl a\n", obj::polygon(&SQUARE).as_bytes()].concat();
        let ply = [
            b"ply\nformat ascii 1.0\ncomment TextureFile ",
            written,
            b".png\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\nproperty float s\n\
            property float t\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 0 0\n3 0 0 0",
        ];
        for (name, text) in [("a.obj", obj), ("a.ply", ply.concat())] {
            let model = folder.read(name, text);
            assert_notices(&model, &[]);
            assert_eq!(first_texel(&model, model.materials[0].base_color_texture), [7; 4]);
            assert_eq!(import::inputs(&folder.path(name)).unwrap().pop(), Some(file(b".png")));
        }
    }
}
