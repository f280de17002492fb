//! Precision, normals, UVs, colours and material borders, at full detail and below.

use std::f32::consts::TAU;

use vkgrit::{
    asset::{BakedMesh, DecodedCluster},
    bake::{BakeSettings, bake},
    glam::{DVec3, Quat, Vec2, Vec3},
    import::{Mesh, Surface},
};

use super::{
    dag::{Dag, Lod, triangles},
    shapes::*,
};

fn every_cluster<'a>(dag: &'a Dag) -> impl Iterator<Item = &'a DecodedCluster> {
    dag.groups.iter().flat_map(|(_, clusters)| clusters)
}

/// The finest at full detail, in source units.
fn grid_step(mesh: &BakedMesh) -> f64 {
    let biased = Dag::checked(mesh).cut_at(0.0).iter().map(|cluster| cluster.record.format & 0xff).min().unwrap();
    2f64.powi(biased as i32 - 128) * mesh.scale
}

#[test]
fn attributes_come_back_at_full_detail() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut source = sheet(30, 30, |uv| uv.extend(0.0));
    let count = source.positions.len();
    let mut signed = || 2.0 * random.f32() - 1.0;
    source.normals = (0..count).map(|_| Vec3::new(signed(), signed(), signed()).normalize()).collect();
    source.normals[..6].copy_from_slice(&[Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z]);
    source.uvs[1] = (0..count).map(|_| Vec2::new(50.0 * signed(), signed() - 7.0)).collect();
    source.colors = (0..count).map(|_| random.u32(..).to_le_bytes()).collect();
    let asset = baked(source.clone());
    let dag = Dag::checked(&asset.meshes[0]);
    for cluster in dag.cut_at(0.0) {
        for (vertex, &position) in cluster.positions.iter().enumerate() {
            let cell = (dag.to_source(position) * 30.0).round();
            let index = (cell.y * 31.0 + cell.x) as usize;
            assert!(cluster.normals[vertex].distance(source.normals[index]) <= if index < 6 { 0.0 } else { 0.002 });
            assert!((0..2).all(|set| cluster.uvs[set][vertex].abs_diff_eq(source.uvs[set][index], 0.1 / 8192.0)));
            assert_eq!(cluster.colors[vertex], source.colors[index]);
        }
    }
}

#[test]
fn precision_follows_the_detail() {
    let dense = without_uvs(sheet(230, 230, |uv| uv.extend(0.0)));
    let step = grid_step(&baked(dense.clone()).meshes[0]);
    assert!((1.0 / 230.0 / 128.0..1.0 / 230.0 / 16.0).contains(&step), "{step}");
    assert!(grid_step(&baked(terrain(2, 1)).meshes[0]) < 1e-7);

    let with_speck = joined([dense.clone(), sheet(4, 4, |uv| (uv * 1e-4).extend(0.5))]);
    let asset = baked(with_speck.clone());
    assert_eq!(asset.meshes[0].levels[0].triangles, with_speck.triangles.len() as u64);
    assert!(grid_step(&asset.meshes[0]) < 1e-4 / 4.0 / 3.0);

    let with_wall = joined([dense, sheet(1, 1, |uv| uv.extend(0.3))]);
    assert!(grid_step(&baked(with_wall).meshes[0]) < 1e-6);
}

#[test]
fn extra_precision_adds_bits() {
    let with = |extra_precision| {
        let settings = BakeSettings { extra_precision, ..BakeSettings::default() };
        bake(model(terrain(90, 1)), &settings, &|_| {}).unwrap().meshes.remove(0)
    };
    assert_eq!(grid_step(&with(0)), 8.0 * grid_step(&with(3)));
    let finest = with(u32::MAX);
    assert_eq!(grid_step(&finest), finest.scale / 4096.0);
    Dag::checked(&finest);
}

