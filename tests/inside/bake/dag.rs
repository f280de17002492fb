//! A baked mesh as the renderer sees it: its invariants, and the cuts that it can draw.

use std::collections::{BTreeSet, HashMap};

use half::f16;
use vkgrit::{
    asset::*,
    glam::{DVec3, Vec3, Vec4},
};

/// A group's or a cluster's LOD sphere and error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    pub sphere: Vec4,
    /// The radius of its core, if it has one.
    pub core: Option<f32>,
    pub error: f32,
}

/// As docs/format.md has it.
pub const SHARE_OUTSIDE_CORE: f32 = 13.0 / 16.0;

impl Lod {
    fn new([x, y, z, radius]: [f32; 4], error_bits: u32) -> Self {
        Self {
            sphere: Vec4::new(x, y, z, radius.abs()),
            core: (radius < 0.0).then(|| radius.abs() * f32::from(radius.to_bits() as u8) / 256.0),
            error: f16::from_bits(error_bits as u16).to_f32(),
        }
    }

    pub fn of(cluster: &DecodedCluster) -> Self {
        Self::new(cluster.record.lod_sphere, cluster.record.center_errors.tag)
    }

    /// The angle that the error covers at most.
    pub fn seen_from(self, eye: Vec3) -> f32 {
        let within = |radius: f32| self.error / (eye.distance(self.sphere.truncate()) - radius).max(1.0);
        self.core.map_or(within(self.sphere.w), |core| within(core).max(SHARE_OUTSIDE_CORE * within(self.sphere.w)))
    }

    fn core_holds(self, cluster: &DecodedCluster) -> bool {
        self.core.is_none_or(|core| cluster.positions.iter().all(|it| it.distance(self.sphere.truncate()) < core))
    }

    fn encloses(self, inner: Self) -> bool {
        self.sphere.truncate().distance(inner.sphere.truncate()) + inner.sphere.w < self.sphere.w
    }
}

pub struct Dag<'a> {
    pub mesh: &'a BakedMesh,
    /// Each group's own LOD, and its clusters.
    pub groups: Vec<(Lod, Vec<DecodedCluster>)>,
}

impl<'a> Dag<'a> {
    /// Gathers the clusters by walking the hierarchy, and asserts all that the renderer relies on.
    pub fn checked(mesh: &'a BakedMesh) -> Self {
        let page = |page| mesh.decode_page(page).unwrap().into_iter().map(Some).collect();
        let mut pages: Vec<Vec<_>> = (0..mesh.pages.len() as u32).map(page).collect();
        let unset = Lod { sphere: Vec4::ZERO, core: None, error: 0.0 };
        let mut dag = Self { mesh, groups: vec![(unset, Vec::new()); mesh.groups.len()] };
        let (_, depth) = dag.walk(0, &mut pages);
        assert_eq!(depth, mesh.depth);
        assert!(pages.iter().flatten().all(Option::is_none), "a cluster is in no leaf");
        let leaves = mesh.groups.iter().map(|group| group.pages.len()).sum::<usize>();
        assert!(depth == 1 || NODE_WIDTH.pow(depth - 1) < leaves, "{leaves} leaves need no depth of {depth}");
        dag.check_pages();
        dag.check_groups();
        dag
    }

