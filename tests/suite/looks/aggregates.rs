//! Many small things keep their coverage and their colour.

use std::f32::consts::TAU;

use vkgrit::{
    glam::{BVec2, DAffine3, Quat, UVec3, Vec2},
    image::{Rgba, RgbaImage},
    import::{Alpha, Instance, Mesh},
};

use super::*;

#[test]
fn leaves_stay_as_dense() {
    let green = Material { double_sided: true, ..paint(0.03, 0.25, 0.03) };
    assert_dissolves_unseen(painted(leaves(12_000, 1), green), &[(ASLANT, 2.2), (Vec3::Z, 4.0)], 3000);
}

#[test]
fn a_haze_keeps_its_straight_sides_and_its_twigs() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    let twig = |_| {
        let (start, turn) = (0.7 * vector(), Quat::from_rotation_arc(Vec3::X, vector().normalize()));
        moved(tube(0.004, 0.3, 6), |at| start + turn * at)
    };
    let bush = joined((0..60).map(twig).chain([leaves(8000, 2)]));
    let dark = Material { double_sided: true, ..paint(0.01, 0.02, 0.01) };
    assert_dissolves_unseen(painted(bush, dark), &[(Vec3::Z, 1.3), (ASLANT, 1.8), (Vec3::X, 2.4)], 2500);
}

#[test]
fn leaves_keep_their_two_sides_apart() {
    let tops = moved(leaves(5000, 3), |at| at * Vec3::new(1.0, 0.3, 1.0));
    let facing = |is_up: bool| {
        let turned = |&[a, b, c]: &[u32; 3]| {
            let [first, second] = [b, c].map(|it| tops.positions[it as usize] - tops.positions[a as usize]);
            if (first.cross(second).y > 0.0) == is_up { [a, b, c] } else { [a, c, b] }
        };
        Mesh { triangles: tops.triangles.iter().map(turned).collect(), ..tops.clone() }
    };
    let materials = vec![paint(0.02, 0.15, 0.02), paint(0.7, 0.8, 0.6)];
    let two_faced = Model { materials, ..model(joined_as_materials([true, false].map(facing))) };
    assert_dissolves_unseen(two_faced, &[(Vec3::new(0.1, 1.0, 0.3), 3.0), (Vec3::new(0.1, -1.0, 0.3), 3.0)], 4000);
}

#[test]
fn cut_out_leaves_keep_the_share_and_colour_of_their_texture() {
    // Two thirds of it are clear, and of a colour that must not show.
    let texel = |x: u32, _| Rgba(if x % 12 < 4 { [200, 90, 10, 255] } else { [0, 0, 255, 0] });
    assert_dissolves_unseen(cut_out_leaves(8000, &RgbaImage::from_fn(24, 24, texel)), &[(ASLANT, 3.5)], 4000);
}

#[test]
fn leaves_with_a_fine_and_regular_mask_keep_its_share() {
    // The bake reads one texel in four of so wide a mask.
    let texel = |x: u32, _| Rgba([10, 60, 10, if x.is_multiple_of(4) { 255 } else { 0 }]);
    assert_dissolves_unseen(cut_out_leaves(8000, &RgbaImage::from_fn(2048, 32, texel)), &[(ASLANT, 3.5)], 4000);
}

#[test]
fn a_stack_of_crates_is_lit_as_its_outer_faces_are() {
    let place = |index: u32| UVec3::new(index % 20, index / 20 % 20, index / 400).as_vec3() * 0.1 - 1.0;
    let crates = joined((0..8000).map(|index| moved(cube(), |at| place(index) + 0.095 * at)));
    let stack = painted(crates, paint(0.4, 0.25, 0.1));
    // The stack's edges round off. If all faces counted alike, a fifth would be wrong.
    assert_splats(assert_looks_right(stack, &[(ASLANT, 9.0), (ASLANT, 13.0)], 0.04, SAMPLES), 4000);
}