#[test]
fn a_built_part_keeps_its_edges_and_its_curves() {
    // A closed cylinder of 200 sides: a cap, four rings of wall, and a cap.
    let cylinder = unindexed(&sheet(200, 6, |uv| {
        let ring = (uv.y * 6.0).round();
        let rim = Vec2::from_angle(TAU * uv.x.fract()) * f32::from(ring > 0.0 && ring < 6.0);
        rim.extend(ring.clamp(1.0, 5.0))
    }));
    let asset = baked(cylinder);
    let dag = Dag::checked(&asset.meshes[0]);
    for cluster in dag.cut_at(0.0) {
        for (triangle, [a, b, c]) in cluster.triangles.iter().zip(triangles(&[cluster])) {
            let face = (b - a).cross(c - a).normalize();
            for vertex in triangle.map(usize::from) {
                let expected =
                    if face.z.abs() > 0.5 { face } else { cluster.positions[vertex].with_z(0.0).normalize() };
                assert!(cluster.normals[vertex].distance(expected) < 0.002);
            }
        }
    }
}

#[test]
fn a_crude_scan_is_smooth() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut scan = without_uvs(sheet(30, 30, |uv| uv.extend(0.0)));
    // Neighbouring faces often differ by more than 60 degrees.
    scan.positions.iter_mut().for_each(|position| position.z = random.f32() / 20.0);
    let asset = baked(unindexed(&scan));
    let dag = Dag::checked(&asset.meshes[0]);
    let mut normals = std::collections::HashMap::new();
    for cluster in dag.cut_at(0.0) {
        for (position, normal) in cluster.positions.iter().zip(&cluster.normals) {
            assert_eq!(normals.entry(position.to_array().map(f32::to_bits)).or_insert(normal), &normal);
            assert!(normal.z > 0.5);
        }
    }
}

#[test]
fn only_missing_normals_are_made() {
    let mut mesh = sheet(1, 1, |uv| uv.extend(0.0));
    mesh.normals = vec![Vec3::X * 3.0, Vec3::ZERO, Vec3::X, Vec3::X];
    let cluster = baked(mesh).meshes[0].decode_page(0).unwrap().remove(0);
    let count = |normal: Vec3| cluster.normals.iter().filter(|&&other| other == normal).count();
    assert_eq!((count(Vec3::X), count(Vec3::Z)), (3, 1));
}

#[test]
fn a_faceted_mesh_gets_its_faces_own_normals() {
    let asset = baked(Mesh { is_faceted: true, ..without_uvs(terrain(20, 1)) });
    for cluster in Dag::checked(&asset.meshes[0]).cut_at(0.0) {
        for (triangle, [a, b, c]) in cluster.triangles.iter().zip(triangles(&[cluster])) {
            let face = (b - a).cross(c - a).normalize();
            assert!(triangle.iter().all(|&vertex| cluster.normals[vertex as usize].distance(face) < 0.002));
        }
    }
}

#[test]
fn a_uv_seam_survives() {
    let asset = baked(ball(60, 0.0));
    let dag = Dag::checked(&asset.meshes[0]);
    for cluster in every_cluster(&dag).filter(|cluster| Lod::of(cluster).error < 200.0) {
        for (position, uv) in cluster.positions.iter().zip(&cluster.uvs[0]) {
            let (around, (ring, height)) = (Vec2::from_angle(TAU * uv.x), (TAU / 2.0 * uv.y).sin_cos());
            let expected = Vec3::new(ring * around.x, height, ring * around.y).as_dvec3();
            let slide = dag.to_source(*position).distance(expected) / dag.mesh.scale;
            assert!(slide < 2.0 * f64::from(Lod::of(cluster).error) + 0.1, "{slide} at {:?}", Lod::of(cluster));
        }
        // A triangle that took UVs from both sides of the seam would span the texture. Those at the poles may.
        for triangle in &cluster.triangles {
            let [a, b, c] = triangle.map(|index| cluster.uvs[0][index as usize]);
            let (least, greatest) = (a.min(b).min(c), a.max(b).max(c));
            assert!(greatest.x - least.x < 0.5 || least.y < 0.1 || greatest.y > 0.9);
        }
    }
}

