//! The bake, from plain meshes to decoded clusters.

mod attributes;
mod clusters;
pub mod dag;
pub mod distance;
mod haze;
mod honesty;
mod input;
mod lod_rule;
mod precision;
mod reduction;
#[cfg(feature = "test-data")]
mod scans;
mod tangents;
pub mod textures;

use std::{collections::BTreeSet, sync::Mutex};

use dag::{Dag, Lod, assert_closed, triangles};
use vkgrit::{
    asset::BakedMesh,
    bake::{BakeSettings, bake},
    glam::{DVec3, Vec3},
    import::Surface,
};

use super::shapes::{self, *};

fn assert_halves_to_one_root(mesh: &BakedMesh) {
    let counts: Vec<_> = mesh.levels.iter().map(|level| level.triangles as f64).collect();
    let mean_ratio = (counts[counts.len() - 1] / counts[0]).powf(1.0 / (counts.len() - 1) as f64);
    assert!((0.45..0.56).contains(&mean_ratio), "{counts:?}");
    assert!(counts.windows(2).all(|pair| pair[1] < 0.7 * pair[0]), "{counts:?}");
    let root = mesh.levels.last().unwrap();
    assert!(root.clusters == 1 && (1..=6).contains(&root.triangles), "{counts:?}");
    assert_eq!(mesh.groups.iter().filter(|group| group.parents.is_empty()).count(), 1);
}

#[test]
fn a_sphere_simplifies_alike_from_any_format() {
    let indexed = without_uvs(ball(48, 0.0));
    for mesh in [unindexed(&indexed), faceted(&indexed), indexed] {
        let asset = baked(mesh);
        assert_halves_to_one_root(&asset.meshes[0]);
        let dag = Dag::checked(&asset.meshes[0]);
        assert_closed(&dag.cut_at(f32::MAX));
        // Once facets are three pixels wide, flat shading must not go on costing three vertices a triangle.
        let counts: Vec<_> = dag.cut_at(40.0).iter().map(|it| (it.positions.len(), it.triangles.len())).collect();
        assert!(counts.iter().all(|&(vertices, triangles)| vertices < triangles + 20), "{counts:?}");
    }
}

#[test]
fn an_open_sheet_ends_in_one_root_with_full_clusters() {
    let asset = baked(without_uvs(terrain(180, 1)));
    let mesh = &asset.meshes[0];
    assert_halves_to_one_root(mesh);
    let (triangles, clusters) = mesh.levels.iter().fold((0, 0), |sum, it| (sum.0 + it.triangles, sum.1 + it.clusters));
    assert!(triangles >= 120 * clusters, "{triangles} triangles in {clusters} clusters");
    assert!(mesh.pages.len() > mesh.root_pages as usize + 1);
    assert!(mesh.groups.iter().any(|group| group.pages.len() > 1), "no group was cut into parts");
    Dag::checked(mesh);
}

#[test]
fn full_detail_is_the_source() {
    let source = terrain(70, 2);
    let asset = baked(source.clone());
    let dag = Dag::checked(&asset.meshes[0]);
    // The sheet's own grid names each vertex; a triangle starts from its least.
    let name = |position: Vec3| {
        let at = dag.to_source(position).as_vec3();
        let index = (at.x * 70.0).round() as u32 * 71 + (at.z * 70.0).round() as u32;
        assert!(at.distance(source.positions[index as usize]) < 1.0 / 70.0 / 32.0);
        index
    };
    let rotate = |mut triangle: [u32; 3]| {
        let least = (0..3).min_by_key(|&corner| triangle[corner]).unwrap();
        triangle.rotate_left(least);
        triangle
    };
    let drawn = triangles(&dag.cut_at(0.0));
    assert_eq!(drawn.len(), source.triangles.len());
    let drawn: BTreeSet<_> = drawn.into_iter().map(|corners| rotate(corners.map(name))).collect();
    assert_eq!(drawn, source.triangles.iter().copied().map(rotate).collect());
}

#[test]
fn every_cut_of_a_seamed_sphere_far_away_is_closed() {
    let mut mesh = with_materials(ball(80, 0.0), 2);
    mesh.origin = DVec3::new(1e7, -3e6, 5e5);
    mesh.positions.iter_mut().for_each(|position| *position += Vec3::new(100.0, 0.0, -40.0));
    let asset = try_bake(with_unlike_materials(mesh)).unwrap();
    let dag = Dag::checked(&asset.meshes[0]);
    assert!(dag.to_source(Vec3::ZERO).distance(DVec3::new(1e7 + 100.0, -3e6, 5e5 - 40.0)) < 1e-4);
    let mut random = fastrand::Rng::with_seed(1);
    (0..30).for_each(|_| assert_closed(&dag.random_cut(&mut random)));
    (0..14).for_each(|power| assert_closed(&dag.cut_at(2f32.powi(power) / 2.0)));
}

#[test]
fn random_cuts_of_random_meshes_are_closed() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut mesh = with_materials(ball(random.u32(3..70), 0.3 * random.f32()), random.usize(1..6));
        let stretch = Vec3::new(1.0 + 3.0 * random.f32(), 1.0, 1.0 - 0.7 * random.f32());
        mesh.positions.iter_mut().for_each(|position| *position *= stretch);
        if random.bool() {
            mesh = without_uvs(mesh);
        }
        let asset = try_bake(with_unlike_materials(mesh)).unwrap();
        let dag = Dag::checked(&asset.meshes[0]);
        (0..8).for_each(|_| assert_closed(&dag.random_cut(&mut random)));
    }
}

