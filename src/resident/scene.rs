//! Keeps the GPU's copy of a scene in step with the host's.

use ash::vk;

use super::{
    instances::Instances,
    layout::{SAMPLER_COUNT, SceneBinding},
    loader::Workers,
    materials::{Features, Materials},
    move_instances::MoveInstances,
    poses::Poses,
    stream::{NewMesh, Streamer},
    textures::Textures,
};
use crate::{
    Result,
    gpu::{Commands, DescriptorSet, Gpu, SetContents, SetLayout, barrier::*},
    scene::{Scene, SceneMesh, Stamp},
};

/// What a view must know of the scene in one frame.
#[derive(Clone, Copy)]
pub struct SceneState {
    pub features: Features,
    /// Nodes on the longest path through any mesh's hierarchy.
    pub hierarchy_depth: u32,
    /// In any one mesh's hierarchy.
    pub most_leaves: u32,
    /// Slots for instances, of which some may be empty.
    pub instance_count: u32,
    pub has_occluders: bool,
    /// It is not the scene of the last frame, nor a change of it.
    pub is_new: bool,
    /// Since the last frame, an instance or a mesh has been added or removed.
    pub has_come_or_gone: bool,
    /// Instances that have moved since then.
    pub move_count: u32,
}

impl SceneState {
    /// At most, over all instances in this many views.
    pub fn leaves_in(&self, views: u32) -> u64 {
        u64::from(self.instance_count) * u64::from(self.most_leaves) * u64::from(views)
    }
}

pub struct ResidentScene {
    pub streamer: Streamer,
    pub textures: Textures,
    instances: Instances,
    poses: Poses,
    materials: Materials,
    move_instances: MoveInstances,
    hierarchy_depth: u32,
    most_leaves: u32,
    /// Of the scene as the GPU has it.
    stamp: Stamp,
    layout: SetLayout,
    set: Option<DescriptorSet>,
}

impl ResidentScene {
    pub fn new(gpu: &Gpu, pool_bytes: Option<u64>, texture_pool_bytes: Option<u64>) -> Result<Self> {
        let workers = Workers::new()?;
        let textures = Textures::new(gpu, texture_pool_bytes, workers.clone())?;
        let buffers = [(vk::DescriptorType::STORAGE_BUFFER, 1); SceneBinding::Samplers as usize];
        let samplers = (vk::DescriptorType::SAMPLER, SAMPLER_COUNT as u32);
        let images = (vk::DescriptorType::SAMPLED_IMAGE, textures.array_length());
        let bindings = buffers.into_iter().chain([samplers, images]);
        let layout = SetLayout::new(gpu, "scene", bindings, vk::DescriptorBindingFlags::PARTIALLY_BOUND)?;
        Ok(Self {
            streamer: Streamer::new(gpu, pool_bytes, workers)?,
            textures,
            instances: Instances::new(gpu)?,
            poses: Poses::new(gpu)?,
            materials: Materials::new(gpu)?,
            move_instances: MoveInstances::new(gpu, &layout)?,
            hierarchy_depth: 0,
            most_leaves: 0,
            stamp: Stamp::default(),
            layout,
            set: None,
        })
    }

    pub fn layout(&self) -> &SetLayout {
        &self.layout
    }

    /// As of the last upload.
    pub fn set(&self) -> vk::DescriptorSet {
        self.set.as_ref().expect("a frame uploads before it draws").raw()
    }

