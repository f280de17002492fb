//! The material table.

use std::{collections::BTreeMap, ops::Range};

use bytemuck::Zeroable;
use glam::Vec3;

use super::{
    layout::*,
    textures::{TextureKey, Textures, has_sampler_anisotropy},
};
use crate::{
    Result,
    asset::{MAP_COUNT, Map, maps_of},
    gpu::{Commands, Gpu, Table},
    model::{Alpha, Material, Specular},
    scene::SceneMesh,
};

/// What a scene's materials ask of the shaders. Whatever none asks for is compiled away.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// The rasterizers test pixels.
    pub masks: bool,
    /// Glass, or a blended surface, needs layers.
    pub glass: bool,
    /// Some mesh has them at its coarse levels.
    pub splats: bool,
    /// Some mesh is skinned.
    pub skins: bool,
    /// A specular layer, sheen or clearcoat.
    pub extensions: bool,
    /// Some material has a map.
    pub textures: bool,
    /// On this device the shaders filter those anisotropically themselves.
    pub shader_anisotropy: bool,
}

impl Features {
    fn with(self, material: &Material) -> Self {
        let Material { specular, sheen, clearcoat, .. } = material;
        let is_extended = *specular != Specular::default() || sheen.color != Vec3::ZERO || clearcoat.factor > 0.0;
        Self {
            masks: self.masks || material.alpha != Alpha::Opaque || material.is_glass(),
            glass: self.glass || material.is_see_through(),
            extensions: self.extensions || is_extended,
            ..self
        }
    }
}

/// What one mesh has taken.
struct MeshMaterials {
    mesh: SceneMesh,
    records: Range<u32>,
}

pub(super) struct Materials {
    pub table: Table<MaterialRecord>,
    pub features: Features,
    entries: BTreeMap<u32, MeshMaterials>,
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let table = Table::new(gpu, "materials")?;
        Ok(Self { table, features: Features::default(), entries: BTreeMap::new() })
    }

    /// Where a mesh's materials start in the table.
    pub fn first_of(&self, mesh: u32) -> u32 {
        self.entries[&mesh].records.start
    }

    /// Gives each of these mesh indices the materials of its new mesh, or none.
    pub fn update(
        &mut self,
        cmd: &mut Commands,
        textures: &mut Textures,
        changes: &[(u32, Option<SceneMesh>)],
    ) -> Result<()> {
        for MeshMaterials { mesh, records } in changes.iter().filter_map(|(index, _)| self.entries.remove(index)) {
            self.table.remove(records);
            texture_keys(&mesh).for_each(|key| textures.release(cmd, key));
        }
        let added = changes.iter().filter_map(|(index, mesh)| Some((*index, mesh.as_ref()?)));
        let wanted = added.clone().flat_map(|(_, mesh)| texture_keys(mesh).map(|key| (key, &*mesh.appearance)));
        textures.acquire(cmd, wanted)?;
        for (index, mesh) in added {
            let records = self.table.insert(mesh.materials().map(|material| record(material, mesh, textures)));
            self.entries.insert(index, MeshMaterials { mesh: mesh.clone(), records });
        }
        let materials = self.entries.values().flat_map(|entry| entry.mesh.materials());
        let splats = self.entries.values().any(|entry| entry.mesh.baked.has_splats());
        let textures = !textures.is_empty();
        let shader_anisotropy = textures && !has_sampler_anisotropy(cmd.gpu);
        self.features =
            materials.fold(Features { splats, textures, shader_anisotropy, ..Features::default() }, Features::with);
        self.table.upload(cmd)
    }
}

fn texture_keys(mesh: &SceneMesh) -> impl Iterator<Item = TextureKey> {
    mesh.materials().flat_map(maps_of).map(|(_, texture, usage)| TextureKey::new(&mesh.appearance, &texture, usage))
}

fn mark_shared_ellipses(records: &mut [TextureRecord; MAP_COUNT]) {
    let mut last = None;
    for map in [Map::BaseColor, Map::MetallicRoughness, Map::Normal, Map::Occlusion, Map::Emissive] {
        let record = &mut records[map as usize];
        let placement = (record.axes, record.offset, record.size, record.lookup);
        if record.image != NO_TEXTURE && last.replace(placement) == Some(placement) {
            record.lookup |= LOOKUP_SHARES_ELLIPSE;
        }
    }
}

fn record(material: &Material, mesh: &SceneMesh, textures: &Textures) -> MaterialRecord {
    let mut records = [TextureRecord { image: NO_TEXTURE, ..Zeroable::zeroed() }; MAP_COUNT];
    for (map, texture, usage) in maps_of(material) {
        records[map as usize] = textures.record(TextureKey::new(&mesh.appearance, &texture, usage), &texture);
    }
    mark_shared_ellipses(&mut records);
    let (alpha_flag, alpha_cutoff) = match material.alpha {
        Alpha::Opaque if material.is_glass() => (MATERIAL_MASK, 0.0),
        Alpha::Opaque => (0, 0.0),
        Alpha::Mask(cutoff) => (MATERIAL_MASK, cutoff),
        Alpha::Blend => (MATERIAL_BLEND, 0.0),
    };
    let Material { specular, sheen, clearcoat, transmission, .. } = material;
    // Where back faces are drawn, a ray meets two surfaces of each wall.
    let thickness = f64::from(transmission.thickness) / if material.double_sided { 2.0 } else { 1.0 };
    let optical_depth = transmission.absorption.as_dvec3() * thickness / mesh.baked.scale;
    MaterialRecord {
        base_color: material.base_color,
        emissive: material.emissive,
        flags: alpha_flag
            | (u32::from(material.double_sided) * MATERIAL_DOUBLE_SIDED)
            | (u32::from(material.unlit) * MATERIAL_UNLIT)
            | (u32::from(material.is_glass()) * MATERIAL_GLASS),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        optical_depth: optical_depth.as_vec3().min(Vec3::MAX),
        alpha_cutoff,
        reflectance: specular.color * ((specular.ior - 1.0) / (specular.ior + 1.0)).powi(2),
        specular: specular.factor,
        sheen_color: sheen.color,
        sheen_roughness: sheen.roughness,
        clearcoat: clearcoat.factor,
        clearcoat_roughness: clearcoat.roughness,
        clearcoat_normal_scale: clearcoat.normal_scale,
        transmission: transmission.factor,
        maps: records,
    }
}
