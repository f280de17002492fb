//! Turns meshes into cluster DAGs: weld, cluster, group, simplify, hierarchy, pack. No Vulkan.

use crate::{Result, asset::Asset, import::Model};

/// What a bake can be asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakeSettings {}

/// Bakes every mesh of `model`, on the current rayon pool. `progress` hears the fraction done.
pub fn bake(_model: Model, _settings: &BakeSettings, _progress: &(dyn Fn(f64) + Sync)) -> Result<Asset> {
    todo!()
}
