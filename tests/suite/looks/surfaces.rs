//! Bumps, creases, paint and thin materials stay, or fade to their average.

use std::f32::consts::TAU;

use vkgrit::{
    glam::{EulerRot, Quat, Vec2},
    import::{Mesh, Surface},
};

use super::*;

fn square(cells: u32, height: impl Fn(Vec2) -> f32) -> Mesh {
    without_uvs(sheet(cells, cells, |uv| (2.0 * uv - 1.0).extend(height(2.0 * uv - 1.0))))
}

/// Gives the second material to the quads of a sheet that are picked by their first corner.
fn paint_second(sheet: &mut Mesh, is_picked: impl Fn(u32) -> bool) {
    sheet.triangles.sort_by_key(|triangle| is_picked(triangle[0]));
    let (others, all) = (sheet.triangles.partition_point(|triangle| !is_picked(triangle[0])), sheet.triangles.len());
    sheet.surfaces =
        vec![Surface { triangles: 0..others, material: 0 }, Surface { triangles: others..all, material: 1 }];
}

#[test]
fn scales_on_a_scan_keep_their_shading() {
    let scaled = |at: Vec3| at * (1.0 + 0.012 * (45.0 * at.x).sin() * (45.0 * at.y).sin() * (45.0 * at.z).cos());
    let scan = moved(without_uvs(ball(110, 0.1)), scaled);
    assert_simplifies_unseen(model(scan), &[(Vec3::Z, 2.4), (Vec3::ONE, 6.0)], 0.01, 3000);
}

#[test]
fn gentle_swells_keep_their_shading_under_a_low_sun() {
    // No slope is steeper than 9 degrees, and in the last view no swell is half a pixel high.
    let height = |at: Vec2| 0.0075 * (20.0 * at.x + (2.0 * at.y).sin()).sin() * (16.0 * at.y).cos();
    let model = Model { materials: vec![paint(0.6, 0.6, 0.5)], ..model(square(80, height)) };
    assert_simplifies_unseen(model, &[(ASLANT, 0.9), (Vec3::Z, 1.2), (Vec3::Z, 1.7)], 0.02, 1000);
}

#[test]
fn creases_of_a_few_degrees_stay() {
    // Eight flat facets, each 7 degrees from the next.
    let height = |at: Vec2| (-3..=3).map(|crease| -0.06 * (at.y - crease as f32 / 4.0).abs()).sum();
    let facets = Mesh { is_faceted: true, ..square(64, height) };
    assert_simplifies_unseen(
        Model { materials: vec![paint(0.6, 0.6, 0.6)], ..model(facets) },
        &[(Vec3::Z, 2.0)],
        0.02,
        200,
    );
}

#[test]
fn the_rim_of_a_coin_does_not_smear_over_its_face() {
    // Three bands of slivers: the back, the rim and the face.
    let coin = sheet(200, 3, |uv| {
        let band = (3.0 * uv.y).round() as usize;
        (Vec2::from_angle(TAU * uv.x.fract()) * [0.0, 1.0, 1.0, 0.0][band]).extend([-0.165, -0.165, 0.165, 0.165][band])
    });
    let coin = Mesh { is_faceted: true, ..without_uvs(coin) };
    let model = Model { materials: vec![paint(0.6, 0.6, 0.6)], ..model(coin) };
    // The facets of the rim can fade into each other all the same.
    assert_simplifies_unseen(model, &[(ASLANT, 7.0), (ASLANT, 10.0), (Vec3::Z, 10.0)], 0.02, 64);
}

#[test]
fn knurling_fades_to_its_average() {
    let zigzag = |along: f32| ((along * 30.0).rem_euclid(1.0) - 0.5).abs() / 30.0;
    let knurled = Mesh { is_faceted: true, ..square(120, |at| 0.5 * (zigzag(at.x) + zigzag(at.y))) };
    assert_simplifies_unseen(model(knurled), &[(Vec3::new(0.3, 0.4, 1.0), 5.0)], 0.02, 2000);
}

#[test]
fn steep_lumps_keep_their_tone() {
    let mut random = fastrand::Rng::with_seed(1);
    let waves: Vec<_> = (0..12).map(|_| (110.0 * Vec2::from_angle(TAU * random.f32()), TAU * random.f32())).collect();
    let height = |at: Vec2| waves.iter().map(|&(wave, phase)| 0.007 * (wave.dot(at) + phase).sin()).sum();
    let lumps = moved(square(240, height), |at| Vec3::new(at.x, at.z, -at.y));
    let (above, aslant) = (Vec3::new(-0.4, 0.9, -0.2), Vec3::new(-0.76, 0.5, -0.41));
    assert_simplifies_unseen(model(lumps.clone()), &[(above, 3.0), (aslant, 7.0)], 0.02, 3000);
    // Where they first fade, they are a little speckled.
    assert_looks_right(model(lumps), &[(aslant, 3.0)], 0.06, SAMPLES);
}

#[test]
fn parallel_ridges_keep_their_tone() {
    // Flanks of 30 degrees. They are turned, so that no axis of the mesh or the screen runs along them.
    let zigzag = |along: f32| ((along * 40.0).rem_euclid(1.0) - 0.5).abs() / 40.0;
    let ridged = Mesh { is_faceted: true, ..square(160, |at| 0.577 * zigzag(at.x)) };
    let turned = moved(ridged, |at| Vec2::from_angle(0.4).rotate(at.truncate()).extend(at.z));
    let model = Model { materials: vec![paint(0.5, 0.5, 0.5)], ..model(turned) };
    assert_simplifies_unseen(model, &[(Vec3::Z, 6.0), (Vec3::new(0.5, 0.0, 0.87), 6.0)], 0.02, 500);
}

