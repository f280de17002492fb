//! The wide, opaque surfaces that loose parts may stand on or stick out of: the ground under grass, or the mortar
//! between bricks. A splat is far thicker than such a layer, so it must know where they are, or it would sink in.

use std::{ops::ControlFlow, sync::Arc};

use glam::{Affine3A, DAffine3, DVec3, Vec3, Vec3A};

use super::{
    bounds::Aabb,
    bvh::{Bvh, Ray},
    layers::only_placings,
    welded::Welded,
};
use crate::{
    asset::LOCAL_RADIUS,
    model::{Alpha, Instance, Material},
};

/// An island can support another if it has this many times the area.
const LEAST_AREA_RATIO: f32 = 10.0;

/// Supports are looked for in the box round the points that lie this many of a mesh's radii along its axes.
const NEAR_RADII: f32 = 2.0;

/// As one mesh sees them, in its local space.
pub(super) struct Supports {
    shared: Arc<SharedSupports>,
    shared_from_local: Affine3A,
    /// What a unit of local area is in the shared space.
    area_unit: f32,
}

/// Those of some meshes, in one space.
struct SharedSupports {
    faces: Vec<SupportFace>,
    bvh: Bvh,
}

struct SupportFace {
    /// Of its front, even if its mesh is mirrored.
    normal: Vec3,
    island_area: f32,
}

/// Where a ray meets a support.
#[derive(Clone, Copy)]
pub(super) struct SupportHit {
    /// In multiples of the ray's direction.
    pub along: f32,
    /// Of its front.
    pub normal: Vec3A,
}

/// For each mesh with loose parts, its supports: in all the meshes that are placed once if it is one, else in itself.
pub(super) fn find(meshes: &[Welded], instances: &[Instance], materials: &[Material]) -> Vec<Option<Supports>> {
    let mut sets = vec![Vec::new()];
    let placings = only_placings(meshes.len(), instances).into_iter().enumerate();
    for (index, placing) in placings.filter(|&(index, _)| meshes[index].skin.is_none()) {
        let Welded { mesh, grid, .. } = &meshes[index];
        let source_from_local =
            DAffine3::from_translation(mesh.origin + grid.center) * DAffine3::from_scale(DVec3::splat(grid.scale));
        match placing.filter(|placing| placing.inverse().is_finite()) {
            Some(placing) => sets[0].push((index, placing * source_from_local)),
            None => sets.push(vec![(index, DAffine3::IDENTITY)]),
        }
    }
    let mut all: Vec<_> = meshes.iter().map(|_| None).collect();
    for (index, supports) in sets.iter().flat_map(|set| share(set, meshes, materials).unwrap_or_default()) {
        all[index] = Some(supports);
    }
    all
}

/// Takes the meshes of a set, each with its place in the world. Returns those that have loose parts and supports.
fn share(set: &[(usize, DAffine3)], meshes: &[Welded], materials: &[Material]) -> Option<Vec<(usize, Supports)>> {
    // Floats are finest in the local space of a mesh that will look for them.
    let (_, first) = set.iter().find(|&&(index, _)| meshes[index].islands.loose_part_area.is_some())?;
    let set = set.iter().map(|&(index, world_from_local)| (index, (first.inverse() * world_from_local).as_affine3a()));
    let loose =
        set.clone().filter_map(|(index, placing)| Some((index, placing, meshes[index].islands.loose_part_area?)));
    let least_part = loose.clone().map(|(_, placing, area)| area * area_unit(placing)).reduce(f32::min)?;

    let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| NEAR_RADII * LOCAL_RADIUS * axis);
    let near =
        Aabb::of(loose.clone().flat_map(|(_, placing, _)| tips.clone().map(move |it| placing.transform_point3(it))));

    let may_support = |(corners, face): &([Vec3; 3], SupportFace)| {
        let own = Aabb::of(*corners);
        face.island_area > LEAST_AREA_RATIO * least_part
            && own.min.cmple(near.max).all()
            && near.min.cmple(own.max).all()
    };
    let all = set.flat_map(|(index, placing)| triangles_of(&meshes[index], placing, materials));
    let (corners, faces): (Vec<_>, Vec<_>) = all.filter(may_support).unzip();
    if faces.is_empty() {
        return None;
    }
    let bvh = Bvh::new(corners.len(), |index| corners[index as usize].map(Vec3A::from));
    let shared = Arc::new(SharedSupports { faces, bvh });
    let seen_from = |shared_from_local: Affine3A| Supports {
        shared: shared.clone(),
        shared_from_local,
        area_unit: area_unit(shared_from_local),
    };
    Some(loose.map(|(index, placing, _)| (index, seen_from(placing))).collect())
}

fn area_unit(placing: Affine3A) -> f32 {
    placing.matrix3.determinant().abs().cbrt().powi(2)
}

/// The corners of the opaque ones, and what is kept of them.
fn triangles_of(
    welded: &Welded,
    placing: Affine3A,
    materials: &[Material],
) -> impl Iterator<Item = ([Vec3; 3], SupportFace)> {
    let (unit, mirror) = (area_unit(placing), placing.matrix3.determinant().signum());
    let is_opaque = |material: &Material| material.alpha == Alpha::Opaque && !material.is_glass();
    let surfaces = welded.mesh.surfaces.iter().filter(move |it| is_opaque(&materials[it.material as usize]));
    surfaces.flat_map(|surface| &welded.mesh.triangles[surface.triangles.clone()]).map(move |vertices| {
        let corners @ [a, b, c] = vertices.map(|vertex| placing.transform_point3(welded.positions[vertex as usize]));
        let normal = (b - a).cross(c - a).normalize_or_zero() * mirror;
        (corners, SupportFace { normal, island_area: unit * welded.islands.areas[vertices[0] as usize] })
    })
}

impl Supports {
    /// The nearest that could hold a part with this `island_area`: behind the ray's origin, and ahead of it.
    pub fn around(&self, ray: Ray, island_area: f32) -> [Option<SupportHit>; 2] {
        let SharedSupports { faces, bvh } = &*self.shared;
        let origin = self.shared_from_local.transform_point3a(ray.origin);
        let direction = self.shared_from_local.transform_vector3a(ray.direction);
        let mut nearest = [None::<SupportHit>; 2];
        bvh.crossings(&Ray { origin, direction, ..ray }, |crossing| {
            let known = &mut nearest[usize::from(crossing.along > 0.0)];
            let face = &faces[crossing.triangle as usize];
            let is_wide = face.island_area > LEAST_AREA_RATIO * self.area_unit * island_area;
            if is_wide && known.is_none_or(|known| crossing.along.abs() < known.along.abs()) {
                let normal = self.shared_from_local.matrix3.transpose() * Vec3A::from(face.normal);
                *known = normal.try_normalize().map(|normal| SupportHit { along: crossing.along, normal }).or(*known);
            }
            ControlFlow::Continue(())
        });
        nearest
    }
}