    /// Returns the clusters below a node, and its height.
    fn walk(&mut self, index: usize, pages: &mut [Vec<Option<DecodedCluster>>]) -> (Vec<DecodedCluster>, u32) {
        let node = self.mesh.nodes[index];
        let lod = |node: &Node, slot: usize| Lod::new(node.lod_spheres[slot], node.centers_errors[slot].tag >> 16);
        let (mut all, mut height) = (Vec::new(), 1);
        for slot in (0..NODE_WIDTH).filter(|&slot| lod(&node, slot).error > 0.0) {
            let (own, child, part) = (lod(&node, slot), node.extents_children[slot].tag as usize, node.parts[slot]);
            let below: Vec<_> = if part == 0 {
                let inner =
                    (0..NODE_WIDTH).map(|slot| lod(&self.mesh.nodes[child], slot)).filter(|lod| lod.error > 0.0);
                assert!(child > index && inner.clone().count() > 1 && own.core.is_none());
                inner.for_each(|inner| assert!(own.encloses(inner) && own.error >= inner.error));
                let (below, child_height) = self.walk(child, pages);
                height = height.max(child_height + 1);
                below
            } else {
                let group = self.mesh.leaf_groups[index][slot] as usize;
                assert_eq!(self.mesh.groups[group].pages, part >> 14..(part >> 14) + ((part >> 9) & 31));
                assert!(self.mesh.groups[group].pages.contains(&(child as u32 >> 8)));
                let clusters = &mut pages[child >> 8][child & 255..][..part as usize & 511];
                let clusters: Vec<_> = clusters.iter_mut().map(|cluster| cluster.take().unwrap()).collect();
                assert!(self.groups[group].1.is_empty() || self.groups[group].0 == own);
                self.groups[group].0 = own;
                self.groups[group].1.extend(clusters.clone());
                clusters
            };
            let least_error = below.iter().map(|cluster| cluster.record.center_errors.tag as u16).min();
            assert_eq!(least_error, Some(node.centers_errors[slot].tag as u16));
            below
                .iter()
                .for_each(|cluster| assert_inside(cluster, node.centers_errors[slot], node.extents_children[slot]));
            all.extend(below);
        }
        (all, height)
    }

    fn check_pages(&self) {
        for (page, index) in self.mesh.pages.iter().zip(0..) {
            let words = self.mesh.read_page(index).unwrap();
            let limit = if index < self.mesh.root_pages { MAX_ROOT_PAGE_BYTES } else { MAX_PAGE_BYTES };
            assert!(
                4 * words.len() == page.bytes as usize && 4 * words.len() <= limit && words.len().is_multiple_of(4)
            );
            assert_eq!((words[3], words[words.len() - 1]), (words.len() as u32, 0));
        }
        for group in &self.mesh.groups {
            let resident = group.pages.end <= self.mesh.root_pages;
            assert!(resident || (group.pages.start >= self.mesh.root_pages && !group.parents.is_empty()));
        }
    }

    fn check_groups(&self) {
        let mut parents = vec![BTreeSet::new(); self.groups.len()];
        for ((lod, clusters), index) in self.groups.iter().zip(0..) {
            assert!((1..=32).contains(&clusters.len()));
            for cluster in clusters {
                let own = Lod::of(cluster);
                assert!(lod.error > own.error && lod.encloses(own), "{lod:?} over {own:?}");
                assert!(lod.core.is_none() || SHARE_OUTSIDE_CORE * lod.error > own.error, "{lod:?} over {own:?}");
                // A core holds what its group became, and the source that it stands for.
                let is_source = cluster.record.source_group == NO_GROUP;
                assert!(own.core_holds(cluster) && (!is_source || lod.core_holds(cluster)), "{lod:?} over {own:?}");
                assert!(own.core.is_none() || (cluster.splats.is_empty() && self.mesh.skin.is_none()));
                assert!(cluster.positions.iter().all(|position| position.abs().cmple(self.mesh.extent).all()));
                assert!(cluster.positions.iter().all(|position| position.abs().max_element() <= LOCAL_RADIUS));
                check_cluster(cluster);
                match cluster.record.source_group {
                    NO_GROUP => assert_eq!(own.error, 0.0),
                    source => {
                        assert!(source > index && self.groups[source as usize].0 == own);
                        parents[source as usize].insert(index);
                    }
                }
            }
        }
        // Only the balls of splats reach past their centres.
        assert!(self.mesh.extent.max_element() <= if self.mesh.has_splats() { MAX_LOCAL_EXTENT } else { LOCAL_RADIUS });
        for ((group, parents), (lod, _)) in self.mesh.groups.iter().zip(parents).zip(&self.groups) {
            assert_eq!(group.parents, Vec::from_iter(parents));
            assert_eq!(group.parents.is_empty(), lod.error == f16::from_bits(ROOT_PARENT_ERROR).to_f32());
        }
    }

