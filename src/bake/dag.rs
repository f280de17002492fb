//! Builds the DAG: group a level's clusters, halve each group, split it into the next level's clusters, repeat.

use half::f16;
use rayon::prelude::*;

use super::{
    bounds::{Aabb, Sphere, half_above},
    context::{Advance, MeshContext, Rung},
    encode,
    group::{MAX_GROUP_CLUSTERS, partition},
    halve::{Halved, halve},
    keeper::{Encoded, Keeper, KeptMeshlet},
    lineage::{Lineage, LiveCluster, Lod},
    patch::{Meshlet, Patch},
    simplify::Effort,
    source_shape::SourceShape,
    splats::{Cloud, Shards},
    stated::{self, Inherited, Stated},
    tiling::Tiling,
};
use crate::{
    Result,
    asset::{LOCAL_RADIUS, Level, NO_GROUP, ROOT_PARENT_ERROR},
};

/// A level with no more triangles and splats than this is the last.
const ROOT_PRIMITIVES: usize = 6;
/// So is a level of a tile that has no more than this, if it is a *block*: it lies within this distance of the
/// source, and the next would stray this many times as far. Bricks with any fewer faces would not close their wall.
const BLOCK_TRIANGLES: u64 = 48;
const BLOCK_DISTANCE: f32 = 0.04 * LOCAL_RADIUS;
const BLOCK_DISTANCE_JUMP: f32 = 3.0;
/// A tile whose area is at most this share of its length squared is a bar. A row of those shows by their width, which
/// a few triangles do not keep from every side. So it is a block with this many already.
const BAR_AREA_SHARE: f32 = 0.1;
const BAR_TRIANGLES: u64 = 192;
/// A level that keeps more than this share of the triangles, and of the clusters, is stuck.
const STUCK_SHARE: f64 = 0.9;

/// From this size down, a level is in the [tail](Rung::is_tail).
const TAIL_TRIANGLES: usize = 256;

/// A finished group.
pub(super) struct BuiltGroup<Clusters> {
    /// Zero at full detail.
    pub level: u32,
    pub lod: Lod,
    pub clusters: Clusters,
}

/// Every group, fine to coarse, and what each level holds.
pub(super) type BuiltDag<Clusters> = (Vec<BuiltGroup<Clusters>>, Vec<Level>);

/// A level, or a group of it.
struct Members<Kept = Meshlet> {
    clusters: Vec<LiveCluster<Kept>>,
    clouds: Vec<(Cloud, Lineage)>,
}

/// What stands for a group in the next level, beside its meshlets.
struct Coarser {
    /// For each of those.
    boxes: Vec<Aabb>,
    cloud: Option<Cloud>,
    /// It has no group yet, and its error leaves out the cloud's.
    lineage: Lineage,
    /// The shape of the group itself, if it was full detail.
    part: Option<SourceShape>,
}

