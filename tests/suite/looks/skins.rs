//! Many small things dissolve in a skinned mesh too, and their splats go where the joints take them.

use vkgrit::{
    glam::{DAffine3, DQuat, DVec3, UVec3},
    import::{Armature, ArmatureNode, Joint, Mesh, Weights},
};

use super::*;

/// On two joints. The first stays as it was bound, and the second is `posed`.
fn skinned(mut mesh: Mesh, posed: ArmatureNode, second_share: impl Fn(usize, Vec3) -> f32) -> Model {
    let shares = mesh.positions.iter().enumerate().map(|(vertex, &position)| second_share(vertex, position));
    mesh.weights = shares.map(|share| Weights::new([(0, 1.0 - share), (1, share)])).collect();
    mesh.joints = (0..2).map(|node| Joint { node, node_from_mesh: DAffine3::IDENTITY }).collect();
    let armature = Armature { nodes: vec![ArmatureNode::default(), posed], ..Armature::default() };
    Model { armature, materials: vec![Material { double_sided: true, ..paint(0.5, 0.3, 0.1) }], ..model(mesh) }
}

#[test]
fn scales_turn_with_their_joints() {
    // They all lie nearly flat, so both their coverage and their light depend on which way they face.
    let scales = moved(leaves(8000, 1), |at| at * Vec3::new(2.0, 0.7, 0.15));
    let twist = ArmatureNode { rotation: DQuat::from_rotation_x(-1.0), ..ArmatureNode::default() };
    let twisted = skinned(scales, twist, |_, at| (0.5 + at.x).clamp(0.0, 1.0));
    assert_dissolves_unseen(twisted, &[(Vec3::Z, 3.0), (ASLANT, 6.0)], 1000);
}

#[test]
fn two_tufts_that_are_bound_in_one_place_part() {
    let apart = ArmatureNode { translation: DVec3::X * 1.5, ..ArmatureNode::default() };
    let tufts = skinned(leaves(8000, 2), apart, |vertex, _| (vertex / 4 % 2) as f32);
    assert_dissolves_unseen(tufts, &[(Vec3::Z, 8.0)], 2000);
}

#[test]
fn a_wall_that_is_pulled_apart_opens_its_joints() {
    let corner = |index: u32| Vec3::new((index % 30) as f32, (index / 30) as f32, 0.0) * 0.07 - 1.0;
    let wall = joined((0..900).map(|index| moved(cube(), |at| corner(index) + at * Vec3::new(0.066, 0.066, 0.04))));
    let vertices_a_brick = cube().positions.len();
    let pull = ArmatureNode { translation: DVec3::X * 0.6, ..ArmatureNode::default() };
    let pulled = skinned(wall, pull, |vertex, _| (vertex / vertices_a_brick % 30) as f32 / 29.0);
    assert_simplifies_unseen(pulled, &[(Vec3::Z, 7.5)], 0.02, 900 * 12);
}

#[test]
fn a_block_that_bursts_shows_the_cubes_that_it_hid() {
    let corners: Vec<_> = (0..512).map(|index| UVec3::new(index % 8, index / 8 % 8, index / 64).as_vec3()).collect();
    let mut block = joined(corners.iter().map(|&corner| moved(cube(), |at| (corner + 0.95 * at - 4.0) * 0.1)));
    let vertices_a_cube = cube().positions.len();
    block.weights =
        (0..block.positions.len()).map(|vertex| Weights::new([((vertex / vertices_a_cube) as u16, 1.0)])).collect();
    block.joints = (0..512).map(|node| Joint { node, node_from_mesh: DAffine3::IDENTITY }).collect();
    let thrown = |&corner: &Vec3| ArmatureNode { translation: (corner.as_dvec3() - 4.0) * 0.3, ..Default::default() };
    let armature = Armature { nodes: corners.iter().map(thrown).collect(), ..Armature::default() };
    let burst = Model { armature, materials: vec![paint(0.02, 0.02, 0.02)], ..model(block) };
    assert_dissolves_unseen(burst, &[(ASLANT, 12.0), (ASLANT, 20.0)], 512 * 12);
}
