//! Parts of unlike heights or of great depth show as much of their flanks as they do at full detail.

use vkgrit::glam::{IVec3, UVec3};

use super::{voxels::voxels, *};

#[test]
fn pins_on_a_plate_hide_their_tips_and_the_plate() {
    let brush = voxels(IVec3::new(120, 4, 120), |at| at.y == 0 || (at.x % 3 == 1 && at.z % 3 == 1));
    let brush = moved(brush, |at| at * Vec3::new(0.015, 0.08, 0.015) - Vec3::new(0.9, 0.16, 0.9));
    // Its far edge is too light. If the tips were a level sheet, most of it would be.
    let drawn = assert_looks_right(painted(brush, paint(0.2, 0.3, 0.6)), &[(ASLANT, 5.0)], 0.04, SAMPLES);
    assert_splats(drawn, 6000);
}

/// Boxes of this `size` at this `pitch`, 4 wide and high, each set back by up to `recess`.
fn uneven_wall(size: Vec3, pitch: Vec3, recess: f32) -> Model {
    let mut random = fastrand::Rng::with_seed(1);
    let [columns, rows, _] = (4.0 / pitch).as_uvec3().to_array();
    let part = |index: u32| {
        let place = UVec3::new(index % columns, index / columns, 0).as_vec3();
        let corner = pitch * place - Vec3::new(2.0, 2.0, recess * random.f32());
        moved(cube(), |at| corner + at * size)
    };
    painted(joined((0..columns * rows).map(part)), paint(0.5, 0.3, 0.2))
}

#[test]
fn a_rough_wall_stays_closed() {
    let wall = uneven_wall(Vec3::new(0.13, 0.04, 0.12), Vec3::new(0.136, 0.046, 1.0), 0.06);
    assert_dissolves_to_its_mean(wall, &[(Vec3::new(0.05, 0.08, 1.0), 7.5), (ASLANT, 16.0)], 1000);
}

#[test]
fn the_edges_of_deep_plates_are_a_wall() {
    let plates = uneven_wall(Vec3::new(0.028, 0.24, 0.2), Vec3::new(0.033, 0.245, 1.0), 0.0);
    assert_dissolves_to_its_mean(plates, &[(Vec3::new(0.05, 0.08, 1.0), 20.0), (ASLANT, 20.0)], 1000);
}
