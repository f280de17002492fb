//! The meshes and instances that are drawn.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DAffine3, DQuat};
use rayon::prelude::*;

use super::{
    Appearance, Background, Bounds, Camera, Environment, InstanceId, Lighting, MeshId, Placement, Projection,
    SceneMesh, Stamp,
    actor::{Actor, CameraMount},
    islands::Island,
    slots::Slots,
    survey::Survey,
    surveyed::{SurveyedMesh, pieces},
};
use crate::{
    Error, Result,
    asset::{Asset, BakedMesh},
    model::Material,
};

/// Meshes, the places where they stand, and the light. A change costs work only for what it changes.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The sun and sky.
    pub lighting: Lighting,
    /// What a picture shows where nothing is drawn.
    pub background: Background,
    pub(super) environment: Option<Environment>,
    /// The cameras of the assets that were added, in order.
    pub cameras: Vec<Camera>,
    meshes: Slots<SurveyedMesh>,
    instances: Slots<Placement>,
    /// By the instance's index.
    pub(super) actors: BTreeMap<u32, Actor>,
    pub(super) mounts: Vec<CameraMount>,
    stamp: Stamp,
    occluder_count: usize,
    survey: Survey,
}

impl Scene {
    /// A scene of one asset, as its file arranged it.
    pub fn of(asset: &Asset) -> Result<Self> {
        let mut scene = Self::default();
        scene.add(asset, DQuat::IDENTITY)?;
        Ok(scene)
    }

    /// Adds an asset's meshes, instances and cameras, turned about the origin by `turn`.
    pub fn add(&mut self, asset: &Asset, turn: DQuat) -> Result<Vec<InstanceId>> {
        let meshes = self.add_meshes(asset);
        let cameras = asset.cameras.iter().map(|&viewpoint| Camera::from(viewpoint));
        self.cameras.extend(cameras.map(|camera| camera.turned(turn)));
        let world_from_model = DAffine3::from_quat(turn);
        let mut added = Vec::with_capacity(asset.instances.len());
        for instance in &asset.instances {
            let mesh = *meshes.get(instance.mesh as usize).ok_or_else(|| absent("mesh"))?;
            added.push(self.place(Placement {
                mesh,
                transform: world_from_model * instance.transform,
                name: instance.name.clone(),
                is_occluder: false,
            })?);
        }
        self.attach(asset, &added, turn);
        Ok(added)
    }

    /// Adds an asset's meshes, in its order, without placing any.
    pub fn add_meshes(&mut self, asset: &Asset) -> Vec<MeshId> {
        let appearance = Arc::new(Appearance { materials: asset.materials.clone(), images: asset.images.clone() });
        let nodes = asset.armature.pose(None, 0.0);
        let survey = |baked: &Arc<BakedMesh>| {
            let (appearance, armature) = (appearance.clone(), asset.armature.clone());
            SurveyedMesh::new(SceneMesh { baked: baked.clone(), appearance, armature }, &nodes)
        };
        let meshes: Vec<_> = asset.meshes.par_iter().map(survey).collect();
        meshes.into_iter().map(|mesh| MeshId(self.meshes.insert(mesh))).collect()
    }