#[test]
fn a_hedge_has_the_colour_of_its_outer_leaves() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || 2.0 * Vec3::new(random.f32(), random.f32(), random.f32()) - 1.0;
    let leaf = |_| {
        let (center, across) = (vector() * Vec3::new(2.0, 1.5, 0.25), 0.04 * vector().normalize());
        let up = 0.08 * across.cross(vector()).normalize();
        mesh(vec![center - across / 2.0, center + across / 2.0, center + up], vec![[0, 1, 2]])
    };
    let mut hedge = joined((0..40_000).map(leaf));
    let color = |at: &Vec3| Vec3::new(124.0, 203.0, 89.0) * (0.15 + 0.85 * (at.z / 0.25).powi(2).min(1.0)).sqrt();
    hedge.colors = hedge.positions.iter().map(|at| color(at).extend(255.0).as_u8vec4().to_array()).collect();
    let white = Material { double_sided: true, ..paint(1.0, 1.0, 1.0) };
    assert_dissolves_unseen(painted(hedge, white), &[(ASLANT, 12.0)], 1000);
}

#[test]
fn a_lattice_of_closed_wires_keeps_its_coverage() {
    let wire = |index: u32| {
        let turn = Quat::from_rotation_z(TAU / 8.0 + TAU / 4.0 * (index % 2) as f32);
        moved(tube(0.002, 2.0, 8), |at| turn * (at + Vec3::Y * ((index / 2) as f32 / 40.0 - 1.0) - Vec3::X))
    };
    // Seen from both sides, each wire has two faces on any ray, and hides no more for that.
    let dark = Material { double_sided: true, ..paint(0.05, 0.03, 0.02) };
    assert_dissolves_unseen(painted(joined((0..160).map(wire)), dark), &[(Vec3::Z, 4.0), (ASLANT, 8.0)], 640);
}

#[test]
fn bricks_stay_proud_of_their_mortar() {
    let place = |index: u32| Vec3::new((index % 40) as f32, (index / 40) as f32, 0.0) * 0.1 - Vec3::new(2.0, 2.0, 0.0);
    let bricks = joined((0..1600).map(|index| moved(cube(), |at| place(index) + at * Vec3::new(0.092, 0.092, 0.06))));
    let mortar = moved(cube(), |at| at * Vec3::new(4.0, 4.0, 0.04) + Vec3::new(-2.0, -2.0, 0.005));
    let materials = vec![paint(0.4, 0.1, 0.05), paint(0.3, 0.3, 0.3)];
    let wall = Model { materials, ..model(joined_as_materials([bricks, mortar])) };
    assert_dissolves_unseen(wall, &[(Vec3::Z, 12.0)], 2000);
}

#[test]
fn a_slanted_wall_in_running_bond_stays_a_wall() {
    let turn = Quat::from_rotation_y(0.5) * Quat::from_rotation_x(0.2);
    let brick = |index: u32| {
        let (row, column) = ((index / 30) as f32, (index % 30) as f32);
        let corner = Vec3::new((column + (row / 2.0).fract()) * 0.2 - 3.0, row * 0.1 - 3.0, 0.0);
        moved(cube(), |at| turn * (corner + at * Vec3::new(0.196, 0.096, 0.1)))
    };
    let wall = painted(joined((0..30 * 60).map(brick)), paint(0.5, 0.15, 0.08));
    assert_dissolves_unseen(wall, &[(Vec3::Z, 17.0), (turn * Vec3::Z, 23.0), (ASLANT, 23.0)], 1000);
}

/// A wall in stack bond, 4 wide and 3 high.
fn stacked_bricks(columns: u32, joint: f32) -> Model {
    let pitch = Vec3::new(3.0, 1.0, 1.4) * 4.0 / (3 * columns) as f32;
    let corner = |index: u32| pitch * UVec3::new(index % columns, index / columns, 0).as_vec3();
    let brick = |index| moved(cube(), |at| corner(index) + at * (pitch - joint) - Vec3::new(2.0, 1.5, 0.0));
    painted(joined((0..columns * columns * 9 / 4).map(brick)), paint(0.5, 0.2, 0.12))
}

#[test]
fn wide_joints_let_as_much_sky_through() {
    let views = [(Vec3::Z, 4.4), (Vec3::Z, 6.3)];
    // Head on, the grid leaves a faint ripple.
    assert_splats(assert_looks_right(stacked_bricks(48, 0.0065), &views, 0.03, CONVERGED_SAMPLES), 2000);
}

