//! Skinned meshes, and skinning them on the CPU from weights that were never rounded.

use std::{f32::consts::PI, sync::LazyLock};

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};

use super::{
    Checked,
    reference::CpuReference,
    shapes::{self, PlainMesh, SIEVE},
    splats::CLOUD,
    stage::Stage,
};
use crate::{
    Asset,
    bake::{BakeSettings, bake},
    model::{Armature, ArmatureNode, Image, Joint, Material, Mesh, Model, Surface, Weights},
    scene::InstanceId,
};

/// Closed and bumpy, from -2 to 2 along Y, with 20,448 triangles and more joints than a set can name.
pub static WORM: LazyLock<Puppet> = LazyLock::new(|| worm(Material::default()));
/// The same, two-sided.
pub static SLEEVE: LazyLock<Puppet> = LazyLock::new(|| worm(shapes::two_sided()));
/// Flat and two-sided, so that only its weights keep it from being two triangles. A vertex has up to six joints.
pub static SHEET: LazyLock<Puppet> = LazyLock::new(|| sheet(48, shapes::two_sided()));
/// The same in few triangles.
pub static CURTAIN: LazyLock<Puppet> = LazyLock::new(|| sheet(12, shapes::two_sided()));
/// And masked.
pub static FLAG: LazyLock<Puppet> = LazyLock::new(|| sheet(12, SIEVE.material.clone()));
/// Loose leaves, which dissolve into splats.
pub static FUR: LazyLock<Puppet> = LazyLock::new(|| {
    let mut mesh = CLOUD.mesh.clone();
    mesh.positions.iter_mut().for_each(|position| position.y *= 2.0);
    Puppet::new(PlainMesh { mesh, material: shapes::two_sided(), images: [].into() }, 5, 1.0)
});

fn worm(material: Material) -> Puppet {
    let mut mesh = shapes::ball(72, 0.05);
    mesh.positions.iter_mut().for_each(|position| *position *= Vec3::new(0.4, 2.0, 0.4));
    Puppet::new(PlainMesh { mesh, material, images: [].into() }, 11, 0.6)
}

fn sheet(quads_a_side: u32, material: Material) -> Puppet {
    let mut mesh = shapes::square(quads_a_side);
    mesh.positions.iter_mut().for_each(|position| position.y *= 2.0);
    Puppet::new(PlainMesh { mesh, material, images: SIEVE.images.clone() }, 7, 3.0)
}

/// A mesh on a chain of joints that lie evenly along Y.
pub struct Puppet {
    pub asset: Asset,
    bind_pose: PlainMesh,
    /// For each vertex, its share in each joint.
    shares: Vec<Vec<f32>>,
}

impl Puppet {
    /// A joint's weight fades out over `reach` times the way to the next.
    fn new(bind_pose: PlainMesh, joints: usize, reach: f32) -> Self {
        let shares_at = |position: &Vec3| {
            let along = (position.y + 2.0) / 4.0 * (joints - 1) as f32;
            let bump = |joint: usize| 1.0 + (PI * ((along - joint as f32) / reach).clamp(-1.0, 1.0)).cos();
            let total: f32 = (0..joints).map(bump).sum();
            (0..joints).map(|joint| bump(joint) / total).collect()
        };
        let shares: Vec<Vec<f32>> = bind_pose.mesh.positions.iter().map(shares_at).collect();
        let mesh = Mesh {
            weights: shares.iter().map(|shares| Weights::new((0..).zip(shares.iter().copied()))).collect(),
            joints: vec![Joint { node: 0, node_from_mesh: DAffine3::IDENTITY }; joints],
            surfaces: vec![Surface { triangles: 0..bind_pose.mesh.triangles.len(), material: 0 }],
            ..bind_pose.mesh.clone()
        };
        let model = Model {
            meshes: vec![mesh],
            materials: vec![bind_pose.material.clone()],
            images: bind_pose.images.iter().map(|image| Image::from_pixels("generated", image)).collect(),
            armature: Armature { nodes: vec![ArmatureNode::default()], ..Armature::default() },
            ..Model::default()
        };
        let settings = BakeSettings { extra_precision: 12, ..BakeSettings::default() };
        Self { asset: bake(model, &settings, &|_| ()).expect("a generated mesh bakes"), bind_pose, shares }
    }