#[test]
fn flying_through_a_mesh_leaves_no_hole_and_no_double() {
    let asset = baked(ball(70, 0.2));
    let dag = Dag::checked(&asset.meshes[0]);
    let mut sizes = BTreeSet::new();
    for step in -12..=12 {
        let eye = Vec3::new(170.0, 60.0, 20.0) * step as f32;
        for (group, (lod, clusters)) in dag.groups.iter().enumerate() {
            let is_monotonic = clusters.iter().all(|cluster| Lod::of(cluster).seen_from(eye) < lod.seen_from(eye));
            assert!(is_monotonic, "group {group} from {eye}");
        }
        let cut = dag.cut(|_, lod| lod.seen_from(eye) > 0.02);
        assert_closed(&cut);
        sizes.insert(cut.len());
    }
    assert!(sizes.len() > 2, "the cut hardly changed");
}

#[test]
fn a_scene_is_bounded_by_its_source_and_not_by_its_splats() {
    let asset = baked(leaves(500, 1));
    let bounds = vkgrit::Scene::of(&asset).unwrap().bounds();
    assert!(asset.meshes[0].has_splats());
    assert!(bounds.min.abs_diff_eq(asset.bounds[0], 1e-3) && bounds.max.abs_diff_eq(asset.bounds[1], 1e-3));
}

#[test]
fn hundreds_of_materials_end_in_a_few_triangles() {
    let asset = try_bake(with_unlike_materials(with_materials(without_uvs(terrain(60, 6)), 300))).unwrap();
    let dag = Dag::checked(&asset.meshes[0]);
    assert_eq!(asset.meshes[0].materials, Vec::from_iter(0..300));
    assert!(triangles(&dag.cut_at(f32::MAX)).len() <= 6);
}

#[test]
fn size_does_not_change_the_cut() {
    let at_size = |size: f32| {
        let mut mesh = ball(40, 0.1);
        mesh.positions.iter_mut().for_each(|position| *position *= size);
        baked(mesh).meshes.remove(0)
    };
    let unit = at_size(1.0);
    for size in [2f32.powi(-10), 2f32.powi(20), 2f32.powi(-60), 2f32.powi(50)] {
        let scaled = at_size(size);
        assert_eq!((&scaled.nodes, scaled.scale), (&unit.nodes, unit.scale * f64::from(size)));
        assert_eq!(scaled.read_page(0).unwrap(), unit.read_page(0).unwrap());
    }
    // Other factors round the source's floats differently, and ties between edges then fall differently.
    for size in [0.0005, 500_000.0] {
        let scaled = at_size(size);
        assert_eq!(scaled.levels.len(), unit.levels.len());
        let ratios = scaled.levels.iter().zip(&unit.levels).skip(1).map(|(a, b)| a.error / b.error / f64::from(size));
        let mean_ratio = (ratios.map(f64::ln).sum::<f64>() / (unit.levels.len() - 1) as f64).exp();
        assert!((0.9..1.1).contains(&mean_ratio), "{mean_ratio} at size {size}");
    }
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    let mut model = with_unlike_materials(with_materials(ball(110, 0.1), 3));
    model.meshes.extend([
        leaves(3000, 7),
        // Many groups look for one support at once.
        joined([
            moved(leaves(12_000, 9), |at| at * Vec3::new(1.0, 1.0, 0.05)),
            sheet(60, 60, |uv| (uv - 0.5).extend(0.0)),
        ]),
        unindexed(&terrain(40, 8)),
        joined_as_materials([ball(30, 0.0), ball(40, 0.002)]),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let files = [1, 16].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let path = folder.path().join("scene.grit");
        pool.install(|| try_bake(model.clone())).unwrap().save(&path).unwrap();
        std::fs::read(path).unwrap()
    });
    assert!(files[0] == files[1]);
}

#[test]
fn progress_rises_to_one() {
    let heard = Mutex::new(Vec::new());
    bake(model(ball(60, 0.1)), &BakeSettings::default(), &|done| heard.lock().unwrap().push(done)).unwrap();
    let heard = heard.into_inner().unwrap();
    assert!(heard.is_sorted() && heard.last() == Some(&1.0));
    assert!(heard[0] < 0.3 && heard[heard.len() - 2] > 0.9, "{heard:?}");
}

#[test]
fn a_small_mesh_is_small() {
    let asset = baked(mesh(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]));
    let mesh = &asset.meshes[0];
    assert_eq!((mesh.nodes.len(), mesh.pages.len(), mesh.root_pages, mesh.depth), (1, 1, 1, 1));
    assert!(mesh.pages[0].bytes <= 160);
    assert_eq!(triangles(&Dag::checked(mesh).cut_at(f32::MAX)).len(), 1);
}

#[test]
fn a_mesh_lists_only_the_materials_that_it_uses() {
    let mut mesh = terrain(4, 9);
    mesh.surfaces = [(0..8, 7), (8..8, 4), (8..20, 2), (20..32, 7)]
        .map(|(triangles, material)| Surface { triangles, material })
        .into();
    let asset = baked(mesh);
    assert_eq!(asset.meshes[0].materials, [2, 7]);
    let dag = Dag::checked(&asset.meshes[0]);
    let counts: Vec<_> = dag.cut_at(0.0).iter().map(|it| (it.record.material, it.triangles.len())).collect();
    assert_eq!(counts, [(0, 12), (1, 20)]);
}