#[test]
fn a_wall_shows_no_trace_of_its_groups_as_it_dissolves() {
    assert_dissolves_to_its_mean(stacked_bricks(36, 0.005), &[(Vec3::Z, 6.3)], 2000);
}

#[test]
fn an_open_wall_shows_its_flanks_only_in_the_joints() {
    let views = [(Vec3::Z, 18.5), (Vec3::new(2.0, 0.3, 1.0), 18.5)];
    assert_dissolves_to_its_mean(stacked_bricks(30, 0.017), &views, 1000);
}

/// A unit cube whose edges are cut off by `bevel` along each axis.
fn bevelled_cube(bevel: Vec3) -> Mesh {
    let inner = 0.5 - bevel;
    // Eight sides, and five bands from the back to the front: a face, a bevel, the waist, a bevel and a face.
    let around = |step: u32| Vec2::from_angle(TAU * (step as f32 + 0.5) / 8.0);
    let place = |uv: Vec2| {
        let (side, band) = (around((8.0 * uv.x).round() as u32 % 8), (5.0 * uv.y).round() as usize);
        let is_waist = (2..4).contains(&band);
        let outer = Vec2::select(
            side.abs().cmpgt(Vec2::splat(0.5)) & BVec2::splat(is_waist),
            Vec2::splat(0.5),
            inner.truncate(),
        );
        let across = if band % 5 == 0 { Vec2::ZERO } else { outer * side.signum() };
        across.extend([-0.5, -0.5, -inner.z, inner.z, 0.5, 0.5][band])
    };
    without_uvs(sheet(8, 5, place))
}

#[test]
fn bevelled_bricks_let_as_much_sky_through_and_catch_as_much_light() {
    let size = Vec3::new(0.13, 0.06, 0.06);
    let brick = moved(bevelled_cube(0.006 / size), |at| at * size);
    let middle = |index: u32| Vec3::new((index % 30) as f32 * 0.135 - 2.0, (index / 30) as f32 * 0.065 - 1.6, 0.0);
    let wall = joined((0..1500).map(|index| moved(brick.clone(), |at| at + middle(index))));
    let views = [(Vec3::Z, 13.0), (Vec3::new(0.25, 1.0, 0.6), 13.0)];
    assert_dissolves_to_its_mean(painted(wall, paint(0.5, 0.2, 0.1)), &views, 1000);
}

#[test]
fn all_three_flanks_of_hexagonal_pavers_close_their_joints() {
    // Six sides, and three bands: the back, the flanks and the face.
    let paver = without_uvs(sheet(6, 3, |uv| {
        let (side, band) = ((6.0 * uv.x).round() % 6.0, (3.0 * uv.y).round() as usize);
        let corner = Vec2::from_angle(TAU * (side + 0.5) / 6.0) * [0.0, 0.043, 0.043, 0.0][band];
        corner.extend([0.0, 0.0, 0.03, 0.03][band])
    }));
    let middle = |column: f32, row: f32| Vec2::new(column + (row / 2.0).fract(), 0.866 * row) * 0.09 - 1.5;
    let placed = |index| moved(paver.clone(), |at| at + middle((index % 33) as f32, (index / 33) as f32).extend(0.0));
    let paving = painted(joined((0..33 * 38).map(placed)), paint(0.1, 0.1, 0.1));
    assert_dissolves_to_its_mean(paving, &[(Vec3::new(-0.45, 0.0, 1.0), 10.0)], 1000);
}

const BRICK: Vec3 = Vec3::new(0.194, 0.094, 0.1);

/// The corners of the bricks of a wall in running bond, 4 wide and high.
fn bond() -> impl Iterator<Item = Vec3> {
    let corner = |column: f32, row: f32| Vec3::new((column + (row / 2.0).fract()) * 0.2 - 2.0, row * 0.1 - 2.0, 0.0);
    (0..20 * 40).map(move |index| corner((index % 20) as f32, (index / 20) as f32))
}

#[test]
fn bricks_of_two_colours_mix_evenly() {
    let every_other =
        |first: usize| joined(bond().skip(first).step_by(2).map(|corner| moved(cube(), |at| corner + at * BRICK)));
    let materials = vec![paint(0.5, 0.12, 0.06), paint(0.8, 0.7, 0.5)];
    let wall = Model { materials, ..model(joined_as_materials([0, 1].map(every_other))) };
    assert_dissolves_unseen(wall, &[(Vec3::Z, 17.0), (ASLANT, 20.0)], 1000);
}