    /// Removes a mesh and every instance of it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        self.meshes.remove(mesh.0).ok_or_else(|| absent("mesh"))?;
        let users: Vec<_> =
            self.instances().filter(|(_, placement)| placement.mesh == mesh).map(|(id, _)| id).collect();
        users.into_iter().try_for_each(|instance| self.remove_instance(instance))
    }

    /// Places a mesh, in its default pose. The transform may mirror, shear or flatten it.
    pub fn add_instance(&mut self, mesh: MeshId, transform: DAffine3) -> Result<InstanceId> {
        self.place(Placement { mesh, transform, name: None, is_occluder: false })
    }

    /// Gives an instance a new transform. If an animation carries it, that goes on from there.
    pub fn move_instance(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        self.set_transform(instance, transform).map(|()| self.carry_on_from(instance, transform))
    }

    /// Also notes a new pose.
    pub(super) fn set_transform(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        let mesh = self.instance(instance).ok_or_else(|| absent("instance"))?.mesh;
        let (_, surveyed) = self.meshes.at(mesh.index()).expect("an instance goes with its mesh");
        let stance = surveyed.stance.as_ref().and_then(|_| self.stance(instance.index()));
        surveyed.check_place(stance, &transform)?;
        let placement = self.instances.edit(instance.0).expect("it was just found");
        let before = std::mem::replace(&mut placement.transform, transform);
        match &surveyed.islands[..] {
            [Island { bounds, .. }] if surveyed.stance.is_none() => {
                let placed = |transform| Bounds::transformed(bounds.center(), bounds.extent(), transform);
                self.survey.touch_moved(instance.index(), placed(&before), placed(&transform));
            }
            _ => self.survey.touch(instance.index()),
        }
        Ok(())
    }

    /// Takes an instance away.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        let removed = self.instances.remove(instance.0).ok_or_else(|| absent("instance"))?;
        self.occluder_count -= usize::from(removed.is_occluder);
        self.actors.remove(&instance.index());
        self.survey.touch(instance.index());
        Ok(())
    }

    /// Marks an instance for the depth prepass. While none is marked, the prepass draws a coarse cut of everything.
    pub fn set_occluder(&mut self, instance: InstanceId, is_occluder: bool) -> Result<()> {
        let placement = self.instances.edit(instance.0).ok_or_else(|| absent("instance"))?;
        let was_occluder = std::mem::replace(&mut placement.is_occluder, is_occluder);
        self.occluder_count = self.occluder_count + usize::from(is_occluder) - usize::from(was_occluder);
        Ok(())
    }

    /// An instance, unless it has been removed.
    pub fn instance(&self, instance: InstanceId) -> Option<&Placement> {
        self.instances.get(instance.0)
    }

    /// The instance whose [`InstanceId::index`] this is.
    pub fn instance_at(&self, index: u32) -> Option<(InstanceId, &Placement)> {
        self.instances.at(index).map(|(key, placement)| (InstanceId(key), placement))
    }

    /// Every instance, by index.
    pub fn instances(&self) -> impl Iterator<Item = (InstanceId, &Placement)> {
        self.instances.iter().map(|(key, placement)| (InstanceId(key), placement))
    }

    /// A mesh, unless it has been removed.
    #[inline]
    pub fn mesh(&self, mesh: MeshId) -> Option<&BakedMesh> {
        self.meshes.get(mesh.0).map(|surveyed| &*surveyed.mesh.baked)
    }

    /// A box round a mesh, in its source's space and its default pose, unless it has been removed.
    pub fn mesh_bounds(&self, mesh: MeshId) -> Option<Bounds> {
        self.meshes.get(mesh.0)?.islands.iter().map(|island| island.bounds).reduce(Bounds::union)
    }

    /// Source triangles, with every instance counted.
    pub fn source_triangles(&self) -> u64 {
        self.instances().filter_map(|(_, placement)| self.mesh(placement.mesh)).map(|mesh| mesh.source_triangles).sum()
    }

    /// Whether any material is see-through, and so needs many samples to look it.
    pub fn has_blending(&self) -> bool {
        self.meshes().any(|mesh| mesh.materials().any(Material::is_see_through))
    }

    /// A box round every instance at full detail. Coarse levels may stand out of it.
    pub fn bounds(&self) -> Bounds {
        self.islands().into_iter().reduce(Bounds::union).unwrap_or_default()
    }

    /// A box round the part that is worth looking at. It is [`Self::bounds`], less any stray vertices and instances
    /// that would make it over a thousand times as large.
    pub fn main_bounds(&self) -> Bounds {
        self.islands().first().copied().unwrap_or_default()
    }

    /// The first of [`Self::cameras`], or else one that frames the scene in a picture of this shape.
    pub fn default_camera(&self, aspect: f64) -> Camera {
        self.cameras
            .first()
            .copied()
            .unwrap_or_else(|| Camera::framing(self.main_bounds(), Projection::default(), aspect))
    }

    fn place(&mut self, placement: Placement) -> Result<InstanceId> {
        let surveyed @ SurveyedMesh { mesh, stance, .. } =
            self.meshes.get(placement.mesh.0).ok_or_else(|| absent("mesh"))?;
        surveyed.check_place(stance.as_deref(), &placement.transform)?;
        let key = self.instances.insert(placement);
        if stance.is_some() {
            let actor =
                Actor { armature: mesh.armature.clone(), head_start: 0.0, carrier: None, stance: stance.clone() };
            self.actors.insert(key.index, actor);
        }
        self.survey.touch(key.index);
        Ok(InstanceId(key))
    }
}

