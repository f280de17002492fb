//! Partitions a level's clusters into groups: the smallest group joins its best neighbour, until none can.
//!
//! Neighbours that share many points are preferred. The borders that the last level had to keep are the
//! densest, so they end up inside groups and are simplified next.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::bounds::{Aabb, morton_code};

/// No group has more clusters.
pub(super) const MAX_GROUP_CLUSTERS: usize = 32;
/// A group with this many clusters looks for no more.
const ENOUGH_CLUSTERS: usize = 20;

#[derive(Clone)]
struct Growing {
    size: usize,
    aabb: Aabb,
    /// Other groups, which may since have joined yet others, and the points shared with each: none if only near.
    links: Vec<(u32, u32)>,
}

/// Returns each cluster's group, numbered from zero, given its box and the clusters that it touches. Several that
/// must stay together come as one, with their number as its size.
pub(super) fn partition(boxes: &[Aabb], sizes: &[usize], mut neighbours: Vec<Vec<(u32, u32)>>) -> Vec<u32> {
    if sizes.iter().sum::<usize>() <= MAX_GROUP_CLUSTERS {
        return vec![0; boxes.len()];
    }
    link_near(boxes, &mut neighbours);
    let mut groups: Vec<_> =
        boxes.iter().zip(sizes).zip(neighbours).map(|((&aabb, &size), links)| Growing { size, aabb, links }).collect();
    let mut leaders: Vec<u32> = (0..groups.len() as u32).collect();
    let mut by_size: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
    sizes.iter().zip(0..).for_each(|(&size, group)| by_size.entry(size).or_default().push(group));
    // A group that grows goes to a later list, so each is whole by its turn.
    while let Some((size, mut waiting)) = by_size.pop_first() {
        waiting.sort_unstable();
        for index in waiting {
            if groups[index as usize].size == size
                && let Some(grown) = grow(index, &mut groups, &mut leaders)
                && grown < ENOUGH_CLUSTERS
            {
                by_size.entry(grown).or_default().push(index);
            }
        }
    }
    let mut count = 0;
    let number = |group: &Growing| {
        let own = count;
        count += u32::from(group.size > 0);
        own
    };
    let numbers: Vec<u32> = groups.iter().map(number).collect();
    (0..boxes.len() as u32).map(|cluster| numbers[leader(&mut leaders, cluster) as usize]).collect()
}

/// Lets a group absorb its best partner, if it has one, and returns its new size.
fn grow(index: u32, groups: &mut [Growing], leaders: &mut [u32]) -> Option<usize> {
    refresh_links(&mut groups[index as usize].links, index, leaders);
    let other = best_partner(&groups[index as usize], groups)?;
    let absorbed = Growing { size: 0, aabb: Aabb::EMPTY, links: Vec::new() };
    let absorbed = std::mem::replace(&mut groups[other as usize], absorbed);
    leaders[other as usize] = index;
    let group = &mut groups[index as usize];
    group.size += absorbed.size;
    group.aabb = group.aabb.union(absorbed.aabb);
    group.links.extend(absorbed.links);
    Some(group.size)
}

/// Links each cluster to those beside it along a space-filling curve, so that islands find company.
fn link_near(boxes: &[Aabb], links: &mut [Vec<(u32, u32)>]) {
    let mut order: Vec<_> = boxes.par_iter().map(|aabb| morton_code(aabb.center())).enumerate().collect();
    order.par_sort_unstable_by_key(|&(index, code)| (code, index));
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &(index, _))| places[index] = place);
    links.par_iter_mut().zip(places).with_min_len(1024).for_each(|(links, place)| {
        let beside = [place.checked_sub(1), Some(place + 1)].into_iter().filter_map(|place| order.get(place?));
        links.extend(beside.map(|&(other, _)| (other as u32, 0)));
    });
}

fn leader(leaders: &mut [u32], mut group: u32) -> u32 {
    while leaders[group as usize] != group {
        leaders[group as usize] = leaders[leaders[group as usize] as usize];
        group = leaders[group as usize];
    }
    group
}

/// Leaves one link to each other group that still exists.
fn refresh_links(links: &mut Vec<(u32, u32)>, own: u32, leaders: &mut [u32]) {
    links.retain_mut(|(other, _)| {
        *other = leader(leaders, *other);
        *other != own
    });
    links.sort_unstable_by_key(|&(other, _)| other);
    links.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        kept.1 += if same { next.1 } else { 0 };
        same
    });
}

fn best_partner(group: &Growing, groups: &[Growing]) -> Option<u32> {
    let is_island = group.links.iter().all(|&(_, shared)| shared == 0);
    let diagonal = |aabb: Aabb| aabb.size().length();
    let score = |&(index, shared): &(u32, u32)| {
        let other = &groups[index as usize];
        let joint = diagonal(group.aabb.union(other.aabb));
        let is_near = joint <= diagonal(group.aabb) + diagonal(other.aabb);
        if group.size + other.size > MAX_GROUP_CLUSTERS || (shared == 0 && !is_island && !is_near) {
            return None;
        }
        // A border grows as the root of the size, so this favours round groups, and small partners.
        let closeness = shared as f32 * ((group.size as f32).sqrt().recip() + (other.size as f32).sqrt().recip());
        Some((if shared > 0 { closeness } else { -joint }, index))
    };
    group.links.iter().filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
}