#[test]
fn steep_ridges_keep_their_tone_while_they_fade_under_a_low_sun() {
    let zigzag = |along: f32| ((along * 40.0).rem_euclid(1.0) - 0.5).abs() / 40.0;
    let ridged = without_uvs(sheet(320, 60, |uv| (2.0 * uv - 1.0).extend(0.8 * zigzag(2.0 * uv.x))));
    let turn = Quat::from_euler(EulerRot::XYZEx, 0.2, 0.3, 0.4);
    let turned = moved(Mesh { is_faceted: true, ..ridged }, |at| turn * at);
    let model = Model { materials: vec![paint(0.5, 0.5, 0.5)], ..model(turned) };
    assert_simplifies_unseen(model, &[(ASLANT, 3.0), (Vec3::Z, 4.0), (ASLANT, 6.0)], 0.02, 1000);
}

#[test]
fn weatherboards_keep_their_tone_though_their_flanks_differ() {
    let boards = sheet(20, 400, |uv| (2.0 * uv - 1.0).extend(0.0015 * ((400.0 * uv.y).round() % 5.0)));
    let model =
        Model { materials: vec![paint(0.5, 0.5, 0.5)], ..model(Mesh { is_faceted: true, ..without_uvs(boards) }) };
    assert_simplifies_unseen(model, &[(Vec3::Z, 3.5), (ASLANT, 6.5)], 0.02, 600);
}

#[test]
fn fine_stairs_fade_without_streaks() {
    let stairs = sheet(12, 400, |uv| {
        let steps = (400.0 * uv.y).round() / 2.0;
        Vec3::new(1.6 * uv.x - 0.8, 1.5 * (steps.ceil() / 200.0 - 0.5), 1.2 * (0.5 - steps.floor() / 200.0))
    });
    let stairs = Mesh { is_faceted: true, ..without_uvs(stairs) };
    let model = Model { materials: vec![paint(0.6, 0.55, 0.5)], ..model(stairs) };
    assert_simplifies_unseen(model, &[(Vec3::Z, 6.5)], 0.02, 1500);
}

#[test]
fn fine_stripes_fade_without_blotches() {
    let mut plane = square(240, |at| 0.1 * (2.0 * at.x).sin() * (2.0 * at.y).cos());
    let is_stripe = |at: &Vec3| (at.x + 0.4 * at.y).rem_euclid(0.06) < 0.0125;
    plane.colors = plane.positions.iter().map(|at| if is_stripe(at) { [240; 4] } else { [40, 40, 120, 255] }).collect();
    let model = Model { materials: vec![paint(1.0, 1.0, 1.0)], ..model(plane) };
    assert_simplifies_unseen(model, &[(ASLANT, 1.0), (ASLANT, 1.4)], 0.02, 20_000);
}

#[test]
fn wavy_lines_of_paint_do_not_bunch_up() {
    let mut plane = moved(without_uvs(sheet(80, 140, |uv| (2.0 * uv - 1.0).extend(0.0))), |at| {
        at + Vec3::Y * 0.1 * (6.0 * at.x).sin()
    });
    paint_second(&mut plane, |corner| corner / 81 % 5 == 0);
    let model = Model { materials: vec![paint(0.02, 0.1, 0.02), paint(0.9, 0.8, 0.8)], ..model(plane) };
    // The first view is the worst, where they begin to fade. If each could wander by a pixel, 12% would be wrong.
    assert_simplifies_unseen(model, &[(Vec3::Z, 2.8), (ASLANT, 3.8), (Vec3::Z, 5.2)], 0.03, 1000);
}

#[test]
fn paint_leaves_no_streak() {
    let mut plane = square(120, |_| 0.0);
    let is_painted =
        |at: &Vec3| (at.y - 0.5 * (4.0 * at.x).sin()).abs() < 0.04 || at.distance(Vec3::new(0.5, -0.6, 0.0)) < 0.06;
    plane.colors = plane.positions.iter().map(|at| if is_painted(at) { [0, 0, 160, 255] } else { [240; 4] }).collect();
    let model = Model { materials: vec![paint(1.0, 1.0, 1.0)], ..model(plane) };
    assert_simplifies_unseen(model, &[(Vec3::Z, 2.0), (Vec3::Z, 4.0)], 0.02, 1000);
}

#[test]
fn light_lines_on_dark_paint_have_no_halo() {
    let mut plane = square(160, |_| 0.0);
    let is_line = |at: &Vec3| (at.length() - 0.45).abs().min((at.y + 0.7 - 0.15 * (6.0 * at.x).sin()).abs()) < 0.02;
    plane.colors = plane.positions.iter().map(|at| if is_line(at) { [240; 4] } else { [30, 30, 40, 255] }).collect();
    let model = Model { materials: vec![paint(1.0, 1.0, 1.0)], ..model(plane) };
    assert_simplifies_unseen(model, &[(Vec3::Z, 1.0), (ASLANT, 1.0), (Vec3::Z, 3.0)], 0.02, 1000);
}

#[test]
fn thin_lines_of_another_material_tint_what_they_lie_in() {
    let mut plane = square(120, |_| 0.0);
    paint_second(&mut plane, |corner| (corner % 121 + corner / 121).is_multiple_of(6));
    // They differ in more than colour, so they cannot simply become one material.
    let materials = vec![paint(0.8, 0.8, 0.8), Material { roughness: 0.7, ..paint(0.0, 0.3, 0.0) }];
    assert_simplifies_unseen(Model { materials, ..model(plane) }, &[(Vec3::Z, 2.0), (Vec3::Z, 6.0)], 0.02, 1500);
}
