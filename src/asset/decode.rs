//! Decodes clusters on the CPU, to the values that the shaders see.

use glam::{IVec2, IVec3, UVec2, UVec3, Vec2, Vec3, Vec4};

use super::{
    BakedMesh, Splat,
    bits::mask,
    cluster::*,
    fields::{EXPONENT_BIAS, Fields, channel},
    octahedral::decode_normal,
};
use crate::{Result, model::Weights};

/// A cluster's geometry. An attribute is empty or has a value for each position.
#[derive(Clone, Debug, PartialEq)]
pub struct DecodedCluster {
    /// Its bounds, error and material.
    pub record: Cluster,
    /// Indices into `positions`.
    pub triangles: Vec<[u8; 3]>,
    /// In the mesh's local space.
    pub positions: Vec<Vec3>,
    /// Of unit length. Splats have none.
    pub normals: Vec<Vec3>,
    /// The sine of the angle by which the source's normals spread round each of those.
    pub spreads: Vec<f32>,
    /// The axis along which they differ most. Its squared length is the share of their variance that lies along it alone.
    pub leans: Vec<Vec3>,
    /// As in [`Mesh::tangents`](crate::model::Mesh::tangents).
    pub tangents: Vec<Vec4>,
    /// Both sets.
    pub uvs: [Vec<Vec2>; 2],
    /// As in [`Mesh::colors`](crate::model::Mesh::colors).
    pub colors: Vec<[u8; 4]>,
    /// What lies round each position, in a cluster of splats.
    pub splats: Vec<Splat>,
    /// In a skinned mesh.
    pub weights: Vec<Weights>,
}

impl BakedMesh {
    /// Reads a page and decodes its clusters, in order.
    pub(crate) fn decode_page(&self, page: u32) -> Result<Vec<DecodedCluster>> {
        Ok(Fields::of_page(&self.read_page(page)?).map(|fields| decode(&fields)).collect())
    }
}

fn decode(fields: &Fields) -> DecodedCluster {
    let record = fields.record;
    let vertices = || 0..record.vertex_count();
    let step = |biased: u32| 2f32.powi((biased & 0xff) as i32 - EXPONENT_BIAS);

    let position = |vertex| {
        let above_least = UVec3::from(fields.values(channel::POSITION.start, vertex));
        if record.has(FLOAT_POSITIONS) {
            return Vec3::from(above_least.to_array().map(f32::from_bits));
        }
        (IVec3::from(record.grid_min) + above_least.as_ivec3()).as_vec3() * step(record.format)
    };
    let normal_bits = fields.widths()[channel::NORMAL.start];
    let normal = |vertex| decode_normal(fields.values(channel::NORMAL.start, vertex).into(), normal_bits);
    let mut uvs = [Vec::new(), Vec::new()];
    for set in record.uv_sets() {
        let [u, v, format] = fields.uv_headers[set];
        uvs[set].extend(vertices().map(|vertex| {
            let above_least = UVec2::from(fields.values(channel::UV[set].start, vertex));
            IVec2::new(u as i32, v as i32).wrapping_add(above_least.as_ivec2()).as_vec2() * step(format >> 16)
        }));
    }
    let color = |vertex| fields.values::<4>(channel::COLOR.start, vertex).map(|value| value as u8);
    let tangent = |vertex| {
        let [x, y, is_negative] = fields.values(channel::TANGENT.start, vertex);
        decode_normal(UVec2::new(x, y), normal_bits).extend(if is_negative == 0 { 1.0 } else { -1.0 })
    };
    let spread_bits = |vertex: usize, first, count| (fields.channels[channel::SPREAD][vertex] >> first) & mask(count);
    let spread = |vertex| spread_bits(vertex, 0, SPREAD_BITS) as f32 / mask(SPREAD_BITS) as f32;
    let lean = |vertex| {
        let steps = UVec3::from([0, 1, 2].map(|axis| spread_bits(vertex, SPREAD_BITS + axis * LEAN_BITS, LEAN_BITS)));
        steps.as_vec3() / LEAN_STEPS as f32 - 1.0
    };
    let splat = |vertex| Splat::unpack(color(vertex)[3], fields.values(channel::SPLAT.start, vertex));
    let vertices_if = |is_present: bool| if is_present { vertices() } else { 0..0 };
    DecodedCluster {
        record,
        triangles: fields.triangles.clone(),
        positions: vertices().map(position).collect(),
        normals: vertices_if(!record.has(IS_SPLATS)).map(normal).collect(),
        spreads: vertices_if(record.has(HAS_SPREAD)).map(spread).collect(),
        leans: vertices_if(record.has(HAS_LEAN)).map(lean).collect(),
        tangents: vertices_if(record.has(HAS_TANGENT)).map(tangent).collect(),
        uvs,
        colors: vertices_if(record.has(HAS_COLOR)).map(color).collect(),
        splats: vertices_if(record.has(IS_SPLATS)).map(splat).collect(),
        weights: fields.weights().collect(),
    }
}

impl Fields {
    fn values<const N: usize>(&self, first_channel: usize, vertex: usize) -> [u32; N] {
        std::array::from_fn(|offset| self.channels[first_channel + offset][vertex])
    }
}
