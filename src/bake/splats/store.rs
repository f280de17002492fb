//! Keeps the shards of a mesh from level to level.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    cloud::{Cloud, ERROR_A_CELL, HAZE_ERROR_A_CELL},
    exposure, gather, haze, overlap, overlay,
    shard_list::ShardList,
};
use crate::bake::{bvh::Bvh, context::MeshContext};

/// All of one mesh's.
#[derive(Default)]
pub(in crate::bake) struct Shards {
    pub(super) all: ShardList,
    bvh: Option<Bvh>,
}

impl Shards {
    /// Takes over a level's new shards, gives its clouds their splats, and corrects those for how the shards hide one
    /// another. That depends on the shards of the neighbouring groups too.
    pub fn finish_level(&mut self, mut clouds: Vec<&mut Cloud>, context: &MeshContext) {
        let mut arrivals = Vec::new();
        for cloud in clouds.iter_mut().filter(|cloud| !cloud.new_shards.shards().is_empty()) {
            let range = self.all.append(std::mem::take(&mut cloud.new_shards));
            cloud.shards.push(range.clone());
            arrivals.push((range, cloud.cell));
            self.bvh = None;
        }
        if clouds.is_empty() {
            return;
        }
        let all = self.all.shards_mut();
        let bvh = &*self.bvh.get_or_insert_with(|| Bvh::new(all.len(), |index| all[index as usize].positions()));
        let measure = |(range, cell): &(Range<usize>, f32)| exposure::measure(&all[range.clone()], all, bvh, *cell);
        let measured: Vec<_> = arrivals.par_iter().map(measure).collect();
        for ((range, _), exposures) in arrivals.into_iter().zip(measured) {
            all[range].iter_mut().zip(exposures.unwrap_or_default()).for_each(|(shard, it)| shard.exposure = it);
        }
        clouds.par_iter_mut().with_max_len(1).for_each(|cloud| {
            gather::fill(cloud, &self.all, context);
            overlap::correct(cloud, self.all.shards(), bvh);
            overlay::correct(cloud, self.all.shards(), bvh, &context.palette);
        });
        let look_alike = haze::look_alike(clouds.iter().flat_map(|cloud| &cloud.balls), &context.palette);
        clouds.into_par_iter().with_max_len(1).for_each(|cloud| {
            let is_haze = look_alike && haze::is_haze(cloud, self.all.shards(), bvh);
            let error_a_cell = if is_haze { HAZE_ERROR_A_CELL } else { ERROR_A_CELL };
            cloud.error = cloud.error.max(error_a_cell * cloud.cell + cloud.posed_error());
        });
    }
}
