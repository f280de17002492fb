//! Builds the 4-wide hierarchy over group parts.
//!
//! Traversal takes a step a level, so the tree is exactly as deep as its leaves demand. Within that depth, the
//! coarsest parts go nearest the root, where a distant instance finds them at once.

use bytemuck::Zeroable;

use super::{
    bounds::{Aabb, Sphere, split_longest_side},
    packing,
    pages::GroupPart,
};
use crate::asset::{Group, LodSphere, NODE_WIDTH, Node, Tagged};

#[derive(Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub leaf_groups: Vec<[u32; NODE_WIDTH]>,
    pub depth: u32,
}

/// `parts` are ordered coarse to fine.
pub(super) fn build(mut parts: Vec<GroupPart>, groups: &[Group]) -> Tree {
    let mut tree = Tree::default();
    tree.add_node(&mut parts, groups, 1);
    tree
}

impl Tree {
    fn add_node(&mut self, mut parts: &mut [GroupPart], groups: &[Group], depth: u32) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node::zeroed());
        self.leaf_groups.push([0; NODE_WIDTH]);
        self.depth = self.depth.max(depth);
        for (slot, size) in child_sizes(parts).into_iter().enumerate() {
            let below = parts.split_off_mut(..size).expect("the sizes add up");
            let (sphere, child) = if let [part] = below {
                let pages = &groups[part.group as usize].pages;
                self.nodes[index].parts[slot] = packing::leaf_part(pages, part.clusters);
                self.leaf_groups[index][slot] = part.group;
                (part.lod.sphere, packing::leaf_place(part.page, part.first_cluster))
            } else {
                let child = self.add_node(below, groups, depth + 1);
                (enclose_children(&self.nodes[child as usize]), child)
            };
            let aabb = below.iter().fold(Aabb::EMPTY, |aabb, part| aabb.union(part.aabb));
            let least_own = below.iter().fold(u16::MAX, |least, part| least.min(part.least_error));
            let greatest_parent = below.iter().fold(0, |greatest, part| greatest.max(part.lod.error));
            let errors = packing::two_halves(least_own, greatest_parent);
            let node = &mut self.nodes[index];
            node.lod_spheres[slot] = sphere.to_array();
            node.centers_errors[slot] = Tagged { vector: aabb.center().into(), tag: errors };
            node.extents_children[slot] = Tagged { vector: aabb.half_extent().into(), tag: child };
        }
        index as u32
    }
}

fn enclose_children(node: &Node) -> LodSphere {
    Sphere::enclosing(&node.used_spheres().map(Sphere::from).collect::<Vec<_>>()).into()
}

/// The leaves of the least full tree that has room for `leaves`.
fn full_tree(leaves: usize) -> usize {
    std::iter::successors(Some(1), |size| Some(size * NODE_WIDTH)).find(|&size| size >= leaves).expect("it is endless")
}

/// Orders the parts so that each child of their node takes a run, and returns the runs' lengths.
fn child_sizes(parts: &mut [GroupPart]) -> Vec<usize> {
    let capacity = full_tree(parts.len().div_ceil(NODE_WIDTH));
    if parts[0].level == parts[parts.len() - 1].level {
        split_in_space(parts, capacity)
    } else {
        split_by_level(parts, capacity)
    }
}

fn split_in_space(parts: &mut [GroupPart], capacity: usize) -> Vec<usize> {
    if parts.len() <= capacity {
        return vec![parts.len()];
    }
    let half = parts.len().div_ceil(capacity) / 2 * capacity;
    split_longest_side(parts, half, |part| part.aabb.center());
    let (low, high) = parts.split_at_mut(half);
    [split_in_space(low, capacity), split_in_space(high, capacity)].concat()
}

/// Each child takes the smallest subtree that leaves room for the rest, and whole levels if it can.
fn split_by_level(mut parts: &mut [GroupPart], capacity: usize) -> Vec<usize> {
    let mut sizes = Vec::new();
    while !parts.is_empty() {
        let needed = parts.len().saturating_sub((NODE_WIDTH - 1 - sizes.len()) * capacity).max(1);
        let room = full_tree(needed).max(NODE_WIDTH.pow(sizes.len() as u32)).min(capacity).min(parts.len());
        let ends_level = |&size: &usize| parts.get(size).is_none_or(|next| next.level != parts[size - 1].level);
        let size = (needed..=room).rev().find(ends_level);
        let size = size.unwrap_or_else(|| {
            let level = parts[room].level;
            let start = parts.partition_point(|part| part.level > level);
            let end = parts.partition_point(|part| part.level >= level);
            split_longest_side(&mut parts[start..end], room - start, |part| part.aabb.center());
            room
        });
        sizes.push(size);
        parts = &mut parts[size..];
    }
    sizes
}
