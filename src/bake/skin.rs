//! Carries a mesh's weights through the levels, and measures what simplifying them would cost in a pose.
//! `docs/animation.md` derives the measure.

use std::sync::Mutex;

use foldhash::HashMap;
use glam::{Vec3, Vec3A};

use super::{
    bounds::Aabb,
    grid::Grid,
    hinges::{self, SampledPoses},
};
use crate::{
    Result,
    asset::{BakedMesh, BakedSkin, Hinge, JointBox, JointSet, LOCAL_RADIUS, NO_GROUP, NODE_WIDTH, Strain},
    model::{Joint, Mesh, Weights},
};

/// The two sides of a seam may have been rounded apart by this much, and are still welded.
const SAME_SHARE: f32 = 1e-3;
/// A merged point may follow this many joints, even if no vertex of the source does.
const USUAL_INFLUENCES: usize = 4;
/// It follows none whose vertices' box it is out of by more than this share of the diagonal. Weights would otherwise
/// creep over the mesh from level to level, and every bound would grow with them.
const CREEP_SHARE: f32 = 0.1;

/// What the groups of a skinned mesh share. Weights belong to points, so a rigid mesh's vertices take no more room.
pub(super) struct Skinning {
    /// For each point, in the level that is being worked on. Only the group that has it unlocked changes it.
    weights: Vec<Mutex<Weights>>,
    joints: Vec<Joint>,
    source_boxes: Vec<JointBox>,
    /// For each joint, those that it is a part of.
    hinges: Vec<Vec<Hinge>>,
    most_influences: usize,
    /// Its normals are its faces' own, in whatever pose.
    pub is_faceted: bool,
}

/// A point of a surface.
pub(super) type Weighted = (Vec3A, Weights);

impl Skinning {
    /// None for a rigid mesh. `positions` are in local space. Vertices that will part in some pose get points of their
    /// own.
    pub fn new(mesh: &Mesh, positions: &[Vec3], points: &mut [u32], grid: &Grid, poses: &SampledPoses) -> Option<Self> {
        if mesh.weights.is_empty() {
            return None;
        }
        let mut parted = HashMap::default();
        for (vertex, point) in points.iter_mut().enumerate() {
            if will_part(&mesh.weights[vertex], &mesh.weights[*point as usize]) {
                *point = *parted.entry((*point, mesh.weights[vertex])).or_insert(vertex as u32);
            }
        }
        let mut source_boxes = vec![None; mesh.joints.len()];
        let mut most_influences = USUAL_INFLUENCES;
        for &vertex in mesh.triangles.as_flattened() {
            let weights = &mesh.weights[vertex as usize];
            include(&mut source_boxes, positions[vertex as usize], weights);
            most_influences = most_influences.max(weights.joints().count());
        }
        let mut hinges = vec![Vec::new(); mesh.joints.len()];
        for hinge in hinges::find(mesh, positions, &source_boxes, grid, poses) {
            hinge.joints.iter().for_each(|&joint| hinges[joint as usize].push(hinge));
        }
        Some(Self {
            weights: mesh.weights.iter().copied().map(Mutex::new).collect(),
            joints: mesh.joints.clone(),
            source_boxes,
            hinges,
            most_influences,
            is_faceted: mesh.is_faceted && mesh.normals.is_empty(),
        })
    }

    pub fn get(&self, point: u32) -> Weights {
        *self.weights[point as usize].lock().expect("nothing panics while it is held")
    }

    pub fn set(&self, point: u32, weights: Weights) {
        *self.weights[point as usize].lock().expect("nothing panics while it is held") = weights;
    }

    /// The weights of a point at `position`, which has come from `along` the way between two others.
    pub fn merge(&self, [from, to]: [Weights; 2], along: f32, position: Vec3) -> Weights {
        if along == 0.0 || from == to {
            return from;
        } else if along == 1.0 {
            return to;
        }
        let shares = scaled(from, 1.0 - along).chain(scaled(to, along));
        let is_near = |&(joint, _): &(u16, f32)| {
            let is_within =
                |[min, max]: [Vec3; 2]| position.distance(position.clamp(min, max)) <= CREEP_SHARE * min.distance(max);
            self.source_boxes[usize::from(joint)].is_some_and(is_within)
        };
        let is_any_near = shares.clone().any(|share| is_near(&share));
        Weights::heaviest(self.most_influences, shares.filter(|share| !is_any_near || is_near(share)))
    }

    /// Of some weights, each of which counts for so much.
    pub fn mean(&self, all: impl Iterator<Item = (Weights, f32)>) -> Weights {
        Weights::heaviest(self.most_influences, all.flat_map(|(weights, by)| scaled(weights, by)))
    }

