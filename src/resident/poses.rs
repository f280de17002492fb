//! The poses of skinned instances on the GPU. `docs/animation.md` explains what culling needs of them.

use std::{collections::HashMap, ops::Range};

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, Vec3};

use super::layout::{JointRecord, PoseRecord};
use crate::{
    Result,
    asset::{BakedMesh, Hinge, JointSet, LOCAL_RADIUS, greatest_stretch},
    gpu::{Commands, Gpu, Table},
    scene::{SceneMesh, posed_bounds},
};

/// The share of the terms that are summed by which a shader's rounding may move a posed vertex, and to spare.
const ROUNDING: f64 = 1.0 / (1 << 18) as f64;
/// Joints that are shrunk to nothing but lie apart must not make posed space larger than this.
const FARTHEST_POSED: f64 = 1e6;

/// A pose in its *posed space*, which the instance's record takes to the world. It is centred on the pose, no joint
/// stretches on the way there, and the first does not mirror. So floats suffice, and the record's scale and its
/// mirror flag mean what they do for a rigid mesh.
pub(super) struct LocalPose {
    /// As for a mesh, a posed position `p` lies at `origin + scale * p`. The scale may be negative.
    pub origin: DVec3,
    pub scale: f64,
    header: PoseRecord,
    joints: Vec<JointRecord>,
}

pub(super) struct Poses {
    /// Each pose is a [`PoseRecord`], and then its joints.
    pub table: Table<JointRecord>,
    /// For each skinned mesh, those of its groups and then those of its nodes' children.
    pub joint_sets: Table<JointSet>,
    of_instances: HashMap<u32, Range<u32>>,
    of_meshes: HashMap<u32, Range<u32>>,
    /// What this frame has replaced. The previous instances still point to it.
    replaced: Vec<Range<u32>>,
}

impl Poses {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            table: Table::new(gpu, "poses")?,
            joint_sets: Table::new(gpu, "joint sets")?,
            of_instances: HashMap::new(),
            of_meshes: HashMap::new(),
            replaced: Vec::new(),
        })
    }

    /// Whether any mesh is skinned.
    pub fn has_skins(&self) -> bool {
        !self.of_meshes.is_empty()
    }

    /// Gives a mesh index its new mesh, or none.
    pub fn replace_mesh(&mut self, index: u32, mesh: Option<&SceneMesh>) {
        if let Some(old) = self.of_meshes.remove(&index) {
            self.joint_sets.remove(old);
        }
        if let Some(SceneMesh { baked, .. }) = mesh
            && let Some(skin) = &baked.skin
        {
            let sets = [skin.group_joints.clone(), skin.child_joints(baked)].concat();
            self.of_meshes.insert(index, self.joint_sets.insert(sets.into_iter()));
        }
    }

    /// Frees the poses of the frame before the last, and sets aside those of the instances that change in this one.
    pub fn start_frame(&mut self, changed: impl Iterator<Item = u32>) {
        self.replaced.sort_unstable_by_key(|range| range.start);
        self.replaced.drain(..).for_each(|range| self.table.remove(range));
        if !self.of_instances.is_empty() {
            self.replaced.extend(changed.filter_map(|instance| self.of_instances.remove(&instance)));
        }
    }

    /// Returns where in the table an instance's new pose lies.
    pub fn add(&mut self, instance: u32, mesh: u32, LocalPose { mut header, joints, .. }: LocalPose) -> u32 {
        let first_set = self.of_meshes[&mesh].start;
        header.first_group_set += first_set;
        header.first_child_set += first_set;
        let range = self.table.insert([vec![bytemuck::cast(header)], joints].concat().into_iter());
        self.of_instances.insert(instance, range.clone());
        range.start
    }

    pub fn upload(&mut self, cmd: &mut Commands) -> Result<()> {
        self.joint_sets.upload(cmd)?;
        self.table.upload(cmd)
    }
}

impl LocalPose {
    /// `joints` move the source mesh. None if that is rigid.
    pub fn new(mesh: &BakedMesh, joints: &[DAffine3]) -> Option<Self> {
        let skin = mesh.skin.as_ref()?;
        let source_from_local = mesh.source_from_local();
        let joints: Vec<_> = joints.iter().map(|&joint| joint * source_from_local).collect();
        let bounds = posed_bounds(&skin.boxes, joints.iter().copied());
        let stretch = greatest_stretch(&joints, &skin.boxes).max(bounds.diagonal() / FARTHEST_POSED);
        let followed = skin.boxes.iter().position(Option::is_some).expect("some joint is followed");
        let scale = if joints[followed].matrix3.determinant() < 0.0 { -stretch } else { stretch };
        // If it is scaled to a point, nothing will look at the rest.
        let unit = if scale.is_normal() { scale } else { 1.0 };
        let to_posed = |joint: &DAffine3| DAffine3 {
            matrix3: joint.matrix3 / unit,
            translation: (joint.translation - bounds.center()) / unit,
        };
        let posed: Vec<_> = joints.iter().map(to_posed).collect();

        let extent = bounds.extent() / unit.abs();
        let slack = ROUNDING * (extent.element_sum() + 2.0 * f64::from(mesh.extent.element_sum()));
        let source = posed_bounds(&skin.source_boxes, posed.iter().copied());
        let overstrain = |hinge: &Hinge| {
            let strain = hinge.strain(&posed, 1.0);
            (strain.turn / hinge.allowed.turn).max(strain.travel / hinge.allowed.travel)
        };
        let error_scale = skin.hinges.iter().map(overstrain).fold(1.0, f32::max);
        let header = PoseRecord {
            extent: (extent + slack).as_vec3(),
            error_scale,
            sphere: source.center().extend(source.extent().length() + slack).as_vec4(),
            first_group_set: 0,
            first_child_set: mesh.groups.len() as u32,
            parting_error_scale: error_scale.max(source.extent().length() as f32 / LOCAL_RADIUS),
            padding: 0,
        };
        // A joint that nothing follows may be anywhere, but a weight of zero must still add zero.
        let records =
            posed.iter().zip(&skin.boxes).map(|(joint, used)| used.map_or(JointRecord::zeroed(), |_| record(joint)));
        Some(Self { origin: bounds.center(), scale, header, joints: records.collect() })
    }
}

fn record(joint: &DAffine3) -> JointRecord {
    let (rows, translation): (_, Vec3) = (joint.matrix3.transpose().as_mat3(), joint.translation.as_vec3());
    JointRecord { rows: std::array::from_fn(|row| rows.col(row).extend(translation[row])) }
}