/// What the renderer asks of it.
impl Scene {
    /// The boxes of parts that lie far from each other, the one with the most geometry first.
    pub(crate) fn islands(&self) -> Vec<Bounds> {
        let islands = self.survey.islands(pieces(&self.meshes, &self.instances, &self.actors));
        islands.into_iter().map(|island| island.bounds).collect()
    }

    /// Finds the islands on many threads, which [`Self::islands`] cannot.
    pub(crate) fn find_islands(&mut self) {
        self.survey.refresh(pieces(&self.meshes, &self.instances, &self.actors));
    }

    pub(crate) fn meshes(&self) -> impl Iterator<Item = &SceneMesh> {
        self.meshes.iter().map(|(_, surveyed)| &surveyed.mesh)
    }

    /// One more than the greatest instance index.
    pub(crate) fn instance_end(&self) -> u32 {
        self.instances.end()
    }

    pub(crate) fn has_occluders(&self) -> bool {
        self.occluder_count > 0
    }
}

/// How a renderer learns what has changed.
impl Scene {
    /// Is called before the changes are taken, with the stamp that the last call left. Says whether the log leads on
    /// from there; if not, everything counts as changed.
    pub(crate) fn resume_log(&mut self, known: &mut Stamp) -> bool {
        let leads_on = self.stamp == *known;
        if !leads_on {
            self.meshes.touch_all();
            self.instances.touch_all();
        }
        self.stamp = Stamp::default();
        *known = self.stamp;
        leads_on
    }

    pub(crate) fn mark_instances_changed(&mut self) {
        self.instances.touch_all();
    }

    /// Each mesh index that was touched, with what it holds now.
    pub(crate) fn take_mesh_changes(&mut self) -> Vec<(u32, Option<SceneMesh>)> {
        let changes = self.meshes.take_replaced().into_iter();
        let mesh_at = |index| Some(self.meshes.at(index)?.1.mesh.clone());
        changes.map(|index| (index, mesh_at(index))).collect()
    }

    /// The indices at which an instance has come or gone. It ends the frame of which [`Self::moved_instances`] tells.
    pub(crate) fn take_replaced_instances(&mut self) -> Vec<u32> {
        self.instances.take_replaced()
    }

    /// The other instances that changed in that frame, each once.
    pub(crate) fn moved_instances(&self) -> impl IndexedParallelIterator<Item = (u32, &Placement)> + Clone {
        self.instances.last_edited().par_iter().map(|entry| (entry.key.index, &entry.value))
    }

    /// The indices of [`Self::moved_instances`].
    pub(crate) fn moved_indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.instances.last_edited().iter().map(|entry| entry.key.index)
    }

    /// One more than the greatest mesh index.
    pub(crate) fn mesh_end(&self) -> u32 {
        self.meshes.end()
    }
}

