//! Which clouds of splats are taken for a haze, and so state a smaller error.

use vkgrit::{
    glam::{Quat, UVec3, Vec3},
    import::{Material, Mesh, Model},
};

use super::{
    dag::{Dag, Lod, size_of_parts},
    shapes::*,
};

/// Of the first splats. In cells that are large enough, even a bar is a speck.
fn share_in_hazes(model: Model) -> f32 {
    let asset = try_bake(model).unwrap();
    let dag = Dag::checked(&asset.meshes[0]);
    let first = dag.mesh.levels.iter().find(|level| level.splats > 0).unwrap();
    let cut = dag.cut_at((first.error / dag.mesh.scale) as f32 * 1.0001);
    let hazy = cut.iter().filter(|it| Lod::of(it).error < 0.5 * size_of_parts(it));
    hazy.map(|it| it.splats.len()).sum::<usize>() as f32 / cut.iter().map(|it| it.splats.len()).sum::<usize>() as f32
}

fn of_two(first: Material, second: Material) -> Model {
    let halves = [0.0, 1.0].map(|shift| moved(leaves(3000, 1), |at| at + shift * Vec3::X));
    Model { materials: vec![first, second], ..model(joined_as_materials(halves)) }
}

fn grey(level: f32) -> Material {
    Material { base_color: Vec3::splat(level).extend(1.0), double_sided: true, ..Material::default() }
}

#[test]
fn random_leaves_of_about_one_colour_are_a_haze() {
    assert!(share_in_hazes(of_two(grey(0.2), grey(0.3))) > 0.8);
}

#[test]
fn leaves_that_stand_out_are_not() {
    assert_eq!(share_in_hazes(of_two(grey(0.02), grey(0.9))), 0.0);
    assert_eq!(share_in_hazes(of_two(grey(0.2), Material { emissive: Vec3::ONE, ..grey(0.2) })), 0.0);
}

#[test]
fn nor_are_bars_rows_or_a_carpet() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    let bar = |_| {
        let (start, turn) = (vector(), Quat::from_rotation_arc(Vec3::X, vector().normalize()));
        moved(tube(0.006, 0.8, 12), |at| start + turn * at)
    };
    let bars = joined((0..150).map(bar));
    let in_row = |index: u32| {
        let place = UVec3::new(index % 20, index / 20 % 20, index / 400).as_vec3() / 20.0;
        mesh([(); 3].map(|()| place + 0.03 * vector()).into(), vec![[0, 1, 2]])
    };
    let rows = joined((0..8000).map(in_row));
    let carpet = moved(leaves(6000, 1), |at| at * Vec3::new(1.0, 0.01, 1.0));
    let two_sided = |mesh: Mesh| Model { materials: vec![grey(0.2)], ..model(mesh) };
    assert_eq!([bars, rows, carpet].map(two_sided).map(share_in_hazes), [0.0; 3]);
}
