//! Gathers a group's shards on a grid, into a ball for each cell and paint.

use std::{f32::consts::SQRT_2, ops::Range};

use glam::IVec3;

use super::{
    binning::{Binning, CELL_BITS, Face, PIECE_SHARE},
    cell::Cell,
    cloud::{Ball, Cloud},
    footing::{Footing, Surveyor},
    occupancy::{Home, Occupancy},
    shard::{Dissolved, Paint, Shard, Support, piece_count},
    shard_list::ShardList,
    store::Shards,
    tent::Mass,
};
use crate::{
    asset::MAX_CLUSTER_VERTICES,
    bake::{
        bounds::{Aabb, split_longest_side},
        context::MeshContext,
        patch::Patch,
    },
};

/// Pieces of this share of a cell would beat against the grid, but will do for counting cells.
const COUNTING_PIECE_SHARE: f32 = 0.5;
/// A smaller radius would not be a normal half.
const LEAST_CELL: f32 = 1e-4;
/// With more pieces than this for each splat that is wanted, there are taken to be too many cells.
const MOST_PIECES_A_SPLAT: f32 = 48.0;

pub(in crate::bake) struct Gatherer<'a> {
    store: &'a [Shard],
    ranges: Vec<Range<usize>>,
    next_cell: f32,
    /// Round the old shards, and round those and the patch.
    old_extent: Aabb,
    extent: Aabb,
}

impl<'a> Gatherer<'a> {
    pub fn new(clouds: Vec<Cloud>, patch: &Patch, shards: &'a Shards) -> Self {
        let old_extent = clouds.iter().map(|cloud| cloud.extent).fold(Aabb::EMPTY, Aabb::union);
        let cells = || clouds.iter().map(|cloud| cloud.cell);
        Self {
            store: shards.all.shards(),
            next_cell: cells().fold(SQRT_2 * cells().fold(f32::INFINITY, f32::min), f32::max),
            old_extent,
            extent: old_extent.union(Aabb::of(patch.vertices.iter().map(|vertex| vertex.position))),
            ranges: clouds.into_iter().flat_map(|cloud| cloud.shards).collect(),
        }
    }

    /// The least that is coarser than one of the clouds that it was given, and finer than none.
    pub fn next_cell(&self) -> f32 {
        self.next_cell
    }

    /// The nearest size of cell that makes sense. The greatest holds the whole group.
    pub fn limit(&self, cell: f32) -> f32 {
        let whole = 1.01 * self.extent.size().length();
        cell.min(whole).max(whole / (1 << CELL_BITS) as f32).max(LEAST_CELL)
    }

    fn old_shards(&self) -> impl Iterator<Item = &Shard> + Clone {
        self.ranges.iter().flat_map(|range| &self.store[range.clone()])
    }

    /// How many splats there would be with these triangles too, unless that is far more than `wanted`. It is an
    /// estimate: the pieces are coarse, and no support or mask has cut those triangles yet.
    pub fn count(&self, triangles: &[Dissolved], cell: f32, wanted: usize, context: &MeshContext) -> Option<usize> {
        let new = triangles.iter().map(|it| Face {
            corners: it.corners.map(|vertex| vertex.position.into()),
            paint: Paint::of(it, &context.palette),
            footing: Footing::default(),
            leader: context.skin.as_ref().map_or(0, |skin| skin.get(it.corners[0].point).leader()),
        });
        let more_pieces: f32 =
            new.clone().map(|face| piece_count(face.corners, COUNTING_PIECE_SHARE * cell) - 1.0).sum();
        if more_pieces > MOST_PIECES_A_SPLAT * wanted as f32 {
            return None;
        }
        let faces = self.old_shards().map(Face::from).chain(new);
        let binning = Binning::new(faces.clone(), cell);
        Some(Occupancy::new(faces.map(|face| (face, face.area())), &binning, COUNTING_PIECE_SHARE).hosts.len())
    }

