//! What a cluster knows of the levels below it.

use glam::Vec3;
use half::f16;

use super::{
    bounds::{Aabb, Sphere},
    compact::CompactMeshlet,
    patch::Meshlet,
};
use crate::asset::{LodSphere, NO_GROUP, OUTER_ERROR_SHARE};

/// How far a group's simplified form strays from the source, and where. Both grow from child to parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lod {
    pub sphere: LodSphere,
    /// The bits of a half.
    pub error: u16,
}

impl Lod {
    /// Gives it a core round the `positions` of its simplified form, if the errors below it are small enough for one.
    pub fn with_core_round(self, positions: impl Iterator<Item = Vec3>, inherited_error: u16) -> Self {
        let [own, above_inherited] = [self.error, inherited_error + 1].map(|bits| f16::from_bits(bits).to_f32());
        if above_inherited > OUTER_ERROR_SHARE * own {
            return self;
        }
        let reach = positions.map(|position| position.distance(self.sphere.center)).fold(0.0, f32::max);
        // The source lies within the error of those.
        Self { sphere: self.sphere.with_core(reach + own), ..self }
    }
}

/// What a cluster inherits from the group that it was made from.
#[derive(Clone, Copy)]
pub(super) struct Lineage {
    pub lod: Lod,
    /// Indexes the groups in the order that they are made.
    pub source_group: u32,
    /// The share of the error that is distance from the source, and not looks.
    pub distance: f32,
    /// The sum over the levels below of how far open borders moved.
    pub border_drift: f32,
}

/// A cluster of the level that is being worked on.
pub(super) struct LiveCluster<Kept = Meshlet> {
    pub meshlet: Kept,
    pub aabb: Aabb,
    pub lineage: Lineage,
}

impl LiveCluster {
    pub fn at_full_detail(meshlet: Meshlet) -> Self {
        let lod = Lod { sphere: Sphere::around(meshlet.positions()).into(), error: 0 };
        let lineage = Lineage { lod, source_group: NO_GROUP, distance: 0.0, border_drift: 0.0 };
        Self { aabb: Aabb::of(meshlet.positions()), meshlet, lineage }
    }

    pub fn compact(self) -> LiveCluster<CompactMeshlet> {
        LiveCluster { meshlet: CompactMeshlet::new(self.meshlet), aabb: self.aabb, lineage: self.lineage }
    }
}
