//! Meshes that resist edge collapses still end in a small root.

use std::f32::consts::TAU;

use vkgrit::{
    glam::{Vec2, Vec3},
    image::RgbaImage,
    import::{Mesh, Model},
};

use super::{dag::Dag, honesty::baked_for_shape, shapes::*};

fn assert_reduces(model: Model) {
    let asset = try_bake(model).unwrap();
    Dag::checked(&asset.meshes[0]);
    let counts: Vec<_> = asset.meshes[0].levels.iter().map(|level| level.triangles).collect();
    assert!((1..=6).contains(&counts[counts.len() - 1]), "{counts:?}");
    // So the work was linear, too.
    assert!(counts.iter().sum::<u64>() <= 4 * counts[0], "{counts:?}");
}

#[test]
fn touching_cubes_reduce() {
    let place = |index: u32| Vec3::new((index % 14) as f32, (index / 14 % 14) as f32, (index / 196) as f32);
    assert_reduces(model(joined((0..14 * 196).map(|index| moved(cube(), |at| at + place(index))))));
}

#[test]
fn repeated_faces_reduce() {
    let once = cube();
    assert_reduces(model(mesh(once.positions, once.triangles.repeat(1000))));
}

#[test]
fn scattered_materials_reduce() {
    let mut sheet = without_uvs(terrain(90, 1));
    fastrand::Rng::with_seed(1).shuffle(&mut sheet.triangles);
    let scattered = with_materials(sheet, 24);
    let mut colored = model(scattered.clone());
    colored.materials.iter_mut().zip(0..).for_each(|(material, index)| material.base_color.x = index as f32 / 24.0);
    assert_reduces(colored);
    assert_reduces(with_unlike_materials(scattered));
}

fn circle(corners: u32) -> impl Iterator<Item = Vec3> {
    (0..corners).map(move |step| Vec2::from_angle(TAU * step as f32 / corners as f32).extend(0.0))
}

#[test]
fn a_disc_that_is_fanned_from_its_rim_reduces() {
    assert_reduces(model(mesh(circle(9000).collect(), (1..8999).map(|at| [0, at, at + 1]).collect())));
}

#[test]
fn many_faces_on_one_edge_reduce() {
    let fins: Mesh =
        mesh(circle(5000).chain([Vec3::Z, -Vec3::Z]).collect(), (0..5000).map(|at| [at, 5000, 5001]).collect());
    assert_reduces(model(fins));
}

#[test]
fn long_thin_tubes_reduce() {
    let row = (0..500).map(|index| moved(tube(0.008, 12.0, 12), |at| at + Vec3::Y * 0.1 * index as f32));
    assert_reduces(model(joined(row)));
}

#[test]
fn leaves_that_are_all_clear_reduce() {
    assert_reduces(cut_out_leaves(6000, &RgbaImage::new(4, 4)));
}

#[test]
fn a_body_is_no_aggregate_for_the_few_splats_beside_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    let leaf = |_| {
        let (corner, across, up) = (1.3 * Vec3::X + 0.2 * vector(), 0.04 * vector(), 0.04 * vector());
        sheet(1, 1, |uv| corner + uv.x * across + uv.y * up)
    };
    let tuft = joined((0..1500).map(leaf));
    let asset = baked(joined([ball(100, 0.15), tuft]));
    let levels = &asset.meshes[0].levels;
    assert!(levels[2].splats > 0, "{levels:?}");
    // An aggregate's collapses must keep its area, so it would stop halving and dissolve early.
    let last_as_triangles = levels.iter().rfind(|level| level.triangles > level.splats).unwrap();
    assert!(last_as_triangles.triangles < 100, "{levels:?}");
}

#[test]
fn a_level_stops_short_of_half_where_only_the_rest_would_show() {
    // A vertex in the middle of every third triangle can go for nothing, which leaves 60%.
    let mut source = without_uvs(terrain(24, 1));
    let mut random = fastrand::Rng::with_seed(1);
    source.positions.iter_mut().for_each(|position| position.y += 0.05 * random.f32());
    let (mut positions, mut triangles) = (source.positions, Vec::new());
    for (index, corners @ [a, b, c]) in source.triangles.into_iter().enumerate() {
        if index % 3 > 0 {
            triangles.push(corners);
            continue;
        }
        let middle = positions.len() as u32;
        positions.push(corners.iter().map(|&corner| positions[corner as usize]).sum::<Vec3>() / 3.0);
        triangles.extend([[a, b, middle], [b, c, middle], [c, a, middle]]);
    }
    let levels = baked_for_shape(model(mesh(positions, triangles))).levels;
    assert!((0.55..=0.75).contains(&(levels[1].triangles as f32 / levels[0].triangles as f32)), "{levels:?}");
    assert!(levels[1].error < levels[2].error / 5.0, "{levels:?}");
}

#[test]
fn blades_that_each_touch_a_plate_at_one_point_dissolve_without_it() {
    let plate = without_uvs(sheet(30, 30, |uv| uv.extend(0.0)));
    let mut random = fastrand::Rng::with_seed(1);
    let blade = |&foot: &Vec3| {
        let aside = (0.003 * Vec2::from_angle(TAU * random.f32())).extend(0.0);
        mesh(vec![foot, foot + 0.05 * Vec3::Z - aside, foot + 0.05 * Vec3::Z + aside], vec![[0, 1, 2]])
    };
    let blades = joined(plate.positions.iter().map(blade));
    let levels = baked(joined([plate, blades])).meshes[0].levels.clone();
    let first = levels.iter().find(|level| level.splats > 0).unwrap();
    assert!(first.triangles - first.splats > 100, "{levels:?}");
}

#[test]
fn a_blade_dissolves_though_its_foot_lies_on_the_border_of_a_group() {
    let plate = without_uvs(sheet(64, 64, |uv| uv.extend(0.0)));
    let mut random = fastrand::Rng::with_seed(1);
    let blade = |&foot: &Vec3| {
        let aside = (0.002 * Vec2::from_angle(TAU * random.f32())).extend(0.0);
        mesh(vec![foot, foot + 0.05 * Vec3::Z - aside, foot + 0.05 * Vec3::Z + aside], vec![[0, 1, 2]])
    };
    let blades = joined(plate.positions.iter().map(blade));
    let asset = baked(joined([plate, blades]));
    let mesh = &asset.meshes[0];
    let first_with_splats = mesh.levels().iter().find(|level| level.splats > 0).unwrap();
    let cut = mesh.cut(first_with_splats.error * 1.001).unwrap();
    assert_eq!(cut.iter().filter(|triangle| triangle.iter().any(|corner| corner.z > 0.04)).count(), 0);
}

#[test]
fn a_flat_sheet_that_has_both_its_faces_halves_for_nothing() {
    let face = |normal: Vec3| {
        let face = without_uvs(sheet(20, 20, |uv| uv.extend(0.0)));
        Mesh { normals: vec![normal; face.positions.len()], ..face }
    };
    let mut both = face(Vec3::Z);
    let (back, first) = (face(-Vec3::Z), both.positions.len() as u32);
    let reversed = |&[a, b, c]: &[u32; 3]| [[a, b, c], [a + first, c + first, b + first]];
    let triangles = both.triangles.iter().flat_map(reversed).collect();
    both.positions.extend(back.positions);
    both.normals.extend(back.normals);
    let levels = baked(Mesh { normals: both.normals, ..mesh(both.positions, triangles) }).meshes[0].levels.clone();
    assert!(levels[2].error < 1e-3, "{levels:?}");
}
