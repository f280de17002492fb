//! Quantizes a cluster, and works out the bounds that it is culled by.

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3A, Vec4};

use super::{
    bounds::{Aabb, half_above},
    context::MeshContext,
    distance::longest_side,
    grid::Grid,
    lineage::Lineage,
    packing::{self, NO_CONE},
    palette::encode_color,
    patch::Meshlet,
    splats::Ball,
    spread::Spread,
};
use crate::{
    asset::{
        bits::{bits_for, mask},
        fields::{EXPONENT_BIAS, Fields, HAS_UV, PackedCluster, channel},
        *,
    },
    model::Weights,
};

/// No position in grid steps is larger, so that differences fit 30 bits.
const MOST_STEPS: f32 = (1 << 28) as f32;
/// A cluster in which no vertex leans so far is lit well enough without knowing which way, and saves the bits.
const LEAST_LEAN: f32 = 0.35;
/// So is one in which less than this share of all the variance leans, as on most scans.
const LEAST_LEANING_SHARE: f32 = 0.65;

pub(super) fn triangles(meshlet: &Meshlet, aabb: Aabb, lineage: Lineage, context: &MeshContext) -> PackedCluster {
    let MeshContext { grid, palette, .. } = context;
    let mut fields = with_positions(&meshlet.positions().collect::<Vec<_>>(), &meshlet.triangles, grid);
    fields.describe(aabb, lineage, longest_edge(meshlet), normal_cone(meshlet), meshlet.vertices[0].material);

    let is_recolored = palette.recolors && lineage.source_group != NO_GROUP;
    let has_tangents = palette.normal_map(fields.record.material).is_some();
    fields.record.format |= packing::normal_bits(grid.normal_bits);
    fields.flag(HAS_COLOR, palette.has_source_colors || is_recolored);
    fields.flag(REPLACES_COLOR, is_recolored);
    fields.flag(HAS_TANGENT, has_tangents);
    for (index, vertex) in meshlet.vertices.iter().enumerate() {
        fields.set(channel::NORMAL.start, index, encode_normal(vertex.normal, grid.normal_bits).to_array());
        fields.set(channel::COLOR.start, index, vertex.color.map(u32::from));
        if has_tangents {
            let tangent = Vec4::from(vertex.tangent);
            let [x, y] = encode_normal(tangent.truncate().normalize_or(Vec3::X), grid.normal_bits).to_array();
            fields.set(channel::TANGENT.start, index, [x, y, u32::from(tangent.w < 0.0)]);
        }
    }
    encode_spreads(&mut fields, meshlet);
    for (set, exponent) in grid.uv_exponents.into_iter().enumerate() {
        if let Some(exponent) = exponent {
            encode_uvs(&mut fields, meshlet, set, exponent);
        }
    }
    if let Some(skin) = &context.skin {
        encode_weights(&mut fields, meshlet.vertices.iter().map(|vertex| skin.get(vertex.point)));
        fields.flag(IS_FACETED, skin.is_faceted && lineage.source_group == NO_GROUP);
    }
    fields.pack()
}

/// `radius` is exact as a half.
pub(super) fn splats(balls: &[Ball], radius: f32, lineage: Lineage, grid: &Grid) -> (PackedCluster, Aabb) {
    let centers: Vec<_> = balls.iter().map(|ball| ball.center).collect();
    let triangles: Vec<_> = (0..balls.len() as u8).map(|index| [index; 3]).collect();
    let aabb = Aabb::of(centers.iter().flat_map(|&center| [center - radius, center + radius]));
    let mut fields = with_positions(&centers, &triangles, grid);
    fields.describe(aabb, lineage, radius, NO_CONE, balls[0].material);
    fields.record.format |= IS_SPLATS | HAS_COLOR | REPLACES_COLOR;
    for (index, ball) in balls.iter().enumerate() {
        fields.set(channel::COLOR.start, index, encode_color(ball.color.extend(ball.splat.openness())).map(u32::from));
        fields.set(channel::SPLAT.start, index, ball.splat.pack());
    }
    encode_weights(&mut fields, balls.iter().filter_map(|ball| Some(ball.following?.weights)));
    (fields.pack(), aabb)
}

/// Starts a cluster. Its positions are stored exactly, on the coarsest grid that holds them all.
fn with_positions(positions: &[Vec3], triangles: &[[u8; 3]], grid: &Grid) -> Fields {
    let mut fields = Fields::new(bytemuck::Zeroable::zeroed());
    fields.triangles = triangles.to_vec();
    fields.record.counts = packing::counts(positions.len(), triangles.len());

    let coordinates = || positions.iter().flat_map(Vec3::to_array).filter(|&coordinate| coordinate != 0.0);
    let exponent = coordinates().map(lowest_bit).fold(grid.exponent, i32::min);
    let steps_in_one = 2f32.powi(-exponent);
    if exponent < LEAST_POSITION_EXPONENT || coordinates().any(|it| it.abs() * steps_in_one > MOST_STEPS) {
        fields.record.format = EXPONENT_BIAS as u32 | FLOAT_POSITIONS;
        for (index, position) in positions.iter().enumerate() {
            fields.set(channel::POSITION.start, index, position.to_array().map(f32::to_bits));
        }
        return fields;
    }
    let in_steps = || positions.iter().map(|position| (position * steps_in_one).as_ivec3());
    let least = in_steps().fold(IVec3::MAX, IVec3::min);
    let bits = (in_steps().fold(IVec3::MIN, IVec3::max) - least).as_uvec3().to_array().map(bits_for);
    fields.record.grid_min = least.into();
    fields.record.counts |= packing::position_bits(bits);
    fields.record.format = (exponent + EXPONENT_BIAS) as u32;
    for (index, steps) in in_steps().enumerate() {
        fields.set(channel::POSITION.start, index, (steps - least).as_uvec3().to_array());
    }
    fields
}

