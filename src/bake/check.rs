//! Refuses what cannot be baked, before any work is done.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::settings::BakeSettings;
use crate::{
    Error, Result,
    asset::check_scene,
    model::{Joint, Mesh, Model},
};

/// No coordinate is larger. Its square still fits a float.
const MAX_COORDINATE: f32 = 1e18;
/// Each corner of a mesh has a 32-bit number.
const MAX_TRIANGLES: usize = 1_000_000_000;

pub(super) fn settings(settings: &BakeSettings) -> Result<()> {
    if (0.0..=100.0).contains(&settings.normal_weight) {
        Ok(())
    } else {
        Err(Error::Invalid(format!("the normal weight is {}; it must be from 0 to 100", settings.normal_weight)))
    }
}

pub(super) fn model(model: &Model) -> Result<()> {
    if model.meshes.is_empty() {
        return Err(Error::Invalid("the model has no triangles".into()));
    }
    check_scene(model.meshes.len(), model.images.len(), &model.materials, &model.instances, &model.cameras)
        .and_then(|()| model.armature.check(model.instances.len(), model.cameras.len()))
        .and_then(|()| model.meshes.iter().try_for_each(|mesh| Joint::check(&mesh.joints, model.armature.nodes.len())))
        .map_err(|cause| Error::Invalid(cause.into()))
}

/// An error completes "mesh 3 ...".
pub(super) fn size(triangles: usize, vertices: usize) -> Result<(), String> {
    if triangles > MAX_TRIANGLES || vertices > 3 * MAX_TRIANGLES {
        return Err(format!("has more than {MAX_TRIANGLES} triangles, or more than three times as many vertices"));
    }
    Ok(())
}

/// Tells which vertices the triangles use. The others may hold anything. An error completes "mesh 3 ...".
pub(super) fn mesh(mesh: &Mesh, materials: usize) -> Result<Vec<bool>, String> {
    let vertices = mesh.positions.len();
    if mesh.triangles.is_empty() {
        return Err("has no triangles".into());
    }
    size(mesh.triangles.len(), vertices)?;
    if !mesh.origin.is_finite() {
        return Err("has an origin that is not finite".into());
    }
    let [uv0, uv1] = mesh.uvs.each_ref().map(Vec::len);
    let normals = mesh.normals.len();
    let tangents = mesh.tangents.len();
    let colors = mesh.colors.len();
    for (name, count) in [("normals", normals), ("tangents", tangents), ("UVs", uv0), ("UVs", uv1), ("colours", colors)]
    {
        if count != 0 && count != vertices {
            return Err(format!("has {count} {name} for {vertices} positions"));
        }
    }
    if ![0, vertices].contains(&mesh.weights.len()) {
        return Err(format!("has {} weights for {vertices} positions", mesh.weights.len()));
    }
    if let Some(joint) = mesh.weights.iter().flat_map(|it| it.joints()).find(|&it| usize::from(it) >= mesh.joints.len())
    {
        return Err(format!("names joint {joint}, and has {}", mesh.joints.len()));
    }
    let covered = mesh.surfaces.iter().try_fold(0, |covered, surface| {
        (surface.triangles.start == covered && surface.triangles.end >= covered).then_some(surface.triangles.end)
    });
    if covered != Some(mesh.triangles.len()) {
        return Err("has surfaces that do not cover its triangles in order".into());
    }
    if let Some(surface) = mesh.surfaces.iter().find(|surface| surface.material as usize >= materials) {
        return Err(format!("names material {}, and there are {materials}", surface.material));
    }

    let indices = mesh.triangles.as_flattened();
    let greatest = indices.par_iter().copied().max().unwrap_or(0);
    if greatest as usize >= vertices {
        return Err(format!("has an index out of range: {greatest}, for {vertices} vertices"));
    }
    let used: Vec<_> = (0..vertices).into_par_iter().map(|_| AtomicBool::new(false)).collect();
    indices.par_iter().for_each(|&index| used[index as usize].store(true, Relaxed));
    let used: Vec<_> = used.into_iter().map(AtomicBool::into_inner).collect();
    let is_sane = |position: &glam::Vec3| position.abs().cmple(glam::Vec3::splat(MAX_COORDINATE)).all();
    match mesh.positions.par_iter().zip(&used).find_first(|(position, used)| **used && !is_sane(position)) {
        Some((position, _)) if position.is_nan() => Err("has a position that is not a number (NaN)".into()),
        Some((position, _)) => Err(format!(
            "has a position that is too large: {:e}, past the limit of {MAX_COORDINATE:e}",
            position.abs().max_element()
        )),
        None => Ok(used),
    }
}
