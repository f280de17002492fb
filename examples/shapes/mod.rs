//! Geometry of a program's own making, for the other examples.

use std::f32::consts::TAU;

use vkgrit::{
    Asset, Result,
    bake::{BakeSettings, bake},
    glam::{Quat, Vec3},
    import::{Material, Mesh, Model, Surface},
};

/// A ring round the Z axis, of radius 1 and 0.6 thick. The asset places it nowhere.
pub fn ring() -> Result<Asset> {
    const STEPS: u32 = 128;
    let angle = |step: u32| step as f32 / STEPS as f32 * TAU;
    let index = |along: u32, round: u32| along % STEPS * STEPS + round % STEPS;
    let mut mesh = Mesh::default();
    for (along, round) in (0..STEPS * STEPS).map(|index| (index / STEPS, index % STEPS)) {
        let in_tube = Quat::from_rotation_y(-angle(round)) * Vec3::X * 0.3;
        mesh.positions.push(Quat::from_rotation_z(angle(along)) * (Vec3::X + in_tube));
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(on, over)| index(along + on, round + over));
        mesh.triangles.extend([[a, b, c], [a, c, d]]);
    }
    mesh.surfaces.push(Surface { triangles: 0..mesh.triangles.len(), material: 0 });
    let model = Model { meshes: vec![mesh], materials: vec![Material::default()], ..Model::default() };
    bake(model, &BakeSettings::default(), &|_| ())
}