/// The greatest exponent of two that a number is a multiple of.
fn lowest_bit(number: f32) -> i32 {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let exponent = (number.abs().to_bits() >> FRACTION_BITS) as i32 - 127;
    exponent - FRACTION_BITS as i32 + number.to_bits().trailing_zeros().min(FRACTION_BITS) as i32
}

impl Fields {
    fn set<const N: usize>(&mut self, first_channel: usize, vertex: usize, values: [u32; N]) {
        self.channels[first_channel..].iter_mut().zip(values).for_each(|(channel, value)| channel[vertex] = value);
    }

    fn flag(&mut self, flag: u32, is_set: bool) {
        self.record.format |= if is_set { flag } else { 0 };
    }

    fn describe(&mut self, aabb: Aabb, lineage: Lineage, size: f32, cone: u32, material: u32) {
        let halves = packing::two_halves(lineage.lod.error, half_above(size));
        self.record = Cluster {
            lod_sphere: lineage.lod.sphere.to_array(),
            center_errors: Tagged { vector: aabb.center().into(), tag: halves },
            extent_cone: Tagged { vector: aabb.half_extent().into(), tag: cone },
            source_group: lineage.source_group,
            material,
            ..self.record
        };
    }
}

fn encode_weights(fields: &mut Fields, all: impl Iterator<Item = Weights>) {
    let mut influences = 0;
    for (index, weights) in all.enumerate() {
        influences = influences.max(weights.joints().count() as u32);
        fields.set(channel::WEIGHTS.start, index, weights.0);
    }
    fields.record.format |= influences << INFLUENCES_SHIFT;
}

fn encode_spreads(fields: &mut Fields, meshlet: &Meshlet) {
    let spreads = meshlet.vertices.iter().map(|vertex| vertex.spread);
    let has_lean = needs_lean(spreads.clone());
    fields.flag(HAS_LEAN, has_lean);
    for (index, spread) in spreads.enumerate() {
        let sine = (spread.sine() * mask(SPREAD_BITS) as f32).round() as u32;
        let [x, y, z] = ((spread.lean.vector() + 1.0) * LEAN_STEPS as f32 + 0.5).as_uvec3().to_array();
        let lean = if has_lean { x | (y << LEAN_BITS) | (z << (2 * LEAN_BITS)) } else { 0 };
        fields.set(channel::SPREAD, index, [sine | (lean << SPREAD_BITS)]);
        fields.flag(HAS_SPREAD, sine > 0);
    }
}

fn needs_lean(spreads: impl Iterator<Item = Spread> + Clone) -> bool {
    let variance = |spread: Spread| spread.sine().powi(2);
    let mut leaning = spreads.clone().map(|spread| spread.lean.vector().length_squared() * variance(spread));
    leaning.clone().sum::<f32>() >= LEAST_LEANING_SHARE * spreads.map(variance).sum::<f32>()
        && leaning.any(|it| it >= LEAST_LEAN * LEAST_LEAN)
}

fn encode_uvs(fields: &mut Fields, meshlet: &Meshlet, set: usize, finest_exponent: i32) {
    let uvs = meshlet.vertices.iter().map(|vertex| vertex.uvs[set]);
    // Very large UVs take a coarser step, so that their differences fit 30 bits.
    let largest = uvs.clone().fold(1f32, |largest, uv| largest.max(uv.abs().max_element()));
    let exponent = finest_exponent.max(bits_for(largest as u32) as i32 - 28);
    let steps_in_one = 2f32.powi(-exponent);
    let steps: Vec<IVec2> = uvs.map(|uv| (uv * steps_in_one).round().as_ivec2()).collect();
    let least = steps.iter().copied().fold(IVec2::MAX, IVec2::min);
    let bits = (steps.iter().copied().fold(IVec2::MIN, IVec2::max) - least).as_uvec2().to_array().map(bits_for);
    fields.record.format |= HAS_UV[set];
    fields.uv_headers[set] = [least.x as u32, least.y as u32, packing::uv_format(bits, exponent)];
    for (index, &uv) in steps.iter().enumerate() {
        fields.set(channel::UV[set].start, index, (uv - least).as_uvec2().to_array());
    }
}

fn longest_edge(meshlet: &Meshlet) -> f32 {
    meshlet.corners().map(longest_side).fold(0.0, f32::max) * (1.0 + 1e-6)
}

/// The cutoff is worked out for the axis as it is stored, so rounding that costs nothing in safety.
fn normal_cone(meshlet: &Meshlet) -> u32 {
    // Doubles give the exact product for grid positions, so even a sliver faces the right way.
    let normal = |[a, b, c]: [Vec3A; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize();
    let mut normals = Vec::with_capacity(meshlet.triangles.len());
    normals.extend(meshlet.corners().filter_map(normal));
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