    /// Each joint does to the one before it what `step` says, about the place where the two meet.
    pub fn chain(&self, mut step: impl FnMut(usize) -> DAffine3) -> Vec<DAffine3> {
        let count = self.shares[0].len();
        let mut last = DAffine3::IDENTITY;
        let link = |joint: usize| {
            let pivot = DAffine3::from_translation(DVec3::Y * (4.0 * (joint as f64 - 0.5) / (count - 1) as f64 - 2.0));
            last = last * pivot * step(joint) * pivot.inverse();
            last
        };
        (0..count).map(link).collect()
    }

    /// A wave that runs along it, with each joint turned by up to this many radians.
    pub fn writhing(&self, phase: f64, radians: f64) -> Vec<DAffine3> {
        self.chain(|joint| {
            let (sine, cosine) = (phase + 1.3 * joint as f64).sin_cos();
            DAffine3::from_quat(DQuat::from_scaled_axis(DVec3::new(cosine, 0.3 * sine, sine).normalize() * radians))
        })
    }

    fn posed(&self, joints: &[DAffine3]) -> PlainMesh {
        let mut mesh = self.bind_pose.mesh.clone();
        for (vertex, shares) in self.shares.iter().enumerate() {
            let weighted = shares.iter().zip(joints).map(|(&share, &joint)| DMat4::from(joint) * f64::from(share));
            let blend = DAffine3::from_mat4(weighted.sum());
            mesh.positions[vertex] = blend.transform_point3(mesh.positions[vertex].as_dvec3()).as_vec3();
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = (blend.matrix3.inverse().transpose() * normal.as_dvec3()).normalize().as_vec3();
            }
        }
        if joints[0].matrix3.determinant() < 0.0 {
            mesh = shapes::inside_out(mesh);
        }
        PlainMesh { mesh, material: self.bind_pose.material.clone(), images: self.bind_pose.images.clone() }
    }
}

/// The puppets on a stage.
#[derive(Clone, Default)]
pub struct Troupe(pub Vec<(&'static Puppet, InstanceId)>);

/// Their meshes as they were posed at one moment, with their instances' indices and transforms.
pub struct Snapshot(pub Vec<(u32, PlainMesh, DAffine3)>);

impl Troupe {
    pub fn place(&mut self, stage: &mut Stage, puppet: &'static Puppet, transform: DAffine3) -> Checked<InstanceId> {
        let scene = stage.renderer.scene_mut();
        let twin = self.0.iter().find(|(known, _)| std::ptr::eq(*known, puppet));
        let known = twin.and_then(|&(_, instance)| scene.instance(instance)).map(|placed| placed.mesh);
        let mesh = known.unwrap_or_else(|| scene.add_meshes(&puppet.asset)[0]);
        let instance = scene.add_instance(mesh, transform)?;
        self.0.push((puppet, instance));
        Ok(instance)
    }

    /// Each is out of step with the others.
    pub fn writhe(&self, stage: &mut Stage, phase: f64, radians: f64) -> Checked {
        self.pose(stage, |puppet, number| puppet.writhing(phase + 2.0 * number as f64, radians))
    }

    pub fn pose(&self, stage: &mut Stage, mut joints: impl FnMut(&Puppet, usize) -> Vec<DAffine3>) -> Checked {
        for (number, &(puppet, instance)) in self.0.iter().enumerate() {
            stage.renderer.scene_mut().set_joints(instance, &joints(puppet, number))?;
        }
        Ok(())
    }

    pub fn snapshot(&self, stage: &Stage) -> Snapshot {
        let scene = stage.renderer.scene();
        let posed = self.0.iter().map(|&(puppet, instance)| {
            let (placed, joints) = scene.instance(instance).zip(scene.joints(instance)).expect("it was placed");
            (instance.index(), puppet.posed(joints), placed.transform)
        });
        Snapshot(posed.collect())
    }
}

impl Snapshot {
    /// What the camera should see of them.
    pub fn reference(&self, stage: &Stage) -> CpuReference<'_> {
        let placed = self.0.iter().map(|(index, mesh, transform)| (*index, mesh, *transform));
        CpuReference::new(placed, stage.camera, stage.renderer.settings().size)
    }
}