/// Of the `context`, only the keeper needs what it knows of each point.
pub(super) fn build<K: Keeper>(
    finest: Vec<LiveCluster<K::Meshlet>>,
    keeper: &K,
    context: &MeshContext,
    advance: Advance,
) -> Result<BuiltDag<K::Finished>> {
    let mut members = Members { clusters: finest, clouds: Vec::new() };
    let mut groups = Vec::new();
    let mut levels = Vec::new();
    let mut shards = Shards::default();
    let mut source = None;
    let mut effort = Effort::Usual;
    loop {
        let level = members.describe(context.grid.scale);
        let primitives = members.primitives();
        let depth = levels.len() as u32;
        let is_tail = primitives <= TAIL_TRIANGLES;
        let distance = members.greatest(|lineage| lineage.distance);
        levels.push(level);

        let (level_groups, borders) = members.into_groups(keeper)?;
        let finish = |group: Members<K::Meshlet>| {
            let primitives = group.primitives();
            let (kept, rest): (Vec<_>, Vec<_>) =
                group.clusters.into_iter().map(|it| (it.meshlet, (it.aabb, it.lineage))).unzip();
            let work = |meshlets: Vec<Meshlet>, context: &MeshContext| {
                // Until all of full detail has been through here, a group knows only its own part of the source.
                let part = source.is_none().then(|| SourceShape::of(&meshlets, keeper.shape_file())).transpose()?;
                let source = source.as_ref().or(part.as_ref()).expect("it has one of them");
                let cluster = |(meshlet, (aabb, lineage))| LiveCluster { meshlet, aabb, lineage };
                let group =
                    Members { clusters: meshlets.into_iter().zip(rest).map(cluster).collect(), clouds: group.clouds };
                let clusters = group.encode(context);
                let (meshlets, coarser) = group.coarsen(Rung { depth, is_tail, source }, &shards, effort, context);
                Ok((clusters, meshlets, Coarser { part, ..coarser }))
            };
            keeper.work_on(&borders, kept, work).inspect(|_| advance(primitives))
        };
        let mut made = level_groups.into_par_iter().with_max_len(1).map(finish).collect::<Result<Vec<_>>>()?;
        shards.finish_level(made.iter_mut().filter_map(|(_, _, it)| it.cloud.as_mut()).collect(), context);

        let source = match source {
            Some(ref mut whole) => whole,
            None => source.insert(SourceShape::joined(made.iter_mut().filter_map(|(_, _, it)| it.part.take()))?),
        };
        source.check()?;

        let first = groups.len();
        members = Members { clusters: Vec::new(), clouds: Vec::new() };
        for (clusters, meshlets, Coarser { boxes, cloud, mut lineage, .. }) in made {
            lineage.source_group = groups.len() as u32;
            lineage.lod.error = lineage.lod.error.max(half_above(cloud.as_ref().map_or(0.0, |cloud| cloud.error)));
            groups.push(BuiltGroup { level: depth, lod: lineage.lod, clusters });
            members.clusters.extend(meshlets.into_iter().zip(boxes).map(|(meshlet, aabb)| LiveCluster {
                meshlet,
                aabb,
                lineage,
            }));
            members.clouds.extend(cloud.map(|cloud| (cloud, lineage)));
        }

        let is_stuck = members.primitives() as f64 > STUCK_SHARE * primitives as f64
            && members.cluster_count() as f64 > STUCK_SHARE * level.clusters as f64;
        let is_block =
            context.tiling != Tiling::Apart && is_tail && is_block(&level, distance, &members, source, context);
        if primitives <= ROOT_PRIMITIVES
            || is_block
            || members.primitives() == 0
            || (is_stuck && effort == Effort::LastResort)
        {
            groups[first..].iter_mut().for_each(|root| root.lod.error = ROOT_PARENT_ERROR);
            return Ok((groups, levels));
        }
        effort = if is_stuck { Effort::LastResort } else { Effort::Usual };
    }
}

/// Whether a level that lies `distance` from the source is a block, given the `next` one.
fn is_block(
    level: &Level,
    distance: f32,
    next: &Members<impl KeptMeshlet>,
    source: &SourceShape,
    context: &MeshContext,
) -> bool {
    if level.splats > 0 || distance >= BLOCK_DISTANCE {
        return false;
    }
    let allowed = BLOCK_DISTANCE_JUMP * (distance + context.grid.rounding());
    let would_lose_shape = next.splats() > 0 || next.greatest(|lineage| lineage.distance) > allowed;
    let is_bar = context.tiling == Tiling::Row
        && level.triangles <= BAR_TRIANGLES
        && next.splats() == 0
        && source.area() < BAR_AREA_SHARE * (2.0 * LOCAL_RADIUS).powi(2);
    is_bar || (level.triangles <= BLOCK_TRIANGLES && would_lose_shape)
}

impl<Kept> Members<Kept> {
    fn lineages(&self) -> impl Iterator<Item = &Lineage> {
        self.clusters.iter().map(|cluster| &cluster.lineage).chain(self.clouds.iter().map(|(_, lineage)| lineage))
    }

    fn greatest(&self, value: impl Fn(&Lineage) -> f32) -> f32 {
        self.lineages().map(value).fold(0.0, f32::max)
    }
}

impl<Kept: KeptMeshlet> Members<Kept> {
    fn splats(&self) -> usize {
        self.clouds.iter().map(|(cloud, _)| cloud.balls.len()).sum()
    }

    fn primitives(&self) -> usize {
        self.clusters.iter().map(|cluster| cluster.meshlet.triangle_count()).sum::<usize>() + self.splats()
    }

