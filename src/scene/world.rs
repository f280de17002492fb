//! The meshes and instances that are drawn, and what has changed among them.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};

use super::{
    Bounds, Camera, Lighting, Projection,
    slots::{Change, Key, Slots},
};
use crate::{
    Error, Result,
    asset::{Asset, BakedMesh, StoredImage},
    import::Material,
};

/// No corner of an instance lies farther out, so that squares of lengths fit a float.
const FARTHEST: f64 = 1e17;

/// A mesh in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(Key);

/// An instance in a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(Key);

impl InstanceId {
    /// Its number in the G-buffer. Instances count up from 0, and the numbers of removed ones are used again.
    pub fn index(self) -> u32 {
        self.0.index
    }
}

/// One instance, as the scene holds it.
#[derive(Clone, Debug)]
pub struct Placement {
    /// What stands there.
    pub mesh: MeshId,
    /// From the source mesh to the world.
    pub transform: DAffine3,
    /// The name of the node that it came from.
    pub name: Option<Arc<str>>,
    /// Whether the depth prepass draws it.
    pub is_occluder: bool,
}

/// The materials and images that the meshes of one asset share.
#[derive(Debug)]
pub(crate) struct Appearance {
    pub materials: Vec<Material>,
    pub images: Vec<StoredImage>,
}

#[derive(Clone, Debug)]
pub(crate) struct SceneMesh {
    pub baked: Arc<BakedMesh>,
    pub appearance: Arc<Appearance>,
}

impl SceneMesh {
    pub fn materials(&self) -> impl ExactSizeIterator<Item = &Material> {
        self.baked.materials.iter().map(|&material| &self.appearance.materials[material as usize])
    }
}

/// Meshes, the places where they stand, and the light. A change costs work only for what it changes.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The sun and sky.
    pub lighting: Lighting,
    /// The cameras of the assets that were added, in order.
    pub cameras: Vec<Camera>,
    meshes: Slots<SceneMesh>,
    instances: Slots<Placement>,
    occluder_count: usize,
    bounds: Option<Bounds>,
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
        self.cameras.extend(cameras.map(|camera| Camera {
            eye: turn * camera.eye,
            rotation: turn * camera.rotation,
            ..camera
        }));
        let turn = DAffine3::from_quat(turn);
        let mut added = Vec::with_capacity(asset.instances.len());
        for instance in &asset.instances {
            let mesh = *meshes.get(instance.mesh as usize).ok_or_else(|| absent("mesh"))?;
            added.push(self.place(Placement {
                mesh,
                transform: turn * instance.transform,
                name: instance.name.clone(),
                is_occluder: false,
            })?);
        }
        Ok(added)
    }

    /// Adds an asset's meshes, in its order, without placing any.
    pub fn add_meshes(&mut self, asset: &Asset) -> Vec<MeshId> {
        let appearance = Arc::new(Appearance { materials: asset.materials.clone(), images: asset.images.clone() });
        let add = |baked: &Arc<BakedMesh>| {
            MeshId(self.meshes.insert(SceneMesh { baked: baked.clone(), appearance: appearance.clone() }))
        };
        asset.meshes.iter().map(add).collect()
    }

    /// Removes a mesh and every instance of it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        self.meshes.remove(mesh.0).ok_or_else(|| absent("mesh"))?;
        let users: Vec<_> =
            self.instances().filter(|(_, placement)| placement.mesh == mesh).map(|(id, _)| id).collect();
        users.into_iter().try_for_each(|instance| self.remove_instance(instance))
    }

    /// Places a mesh. The transform may mirror, shear or flatten it.
    pub fn add_instance(&mut self, mesh: MeshId, transform: DAffine3) -> Result<InstanceId> {
        self.place(Placement { mesh, transform, name: None, is_occluder: false })
    }

    /// Gives an instance a new transform.
    pub fn move_instance(&mut self, instance: InstanceId, transform: DAffine3) -> Result<()> {
        self.make_room(self.instance(instance).ok_or_else(|| absent("instance"))?.mesh, &transform)?;
        self.instances.edit(instance.0).expect("it was just found").transform = transform;
        Ok(())
    }

    /// Takes an instance away.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        let removed = self.instances.remove(instance.0).ok_or_else(|| absent("instance"))?;
        self.occluder_count -= usize::from(removed.is_occluder);
        if self.instances.len() == 0 {
            self.bounds = None;
        }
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
    pub fn mesh(&self, mesh: MeshId) -> Option<&BakedMesh> {
        self.meshes.get(mesh.0).map(|mesh| &*mesh.baked)
    }

    /// Source triangles, with every instance counted.
    pub fn source_triangles(&self) -> u64 {
        self.instances().filter_map(|(_, placement)| self.mesh(placement.mesh)).map(|mesh| mesh.source_triangles).sum()
    }

    /// Whether any material is see-through, and so needs many samples to look it.
    pub fn has_blending(&self) -> bool {
        self.meshes.iter().any(|(_, mesh)| mesh.materials().any(Material::is_see_through))
    }

    /// A box round every place where an instance has stood since the scene was last empty.
    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or_default()
    }

    /// The first of [`Self::cameras`], or else one that frames the scene in a picture of this shape.
    pub fn default_camera(&self, aspect: f64) -> Camera {
        self.cameras.first().copied().unwrap_or_else(|| Camera::framing(self.bounds(), Projection::default(), aspect))
    }

    fn place(&mut self, placement: Placement) -> Result<InstanceId> {
        self.make_room(placement.mesh, &placement.transform)?;
        Ok(InstanceId(self.instances.insert(placement)))
    }

    fn make_room(&mut self, mesh: MeshId, transform: &DAffine3) -> Result<()> {
        let mesh = self.mesh(mesh).ok_or_else(|| absent("mesh"))?;
        let placed = Bounds::transformed(mesh.origin, mesh.extent.as_dvec3() * mesh.scale, transform);
        if !(placed.min.cmpgt(DVec3::splat(-FARTHEST)) & placed.max.cmplt(DVec3::splat(FARTHEST))).all() {
            return Err(Error::Invalid(format!(
                "an instance of mesh `{}` is not finite, or lies beyond {FARTHEST:e}",
                mesh.name
            )));
        }
        self.bounds = Some(self.bounds.map_or(placed, |bounds| bounds.union(placed)));
        Ok(())
    }
}

/// What the renderer needs to keep its copy in step.
impl Scene {
    pub(crate) fn mark_all_changed(&mut self) {
        self.meshes.touch_all();
        self.instances.touch_all();
    }

    /// Each mesh index that was touched, with what it holds now.
    pub(crate) fn take_mesh_changes(&mut self) -> Vec<(u32, Option<SceneMesh>)> {
        let changes = self.meshes.take_changes().into_iter();
        changes.map(|(index, _)| (index, self.meshes.at(index).map(|(_, mesh)| mesh.clone()))).collect()
    }

    pub(crate) fn take_instance_changes(&mut self) -> Vec<(u32, Change)> {
        self.instances.take_changes()
    }

    /// One more than the greatest instance index.
    pub(crate) fn instance_end(&self) -> u32 {
        self.instances.end()
    }

    pub(crate) fn has_occluders(&self) -> bool {
        self.occluder_count > 0
    }
}

impl MeshId {
    pub(crate) fn index(self) -> u32 {
        self.0.index
    }
}

fn absent(kind: &str) -> Error {
    Error::Invalid(format!("the scene holds no such {kind}"))
}
