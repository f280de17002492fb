//! Builds the DAG: group a level's clusters, halve each group, split it into the next level's clusters, repeat.

use glam::Vec3A;
use half::f16;
use rayon::prelude::*;

use super::{
    Advance, BakeSettings,
    bounds::{Aabb, Sphere, half_above},
    distance,
    encode::encode,
    grid::Grid,
    group::{MAX_GROUP_CLUSTERS, partition},
    patch::{Meshlet, Patch},
    sharing::Sharing,
    simplify::simplify,
};
use crate::asset::{Level, MAX_CLUSTER_TRIANGLES, NO_GROUP, ROOT_PARENT_ERROR, fields::PackedCluster};

/// A level with no more triangles than this is the last.
const ROOT_TRIANGLES: usize = 6;
/// So is one whose successor would keep more than this share of its triangles.
const STUCK_SHARE: f64 = 0.95;

/// From this size down, levels differ so much that their errors add up, and faces can span empty space. So each
/// is also measured, both ways, against the first level that has at most [`YARDSTICK_TRIANGLES`].
const TAIL_TRIANGLES: usize = 128;
const YARDSTICK_TRIANGLES: usize = 768;

/// How far a group's simplified form strays from the source, and where. Both grow from child to parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lod {
    pub sphere: Sphere,
    /// The bits of a half.
    pub error: u16,
}

/// A cluster of the level that is being worked on.
pub(super) struct LiveCluster {
    pub meshlet: Meshlet,
    pub aabb: Aabb,
    pub lod: Lod,
    /// Indexes the groups in the order that they are made.
    pub source_group: u32,
}

/// A finished group.
pub(super) struct BuiltGroup {
    /// Zero at full detail.
    pub level: u32,
    pub lod: Lod,
    pub clusters: Vec<(PackedCluster, Aabb)>,
}

impl LiveCluster {
    fn new(meshlet: Meshlet, lod: Lod, source_group: u32) -> Self {
        Self { aabb: Aabb::of(meshlet.positions()), meshlet, lod, source_group }
    }
}

/// Returns every group, fine to coarse, and what each level holds.
pub(super) fn build(
    finest: Vec<Meshlet>,
    points: usize,
    grid: &Grid,
    settings: &BakeSettings,
    advance: Advance,
) -> (Vec<BuiltGroup>, Vec<Level>) {
    let at_full_detail = |meshlet: Meshlet| {
        let lod = Lod { sphere: Sphere::around(meshlet.positions()), error: 0 };
        LiveCluster::new(meshlet, lod, NO_GROUP)
    };
    let mut clusters: Vec<_> = finest.into_par_iter().map(at_full_detail).collect();
    let sharing = Sharing::new(points);
    let (mut groups, mut levels, mut yardstick) = (Vec::new(), Vec::new(), Vec::new());
    loop {
        let triangles = triangle_count(&clusters);
        let error = clusters.iter().map(|cluster| cluster.lod.error).max().unwrap_or(0);
        let level = levels.len() as u32;
        levels.push(Level {
            triangles: triangles as u64,
            clusters: clusters.len() as u64,
            error: f16::from_bits(error).to_f64() * grid.scale,
        });

        if yardstick.is_empty() && triangles <= YARDSTICK_TRIANGLES {
            yardstick.extend(clusters.iter().flat_map(|cluster| cluster.meshlet.corners()));
        }
        let is_tail = triangles <= TAIL_TRIANGLES && clusters.len() <= MAX_GROUP_CLUSTERS;

        let first = groups.len();
        let finish = |(index, members): (usize, Vec<LiveCluster>)| {
            let (lod, coarser) = halve(&members, is_tail.then_some(&yardstick), &sharing, grid, settings);
            let coarser = coarser.into_iter().map(|meshlet| LiveCluster::new(meshlet, lod, (first + index) as u32));
            let clusters = members.iter().map(|cluster| (encode(cluster, grid), cluster.aabb)).collect();
            advance(triangle_count(&members));
            (BuiltGroup { level, lod, clusters }, coarser.collect())
        };
        let (finished, coarser): (Vec<_>, Vec<Vec<_>>) =
            form_groups(clusters, &sharing).into_par_iter().enumerate().with_max_len(1).map(finish).unzip();
        groups.extend(finished);
        clusters = coarser.into_iter().flatten().collect();
        if triangles <= ROOT_TRIANGLES || triangle_count(&clusters) as f64 > STUCK_SHARE * triangles as f64 {
            groups[first..].iter_mut().for_each(|root| root.lod.error = ROOT_PARENT_ERROR);
            return (groups, levels);
        }
    }
}

fn triangle_count(clusters: &[LiveCluster]) -> usize {
    clusters.iter().map(|cluster| cluster.meshlet.triangles.len()).sum()
}

/// Sorts the clusters into groups, and locks the points that those share.
fn form_groups(clusters: Vec<LiveCluster>, sharing: &Sharing) -> Vec<Vec<LiveCluster>> {
    let boxes: Vec<_> = clusters.iter().map(|cluster| cluster.aabb).collect();
    let group_of = partition(&boxes, sharing.neighbours(&clusters));
    sharing.lock_borders(&clusters, &group_of);
    let mut groups = Vec::new();
    groups.resize_with(group_of.iter().max().map_or(0, |&last| last as usize + 1), || {
        Vec::with_capacity(MAX_GROUP_CLUSTERS)
    });
    clusters.into_iter().zip(group_of).for_each(|(cluster, group)| groups[group as usize].push(cluster));
    groups
}

/// The coarser clusters that stand for a group.
fn halve(
    members: &[LiveCluster],
    yardstick: Option<&[[Vec3A; 3]]>,
    sharing: &Sharing,
    grid: &Grid,
    settings: &BakeSettings,
) -> (Lod, Vec<Meshlet>) {
    let mut patch = Patch::join(members.iter().map(|cluster| &cluster.meshlet));
    // Whole clusters, where there are enough for that to be about half.
    let (half, whole) = (patch.triangles.len().div_ceil(2), MAX_CLUSTER_TRIANGLES);
    let target = if half > 3 * whole / 4 { (half + whole / 2) / whole * whole } else { half };
    let mut error = simplify(&mut patch, target, |point| sharing.is_locked(point), grid, settings);
    let coarser = patch.split();
    if let Some(yardstick) = yardstick {
        error = distance::between(yardstick, &coarser.iter().flat_map(Meshlet::corners).collect::<Vec<_>>(), error);
    }

    let mut spheres: Vec<_> = members.iter().map(|cluster| cluster.lod.sphere).collect();
    spheres.dedup();
    let inherited = members.iter().map(|cluster| cluster.lod.error).max().unwrap_or(0);
    let error = half_above(error).max(inherited + 1).max(f16::MIN_POSITIVE.to_bits());
    (Lod { sphere: Sphere::enclosing(&spheres), error }, coarser)
}
