//! The boxes of a scene's meshes, and of their instances as those are placed and posed.

use std::{collections::BTreeMap, sync::Arc};

use glam::{DAffine3, DVec3};

use super::{
    Bounds, Placement, SceneMesh, Stance,
    actor::Actor,
    islands::{self, Island},
    slots::Slots,
    survey::Pieces,
};
use crate::{Error, Result};

/// No corner of an instance lies farther out, so that squares of lengths fit a float.
const FARTHEST: f64 = 1e17;

/// A mesh, and the parts of it that lie far from each other.
#[derive(Clone, Debug)]
pub(super) struct SurveyedMesh {
    pub mesh: SceneMesh,
    pub islands: Vec<Island>,
    /// If it is skinned, its default pose. It is then one island.
    pub stance: Option<Arc<Stance>>,
}

impl SurveyedMesh {
    /// `nodes` are its armature's, in the default pose.
    pub fn new(mesh: SceneMesh, nodes: &[DAffine3]) -> Self {
        let stance = Stance::following(&mesh.baked, nodes).map(Arc::new);
        let islands = match &stance {
            Some(stance) => vec![Island { bounds: stance.bounds, triangles: mesh.baked.source_triangles }],
            None => islands::of_mesh(&mesh.baked),
        };
        Self { mesh, islands, stance }
    }

    /// Refuses a place, in a pose if it is skinned, that floats cannot draw.
    pub fn check_place(&self, stance: Option<&Stance>, transform: &DAffine3) -> Result<()> {
        let mesh = &self.mesh.baked;
        let is_in_range = |transform: &DAffine3| {
            let placed = Bounds::transformed(mesh.origin, mesh.extent.as_dvec3() * mesh.scale, transform);
            (placed.min.cmpgt(DVec3::splat(-FARTHEST)) & placed.max.cmplt(DVec3::splat(FARTHEST))).all()
        };
        let is_posed_in_range = |stance: &Stance| stance.joints.iter().all(|&joint| is_in_range(&(*transform * joint)));
        if !stance.map_or_else(|| is_in_range(transform), is_posed_in_range) {
            return Err(Error::Invalid(format!(
                "an instance of mesh `{}` is not finite, or lies beyond {FARTHEST:e}",
                mesh.name
            )));
        }
        Ok(())
    }
}

pub(super) fn pieces(
    meshes: &Slots<SurveyedMesh>,
    instances: &Slots<Placement>,
    actors: &BTreeMap<u32, Actor>,
) -> impl Pieces {
    move |index: u32, pieces: &mut Vec<Island>| {
        let Some((_, placement)) = instances.at(index) else { return };
        let (_, mesh) = meshes.at(placement.mesh.index()).expect("an instance goes with its mesh");
        let stance = actors.get(&index).and_then(|actor| actor.stance.as_ref());
        for Island { bounds, triangles } in &mesh.islands {
            let bounds = stance.map_or(bounds, |stance| &stance.bounds);
            let bounds = Bounds::transformed(bounds.center(), bounds.extent(), &placement.transform);
            // What is scaled to a point shows nothing, however much it holds.
            pieces.push(Island { bounds, triangles: if bounds.min == bounds.max { 0 } else { *triangles } });
        }
    }
}
