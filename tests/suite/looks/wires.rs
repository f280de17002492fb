//! Wires keep their coverage and their light where they are too long for one group, or welded into nets.

use std::f32::consts::TAU;

use vkgrit::{
    glam::{IVec3, Vec2},
    import::Mesh,
};

use super::{voxels::voxels, *};

/// Six-sided, along a `path` from 0 to 1 that never runs along Y.
fn wire(radius: f32, segments: u32, path: impl Fn(f32) -> Vec3) -> Mesh {
    without_uvs(sheet(6, segments, |uv| {
        let along = (path(uv.y + 1e-4) - path(uv.y - 1e-4)).normalize();
        let aside = along.cross(Vec3::Y).normalize();
        let around = radius * Vec2::from_angle(TAU * uv.x.fract());
        path(uv.y) + aside * around.x + along.cross(aside) * around.y
    }))
}

fn round_y(angle: f32, radius: f32, height: f32) -> Vec3 {
    Vec3::new(radius * angle.cos(), height, radius * angle.sin())
}

#[test]
fn a_spiral_of_one_wire_does_not_thin_out() {
    // Facets take many vertices, so each group holds only a short piece.
    let spiral = wire(0.008, 3000, |along| round_y(160.0 * along, 0.2 + along, 0.0));
    let views = [2.4, 6.0].map(|width| (Vec3::new(0.3, 1.0, 0.4), width));
    // Where it first dissolves, the grid beats against its turns. A wire that thinned would make most pixels wrong.
    assert_splats(
        assert_looks_right(painted(faceted(&spiral), paint(0.6, 0.4, 0.1)), &views, 0.07, CONVERGED_SAMPLES),
        1000,
    );
}

#[test]
fn a_coil_of_rope_is_no_wall() {
    let strand = |index: u32| {
        wire(0.011, 2500, move |along| {
            let twist = 0.012 * Vec2::from_angle(600.0 * along + TAU * index as f32 / 3.0);
            round_y(40.0 * along, 0.3 + 0.6 * along + twist.x, 0.8 * along - 0.4 + twist.y)
        })
    };
    assert_dissolves_to_its_mean(painted(joined((0..3).map(strand)), paint(0.6, 0.45, 0.2)), &[(ASLANT, 4.0)], 3000);
}

#[test]
fn a_welded_net_keeps_its_holes() {
    let net = voxels(IVec3::new(151, 151, 1), |at| at.x % 5 == 0 || at.y % 5 == 0);
    let net = moved(net, |at| 0.01 * at - Vec3::new(0.75, 0.75, 0.0));
    assert_dissolves_to_its_mean(painted(net, paint(0.8, 0.8, 0.7)), &[(Vec3::Z, 2.0), (ASLANT, 6.0)], 1000);
}

#[test]
fn a_winding_hides_its_core() {
    let winding = wire(0.02, 3000, |along| round_y(50.0 * TAU * along, 0.52, 2.0 * along - 1.0));
    let core = moved(tube(0.5, 2.0, 64), |at| Vec3::new(at.z, at.x - 1.0, at.y));
    let materials = vec![paint(0.8, 0.3, 0.1), paint(0.03, 0.03, 0.03)];
    let coil = Model { materials, ..model(joined_as_materials([winding, core])) };
    let views = [7.0, 16.0].map(|width| (Vec3::Z, width));
    assert_dissolves_to_its_mean(coil, &views, 1000);
}
