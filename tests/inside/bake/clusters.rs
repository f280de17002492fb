//! Clusters are full and round, and keep to what hangs together.

use std::collections::BTreeSet;

use vkgrit::{
    asset::DecodedCluster,
    glam::{Vec2, Vec3},
    import::Mesh,
};

use super::{dag::Dag, shapes::*};

fn with_full_detail<T>(source: Mesh, look: impl FnOnce(&[&DecodedCluster]) -> T) -> T {
    look(&Dag::checked(&baked(source).meshes[0]).cut_at(0.0))
}

fn vertices_a_triangle(clusters: &[&DecodedCluster]) -> f32 {
    let sum = |count: fn(&DecodedCluster) -> usize| clusters.iter().map(|it| count(it)).sum::<usize>() as f32;
    sum(|it| it.positions.len()) / sum(|it| it.triangles.len())
}

#[test]
fn a_surface_is_cut_into_round_clusters_however_its_triangles_are_ordered_and_wound() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut source = without_uvs(terrain(random.u32(40..80), seed));
        random.shuffle(&mut source.triangles);
        source.triangles.iter_mut().filter(|_| random.u8(..4) < seed as u8).for_each(|triangle| triangle.reverse());
        source.normals = vec![Vec3::Y; source.positions.len()];
        let least = source.triangles.len().div_ceil(128);
        with_full_detail(source, |clusters| {
            assert!(clusters.len() <= least + least / 25, "{} clusters for {least}", clusters.len());
            // A square of 8 by 8 quads has 0.63, and a band that is two wide has 0.77.
            assert!(vertices_a_triangle(clusters) < 0.67, "{}", vertices_a_triangle(clusters));
        });
    }
}

#[test]
fn most_triangles_follow_a_neighbour() {
    with_full_detail(without_uvs(ball(40, 0.1)), |clusters| {
        let pairs = || clusters.iter().flat_map(|cluster| cluster.triangles.windows(2));
        let neighbours = pairs().filter(|pair| pair[1][..2].iter().all(|index| pair[0].contains(index))).count();
        assert!(4 * neighbours > 3 * pairs().count(), "{neighbours} of {}", pairs().count());
    });
}

#[test]
fn a_cluster_keeps_to_its_sheet_though_another_is_near() {
    let page = |height: f32| without_uvs(sheet(48, 48, move |uv| uv.extend(height)));
    with_full_detail(joined([page(-0.002), page(0.002)]), |clusters| {
        let sides = |cluster: &DecodedCluster| cluster.positions.iter().map(|at| at.z > 0.0).collect::<BTreeSet<_>>();
        let mixed = clusters.iter().filter(|cluster| sides(cluster).len() > 1).count();
        assert!(10 * mixed < clusters.len(), "{mixed} of {}", clusters.len());
    });
}

#[test]
fn a_cluster_follows_a_face_before_it_crosses_a_crease() {
    // Each face is a band of 64 by 2 quads, which alone would have 0.77 vertices a triangle.
    let fold = |uv: Vec2| uv.extend(((20.0 * uv.y).fract() - 0.5).abs() / 20.0);
    let folded = Mesh { is_faceted: true, ..without_uvs(sheet(64, 80, fold)) };
    with_full_detail(folded, |clusters| {
        assert!(vertices_a_triangle(clusters) < 0.8, "{}", vertices_a_triangle(clusters));
    });
}

#[test]
fn a_cluster_of_leaves_holds_those_that_are_nearest() {
    with_full_detail(leaves(4000, 1), |clusters| {
        let diagonal = |points: &mut dyn Iterator<Item = &Vec3>| {
            let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
            min.distance(max)
        };
        let whole = diagonal(&mut clusters.iter().flat_map(|cluster| &cluster.positions));
        let mean = clusters.iter().map(|it| diagonal(&mut it.positions.iter())).sum::<f32>() / clusters.len() as f32;
        // That of equal cubes which would fill the same box.
        let ideal = whole / (clusters.len() as f32).cbrt();
        assert!(mean < 2.0 * ideal, "{mean} for {ideal}");
    });
}
