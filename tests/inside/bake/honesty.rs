//! Each level lies as near the source as its error says.

use std::f32::consts::TAU;

use vkgrit::{
    asset::{BakedMesh, DecodedCluster, Level},
    bake::{BakeSettings, bake},
    glam::Vec2,
    import::{Mesh, Model},
};

use super::{
    dag::{self, Dag, triangles},
    distance::Soup,
    shapes::*,
};

/// Returns the share of its error that each level takes up.
pub fn assert_honest(source: &Mesh, mesh: &BakedMesh) -> Vec<f32> {
    let dag = Dag::checked(mesh);
    let local = |index: u32| {
        ((source.origin + source.positions[index as usize].as_dvec3() - mesh.origin) / mesh.scale).as_vec3()
    };
    let source = Soup::new(source.triangles.iter().map(|triangle| triangle.map(local)).collect());
    let greatest_share = |(index, level): (usize, &Level)| {
        let stated = (level.error / mesh.scale) as f32 * 1.0001;
        // A single edge of the source can still stand out from the first level, so none is passed over there.
        let samples = if index == 0 { usize::MAX } else { 50_000 };
        let distances = source.distances_between(&Soup::new(triangles(&dag.cut_at(stated))), samples);
        distances[distances.len() - 1] / stated
    };
    let shares: Vec<f32> = mesh.levels[1..].iter().enumerate().map(greatest_share).collect();
    assert!(shares.iter().all(|&share| share <= 1.0), "{shares:?}");
    shares
}

/// With no weight on looks, nothing but the measured distance holds the error up.
pub fn baked_for_shape(model: Model) -> BakedMesh {
    let settings = BakeSettings { normal_weight: 0.0, ..BakeSettings::default() };
    std::sync::Arc::into_inner(bake(model, &settings, &|_| {}).unwrap().meshes.remove(0)).unwrap()
}

#[test]
fn errors_are_honest() {
    let mut spiked = without_uvs(terrain(60, 3));
    spiked.positions[30 * 61 + 30].y += 0.3;
    let mut notched = without_uvs(sheet(60, 60, |uv| (uv + 0.01 * (40.0 * uv.x).sin() * uv.y).extend(0.0)));
    notched.positions.iter_mut().for_each(|position| position.z = 0.1 * (9.0 * position.x * position.y).sin());
    for source in [without_uvs(ball(60, 0.15)), without_uvs(terrain(90, 4)), spiked, notched] {
        for mesh in [&baked(source.clone()).meshes[0], &baked_for_shape(model(source.clone()))] {
            let shares = assert_honest(&source, mesh);
            assert!(shares.iter().all(|&share| share > 0.25), "needlessly near: {shares:?}");
        }
    }
}

#[test]
fn no_edge_bridges_a_hollow_by_more_than_the_error() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6 {
        let source = without_uvs(ball(random.u32(40..70), 0.15 + 0.15 * random.f32()));
        assert_honest(&source, &baked(source.clone()).meshes[0]);
        assert_honest(&source, &baked_for_shape(model(source.clone())));
    }
}

#[test]
fn no_layer_is_pushed_off_by_more_than_the_error() {
    let ring = |thickness: f32| {
        sheet(100, 50, move |uv| {
            let [around, across] = uv.fract().to_array().map(|turns| Vec2::from_angle(TAU * turns));
            (around * (1.0 + thickness * across.x)).extend(thickness * across.y)
        })
    };
    let source = joined_as_materials([0.4, 0.398, 0.395].map(ring));
    assert_honest(&source, &try_bake(with_unlike_materials(source.clone())).unwrap().meshes[0]);
}

#[test]
fn the_error_covers_leaves_that_dissolve() {
    let source = leaves(10_000, 5);
    let asset = baked(source.clone());
    assert!((1..=6).contains(&asset.meshes[0].levels.last().unwrap().triangles));
    let dag = Dag::checked(&asset.meshes[0]);
    let local =
        |index: u32| ((source.positions[index as usize].as_dvec3() - dag.mesh.origin) / dag.mesh.scale).as_vec3();
    let corners: Vec<_> = source.triangles.iter().map(|triangle| triangle.map(local)).collect();
    let leaves = Soup::new(corners.clone());
    for level in &dag.mesh.levels[1..] {
        let stated = (level.error / dag.mesh.scale) as f32 * 1.0001;
        let cut = dag.cut_at(stated);
        let radius =
            |cluster: &DecodedCluster| if cluster.splats.is_empty() { 0.0 } else { dag::size_of_parts(cluster) };
        let balls = || {
            cut.iter().filter(|it| !it.splats.is_empty()).flat_map(|it| it.positions.iter().map(|&at| (at, radius(it))))
        };
        assert!(balls().count() > 0 && balls().all(|(center, radius)| leaves.distance(center) < radius));
        let pieces: Vec<_> = cut.iter().map(|it| (Soup::new(triangles(&[it])), radius(it))).collect();
        for &corner in corners.as_flattened().iter().step_by(41) {
            assert!(
                pieces.iter().any(|(soup, radius)| soup.distance(corner) <= radius + stated),
                "{corner} at {level:?}"
            );
        }
    }
}
