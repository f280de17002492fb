use vkgrit::{
    glam::{Vec3, vec2, vec4},
    import::{Alpha, Material, Wrap},
};

use super::*;

pub const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

pub fn polygon(corners: &[DVec3]) -> String {
    let vertices: String = corners.iter().map(|it| format!("v {} {} {}\n", it.x, it.y, it.z)).collect();
    format!("{vertices}f{}\n", (1..=corners.len()).map(|index| format!(" {index}")).collect::<String>())
}

/// A square whose one material has these statements.
pub fn with_material(folder: &Folder, statements: &str) -> (Model, Material) {
    folder.write("a.mtl", format!("newmtl Material #1\n{statements}\n"));
    let model = folder.read("a.obj", format!("mtllib a.mtl\n{VERTICES}usemtl Material #1\nf 1 2 3 4\n"));
    let material = model.materials[0].clone();
    (model, material)
}

#[test]
fn every_spelling_gives_the_same_mesh() {
    for text in [
        format!("{VERTICES}f -4 -3 -2 -1\nv 9 9 9"),
        format!("f 1 2 3 4\n{VERTICES}"),
        format!("{VERTICES}f 1 2 \\\n 3\\\r\n4"),
        format!("# C:\\models\\\n{VERTICES}\tf\t1/ 2// 3/0/0  4 # a quad\n"),
        format!("{VERTICES}o a\ns 1\nf 1 2 3\ng b\nusemtl b\nf 1 3 4\n"),
        "v 0 0 0 1\nv +1. 0 0 1\nv 1e0 .1E+1 -0 1\nv 0 1 0 1\nf 1 2 3 4".into(),
    ] {
        let model = Folder::new().read("a.obj", text);
        assert_triangles(&model, &square());
        assert!(model.materials.iter().all(|it| it.double_sided) && model.meshes[0].colors.is_empty());
        assert_notices(&model, &[]);
    }
}

#[test]
fn each_corner_keeps_its_own_attributes() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut corners: Vec<_> = (0..900).map(|_| [random.u32(1..=20), random.u32(1..=3), random.u32(0..=3)]).collect();
    // No two faces are back to back, which would move them to a surface of their own.
    corners.chunks_mut(3).for_each(|face| face.sort());
    let mut text: String = (1..=20).map(|index| format!("v {index} 0 0 {index} 0 0\nvt {index} .25\n")).collect();
    text += "vn 1 0 0\nvn 0 1 0\nvn 0 0 1\n";
    for face in corners.chunks(3) {
        text += &format!("f {}\n", face.iter().map(|[v, t, n]| format!("{v}/{t}/{n} ")).collect::<String>());
    }
    let model = Folder::new().read("a.obj", text);
    let mesh = &model.meshes[0];
    assert_eq!(mesh.positions.len(), std::collections::HashSet::<_>::from_iter(&corners).len());
    for (&vertex, &[position, uv, normal]) in mesh.triangles.as_flattened().iter().zip(&corners) {
        let vertex = vertex as usize;
        assert_eq!((mesh.positions[vertex].x, mesh.colors[vertex][0]), (position as f32, position as u8));
        assert_eq!(mesh.uvs[0][vertex], vec2(uv as f32, 0.75));
        assert_eq!(mesh.normals[vertex], [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z][normal as usize]);
    }
    assert_eq!(model.materials[0].base_color.min_element(), 1.0);
}

#[test]
fn faces_are_gathered_by_material() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl unused\n");
    folder.write("b.mtl", "newmtl blue\nKd 0 0 1\n");
    let faces = "usemtl red\nf 1 2 3\nusemtl blue # cold\nf 1 3 4\nusemtl red\nf 2 3 4\nusemtl lost\nf 1 2 4\nl 1 2\n";
    let model = folder.read("a.obj", format!("mtllib a.mtl b.mtl\n{VERTICES}{faces}"));
    assert_triangles(&model, &triangles_of(&SQUARE, &[[0, 1, 2], [1, 2, 3], [0, 2, 3], [0, 1, 3]]));
    let describe = |it: &import::Surface| (it.triangles.len(), model.materials[it.material as usize].base_color.x);
    assert_eq!(
        model.meshes[0].surfaces.iter().map(describe).collect::<Vec<_>>(),
        [(2, 1.0), (1, 0.0), (1, vkgrit::import::Material::default().base_color.x)]
    );
    assert_notices(&model, &["points and lines", "`lost` is not defined"]);
}

