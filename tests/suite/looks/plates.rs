//! Solid plates keep their holes, and their faces do not take on the look of the holes' walls.

use std::f32::consts::TAU;

use vkgrit::glam::{IVec3, Vec2};

use super::{voxels::voxels, *};

/// In the plane of X and Y, with `holes` round holes a side, each of so many `sides`. Lengths are in pitches.
fn drilled(holes: u32, sides: u32, radius: f32, thickness: f32) -> Mesh {
    // Three bands: the face, the hole's wall and the back.
    let tile = without_uvs(sheet(sides, 3, |uv| {
        let band = (3.0 * uv.y).round() as usize;
        let round = Vec2::from_angle(TAU * uv.x.fract());
        let square = (round / round.abs().max_element() * 128.0).round() / 256.0;
        [square, radius * round, radius * round, square][band].extend([0.5, 0.5, -0.5, -0.5][band] * thickness)
    }));
    let half = holes as f32 / 2.0;
    let middle = |index: u32| UVec2::new(index % holes, index / holes).as_vec2() + 0.5 - half;
    let tiles = (0..holes * holes).map(|index| moved(tile.clone(), |at| at + middle(index).extend(0.0)));
    // A wall from each edge of the face that lies on the plate's outline.
    let plate = joined(tiles);
    let corners = plate.triangles.iter().map(|triangle| triangle.map(|index| plate.positions[index as usize]));
    let is_outermost = |at: &Vec3| at.z > 0.0 && at.abs().max_element() == half;
    let outline = corners.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).filter(|ends| ends.iter().all(is_outermost));
    let wall = |[a, b]: [Vec3; 2]| mesh(vec![b, a, a.with_z(-a.z), b.with_z(-b.z)], vec![[0, 1, 2], [0, 2, 3]]);
    Mesh { is_faceted: true, ..joined(outline.map(wall).chain([plate.clone()])) }
}

#[test]
fn a_solid_plate_keeps_its_small_holes() {
    let plate = voxels(IVec3::new(100, 100, 1), |at| at.x % 4 != 1 || at.y % 4 != 1);
    let plate = moved(plate, |at| 0.02 * at - Vec3::new(1.0, 1.0, 0.0));
    let views = [(Vec3::Z, 4.0), (ASLANT, 4.0), (ASLANT, 8.0)];
    assert_dissolves_to_its_mean(painted(plate, paint(0.6, 0.6, 0.65)), &views, 1000);
}

#[test]
fn a_plate_with_a_few_round_holes_to_a_group_keeps_its_tone() {
    let plate = painted(drilled(10, 24, 0.12, 0.5), paint(0.6, 0.6, 0.65));
    assert_dissolves_to_its_mean(plate, &[(Vec3::Z, 21.0), (ASLANT, 42.0), (Vec3::Z, 84.0)], 200);
}

#[test]
fn a_curved_plate_keeps_its_tone() {
    let bent = |at: Vec3| {
        let round = Vec2::from_angle(at.x / 4.0) * (4.0 + at.z);
        Vec3::new(round.y, 0.7 * at.y, round.x)
    };
    let drum = painted(moved(drilled(24, 8, 0.15, 0.1), bent), paint(0.6, 0.6, 0.65));
    assert_dissolves_to_its_mean(drum, &[(ASLANT, 20.0), (Vec3::Z, 40.0), (ASLANT, 80.0)], 1000);
}

#[test]
fn pinholes_are_not_pinched_shut_one_by_one() {
    let plate = painted(drilled(12, 32, 0.04, 0.1), paint(0.6, 0.6, 0.65));
    assert_dissolves_to_its_mean(plate, &[(ASLANT, 25.0), (ASLANT, 50.0), (Vec3::Z, 100.0)], 200);
}