#[test]
fn a_material_border_on_a_flat_sheet_survives() {
    let mut mesh = without_uvs(sheet(80, 80, |uv| uv.extend(0.0) - Vec3::new(0.5, 0.5, 0.0)));
    let is_outside = |triangle: &[u32; 3]| mesh.positions[triangle[0] as usize].length() > 0.3;
    mesh.triangles.sort_by_key(is_outside);
    let (inside, all) = (mesh.triangles.partition_point(|triangle| !is_outside(triangle)), mesh.triangles.len());
    mesh.surfaces =
        vec![Surface { triangles: 0..inside, material: 0 }, Surface { triangles: inside..all, material: 1 }];
    let asset = try_bake(with_unlike_materials(mesh)).unwrap();
    let dag = Dag::checked(&asset.meshes[0]);
    for cluster in every_cluster(&dag) {
        let allowed = 1.5 * f64::from(Lod::of(cluster).error) * dag.mesh.scale + 1.5 / 80.0;
        let inwards = if cluster.record.material == 0 { -1.0 } else { 1.0 };
        for &position in &cluster.positions {
            let trespass = inwards * (0.3 - dag.to_source(position).length());
            assert!(trespass < allowed, "{trespass} over {allowed}");
        }
    }
    let drawn = triangles(&dag.cut_at(60.0)).len();
    assert!(drawn < 100, "{drawn}");
}

#[test]
fn detail_in_attributes_alone_counts_as_error() {
    let flat = without_uvs(sheet(40, 40, |uv| uv.extend(0.0)));
    let wave = |position: &Vec3| (20.0 * position.x).sin() * (20.0 * position.y).sin();
    let each = || flat.positions.iter();
    let painted = Mesh { colors: each().map(|at| [(127.0 + 127.0 * wave(at)) as u8; 4]).collect(), ..flat.clone() };
    let bumped = Mesh { normals: each().map(|at| Vec3::new(wave(at), 0.0, 1.0)).collect(), ..flat.clone() };
    let warped = Mesh { uvs: [vec![], each().map(|at| at.truncate() + 0.02 * wave(at)).collect()], ..flat.clone() };
    let drawn = |mesh| triangles(&Dag::checked(&baked(mesh).meshes[0]).cut_at(4.0)).len();
    assert!([painted, bumped, warped].map(drawn).iter().all(|&count| count > 200));
    assert!(drawn(sheet(40, 40, |uv| uv.extend(0.0))) <= 6);
}

/// A square with 50 ridges of 45 degrees along Y, turned by `turn`. Each flat flank has 80 triangles.
fn ridges(turn: Quat) -> Mesh {
    let place = |uv: Vec2| turn * uv.extend(0.01 * ((uv.x * 100.0).round() % 2.0));
    Mesh { is_faceted: true, ..without_uvs(sheet(100, 40, place)) }
}

#[test]
fn slanted_facets_lose_their_needless_triangles_first() {
    let asset = baked(moved(ridges(Quat::from_rotation_y(0.3)), |at| at + 8.0));
    let dag = Dag::checked(&asset.meshes[0]);
    for cluster in dag.cut_at(0.0) {
        let sharing = |&place: &Vec3| cluster.positions.iter().filter(|&&other| other == place).count();
        assert!(cluster.positions.iter().map(sharing).all(|flanks| flanks <= 2), "a flat flank has a seam");
    }
    // A tenth of a ridge's height.
    let left = asset.meshes[0].cut(0.001).unwrap().len();
    assert!(left < 3500, "{left} of 8000 triangles");
}

#[test]
fn faded_ridges_lean_across_themselves_and_keep_their_outline() {
    let turn = Quat::from_rotation_z(0.5) * Quat::from_rotation_x(-0.8);
    let asset = baked(ridges(turn));
    let dag = Dag::checked(&asset.meshes[0]);
    let coarse = dag.cut(|_, _| false);
    let leans: Vec<_> = coarse.iter().flat_map(|cluster| &cluster.leans).map(|&lean| turn.inverse() * lean).collect();
    let mean = leans.iter().map(|lean| lean.abs()).sum::<Vec3>() / leans.len() as f32;
    // All of their spread lies across them.
    assert!((0.9..1.05).contains(&mean.x) && mean.y.max(mean.z) < 0.1, "{mean}");

    for level in asset.meshes[0].levels() {
        let cut = asset.meshes[0].cut(level.error * 1.001).unwrap();
        let flat = |corner: DVec3| (turn.inverse() * corner.as_vec3()).truncate();
        let area: f32 = cut.iter().map(|it| it.map(flat)).map(|[a, b, c]| (b - a).perp_dot(c - a) / 2.0).sum();
        assert!(area > 0.97, "{level:?} covers {area}");
    }
}