#[test]
fn missing_files_are_notices_and_inputs() {
    let folder = Folder::new();
    let model = folder.read("a.obj", format!("mtllib my part.mtl\nusemtl a\n{}", polygon(&SQUARE)));
    assert_notices(&model, &["`my part.mtl` is left out"]);
    assert_eq!(import::inputs(&folder.path("a.obj")).unwrap(), ["a.obj", "my part.mtl"].map(|it| folder.path(it)));

    folder.write("b.tga", "not an image that is read");
    folder.write("c.png", &png(1, 1, [0; 4])[..20]);
    let (model, material) = with_material(&folder, "Kd 0 0 0\nmap_Kd a.png\nmap_Ke b.tga\nnorm c.png\nNs 1,5");
    assert_notices(&model, &["`1,5` is not a number", "`a.png`", "`b.tga` is left out: it is not PNG", "`c.png`"]);
    assert_eq!(material, Material { name: "Material #1".into(), double_sided: true, ..Material::default() });
    let inputs = ["a.obj", "a.mtl", "a.png", "b.tga", "c.png"];
    assert_eq!(import::inputs(&folder.path("a.obj")).unwrap(), inputs.map(|it| folder.path(it)));
}

#[test]
fn texture_names_as_windows_writes_them() {
    let folder = Folder::new();
    folder.write("my maps/Old Oak.png", png(1, 1, [1; 4]));
    folder.write("Map #2.png", png(1, 1, [2; 4]));
    for (name, texel) in [
        (r".\my maps\Old Oak.png", 1),
        (r"MY MAPS\\old oak.PNG", 1),
        (r#"-blendu on -s 1 1 1 "my maps/Old Oak.png""#, 1),
        (r"C:\Users\someone\Map #2.png", 2),
    ] {
        let (model, material) = with_material(&folder, &format!("Kd 0 0 0\nmap_Kd {name}"));
        assert_eq!(first_texel(&model, material.base_color_texture), [texel; 4], "{name}");
        assert_eq!(material.base_color.min_element(), 1.0);
        assert!(import::inputs(&folder.path("a.obj")).unwrap()[2].is_file());
    }
}

#[test]
fn values_map_onto_metallic_roughness() {
    let folder = Folder::new();
    let material = |statements| with_material(&folder, statements).1;
    let glass = material("Kd .5 .25 1\nKe 2\nd .5\nTr .9\nNs 30");
    assert_eq!((glass.base_color, glass.emissive), (vec4(0.5, 0.25, 1.0, 0.5), Vec3::splat(2.0)));
    assert_eq!((glass.alpha, glass.roughness, glass.metallic), (Alpha::Blend, 0.5, 0.0));
    assert_eq!(material("Tr .25").base_color.w, 0.75);
    assert_eq!([material("Tr 1").alpha, material("Tr 0").alpha, material("d 0").alpha], [Alpha::Opaque; 3]);
    let metal = material("Ns 30\nPr .125\nPm 1");
    assert_eq!((metal.roughness, metal.metallic), (0.125, 1.0));
    let wild = material("Kd nan 7 -1\nKe inf\nNs nan\nPm 1e99");
    assert!(wild.base_color.is_finite() && wild.emissive.is_finite() && wild.roughness <= 1.0 && wild.metallic == 1.0);
}

#[test]
fn maps_are_packed_as_gltf_has_them() {
    let folder = Folder::new();
    folder.write("color.png", png(2, 2, [1, 2, 3, 255]));
    folder.write("dark.png", png(4, 4, [40, 40, 40, 255]));
    folder.write("light.png", png(1, 1, [200, 200, 200, 255]));
    folder.write("normal.png", png(1, 1, [128, 128, 255, 255]));
    let maps = "map_Kd -o .5 .25 -s 2 .5 -clamp on color.png\nmap_d dark.png\nmap_Pr light.png\nmap_Pm dark.png";
    let (model, material) = with_material(&folder, &format!("{maps}\nmap_Bump -bm 3 normal.png"));
    assert_eq!((first_texel(&model, material.base_color_texture), material.alpha), ([1, 2, 3, 40], Alpha::Mask(0.5)));
    assert_eq!(first_texel(&model, material.metallic_roughness_texture)[1..3], [200, 40]);
    assert_eq!((first_texel(&model, material.normal_texture)[2], material.normal_scale), (255, 3.0));
    assert_eq!(model.images.len(), 3);

    // The file's (1, 1) goes to (2.5, 0.75), and both are flipped.
    let texture = material.base_color_texture.unwrap();
    assert_eq!(
        (texture.transform.transform_point2(vec2(1.0, 0.0)), texture.sampler.wrap[1]),
        (vec2(2.5, 0.25), Wrap::Clamp)
    );

    let (model, material) = with_material(&folder, "bump light.png");
    assert_notices(&model, &["heights"]);
    assert!(material.normal_texture.is_none() && model.images.is_empty());
}

#[test]
fn a_lone_material_needs_no_usemtl() {
    let folder = Folder::new();
    let read = |library: &str, faces: &str| {
        folder.write("a.mtl", library);
        let model = folder.read("a.obj", format!("mtllib a.mtl\n{VERTICES}{faces}"));
        (model.materials.iter().map(|it| it.base_color.x == 1.0).collect::<Vec<_>>(), model)
    };
    let red = "newmtl red\nKd 1 0 0\n";
    assert_eq!(read(red, "f 1 2 3").0, [true]);
    assert_eq!(read(red, "f 1 2 3\nusemtl red\nf 1 3 4").0, [false, true]);
    let (is_red, model) = read(&format!("{red}newmtl pink\nKd 1 .5 .5"), "f 1 2 3");
    assert_eq!(is_red, [false]);
    assert_notices(&model, &["no `usemtl`"]);
}

#[test]
fn a_material_that_nothing_names_does_not_darken_vertex_colours() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl material_0\nKd .4 .4 .4\n");
    let model = folder.read("a.obj", "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3");
    assert_eq!(model.materials[0].base_color.min_element(), 1.0);
    assert_eq!(model.meshes[0].colors, [[255, 0, 0, 255]; 3]);
}