    /// Uploads what has changed in `scene`, and the pages and tiles that have arrived. [`Self::apply_moves`] must follow.
    pub fn upload(&mut self, cmd: &mut Commands, scene: &mut Scene, frame: u32) -> Result<SceneState> {
        let is_new = !scene.resume_log(&mut self.stamp);
        let mut meshes = scene.take_mesh_changes();
        if is_new {
            let beyond = self.streamer.mesh_indices().filter(|&index| index >= scene.mesh_end());
            meshes.extend(beyond.map(|index| (index, None)));
            cmd.replace(&mut self.instances, Instances::new(cmd.gpu)?);
            cmd.replace(&mut self.poses, Poses::new(cmd.gpu)?);
        }
        if !meshes.is_empty() {
            self.replace_meshes(cmd, &meshes)?;
        }
        let has_other_instances = self.instances.upload(cmd, scene, &mut self.poses, frame)?;
        self.poses.upload(cmd)?;
        self.streamer.upload(cmd)?;
        self.textures.upload(cmd)?;
        let contents = self.contents();
        cmd.describe(&mut self.set, &self.layout, contents)?;
        Ok(SceneState {
            features: Features { skins: self.poses.has_skins(), ..self.materials.features },
            hierarchy_depth: self.hierarchy_depth,
            most_leaves: self.most_leaves,
            instance_count: scene.instance_end(),
            has_occluders: scene.has_occluders(),
            is_new,
            has_come_or_gone: is_new || has_other_instances || !meshes.is_empty(),
            move_count: self.instances.move_count(),
        })
    }

    pub fn apply_moves(&mut self, cmd: &mut Commands) -> Result<()> {
        let move_count = self.instances.move_count();
        if move_count == 0 {
            return Ok(());
        }
        let set = self.set();
        cmd.barrier(TRANSFER_WRITE, COMPUTE_READ_WRITE, "moves -> instances");
        cmd.pass(c"move_instances", |cmd| self.move_instances.record(cmd, set, move_count))
    }

    /// The camera, the scene or the settings have changed.
    pub fn start_view(&mut self) {
        self.streamer.start_view();
        self.textures.tiles.start_view();
    }

    /// Blocks until the pages and tiles on their way are ready to upload.
    pub fn wait_for_loads(&mut self) {
        self.streamer.wait_for_pages();
        self.textures.tiles.wait_for_tiles();
    }

    /// Gives each of these mesh indices its new mesh, or none.
    fn replace_meshes(&mut self, cmd: &mut Commands, meshes: &[(u32, Option<SceneMesh>)]) -> Result<()> {
        self.materials.update(cmd, &mut self.textures, meshes)?;
        meshes.iter().for_each(|&(index, _)| self.streamer.remove_mesh(index));
        meshes.iter().for_each(|(index, mesh)| self.poses.replace_mesh(*index, mesh.as_ref()));
        let added = meshes.iter().filter_map(|&(index, ref mesh)| {
            let mesh = &mesh.as_ref()?.baked;
            Some(NewMesh { index, mesh, first_material: self.materials.first_of(index) })
        });
        self.streamer.add_meshes(cmd, added)?;
        self.hierarchy_depth = self.streamer.depth();
        self.most_leaves = self.streamer.most_leaves();
        Ok(())
    }

    fn contents(&self) -> SetContents {
        let tables = &self.streamer.tables;
        let mut contents = SetContents::default();
        contents.buffer(SceneBinding::Instances, &self.instances.current);
        contents.buffer(SceneBinding::PreviousInstances, &self.instances.previous);
        contents.buffer(SceneBinding::Moves, &self.instances.moves);
        contents.buffer(SceneBinding::Poses, self.poses.table.buffer());
        contents.buffer(SceneBinding::JointSets, self.poses.joint_sets.buffer());
        contents.buffer(SceneBinding::Meshes, tables.meshes.buffer());
        contents.buffer(SceneBinding::Materials, self.materials.table.buffer());
        contents.buffer(SceneBinding::Nodes, tables.nodes.buffer());
        contents.buffer(SceneBinding::Leaves, tables.leaves.buffer());
        contents.buffer(SceneBinding::ChildStates, tables.child_states.buffer());
        contents.buffer(SceneBinding::GroupStates, tables.group_states.buffer());
        contents.buffer(SceneBinding::PageTable, tables.pages.buffer());
        contents.buffer(SceneBinding::Pool, &self.streamer.pool.buffer);
        contents.buffer(SceneBinding::Feedback, &self.streamer.feedback);
        self.textures.describe(&mut contents);
        contents
    }
}
