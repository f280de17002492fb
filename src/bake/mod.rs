//! Turns meshes into cluster DAGs: weld, cluster, group, simplify, hierarchy, pack. No Vulkan.
//!
//! Work is divided by the data alone, never by the thread count, so a bake always gives the same bytes.

mod bounds;
mod check;
mod dag;
mod distance;
mod encode;
mod grid;
mod group;
mod hierarchy;
mod normals;
mod pages;
mod patch;
mod sharing;
mod simplify;
mod source;

use std::sync::{Arc, Mutex};

use glam::DVec3;
use rayon::prelude::*;

use self::{bounds::Aabb, grid::Grid};
use crate::{
    Error, Result,
    asset::{Asset, BakedMesh},
    import::{Instance, Mesh, Model},
};

/// Changes whenever the same model and settings would bake to other bytes.
pub const BAKE_VERSION: u32 = 5;

/// Past this many instanced vertices, a scene is bounded by its meshes' boxes.
const MAX_BOUNDED_VERTICES: usize = 100_000_000;

/// What a bake can be asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct BakeSettings {
    /// Bits for positions, normals and UVs beyond what each mesh's detail calls for. Positions stop at 24.
    pub extra_precision: u32,
    /// How much bending a normal counts against moving the surface. At 0, only shape, UVs and colours matter.
    pub normal_weight: f32,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self { extra_precision: 0, normal_weight: 0.2 }
    }
}

/// Bakes every mesh of `model`, on the current rayon pool. `progress` hears the fraction done.
pub fn bake(model: Model, settings: &BakeSettings, progress: &(dyn Fn(f64) + Sync)) -> Result<Asset> {
    check::settings(settings)?;
    check::model(&model)?;
    let Model { meshes, materials, images, instances, cameras, notices } = model;
    let checked: Vec<_> = meshes.par_iter().map(|mesh| check::mesh(mesh, materials.len())).collect();
    let used = (checked.into_iter().zip(&meshes).enumerate())
        .map(|(index, (used, mesh))| used.map_err(|cause| mesh_error(index, &mesh.name, &cause)))
        .collect::<Result<Vec<_>>>()?;
    let boxes: Vec<Aabb> = meshes.par_iter().zip(&used).map(|(mesh, used)| box_of_used(mesh, used)).collect();
    let bounds = scene_bounds(&meshes, &used, &boxes, &instances);
    if !bounds.iter().all(|corner| corner.is_finite()) {
        return Err(Error::Invalid("an instance lies at infinity".into()));
    }
    drop(used);

    // Each triangle is clustered once, and simplified twice over all the levels.
    let work = 3.0 * meshes.iter().map(|mesh| mesh.triangles.len() as f64).sum::<f64>();
    let done = Mutex::new(0);
    let advance = |triangles: usize| {
        if let Ok(mut done) = done.lock() {
            *done += triangles;
            progress((*done as f64 / work).min(1.0));
        }
    };
    let baked: Vec<_> = (meshes.into_par_iter().zip(boxes).enumerate().with_max_len(1))
        .map(|(index, (mesh, aabb))| bake_mesh(index, mesh, aabb, settings, &advance).map(Arc::new))
        .collect();
    let meshes = baked.into_iter().collect::<Result<_>>()?;
    progress(1.0);
    let images = images.into_iter().map(Into::into).collect();
    Ok(Asset { meshes, materials, images, instances, cameras, bounds, notices })
}

/// Hears how many more triangles have been dealt with.
type Advance<'a> = &'a (dyn Fn(usize) + Sync);

fn bake_mesh(index: usize, mesh: Mesh, aabb: Aabb, settings: &BakeSettings, advance: Advance) -> Result<BakedMesh> {
    let grid = Grid::new(&mesh, aabb, settings.extra_precision);
    let (name, origin) = (mesh.name.clone(), mesh.origin + grid.center);
    let (source_triangles, points) = (mesh.triangles.len() as u64, mesh.positions.len());
    let (materials, clusters) = source::cluster(mesh, &grid, advance);
    let (groups, levels) = dag::build(clusters, points, &grid, settings, advance);
    let layout = pages::lay_out(groups).map_err(|cause| mesh_error(index, &name, cause))?;
    let whole = layout.parts.iter().fold(Aabb::EMPTY, |whole, part| whole.union(part.aabb));
    let tree = hierarchy::build(layout.parts, &layout.groups);
    Ok(BakedMesh {
        name,
        origin,
        scale: grid.scale,
        extent: whole.max.max(-whole.min),
        source_triangles,
        materials,
        nodes: tree.nodes,
        leaf_groups: tree.leaf_groups,
        depth: tree.depth,
        groups: layout.groups,
        pages: layout.pages,
        root_pages: layout.root_pages,
        levels,
    })
}

fn mesh_error(index: usize, name: &str, cause: &str) -> Error {
    Error::Invalid(if name.is_empty() { format!("mesh {index} {cause}") } else { format!("mesh {name:?} {cause}") })
}

fn box_of_used(mesh: &Mesh, used: &[bool]) -> Aabb {
    let positions = mesh.positions.par_iter().zip(used).filter(|(_, used)| **used);
    positions.map(|(&position, _)| Aabb::of([position])).reduce(|| Aabb::EMPTY, Aabb::union)
}

fn scene_bounds(meshes: &[Mesh], used: &[Vec<bool>], boxes: &[Aabb], instances: &[Instance]) -> [DVec3; 2] {
    const EMPTY: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    if instances.is_empty() {
        return [DVec3::ZERO; 2];
    }
    let vertices: usize = instances.iter().map(|instance| meshes[instance.mesh as usize].positions.len()).sum();
    let bound = |instance: &Instance| {
        let index = instance.mesh as usize;
        let mesh = &meshes[index];
        let place = |position: glam::Vec3| [instance.transform.transform_point3(mesh.origin + position.as_dvec3()); 2];
        if vertices > MAX_BOUNDED_VERTICES {
            return boxes[index].corners().map(place).fold(EMPTY, union);
        }
        let positions = mesh.positions.par_iter().zip(&used[index]).with_min_len(1 << 14);
        positions.filter(|(_, used)| **used).map(|(&position, _)| place(position)).reduce(|| EMPTY, union)
    };
    instances.par_iter().map(bound).reduce(|| EMPTY, union)
}