#[test]
fn zbrush_polypaint_colours_the_vertices_in_order() {
    let folder = Folder::new();
    let text = format!("# The MRGB block\n{VERTICES}#MRGB ffc82814000A0B0C80010203\n#MRGB ff040506\nf 4 3 2 1");
    let model = folder.read("a.obj", &text);
    assert_eq!(model.meshes[0].colors, [[4, 5, 6, 255], [1, 2, 3, 255], [10, 11, 12, 255], [200, 40, 20, 255]]);
    assert_eq!(model.materials[0].base_color.min_element(), 1.0);

    let model = folder.read("a.obj", text.replace("ff040506", "ff0405zz"));
    assert_notices(&model, &["3 for 4 vertices"]);
    assert!(model.meshes[0].colors.is_empty());
}

#[test]
fn damaged_files() {
    for (faces, cause) in [
        ("f 1 2 5", "index 5 is out of range"),
        ("f 0 1 2", "line 5: index `0` is out of range"),
        ("f 1 2 -5", "index `-5` is out of range"),
        ("f 1 2 99999999999", "out of range"),
        ("vn 0 0 1\nf 1//1 2//1 3//2", "normal index is out of range"),
        ("v 1 2\nf 1 2 3", "line 5: a number is missing"),
        ("v 0,5 0 0", "`0,5` is not a number"),
        ("v1 2 3", "unknown keyword `v1`"),
        ("v 1e39 0 0\nf 1 2 5", "not finite"),
        ("p 1\nl 1 2", "no triangles"),
        (&format!("f{}", " 1".repeat(70_000)), "the limit is 65536"),
    ] {
        Folder::new().refuses("a.obj", format!("{VERTICES}{faces}"), cause);
    }
}