pub(super) fn absent(kind: &str) -> Error {
    Error::Invalid(format!("the scene holds no such {kind}"))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashMap};

    use glam::{DVec3, Vec3};

    use super::*;
    use crate::{
        bake::{BakeSettings, bake},
        model::{Mesh, Model, Surface},
    };

    /// With one triangle, from zero to one on every axis, and no instance.
    fn scene_of_a_mesh() -> (Scene, MeshId) {
        let mesh = Mesh {
            positions: vec![Vec3::X, Vec3::Y, Vec3::Z],
            triangles: vec![[0, 1, 2]],
            surfaces: vec![Surface { triangles: 0..1, material: 0 }],
            ..Mesh::default()
        };
        let model = Model { meshes: vec![mesh], materials: vec![Material::default()], ..Model::default() };
        let mut scene = Scene::default();
        let mesh = scene.add_meshes(&bake(model, &BakeSettings::default(), &|_| ()).unwrap())[0];
        (scene, mesh)
    }

    #[test]
    fn moves_are_reported_once_and_keep_the_box_exact() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut scene, mesh) = scene_of_a_mesh();
        let local = scene.mesh_bounds(mesh).unwrap();
        let mut places = HashMap::new();
        let mut instances = Vec::new();
        for frame in 0..300 {
            let (mut replaced, mut moved) = (BTreeSet::new(), BTreeSet::new());
            for turn in 0..[3, 40, 200][random.usize(..3)] {
                let position = DVec3::new(random.f64(), 0.0, random.f64()) * 100.0;
                let place = DAffine3::from_rotation_translation(DQuat::from_rotation_y(random.f64()), position);
                let known = instances.get(if random.u8(..10) > 0 { turn } else { random.usize(..200) }).copied();
                match (known, random.u8(..50)) {
                    (None, _) => {
                        let instance = scene.add_instance(mesh, place).unwrap();
                        instances.push(instance);
                        places.insert(instance, (place, false));
                        replaced.insert(instance.index());
                    }
                    (Some(instance), 0) => {
                        scene.remove_instance(instance).unwrap();
                        assert!(scene.move_instance(instance, place).is_err());
                        instances.retain(|&other| other != instance);
                        places.remove(&instance);
                        replaced.insert(instance.index());
                    }
                    (Some(instance), 1) => assert!(scene.move_instance(instance, DAffine3::NAN).is_err()),
                    (Some(instance), kind) => {
                        let (transform, is_occluder) = places.get_mut(&instance).unwrap();
                        *transform = place;
                        scene.move_instance(instance, place).unwrap();
                        if kind == 2 {
                            *is_occluder ^= true;
                            scene.set_occluder(instance, *is_occluder).unwrap();
                        }
                        moved.insert(instance.index());
                    }
                }
            }
            let boxes = places.values().map(|(place, _)| Bounds::transformed(local.center(), local.extent(), place));
            assert_eq!(scene.bounds(), boxes.reduce(Bounds::union).unwrap_or_default(), "frame {frame}");

            assert_eq!(BTreeSet::from_iter(scene.take_replaced_instances()), replaced);
            let mut reported: Vec<_> =
                scene.moved_instances().map(|(index, it)| (index, (it.transform, it.is_occluder))).collect();
            reported.sort_by_key(|&(index, _)| index);
            let expected = moved.difference(&replaced).map(|&it| (it, places[&scene.instance_at(it).unwrap().0]));
            assert_eq!(reported, Vec::from_iter(expected), "frame {frame}");
        }
    }

    #[test]
    fn moves_are_refused_just_past_the_farthest_place() {
        let (mut scene, mesh) = scene_of_a_mesh();
        let instance = scene.add_instance(mesh, DAffine3::IDENTITY).unwrap();
        for direction in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            for (size, is_taken) in [(1e16, true), (9e16, true), (1.1e17, false), (f64::INFINITY, false)] {
                for place in [DAffine3::from_translation(direction * size), DAffine3::from_scale(direction * size)] {
                    assert_eq!(scene.move_instance(instance, place).is_ok(), is_taken, "{place}");
                }
            }
        }
    }
}