    /// The clusters drawn when `refine` picks the groups that are. It must pick a group's parents with it.
    pub fn cut(&self, refine: impl Fn(usize, Lod) -> bool) -> Vec<&DecodedCluster> {
        let refined = |group: usize| self.mesh.groups[group].parents.is_empty() || refine(group, self.groups[group].0);
        (0..self.groups.len())
            .filter(|&group| refined(group))
            .flat_map(|group| &self.groups[group].1)
            .filter(|cluster| cluster.record.source_group == NO_GROUP || !refined(cluster.record.source_group as usize))
            .collect()
    }

    /// The cut for an error in local units.
    pub fn cut_at(&self, error: f32) -> Vec<&DecodedCluster> {
        self.cut(|_, lod| lod.error > error)
    }

    /// Any cut that streaming could lead to.
    pub fn random_cut(&self, random: &mut fastrand::Rng) -> Vec<&DecodedCluster> {
        let chance = 1.0 - 0.3 * random.f32();
        let mut refined: Vec<bool> = Vec::new();
        for Group { parents, .. } in &self.mesh.groups {
            refined.push(parents.iter().all(|&parent| refined[parent as usize] && random.f32() < chance));
        }
        self.cut(|group, _| refined[group])
    }

    /// Where a local position lies in the source.
    pub fn to_source(&self, local: Vec3) -> DVec3 {
        self.mesh.origin + self.mesh.scale * local.as_dvec3()
    }
}

fn assert_inside(cluster: &DecodedCluster, center: Tagged, extent: Tagged) {
    let inside = |position: Vec3| (position - Vec3::from(center.vector)).abs().cmple(extent.vector.into()).all();
    let radius = if cluster.splats.is_empty() { 0.0 } else { size_of_parts(cluster) };
    assert!(cluster.positions.iter().all(|&position| inside(position - radius) && inside(position + radius)));
}

/// A cluster's longest edge, or the radius of its splats.
pub fn size_of_parts(cluster: &DecodedCluster) -> f32 {
    f16::from_bits((cluster.record.center_errors.tag >> 16) as u16).to_f32()
}

fn check_cluster(cluster: &DecodedCluster) {
    let record = cluster.record;
    assert_inside(cluster, record.center_errors, record.extent_cone);
    let longest_edge = size_of_parts(cluster);
    let [x, y, z, cutoff] = record.extent_cone.tag.to_le_bytes().map(|byte| f64::from(byte as i8) / 127.0);
    let axis = DVec3::new(x, y, z);
    for [a, b, c] in triangles(&[cluster]) {
        assert!(a.distance(b).max(b.distance(c)).max(c.distance(a)) <= longest_edge);
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3());
        if cutoff < 1.0 && normal != DVec3::ZERO {
            let widest_view = (cutoff / axis.length()).min(1.0).acos();
            assert!(normal.angle_between(axis) + widest_view <= std::f64::consts::FRAC_PI_2);
        }
    }
}

pub fn triangles(cut: &[&DecodedCluster]) -> Vec<[Vec3; 3]> {
    let corners =
        |cluster: &DecodedCluster, triangle: &[u8; 3]| triangle.map(|index| cluster.positions[index as usize]);
    cut.iter().flat_map(|cluster| cluster.triangles.iter().map(|triangle| corners(cluster, triangle))).collect()
}

/// Asserts that every edge, by position, has one triangle on each side.
pub fn assert_closed(cut: &[&DecodedCluster]) {
    let mut edges = HashMap::new();
    for triangle in triangles(cut) {
        let [a, b, c] = triangle.map(|position| position.to_array().map(f32::to_bits));
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
    }
    assert!(!edges.is_empty());
    for (&(a, b), &count) in &edges {
        assert_eq!((count, edges.get(&(b, a))), (1, Some(&1)), "at {:?}", a.map(f32::from_bits));
    }
}