/// Of 192 triangles.
fn fine_brick() -> Mesh {
    let face = |turn: Quat| {
        moved(without_uvs(sheet(4, 4, |uv| (uv - 0.5).extend(0.5))), |at| (8.0 * (turn * at)).round() / 8.0)
    };
    let sides = (0..4).map(|quarters| Quat::from_rotation_y(TAU / 4.0 * quarters as f32));
    let ends = [1.0, -1.0].map(|way| Quat::from_rotation_x(way * TAU / 4.0));
    moved(joined(sides.chain(ends).map(face)), |at| at * BRICK)
}

#[test]
fn bricks_that_are_instances_stay_a_wall() {
    let instance = |at: Vec3| Instance { mesh: 0, transform: DAffine3::from_translation(at.as_dvec3()), name: None };
    let wall = Model { instances: bond().map(instance).collect(), ..painted(fine_brick(), paint(0.5, 0.15, 0.08)) };
    assert_simplifies_unseen(wall, &[(ASLANT, 12.0), (Vec3::Z, 12.0)], 0.02, 800 * 24);
}

#[test]
fn bricks_that_are_meshes_of_their_own_stay_a_wall() {
    let brick = fine_brick();
    let meshes = bond().take(300).map(|corner| moved(brick.clone(), |at| corner + Vec3::Y + at)).collect();
    let instances = (0..300).map(|mesh| Instance { mesh, transform: DAffine3::IDENTITY, name: None }).collect();
    let wall = Model { meshes, instances, ..painted(cube(), paint(0.5, 0.15, 0.08)) };
    assert_simplifies_unseen(wall, &[(ASLANT, 12.0)], 0.02, 300 * 24);
}

#[test]
fn round_bars_that_are_instances_keep_their_width() {
    let place = |bar: u32| DAffine3::from_translation([-2.0, f64::from(bar) * 0.05 - 2.0, 0.0].into());
    let instances = (0..80).map(|bar| Instance { mesh: 0, transform: place(bar), name: None }).collect();
    let fence = Model { instances, ..painted(tube(0.01, 4.0, 128), paint(0.02, 0.02, 0.02)) };
    assert_simplifies_unseen(fence, &[(Vec3::Z, 5.0), (ASLANT, 10.0)], 0.02, 80 * 128);
}

/// Thin, deep bars side by side in the plane of X and Y, 4 wide and high.
fn grating() -> Mesh {
    let corner = |bar: u32| Vec3::new(bar as f32 * 0.04 - 2.0, -2.0, -0.01);
    joined((0..100).map(|bar| moved(cube(), |at| corner(bar) + at * Vec3::new(0.004, 4.0, 0.02))))
}

#[test]
fn a_grating_closes_as_it_turns() {
    let views = [(Vec3::new(1.2, 0.0, 1.0), 12.0), (Vec3::new(2.5, 0.2, 1.0), 12.0)];
    assert_dissolves_to_its_mean(painted(grating(), paint(0.03, 0.03, 0.03)), &views, 1000);
}

#[test]
fn round_bars_that_stand_close_shut_out_the_sky() {
    let bar = |index: u32| moved(tube(0.019, 4.0, 12), |at| at + Vec3::new(-2.0, index as f32 / 17.5 - 2.0, 0.0));
    let views = [(Vec3::Z, 9.0), (Vec3::new(0.2, 2.0, 1.0), 9.0)];
    assert_dissolves_to_its_mean(painted(joined((0..70).map(bar)), paint(0.3, 0.15, 0.05)), &views, 1000);
}

#[test]
fn bars_that_stand_far_apart_stay_open_aslant() {
    // Each is in many pieces, so they dissolve in cells that are much finer than their pitch.
    let start = |index: u32| Vec3::new((index % 16) as f32 * 0.125 - 1.0, (index / 16) as f32 * 0.15 - 2.4, 0.0);
    let fence = joined((0..16 * 32).map(|index| moved(tube(0.0075, 0.12, 12), |at| at + start(index))));
    let views = [(Vec3::new(0.0, 2.0, 1.0), 2.6), (Vec3::new(0.1, 3.5, 1.0), 2.6)];
    assert_dissolves_to_its_mean(painted(fence, paint(0.02, 0.02, 0.02)), &views, 4000);
}