    /// How much farther than in the bind pose a point with the weights `own` may get from its stand-in, which has these
    /// shares of some corners.
    pub fn bend(&self, own: &Weights, corners: &[(f32, Weighted)]) -> f32 {
        if corners.iter().all(|(_, (_, weights))| weights == own) {
            return 0.0;
        }
        let place: Vec3A = corners.iter().map(|&(share, (position, _))| position * share).sum();
        // For each joint: the weight that the stand-in has too much, and how that weight leans across the triangle.
        let mut terms = [(0, 0.0, Vec3A::ZERO); 4 * Weights::MOST];
        let mut count = 0;
        for (share, (position, weights)) in corners.iter().copied().chain([(-1.0, (place, *own))]) {
            for (joint, weight) in weights.shares() {
                let slot = terms[..count].iter().position(|term| term.0 == joint).unwrap_or(count);
                count = count.max(slot + 1);
                let (_, excess, lean) = terms[slot];
                terms[slot] = (joint, excess + share * weight, lean + (position - place) * share * weight);
            }
        }
        let leader = own.leader();
        let of_joint = |&(joint, excess, lean): &(u16, f32, Vec3A)| {
            let Strain { turn, travel } = self.allowed_strain(joint, leader, place.into());
            travel * excess.abs() + turn * lean.length()
        };
        terms[..count].iter().filter(|term| term.0 != leader).map(of_joint).sum()
    }

    /// Two joints with no hinge between them are taken to disagree as the first does with its nearest neighbour.
    fn allowed_strain(&self, joint: u16, other: u16, place: Vec3) -> Strain {
        let hinges = &self.hinges[usize::from(joint)];
        if let Some(hinge) = hinges.iter().find(|hinge| hinge.joints.contains(&other.into())) {
            return hinge.allowed;
        }
        let from_afar = |Hinge { center, allowed, .. }: &Hinge| Strain {
            travel: allowed.travel + allowed.turn * place.distance(*center),
            ..*allowed
        };
        let nearest = hinges.iter().map(from_afar).min_by(|a, b| a.travel.total_cmp(&b.travel));
        nearest.unwrap_or(Strain { turn: hinges::USUAL_TURN, travel: LOCAL_RADIUS })
    }

    /// Gives the finished mesh its skin. Boxes and sets are read back from its pages, so they hold what is drawn.
    pub fn finish(self, mesh: &mut BakedMesh) -> Result<()> {
        let Self { joints, hinges, .. } = self;
        let once = |(list, joint): (Vec<Hinge>, u32)| list.into_iter().filter(move |hinge| hinge.joints[0] == joint);
        let hinges = hinges.into_iter().zip(0..).flat_map(once).collect();
        let mut boxes = vec![None; joints.len()];
        let mut source_boxes = boxes.clone();
        let bare = BakedSkin { joints, hinges, source_boxes: Vec::new(), boxes: Vec::new(), group_joints: Vec::new() };
        mesh.skin = Some(bare);

        let mut cluster_joints = vec![Vec::new(); mesh.pages.len()];
        for (sets, page) in cluster_joints.iter_mut().zip(0..) {
            for cluster in mesh.decode_page(page)? {
                let radius = cluster.record.splat_radius().unwrap_or(0.0);
                for (&position, weights) in cluster.positions.iter().zip(&cluster.weights) {
                    include(&mut boxes, position - radius, weights);
                    include(&mut boxes, position + radius, weights);
                    if cluster.record.source_group == NO_GROUP {
                        include(&mut source_boxes, position, weights);
                    }
                }
                sets.push(JointSet::of(cluster.weights.iter().flat_map(Weights::joints)));
            }
        }
        let group_joints = group_joints(mesh, &cluster_joints);
        mesh.skin = mesh.skin.take().map(|bare| BakedSkin { source_boxes, boxes, group_joints, ..bare });
        Ok(())
    }
}

fn scaled(weights: Weights, by: f32) -> impl Iterator<Item = (u16, f32)> + Clone {
    weights.shares().map(move |(joint, share)| (joint, share * by))
}

pub(super) fn will_part(one: &Weights, other: &Weights) -> bool {
    let share = |of: &Weights, joint| of.shares().find(|it| it.0 == joint).map_or(0.0, |it| it.1);
    one.joints().chain(other.joints()).any(|joint| (share(one, joint) - share(other, joint)).abs() > SAME_SHARE)
}

fn include(boxes: &mut [JointBox], position: Vec3, weights: &Weights) {
    for joint in weights.joints() {
        let corners = &mut boxes[usize::from(joint)];
        let Aabb { min, max } = Aabb::of(corners.iter().flatten().copied().chain([position]));
        *corners = Some([min, max]);
    }
}

/// A group's set holds those of the groups below it, as its sphere does theirs, so the LOD rule still picks one level.
fn group_joints(mesh: &BakedMesh, cluster_joints: &[Vec<JointSet>]) -> Vec<JointSet> {
    let mut sets: Vec<Option<JointSet>> = vec![None; mesh.groups.len()];
    let add = |set: &mut Option<JointSet>, more: JointSet| *set = Some(set.map_or(more, |set| set.union(more)));
    for (node, groups) in mesh.nodes.iter().zip(&mesh.leaf_groups) {
        for (lane, leaf) in (0..NODE_WIDTH).filter_map(|lane| Some((lane, node.leaf(lane)?))) {
            let of_clusters = &cluster_joints[leaf.page as usize][leaf.clusters];
            of_clusters.iter().for_each(|&more| add(&mut sets[groups[lane] as usize], more));
        }
    }
    for (index, group) in mesh.groups.iter().enumerate().rev() {
        let own = sets[index].expect("a group has clusters");
        group.parents.iter().for_each(|&parent| add(&mut sets[parent as usize], own));
    }
    sets.into_iter().flatten().collect()
}
