//! Keeps the GPU's instances in step with the scene's, touching only those that have changed.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{
    layout::*,
    poses::{LocalPose, Poses},
};
use crate::{
    Result,
    gpu::{Buffer, Commands, Gpu, barrier::*},
    model::largest_singular_value,
    scene::{Placement, Scene},
};

/// Fewer records than this are not worth another thread.
const RECORDS_A_JOB: usize = 1 << 13;
const POSES_A_JOB: usize = 1 << 5;

/// Shaders tell a move of this frame by 32 bits of the frame's number. Records are renewed before those come round.
const FRAMES_A_RECORD: u32 = 1 << 31;

pub(super) struct Instances {
    pub current: Buffer,
    /// What this frame's moves replaced.
    pub previous: Buffer,
    /// This frame's moves, which a shader scatters.
    pub moves: Buffer,
    /// Kept from frame to frame, because fresh memory costs more than filling it.
    staged_moves: Vec<InstanceRecord>,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let buffer = |name| Buffer::storage::<InstanceRecord>(gpu, name, 1);
        Ok(Self {
            current: buffer("instances")?,
            previous: buffer("previous instances")?,
            moves: buffer("moves")?,
            staged_moves: Vec::new(),
        })
    }

    /// Uploads new instances, and stages moved ones. Says whether any has come or gone.
    pub fn upload(&mut self, cmd: &mut Commands, scene: &mut Scene, poses: &mut Poses, frame: u32) -> Result<bool> {
        if frame.is_multiple_of(FRAMES_A_RECORD) {
            scene.mark_instances_changed();
        }
        let mut replaced = scene.take_replaced_instances();
        let scene = &*scene;
        let move_count = scene.moved_indices().len();
        poses.start_frame(replaced.iter().copied().chain(scene.moved_indices()));
        let needed = scene.instance_end() as usize;
        let capacity = self.current.capacity::<InstanceRecord>();
        if needed > capacity {
            let larger = Buffer::storage_with_spare::<InstanceRecord>(cmd.gpu, "instances", needed, capacity / 4)?;
            cmd.copy(&self.current, &larger, 0, self.current.bytes());
            cmd.barrier(TRANSFER_WRITE, TRANSFER_WRITE, "copied instances -> new instances");
            cmd.replace(&mut self.current, larger);
        }

        replaced.sort_unstable();
        for run in replaced.chunk_by(|a, b| a + 1 == *b) {
            let offset = run[0] as usize * size_of::<InstanceRecord>();
            let mut records = Vec::new();
            let placements = run.par_iter().map(|&index| (index, scene.instance_at(index).map(|(_, placed)| placed)));
            fill(&mut records, scene, poses, placements, frame.wrapping_sub(1));
            cmd.load(&self.current, offset as u64, bytemuck::cast_slice(&records))?;
        }

        let placements = scene.moved_instances().map(|(index, placed)| (index, Some(placed)));
        fill(&mut self.staged_moves, scene, poses, placements, frame);
        if move_count > self.moves.capacity::<InstanceRecord>() {
            for (buffer, name) in [(&mut self.moves, "moves"), (&mut self.previous, "previous instances")] {
                cmd.replace(buffer, Buffer::storage::<InstanceRecord>(cmd.gpu, name, (2 * move_count).min(needed))?);
            }
        }
        if move_count > 0 {
            cmd.upload(&self.moves, 0, bytemuck::cast_slice(&self.staged_moves))?;
        }
        Ok(!replaced.is_empty())
    }

    pub fn move_count(&self) -> u32 {
        self.staged_moves.len() as u32
    }
}

/// Makes the records of these instances, and the poses of those that are skinned.
fn fill<'a>(
    records: &mut Vec<InstanceRecord>,
    scene: &Scene,
    poses: &mut Poses,
    placements: impl IndexedParallelIterator<Item = (u32, Option<&'a Placement>)> + Clone,
    moved_in: u32,
) {
    let rigid = |(index, placement): (u32, Option<&Placement>)| {
        placement.map_or_else(InstanceRecord::zeroed, |placement| record(scene, index, placement, None, moved_in))
    };
    placements.clone().with_min_len(RECORDS_A_JOB).map(rigid).collect_into_vec(records);
    if !poses.has_skins() {
        return;
    }
    let pose = |(slot, (index, placement)): (usize, (u32, Option<&'a Placement>))| {
        let (joints, placement) = (&scene.stance(index)?.joints, placement?);
        Some((slot, index, placement, LocalPose::new(scene.mesh(placement.mesh)?, joints)?))
    };
    let skinned: Vec<_> = placements.enumerate().with_min_len(POSES_A_JOB).filter_map(pose).collect();
    for (slot, index, placement, pose) in skinned {
        let posed = record(scene, index, placement, Some(&pose), moved_in);
        let entry = poses.add(index, posed.mesh, pose);
        records[slot] =
            InstanceRecord { flags: posed.flags | INSTANCE_SKINNED | (entry << INSTANCE_POSE_SHIFT), ..posed };
    }
}

fn record(scene: &Scene, index: u32, placement: &Placement, pose: Option<&LocalPose>, moved_in: u32) -> InstanceRecord {
    let mesh = scene.mesh(placement.mesh).expect("an instance goes with its mesh");
    let (origin, unit) = pose.map_or((mesh.origin, mesh.scale), |pose| (pose.origin, pose.scale));
    let axes = placement.transform.matrix3 * unit;
    let (position_high, position_low) = split_position(placement.transform.transform_point3(origin));
    let scale = largest_singular_value(axes) as f32;
    let flag = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
    InstanceRecord {
        x_axis: axes.x_axis.as_vec3(),
        mesh: placement.mesh.index(),
        y_axis: axes.y_axis.as_vec3(),
        // Scaled to a point it covers nothing, and shaders need not fear dividing by its scale.
        flags: flag(scale.is_normal(), INSTANCE_ALIVE)
            | flag(placement.is_occluder, INSTANCE_OCCLUDER)
            | flag(axes.determinant() < 0.0, INSTANCE_MIRRORED),
        z_axis: axes.z_axis.as_vec3(),
        scale,
        position_high,
        moved_in,
        position_low,
        link: index,
    }
}

/// A high and a low float, whose sum keeps about 48 bits of a double.
pub fn split_position(position: DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}
