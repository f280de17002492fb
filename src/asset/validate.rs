//! What a file must satisfy before the host indexes by it or a shader sees it.

use std::f64::consts::PI;

use glam::{I64Vec3, IVec3};

use super::{
    BakedMesh, HAS_COLOR, HAS_UV0, HAS_UV1, LOCAL_RADIUS, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, NO_GROUP,
    ROOT_PARENT_ERROR, Tagged,
    blob::{Damage, ensure},
    fields::{EXPONENT_BIAS, Fields, channel},
};

use crate::import::{Alpha, Instance, Lens, Material, Texture, Viewpoint};

/// No centre, radius or extent in local space is larger, so that its square is far from overflowing.
const MAX_LENGTH: f32 = LOCAL_RADIUS * 1024.0;

/// Checks a cluster's record and UV headers.
pub(super) fn cluster(fields: &Fields, mesh: &BakedMesh) -> Result<(), Damage> {
    let record = &fields.record;
    ensure(
        (1..=MAX_CLUSTER_VERTICES).contains(&record.vertex_count())
            && (1..=MAX_CLUSTER_TRIANGLES).contains(&record.triangle_count()),
        "a cluster is empty or too large",
    )?;
    let widths = fields.widths();
    let exponent = |biased: u32| (biased & 0xff) as i32 - EXPONENT_BIAS;
    let is_uv_format = |format: u32| format & !0x00ff_03ff == 0 && exponent(format >> 16).abs() <= 64;
    ensure(
        widths.iter().all(|&width| width <= 30)
            && widths[channel::NORMAL.start] >= 2
            && record.counts >> 31 == 0
            && record.format & !(0xffff | HAS_UV0 | HAS_UV1 | HAS_COLOR) == 0
            && exponent(record.format).abs() <= 12
            && record.uv_sets().all(|set| is_uv_format(fields.uv_headers[set][2])),
        "a cluster has an unknown format",
    )?;
    let radius_in_steps = (LOCAL_RADIUS / 2f32.powi(exponent(record.format))).ceil() as i64;
    let least = IVec3::from(record.grid_min).as_i64vec3();
    let span = I64Vec3::from_array(std::array::from_fn(|axis| 1 << widths[axis]));
    ensure(
        least.abs().max_element() <= radius_in_steps && span.max_element() <= 4 * radius_in_steps,
        "a cluster lies outside its mesh",
    )?;
    bounds(record.lod_sphere, record.center_errors, record.extent_cone)?;
    ensure((record.material as usize) < mesh.materials.len(), "a cluster names a missing material")?;
    ensure(
        record.source_group == NO_GROUP || (record.source_group as usize) < mesh.groups.len(),
        "a cluster names a missing group",
    )
}

/// Checks the fields that a cluster and a node's child have in common.
fn bounds(sphere: [f32; 4], center_halves: Tagged, extent: Tagged) -> Result<(), Damage> {
    let is_point = |point: &[f32]| point.iter().all(|coordinate| coordinate.abs() <= MAX_LENGTH);
    let is_length = |length: f32| (0.0..=MAX_LENGTH).contains(&length);
    let halves = [center_halves.tag as u16, (center_halves.tag >> 16) as u16];
    ensure(
        is_point(&sphere)
            && is_length(sphere[3])
            && is_point(&center_halves.vector)
            && extent.vector.into_iter().all(is_length)
            && halves.iter().all(|&half| half <= ROOT_PARENT_ERROR),
        "a bound or an error is negative, too large or not a number",
    )
}

/// Checks what a model and an asset have in common, given how many meshes and images there are.
pub(crate) fn check_scene(
    meshes: usize,
    images: usize,
    materials: &[Material],
    instances: &[Instance],
    cameras: &[Viewpoint],
) -> Result<(), &'static str> {
    let check = || {
        materials.iter().try_for_each(|each| material(each, images))?;
        for instance in instances {
            ensure((instance.mesh as usize) < meshes, "an instance names a missing mesh")?;
            ensure(instance.transform.is_finite(), "an instance's transform is not finite")?;
        }
        ensure(cameras.iter().all(is_camera), "a camera has an impossible place or lens")
    };
    check().map_err(|damage| damage.0)
}

fn material(material: &Material, images: usize) -> Result<(), Damage> {
    let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
    let scalars = [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength, cutoff];
    let mut finite = material.base_color.is_finite() && material.emissive.is_finite();
    finite &= scalars.iter().all(|scalar| scalar.is_finite());
    for texture in textures(material).into_iter().flatten() {
        ensure((texture.image as usize) < images, "a texture names a missing image")?;
        ensure(texture.uv_set < 2, "a texture names a UV set past the second")?;
        finite &= texture.transform.is_finite();
    }
    ensure(finite, "a material has a factor that is not finite")
}

/// A material's textures, in the file's order.
pub(super) fn textures(material: &Material) -> [Option<Texture>; 5] {
    [
        material.base_color_texture,
        material.metallic_roughness_texture,
        material.normal_texture,
        material.occlusion_texture,
        material.emissive_texture,
    ]
}

fn is_camera(camera: &Viewpoint) -> bool {
    let is_positive = |value: f64| value > 0.0 && value.is_finite();
    let has_lens = match camera.lens {
        Lens::Perspective { vertical_fov, near } => is_positive(vertical_fov) && vertical_fov < PI && is_positive(near),
        Lens::Orthographic { height } => is_positive(height),
    };
    has_lens && camera.eye.is_finite() && (camera.rotation.length() - 1.0).abs() < 0.01
}
