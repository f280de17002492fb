//! Shards, with what each follows if their mesh is skinned.

use std::ops::Range;

use super::{
    shard::{Dissolved, Shard},
    weights::Following,
};
use crate::bake::skin::Skinning;

/// What they follow is kept apart, so that the many shards of a rigid mesh spend no memory on it.
#[derive(Default)]
pub(super) struct ShardList {
    shards: Vec<Shard>,
    /// One for each shard, or none at all.
    followings: Vec<Following>,
}

impl ShardList {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { shards: Vec::with_capacity(capacity), followings: Vec::new() }
    }

    /// Adds a shard that was cut from this triangle.
    pub fn push(&mut self, mut shard: Shard, triangle: &Dissolved, skin: Option<&Skinning>) {
        if let Some(skin) = skin {
            let following = Following::of_shard(&shard, triangle, skin);
            shard.leader = following.weights.leader();
            self.followings.push(following);
        }
        self.shards.push(shard);
    }

    /// Returns where they are now.
    pub fn append(&mut self, other: Self) -> Range<usize> {
        let first = self.shards.len();
        self.shards.extend(other.shards);
        self.followings.extend(other.followings);
        first..self.shards.len()
    }

    pub fn shards(&self) -> &[Shard] {
        &self.shards
    }

    pub fn shards_mut(&mut self) -> &mut [Shard] {
        &mut self.shards
    }

    pub fn get(&self, index: usize) -> (&Shard, Option<Following>) {
        (&self.shards[index], self.followings.get(index).copied())
    }
}