    /// There is no cloud if nothing has dissolved. It is [filled](fill) once the whole level's shards are known.
    pub fn gather(self, triangles: Vec<Dissolved>, cell: f32, context: &MeshContext) -> Option<Cloud> {
        let skin = context.skin.as_ref();
        let (mut new_shards, mut pieces) = (ShardList::with_capacity(triangles.len()), Vec::new());
        for triangle in &triangles {
            add_shards(triangle, cell, context, &mut pieces);
            pieces.drain(..).for_each(|shard| new_shards.push(shard, triangle, skin));
        }
        // Even a group that is all clear must leave something, which takes its place in the next level.
        let has_area = |shard: &Shard| shard.area().is_normal();
        if !self.old_shards().chain(new_shards.shards()).any(has_area) {
            let triangle = triangles.first()?;
            let trace = Some(Shard::trace(triangle, PIECE_SHARE * cell, &context.palette)).filter(has_area)?;
            new_shards.push(trace, triangle, skin);
        }
        let extent = self.old_extent.union(Aabb::of(new_shards.shards().iter().flat_map(|shard| shard.corners)));
        Some(Cloud { balls: Vec::new(), error: 0.0, cell, shards: self.ranges, new_shards, extent })
    }
}

/// Gives a cloud its balls, once the `store` has all of its shards.
pub(super) fn fill(cloud: &mut Cloud, store: &ShardList, context: &MeshContext) {
    let shards = cloud.shards.iter().cloned().flatten().map(|index| store.get(index));
    let binning = Binning::new(shards.clone().map(|(shard, _)| Face::from(shard)), cloud.cell);
    let shards = shards.filter(|(shard, _)| shard.area().is_normal());
    let occupancy =
        Occupancy::new(shards.clone().map(|(shard, _)| (shard.into(), shard.area())), &binning, PIECE_SHARE);
    let mut cells: Vec<_> = occupancy.hosts.iter().copied().map(Cell::new).collect();
    for (shard, following) in shards {
        let (normal, area) = (shard.normal(), shard.area());
        binning.deal(shard.into(), PIECE_SHARE, |bin, place, share| {
            let Home { host, step } = occupancy.home_of(bin).expect("the same pieces were dealt before");
            cells[host].add(shard, normal, place + step.as_vec3a(), area * share);
            if let Some(following) = following {
                cells[host].add_following(following, area * share);
            }
        });
    }

    let mut masses = vec![Mass::default(); cells.len()];
    for cell in &cells {
        let beside = |step| {
            let home = occupancy.home_of(cell.footprint.bin.beside(step))?;
            (home.step == IVec3::ZERO).then_some(home.host)
        };
        cell.tent.hand_out(|step| beside(step).filter(|&other| cells[other].can_speak_for(cell)), &mut masses);
    }

    let radius = cloud.radius();
    cloud.balls =
        cells.into_iter().zip(masses).map(|(it, mass)| it.into_ball(mass, &binning, radius, context)).collect();
    cloud.balls.sort_by_key(|ball| ball.material);
    cloud.balls.chunk_by_mut(|a, b| a.material == b.material).for_each(sort_into_clusters);
}

fn add_shards(triangle: &Dissolved, cell: f32, context: &MeshContext, shards: &mut Vec<Shard>) {
    let first = shards.len();
    Shard::split(triangle, cell, context, shards);
    if let (Some(supports), Support::Nothing) = (&context.supports, triangle.support) {
        let island_area = context.island_areas[triangle.corners[0].point as usize];
        let surveyor = Surveyor { supports, island_area, cell };
        shards.split_off(first).into_iter().for_each(|shard| surveyor.cut(shard, shards));
    }
}

fn sort_into_clusters(balls: &mut [Ball]) {
    if balls.len() > MAX_CLUSTER_VERTICES {
        let half = balls.len().div_ceil(MAX_CLUSTER_VERTICES) / 2 * MAX_CLUSTER_VERTICES;
        split_longest_side(balls, half, |ball| ball.center);
        let (low, high) = balls.split_at_mut(half);
        sort_into_clusters(low);
        sort_into_clusters(high);
    }
}
