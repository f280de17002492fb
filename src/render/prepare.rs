//! The host's share of a frame: uploading what has changed, and planning each view.

use super::{
    Renderer, Sample, Show, Traversal,
    instances::Instances,
    passes::Passes,
    pose::Pose,
    shadows,
    surroundings::Surroundings,
    view::{Common, Plan, View},
};
use crate::{
    Result,
    gpu::{Commands, DescriptorPool},
    scene::{Camera, Change},
    stream::NewMesh,
};

/// What one frame is asked to do.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub camera: Camera,
    pub sample: Sample,
    /// Whether to go on from visibility to images. While streaming settles, nobody will look at them.
    pub resolves: bool,
}

impl Renderer {
    /// Returns a plan for the main view, then one for each shadow view that is to be drawn.
    pub(super) fn prepare(&mut self, cmd: &mut Commands, Shot { camera, mut sample, .. }: Shot) -> Result<Vec<Plan>> {
        self.scene.find_islands();
        let surroundings = Surroundings::new(&self.scene.islands(), &camera, self.settings.size);
        let pose = Pose::new(camera, self.settings.size, surroundings);
        let has_changed = self.upload_scene(cmd)? | (self.pose.replace(pose) != Some(pose));
        if has_changed {
            self.streamer.start_view();
        }
        let residency = self.streamer.version();
        self.streamer.upload(cmd)?;
        self.queues.prepare(cmd)?;
        if self.resolve.provide(cmd, &self.settings)? {
            sample.earlier = 0;
        }

        let pose = pose.with_jitter(sample.jitter());
        let sun = self.scene.lighting.sun_direction.normalize_or(glam::Vec3::Y).as_dvec3();
        let has_shadows = self.settings.shadows && self.settings.show == Some(Show::Shaded);
        let cascades = if has_shadows { shadows::cascades(&pose, surroundings, sun) } else { Vec::new() };
        self.resolve.upload(cmd, &self.scene, self.settings.show.unwrap_or_default(), pose, &cascades, sample);
        // The samples of one picture share their shadows, unless those of glass need samples too.
        let keeps_shadows = sample.earlier > 0
            && !has_changed
            && residency == self.streamer.version()
            && self.cascades == cascades
            && !self.materials.features.glass;
        self.cascades = cascades;
        if !has_shadows && self.views.len() > 1 {
            cmd.retire(self.views.split_off(1));
        }

        let common = Common {
            scene: &self.scene,
            settings: &self.settings,
            variant: &self.variant,
            regions: self.queues.regions(),
            frame: self.frame_count as u32,
            sample,
            is_cut: std::mem::take(&mut self.is_cut),
            is_frozen: self.is_frozen,
            is_shadow: false,
            has_glass: self.materials.features.glass,
        };
        let for_shadows = Common { is_frozen: false, is_shadow: true, ..common };
        let shadow_views = self.cascades.iter().filter(|_| !keeps_shadows).map(|&cascade| (cascade, for_shadows));
        let mut plans = Vec::new();
        for (index, (pose, common)) in [(pose, common)].into_iter().chain(shadow_views).enumerate() {
            if index == self.views.len() {
                self.views.push(View::new(cmd, pose.size)?);
            }
            let (before, rest) = self.views.split_at_mut(index);
            plans.push(rest[0].plan(cmd, pose, common, before.last())?);
        }
        Ok(plans)
    }

    /// Says whether anything had changed.
    fn upload_scene(&mut self, cmd: &mut Commands) -> Result<bool> {
        let is_same_scene = self.scene.resume_log(&mut self.scene_stamp);
        let mut meshes = self.scene.take_mesh_changes();
        if !is_same_scene {
            let beyond = self.streamer.mesh_indices().filter(|&index| index >= self.scene.mesh_end());
            meshes.extend(beyond.map(|index| (index, None)));
            cmd.replace(&mut self.instances, Instances::new(cmd.gpu)?);
            self.queues.start_again(self.settings.queue_entries, self.scene.instance_end());
            self.is_cut = true;
        }
        if !meshes.is_empty() {
            self.materials.update(cmd, &meshes)?;
            meshes.iter().for_each(|&(index, _)| self.streamer.remove_mesh(index));
            let added = meshes.iter().filter_map(|&(index, ref mesh)| {
                let mesh = &mesh.as_ref()?.baked;
                Some(NewMesh { index, mesh, first_material: self.materials.first_of(index) })
            });
            self.streamer.add_meshes(cmd, added)?;
            self.hierarchy_depth = self.streamer.depth();
        }
        let instances = self.instances.upload(cmd, &mut self.scene, self.frame_count as u32)?;
        if instances == Change::Replaced && self.variant.traversal == Traversal::Persistent {
            self.queues.forget_nodes();
        }
        Ok(!is_same_scene || instances != Change::None || !meshes.is_empty())
    }

    /// One for each plan, with the view that it was made for.
    pub(super) fn passes<'a>(&'a self, sets: &mut DescriptorPool, plans: &'a [Plan]) -> Result<Vec<Passes<'a>>> {
        let passes = |(plan, view)| {
            Ok(Passes {
                view,
                plan,
                sets: [self.describe(sets, view)?, self.materials.textures.set()],
                pipelines: &self.pipelines,
                settings: &self.settings,
                variant: &self.variant,
                hierarchy_depth: self.hierarchy_depth,
                features: self.materials.features,
            })
        };
        plans.iter().zip(&self.views).map(passes).collect()
    }
}