#[test]
fn planks_keep_their_thickness() {
    let corner = |plank: u32| Vec3::new(plank as f32 * 0.05 - 2.0, -1.2, 0.0);
    let fence = joined((0..80).map(|plank| moved(cube(), |at| corner(plank) + at * Vec3::new(0.045, 2.4, 0.0018))));
    let views = [8.0, 15.0].map(|width| (Vec3::new(2.0, -0.2, 1.0), width));
    assert_dissolves_to_its_mean(painted(fence, paint(0.2, 0.02, 0.02)), &views, 1000);
}

#[test]
fn a_wall_that_is_seen_nearly_edge_on_does_not_swell() {
    // It runs down the middle of a column of pixels, and fills about half of that.
    let brick = moved(cube(), |at| at * BRICK.with_z(0.03) + 0.11 * Vec3::Z);
    let wall = joined(bond().map(|corner| moved(brick.clone(), |at| corner + at)));
    assert_dissolves_to_its_mean(painted(wall, paint(0.3, 0.1, 0.05)), &[(Vec3::new(1.0, 0.0, 0.03), 12.0)], 1000);
}

#[test]
fn a_grating_stays_under_its_cover() {
    let cover = without_uvs(sheet(1, 1, |uv| (5.0 * uv - 2.5).extend(0.04)));
    let materials = vec![paint(0.02, 0.02, 0.02), paint(0.8, 0.8, 0.8)];
    let covered = Model { materials, ..model(joined_as_materials([grating(), cover])) };
    assert_dissolves_unseen(covered, &[(ASLANT, 10.0)], 1000);
}

#[test]
fn a_perforated_sheet_lets_as_much_through() {
    let mut plate = without_uvs(sheet(90, 90, |uv| (4.0 * uv - 2.0).extend(0.0)));
    plate.triangles.retain(|&[corner, ..]| corner % 91 % 3 != 1 || corner / 91 % 3 != 1);
    let dark = painted(mesh(plate.positions, plate.triangles), paint(0.05, 0.05, 0.05));
    assert_dissolves_to_its_mean(dark, &[(Vec3::Z, 5.0), (ASLANT, 18.0)], 1000);
}

#[test]
fn a_mask_of_vertex_alpha_lets_as_much_through() {
    let mut net = without_uvs(sheet(96, 96, |uv| (4.0 * uv - 2.0).extend(0.0)));
    let is_wire = |vertex: usize| (vertex % 97).is_multiple_of(4) || (vertex / 97).is_multiple_of(4);
    net.colors = (0..97 * 97).map(|vertex| [255, 255, 255, if is_wire(vertex) { 255 } else { 0 }]).collect();
    let masked = Material { alpha: Alpha::Mask(0.6), ..paint(0.1, 0.15, 0.3) };
    assert_dissolves_to_its_mean(painted(net, masked), &[(Vec3::Z, 6.0), (ASLANT, 18.0)], 1000);
}

fn beads(material: Material) -> Model {
    let mut random = fastrand::Rng::with_seed(1);
    let bead = |_| {
        let center = 1.6 * (Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5);
        moved(without_uvs(ball(4, 0.0)), |at| center + 0.04 * at)
    };
    let mut beads = joined((0..500).map(bead));
    beads.normals = ball(4, 0.0).positions.repeat(500);
    painted(beads, material)
}

#[test]
fn glossy_beads_keep_their_colour() {
    let plastic = Material { roughness: 0.2, ..paint(0.6, 0.1, 0.1) };
    assert_dissolves_unseen(beads(plastic), &[(Vec3::Z, 5.0), (ASLANT, 8.0)], 1000);
}

#[test]
fn chrome_beads_seen_from_the_front_grow_no_brighter() {
    let chrome = Material { roughness: 0.1, metallic: 1.0, ..paint(0.9, 0.9, 0.9) };
    assert_dissolves_unseen(beads(chrome), &[(Vec3::Z, 6.0)], 1000);
}