    /// For each member, how many clusters it is.
    fn sizes(&self) -> impl Iterator<Item = usize> {
        self.clusters.iter().map(|_| 1).chain(self.clouds.iter().map(|(cloud, _)| cloud.clusters().count()))
    }

    fn cluster_count(&self) -> usize {
        self.sizes().sum()
    }

    fn describe(&self, scale: f64) -> Level {
        Level {
            triangles: self.primitives() as u64,
            splats: self.splats() as u64,
            clusters: self.cluster_count() as u64,
            error: f64::from(self.greatest(|lineage| f16::from_bits(lineage.lod.error).to_f32())) * scale,
        }
    }

    /// Sorts a level into groups, and locks the points that those share.
    fn into_groups<K: Keeper<Meshlet = Kept>>(self, keeper: &K) -> Result<(Vec<Self>, K::Level)> {
        let cloud_boxes = self.clouds.iter().map(|(cloud, _)| cloud.aabb());
        let boxes: Vec<_> = self.clusters.iter().map(|cluster| cluster.aabb).chain(cloud_boxes).collect();
        let mut neighbours = keeper.neighbours(&self.clusters)?;
        neighbours.resize(boxes.len(), Vec::new());
        let group_of = partition(&boxes, &self.sizes().collect::<Vec<_>>(), neighbours);
        let borders = keeper.lock_borders(&self.clusters, &group_of)?;

        let mut groups = Vec::new();
        let count = group_of.iter().max().map_or(0, |&last| last as usize + 1);
        groups.resize_with(count, || Self { clusters: Vec::with_capacity(MAX_GROUP_CLUSTERS), clouds: Vec::new() });
        let (of_clusters, of_clouds) = group_of.split_at(self.clusters.len());
        self.clusters.into_iter().zip(of_clusters).for_each(|(it, &group)| groups[group as usize].clusters.push(it));
        self.clouds.into_iter().zip(of_clouds).for_each(|(it, &group)| groups[group as usize].clouds.push(it));
        Ok((groups, borders))
    }
}

impl Members {
    fn encode(&self, context: &MeshContext) -> Encoded {
        let triangles =
            self.clusters.iter().map(|it| (encode::triangles(&it.meshlet, it.aabb, it.lineage, context), it.aabb));
        let splats = self.clouds.iter().flat_map(|(cloud, lineage)| {
            cloud.clusters().map(|balls| encode::splats(balls, cloud.radius(), *lineage, context.grid))
        });
        triangles.chain(splats).collect()
    }

    fn coarsen(self, rung: Rung, shards: &Shards, effort: Effort, context: &MeshContext) -> (Vec<Meshlet>, Coarser) {
        let mut spheres: Vec<_> = self.lineages().map(|lineage| Sphere::from(lineage.lod.sphere)).collect();
        spheres.dedup();
        let inherited = Inherited {
            error: self.lineages().map(|lineage| lineage.lod.error).max().unwrap_or(0),
            border_drift: self.greatest(|lineage| lineage.border_drift),
        };

        let is_source = rung.depth == 0;
        let meshlets = self.clusters.into_iter().map(|cluster| cluster.meshlet).collect();
        let patch = Patch::join(meshlets, |vertex| if is_source { context.palette.coarsen(vertex) } else { vertex });
        let clouds = self.clouds.into_iter().map(|(cloud, _)| cloud).collect();
        let inherited_error = f16::from_bits(inherited.error).to_f32();
        let Halved { patch, cloud, errors } = halve(patch, clouds, rung, inherited_error, shards, effort, context);
        let adjacency = patch.adjacency();
        let Stated { error, distance, border_drift } =
            stated::error(&patch, &adjacency, errors, inherited, rung, context);
        let mut lod = Lod { sphere: Sphere::enclosing(&spheres).into(), error };
        // Balls reach past any vertex, and a pose takes a group out of its core.
        if cloud.is_none() && context.skin.is_none() {
            lod = lod.with_core_round(patch.vertices.iter().map(|vertex| vertex.position), inherited.error);
        }
        let meshlets = patch.split(&adjacency);
        let boxes = meshlets.iter().map(|meshlet| Aabb::of(meshlet.positions())).collect();
        let lineage = Lineage { lod, source_group: NO_GROUP, distance, border_drift };
        (meshlets, Coarser { boxes, cloud, lineage, part: None })
    }
}
