//! Quantizes a cluster, and works out the bounds that it is culled by.

use glam::{DVec3, IVec2, Vec3, Vec3A};

use super::{bounds::half_above, dag::LiveCluster, grid::Grid, patch::Meshlet};
use crate::asset::{
    Cluster, HAS_COLOR, Tagged,
    bits::bits_for,
    encode_normal,
    fields::{EXPONENT_BIAS, Fields, HAS_UV, PackedCluster, channel},
};

const NO_CONE: u32 = 127 << 24;

pub(super) fn encode(cluster: &LiveCluster, grid: &Grid) -> PackedCluster {
    let LiveCluster { meshlet, aabb, lod, source_group } = cluster;
    let step = grid.step();
    let in_steps = |position: Vec3| (position / step).as_ivec3();
    let least = in_steps(aabb.min);
    let [x, y, z] = (in_steps(aabb.max) - least).as_uvec3().to_array().map(bits_for);
    let longest_edge = u32::from(half_above(longest_edge(meshlet)));
    let mut fields = Fields::new(Cluster {
        lod_sphere: lod.sphere.to_array(),
        center_errors: Tagged { vector: aabb.center().into(), tag: u32::from(lod.error) | longest_edge << 16 },
        extent_cone: Tagged { vector: aabb.half_extent().into(), tag: normal_cone(meshlet) },
        grid_min: least.into(),
        counts: meshlet.vertices.len() as u32 | (meshlet.triangles.len() as u32) << 8 | x << 16 | y << 21 | z << 26,
        offsets: 0,
        source_group: *source_group,
        material: meshlet.vertices[0].material,
        format: (grid.exponent + EXPONENT_BIAS) as u32 | grid.normal_bits << 8,
    });
    fields.triangles.clone_from(&meshlet.triangles);
    for (index, vertex) in meshlet.vertices.iter().enumerate() {
        fields.set(channel::POSITION.start, index, (in_steps(vertex.position) - least).as_uvec3().to_array());
        fields.set(channel::NORMAL.start, index, encode_normal(vertex.normal, grid.normal_bits).to_array());
        fields.set(channel::COLOR.start, index, vertex.color.map(u32::from));
    }
    if grid.has_colors {
        fields.record.format |= HAS_COLOR;
    }
    for (set, exponent) in grid.uv_exponents.into_iter().enumerate() {
        if let Some(exponent) = exponent {
            encode_uvs(&mut fields, meshlet, set, exponent);
        }
    }
    fields.pack()
}

impl Fields {
    fn set<const N: usize>(&mut self, first_channel: usize, vertex: usize, values: [u32; N]) {
        self.channels[first_channel..].iter_mut().zip(values).for_each(|(channel, value)| channel[vertex] = value);
    }
}

fn encode_uvs(fields: &mut Fields, meshlet: &Meshlet, set: usize, finest_exponent: i32) {
    let uvs = meshlet.vertices.iter().map(|vertex| vertex.uvs[set]);
    // Very large UVs take a coarser step, so that their differences fit 30 bits.
    let largest = uvs.clone().fold(1f32, |largest, uv| largest.max(uv.abs().max_element()));
    let exponent = finest_exponent.max(bits_for(largest as u32) as i32 - 28);
    let steps_in_one = 2f32.powi(-exponent);
    let steps: Vec<IVec2> = uvs.map(|uv| (uv * steps_in_one).round().as_ivec2()).collect();
    let least = steps.iter().copied().fold(IVec2::MAX, IVec2::min);
    let [u, v] = (steps.iter().copied().fold(IVec2::MIN, IVec2::max) - least).as_uvec2().to_array().map(bits_for);
    fields.record.format |= HAS_UV[set];
    fields.uv_headers[set] = [least.x as u32, least.y as u32, u | v << 5 | ((exponent + EXPONENT_BIAS) as u32) << 16];
    for (index, &uv) in steps.iter().enumerate() {
        fields.set(channel::UV[set].start, index, (uv - least).as_uvec2().to_array());
    }
}

fn longest_edge(meshlet: &Meshlet) -> f32 {
    let squared = |[a, b, c]: [Vec3A; 3]| a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
    meshlet.corners().map(squared).fold(0.0, f32::max).sqrt() * (1.0 + 1e-6)
}

/// The cutoff is worked out for the axis as it is stored, so rounding that costs nothing in safety.
fn normal_cone(meshlet: &Meshlet) -> u32 {
    // Doubles give the exact product for grid positions, so even a sliver faces the right way.
    let normal = |[a, b, c]: [Vec3A; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize();
    let normals: Vec<DVec3> = meshlet.corners().filter_map(normal).collect();
    let (min, max) = normals.iter().fold((DVec3::ONE, -DVec3::ONE), |(min, max), &n| (min.min(n), max.max(n)));
    let Some(middle) = (min + max).try_normalize() else { return NO_CONE };
    let axis = (middle * 127.0).round();
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(f64::MAX, f64::min) / axis.length();
    let cutoff = ((1.0 - cosine * cosine).max(0.0).sqrt() * axis.length() + 0.5).ceil();
    if cosine <= 0.0 || cutoff >= 127.0 {
        return NO_CONE;
    }
    u32::from_le_bytes(axis.extend(cutoff).to_array().map(|value| value as i8 as u8))
}
