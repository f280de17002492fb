//! Small things on a wide surface neither sink into it, nor show what it hides of them.

use std::f32::consts::TAU;

use vkgrit::{
    glam::{DAffine3, DQuat, DVec3, Vec2},
    import::{Instance, Mesh, Surface},
};

use super::*;

/// Blades that stand about along Z, on ground that is 4 wide and has this `height`.
fn lawn(height: impl Fn(Vec2) -> f32) -> Model {
    let mut random = fastrand::Rng::with_seed(1);
    let on_ground = |uv: Vec2| (4.0 * uv - 2.0).extend(height(4.0 * uv - 2.0));
    let blade = |_| {
        let foot = on_ground(Vec2::new(random.f32(), random.f32()));
        let aside = (0.008 * Vec2::from_angle(TAU * random.f32())).extend(0.0);
        let tip = foot + Vec3::new(0.06 * random.f32() - 0.03, 0.06 * random.f32() - 0.03, 0.08);
        mesh(vec![foot - aside, foot + aside, tip], vec![[0, 1, 2]])
    };
    let parts = [joined((0..24_000).map(blade)), without_uvs(sheet(40, 40, on_ground))];
    let materials = vec![Material { double_sided: true, ..paint(0.1, 0.5, 0.05) }, paint(0.2, 0.1, 0.05)];
    Model { materials, ..model(joined_as_materials(parts)) }
}

#[test]
fn a_lawn_stays_as_green_from_above_and_aslant() {
    assert_dissolves_to_its_mean(lawn(|_| 0.0), &[(Vec3::Z, 7.0), (ASLANT, 7.0)], 3000);
}

#[test]
fn so_does_grass_on_hills() {
    let hills = lawn(|at| 0.3 * (2.5 * at.x).sin() * (2.0 * at.y).cos());
    assert_dissolves_to_its_mean(hills, &[(Vec3::Z, 8.0), (ASLANT, 10.0)], 3000);
}

/// Dark bricks that stand a tenth of their depth out of pale mortar, on both sides of a wall; and that mortar.
fn pointed_wall() -> ([Mesh; 2], Vec<Material>) {
    let brick = |index: u32| {
        let (row, column) = ((index / 32) as f32, (index % 32) as f32);
        let corner = Vec3::new((column + (row / 2.0).fract()) * 0.12 - 1.95, row * 0.06 - 1.92, -0.03);
        moved(cube(), |at| corner + at * Vec3::new(0.108, 0.05, 0.06))
    };
    let mortar = moved(cube(), |at| (at - 0.5) * Vec3::new(3.9, 3.84, 0.048));
    ([joined((0..32 * 64).map(brick)), mortar], vec![paint(0.4, 0.1, 0.05), paint(0.6, 0.6, 0.55)])
}

#[test]
fn pale_mortar_shows_between_bricks_on_both_sides_of_a_wall() {
    let (parts, materials) = pointed_wall();
    let wall = Model { materials, ..model(joined_as_materials(parts)) };
    assert_dissolves_to_its_mean(wall, &[(ASLANT, 11.0), (Vec3::new(0.3, 0.2, -0.93), 14.0)], 4000);
}

#[test]
fn so_does_mortar_that_is_a_mesh_of_its_own_in_other_units_and_mirrored() {
    let ([bricks, mortar], materials) = pointed_wall();
    let placing =
        DAffine3::from_scale_rotation_translation(DVec3::new(-0.01, 0.01, 0.01), DQuat::from_rotation_y(0.7), DVec3::X);
    let mut mortar = moved(mortar, |at| placing.inverse().transform_point3(at.as_dvec3()).as_vec3());
    // A mirrored instance shows the side of its faces that it would if it were not, and `moved` has mirrored these.
    mortar.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    mortar.surfaces = vec![Surface { triangles: 0..mortar.triangles.len(), material: 1 }];
    let instances =
        [(0, DAffine3::IDENTITY), (1, placing)].map(|(mesh, transform)| Instance { mesh, transform, name: None });
    let wall = Model { meshes: vec![bricks, mortar], instances: instances.into(), materials, ..model(cube()) };
    assert_dissolves_to_its_mean(wall, &[(ASLANT, 11.0)], 4000);
}

#[test]
fn a_few_logs_hide_the_board_that_they_are_set_round() {
    let log = |index: u32| {
        let around = |uv: Vec2| 0.052 * Vec2::from_angle(TAU * uv.x.fract());
        sheet(10, 60, |uv| Vec3::new(3.0 * uv.y - 1.5, 0.1 * index as f32 - 1.45 + around(uv).x, around(uv).y))
    };
    let board = moved(cube(), |at| (at - 0.5) * Vec3::new(3.0, 3.0, 0.02));
    let parts = [without_uvs(joined((0..30).map(log))), board];
    let materials = vec![paint(0.5, 0.35, 0.2), paint(0.9, 0.9, 0.85)];
    let wall = Model { materials, ..model(joined_as_materials(parts)) };
    assert_dissolves_to_its_mean(wall, &[(Vec3::Z, 13.0), (ASLANT, 13.0)], 1000);
}
