//! The tables through which shaders see meshes and their residency.

use std::{cmp::Reverse, ops::Range};

use glam::Vec4;

use super::{layout::*, residency::Residency};
use crate::{
    Result,
    asset::{BakedMesh, NODE_WIDTH, Node},
    gpu::{Commands, Gpu, Table},
};

const WIDTH: u32 = NODE_WIDTH as u32;

/// The entries that one mesh has.
#[derive(Clone)]
pub(super) struct Ranges {
    pub nodes: Range<u32>,
    pub leaves: Range<u32>,
    pub groups: Range<u32>,
    pub pages: Range<u32>,
}

pub(crate) struct Tables {
    pub meshes: Table<MeshRecord>,
    pub nodes: Table<Node>,
    pub leaves: Table<LeafRecord>,
    /// Four for each node.
    pub child_states: Table<u32>,
    pub group_states: Table<u32>,
    /// For each loaded page, its first cluster in the pool.
    pub pages: Table<u32>,
    /// For each group, the children that are its parts.
    parts: Vec<Vec<u32>>,
    /// For each node but a root, the child that leads to it.
    ways_in: Vec<Option<u32>>,
}

impl Tables {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            meshes: Table::new(gpu, "meshes")?,
            nodes: Table::new(gpu, "nodes")?,
            leaves: Table::new(gpu, "leaves")?,
            child_states: Table::new(gpu, "child states")?,
            group_states: Table::new(gpu, "group states")?,
            pages: Table::new(gpu, "page table")?,
            parts: Vec::new(),
            ways_in: Vec::new(),
        })
    }

    /// Enters a mesh with nothing resident.
    pub(super) fn add(&mut self, index: u32, mesh: &BakedMesh, first_material: u32) -> Ranges {
        let mut levels = vec![0; mesh.groups.len()];
        for (number, group) in mesh.groups.iter().enumerate().rev() {
            group
                .parents
                .iter()
                .for_each(|&parent| levels[parent as usize] = levels[parent as usize].max(levels[number] + 1));
        }
        let nodes = self.nodes.insert(mesh.nodes.iter().copied());
        let leaves = self.leaves.insert(leaves_from_coarse_to_fine(mesh, nodes.start).into_iter());
        let groups = self.group_states.insert(levels.iter().map(|level: &u32| level << GROUP_LEVEL_SHIFT));
        let pages = self.pages.insert(mesh.pages.iter().map(|_| 0));
        let first_node = nodes.start;
        let first_group = groups.start;
        let first_page = pages.start;
        self.meshes.set(
            index,
            MeshRecord {
                extent: mesh.extent,
                first_node,
                lod_sphere: sphere_round_children(&mesh.nodes[0]),
                first_group,
                first_page,
                first_material,
                first_leaf: leaves.start,
                leaf_count: leaves.len() as u32,
                padding: [0; 3],
            },
        );

        self.parts.resize(self.group_states.len(), Vec::new());
        self.ways_in.resize(self.nodes.len(), None);
        for ((number, node), leaf_groups) in nodes.clone().zip(&mesh.nodes).zip(&mesh.leaf_groups) {
            for (lane, child) in (number * WIDTH..(number + 1) * WIDTH).enumerate() {
                let state = if node.centers_errors[lane].tag == 0 {
                    CHILD_REFINED // unused, so it never holds its node back
                } else if node.parts[lane] == 0 {
                    self.ways_in[(first_node + node.extents_children[lane].tag) as usize] = Some(child);
                    0
                } else {
                    let group = first_group + leaf_groups[lane];
                    self.parts[group as usize].push(child);
                    group << CHILD_GROUP_SHIFT
                };
                self.child_states.set(child, state);
            }
        }
        Ranges { nodes, leaves, groups, pages }
    }

    pub(super) fn remove(&mut self, Ranges { nodes, leaves, groups, pages }: Ranges) {
        nodes.clone().for_each(|node| self.ways_in[node as usize] = None);
        groups.clone().for_each(|group| self.parts[group as usize].clear());
        self.nodes.remove(nodes);
        self.leaves.remove(leaves);
        self.group_states.remove(groups);
        self.pages.remove(pages);
    }

    /// A page's first cluster lies one unit into its place.
    pub(super) fn set_place(&mut self, page: u32, first_unit: u32) {
        self.pages.set(page, first_unit + 1);
    }

    /// Brings the states into line with `residency`, and uploads all that has changed. Says whether any group has.
    pub(super) fn upload(&mut self, cmd: &mut Commands, residency: &mut Residency) -> Result<bool> {
        let changed = residency.take_changed();
        for &number in &changed {
            let group = residency.group(number);
            self.group_states.set(number, with_flag(self.group_states[number], GROUP_RESIDENT, group.is_resident));
            for &affected in group.parents.iter().chain([&number]) {
                for part in 0..self.parts[affected as usize].len() {
                    self.set_refined(self.parts[affected as usize][part], residency.is_refined(affected));
                }
            }
        }
        self.meshes.upload(cmd)?;
        self.nodes.upload(cmd)?;
        self.leaves.upload(cmd)?;
        self.child_states.upload(cmd)?;
        self.group_states.upload(cmd)?;
        self.pages.upload(cmd)?;
        Ok(!changed.is_empty())
    }

    /// An inner child is refined when all four below it are.
    fn set_refined(&mut self, child: u32, is_refined: bool) {
        let state = with_flag(self.child_states[child], CHILD_REFINED, is_refined);
        if state == self.child_states[child] {
            return;
        }
        self.child_states.set(child, state);
        let node = child / WIDTH;
        if let Some(way_in) = self.ways_in[node as usize] {
            self.set_refined(
                way_in,
                (0..WIDTH).all(|lane| self.child_states[node * WIDTH + lane] & CHILD_REFINED != 0),
            );
        }
    }
}

fn leaves_from_coarse_to_fine(mesh: &BakedMesh, first_node: u32) -> Vec<LeafRecord> {
    let children = mesh.nodes.iter().flat_map(|node| (0..NODE_WIDTH).map(move |lane| (node, lane)));
    let record = |((node, lane), child): ((&Node, usize), u32)| {
        Some((node.leaf(lane)?.parent_error, LeafRecord { child, errors: node.centers_errors[lane].tag }))
    };
    let mut leaves: Vec<_> = children.zip(first_node * WIDTH..).filter_map(record).collect();
    // Positive halves order as their bits do.
    leaves.sort_by_key(|&(parent_error, _)| Reverse(parent_error));
    leaves.into_iter().map(|(_, leaf)| leaf).collect()
}

/// It shares the centre of the largest, which as a rule holds the others already.
fn sphere_round_children(node: &Node) -> Vec4 {
    let spheres = node.used_spheres();
    let largest = spheres.clone().max_by(|a, b| a.radius().total_cmp(&b.radius()));
    let center = largest.map(|sphere| sphere.center).unwrap_or_default();
    center.extend(spheres.map(|sphere| sphere.center.distance(center) + sphere.radius()).fold(0.0, f32::max))
}

fn with_flag(state: u32, flag: u32, is_set: bool) -> u32 {
    if is_set { state | flag } else { state & !flag }
}
