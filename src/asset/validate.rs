//! What a file must satisfy before the host indexes by it or a shader sees it.

use std::f64::consts::PI;

use bytemuck::Zeroable;
use glam::{I64Vec3, IVec3};

use super::{
    bits::mask,
    blob::{Damage, ensure},
    cluster::*,
    fields::{EXPONENT_BIAS, Fields, channel},
    lod_sphere::LodSphere,
    mesh::*,
    moving_parts,
    node::*,
    texture::{StoredImage, maps_of},
};
use crate::model::{Alpha, Image, Instance, Lens, Material, Viewpoint, Weights};

/// No centre, radius or extent in local space is larger, so that its square is far from overflowing.
const MAX_LENGTH: f32 = LOCAL_RADIUS * 1024.0;

/// Checks all but the contents of the pages.
pub(super) fn asset(asset: &Asset) -> Result<(), Damage> {
    let Asset { meshes, images, materials, instances, cameras, bounds: [min, max], .. } = asset;
    check_scene(meshes.len(), images.len(), materials, instances, cameras).map_err(Damage)?;
    ensure(min.is_finite() && max.is_finite() && min.cmple(*max).all(), "the scene's bounds are no box")?;
    textures(images, materials)?;
    meshes.iter().try_for_each(|each| mesh(each, materials.len()))?;
    moving_parts::validate(asset)
}

fn textures(images: &[StoredImage], materials: &[Material]) -> Result<(), Damage> {
    for texture in images.iter().flat_map(|image| &image.textures) {
        let size = texture.pyramid.size;
        ensure(size.min_element() > 0 && size.max_element() <= Image::MAX_SIDE, "a texture has an impossible size")?;
        ensure(texture.tiles.len() == texture.pyramid.tile_count() as usize, "a texture's tiles do not cover it")?;
    }
    for (_, map, usage) in materials.iter().flat_map(maps_of) {
        let baked = &images[map.image as usize].textures;
        let is_served = baked.is_empty() || baked.iter().any(|texture| texture.usage == usage);
        ensure(is_served, "an image lacks the texture that a material needs")?;
    }
    Ok(())
}

fn mesh(mesh: &BakedMesh, materials: usize) -> Result<(), Damage> {
    ensure(
        mesh.origin.is_finite()
            && mesh.scale.is_normal()
            && mesh.scale > 0.0
            && mesh.extent.to_array().iter().all(|side| (0.0..=MAX_LOCAL_EXTENT).contains(side)),
        "a mesh has an impossible place or size",
    )?;
    let counts = mesh.levels.iter().flat_map(|level| [level.triangles, level.clusters]).chain([mesh.source_triangles]);
    ensure(
        !mesh.levels.is_empty()
            && mesh.levels.iter().all(|level| level.error >= 0.0 && level.error.is_finite() && level.clusters > 0)
            && counts.max() <= Some(u32::MAX.into()),
        "a mesh has impossible statistics",
    )?;
    ensure(!mesh.materials.is_empty(), "a mesh has no materials")?;
    ensure(mesh.materials.iter().all(|&index| (index as usize) < materials), "a mesh names a missing material")?;
    pages(mesh)?;
    groups(mesh)?;
    leaves(mesh)
}

fn pages(mesh: &BakedMesh) -> Result<(), Damage> {
    let root_pages = mesh.root_pages as usize;
    ensure(
        mesh.pages.len() <= MAX_MESH_PAGES && (1..=mesh.pages.len()).contains(&root_pages),
        "a mesh has an impossible number of pages",
    )?;
    mesh.pages.iter().enumerate().try_for_each(|(index, page)| {
        let most_bytes = if index < root_pages { MAX_ROOT_PAGE_BYTES } else { MAX_PAGE_BYTES };
        let clusters = page.clusters as usize;
        let bytes = page.bytes as usize;
        ensure(
            (1..=MAX_PAGE_CLUSTERS).contains(&clusters)
                && (clusters * size_of::<Cluster>()..=most_bytes).contains(&bytes)
                && bytes.is_multiple_of(16),
            "a page has the wrong size",
        )
    })
}

fn groups(mesh: &BakedMesh) -> Result<(), Damage> {
    let mut end = 0;
    for (Group { pages, parents }, index) in mesh.groups.iter().zip(0..) {
        // A group starts on the page where the last one ended, or on the next.
        let follows = pages.start <= end && pages.start + 1 >= end;
        ensure(follows && (1..32).contains(&pages.len()), "a group's pages are out of order")?;
        end = pages.end;
        ensure(parents.iter().all(|&parent| parent < index), "a group comes before its parent")?;
        ensure(
            pages.end <= mesh.root_pages || (pages.start >= mesh.root_pages && !parents.is_empty()),
            "the root pages do not hold whole groups and every root",
        )?;
    }
    ensure(end as usize == mesh.pages.len(), "the groups do not cover the pages")
}

/// Checks that the nodes form one tree, in which children follow their parents, and returns its depth.
pub(super) fn tree_depth(nodes: &[Node]) -> Result<u32, Damage> {
    let mut depths = vec![0; nodes.len()];
    *depths.first_mut().ok_or(Damage("a mesh has no nodes"))? = 1;
    for (index, node) in nodes.iter().enumerate() {
        let depth = depths[index];
        ensure((1..=MAX_HIERARCHY_DEPTH).contains(&depth), "a node is out of reach or too deep")?;
        for slot in (0..NODE_WIDTH).filter(|&slot| is_used(node, slot) && node.parts[slot] == 0) {
            let child = depths.get_mut(node.extents_children[slot].tag as usize).filter(|depth| **depth == 0);
            *child.ok_or(Damage("the nodes do not form a tree"))? = depth + 1;
        }
    }
    Ok(depths.into_iter().fold(0, usize::max) as u32)
}

fn is_used(node: &Node, slot: usize) -> bool {
    node.centers_errors[slot].tag >> 16 != 0
}

/// Each cluster is in exactly one leaf, which agrees with its group.
fn leaves(mesh: &BakedMesh) -> Result<(), Damage> {
    ensure(mesh.leaf_groups.len() == mesh.nodes.len(), "a node has no list of groups")?;
    let mut parts = Vec::new();
    let children =
        mesh.nodes.iter().zip(&mesh.leaf_groups).flat_map(|node| (0..NODE_WIDTH).map(move |slot| (node, slot)));
    for ((node, groups), slot) in children {
        let center = node.centers_errors[slot];
        let extent = node.extents_children[slot];
        let part = node.parts[slot];
        bounds(node.lod_spheres[slot], center, extent)?;
        ensure(
            (is_used(node, slot) || (part == 0 && extent == Tagged::zeroed())) && (part != 0 || groups[slot] == 0),
            "a node has a stray child",
        )?;
        if part != 0 {
            let group = mesh.groups.get(groups[slot] as usize).ok_or(Damage("a leaf names a missing group"))?;
            let page = extent.tag >> 8;
            let first = extent.tag & 0xff;
            let count = part & 0x1ff;
            ensure(
                group.pages == (part >> 14..(part >> 14) + ((part >> 9) & 31))
                    && group.pages.contains(&page)
                    && group.parents.is_empty() == (center.tag >> 16 == u32::from(ROOT_PARENT_ERROR))
                    && count > 0,
                "a leaf disagrees with its group",
            )?;
            parts.push((page as usize, first, count));
        }
    }
    parts.sort_unstable();
    let mut covered = vec![0; mesh.pages.len()];
    let adjoin =
        parts.into_iter().all(|(page, first, count)| std::mem::replace(&mut covered[page], first + count) == first);
    let complete = covered.into_iter().eq(mesh.pages.iter().map(|page| page.clusters));
    ensure(adjoin && complete, "the leaves do not cover the pages' clusters")
}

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
    let is_grid = widths[channel::POSITION].iter().all(|&width| width <= 30);
    let has_known_attributes = if record.has(IS_SPLATS) {
        let of_positions = 0xff | FLOAT_POSITIONS | (mask(INFLUENCES_BITS) << INFLUENCES_SHIFT);
        record.format & !of_positions == IS_SPLATS | HAS_COLOR | REPLACES_COLOR
            && record.triangle_count() == record.vertex_count()
            && mesh.has_splats()
    } else {
        (2..=30).contains(&widths[channel::NORMAL.start])
    };
    ensure(
        has_known_attributes
            && (is_grid || record.has(FLOAT_POSITIONS))
            && widths[channel::UV[0].start..channel::UV[1].end].iter().all(|&width| width <= 30)
            && record.counts >> 31 == 0
            && record.format < 2 * HAS_LEAN
            && (record.has(HAS_SPREAD) || !record.has(HAS_LEAN))
            && record.influences() <= Weights::MOST
            && (record.influences() > 0) == mesh.skin.is_some()
            && (LEAST_POSITION_EXPONENT..=12).contains(&exponent(record.format))
            && record.uv_sets().all(|set| is_uv_format(fields.uv_headers[set][2])),
        "a cluster has an unknown format",
    )?;
    // A position in steps must also fit 32 bits.
    let most_steps = (MAX_LOCAL_EXTENT / 2f32.powi(exponent(record.format))).ceil().min((1 << 30) as f32) as i64;
    let least = IVec3::from(record.grid_min).as_i64vec3();
    let span = I64Vec3::from_array(std::array::from_fn(|axis| 1 << widths[axis]));
    ensure(
        least.abs().max_element() <= most_steps
            && (record.has(FLOAT_POSITIONS) || span.max_element() <= 4 * most_steps),
        "a cluster lies outside its mesh",
    )?;
    bounds(record.lod_sphere, record.center_errors, record.extent_cone)?;
    ensure((record.material as usize) < mesh.materials.len(), "a cluster names a missing material")?;
    ensure(
        record.source_group == NO_GROUP || (record.source_group as usize) < mesh.groups.len(),
        "a cluster names a missing group",
    )
}

/// Checks a cluster's vertices, once they have been read.
pub(super) fn vertices(fields: &Fields, mesh: &BakedMesh) -> Result<(), Damage> {
    let joints = mesh.skin.as_ref().map_or(0, |skin| skin.joints.len());
    let is_sound = |Weights(words)| {
        words.iter().all(|word| ((word >> 16) as usize) < joints)
            && words.iter().map(|word| word & 0xffff).sum::<u32>() == WHOLE_WEIGHT
    };
    ensure(fields.weights().all(is_sound), "a vertex names a missing joint, or its weights do not add up")?;
    let count = if fields.record.has(FLOAT_POSITIONS) { fields.record.vertex_count() } else { 0 };
    let mut coordinates = fields.channels[channel::POSITION].iter().flat_map(|axis| &axis[..count]);
    ensure(coordinates.all(|&bits| f32::from_bits(bits).abs() <= MAX_LOCAL_EXTENT), "a cluster lies outside its mesh")
}

/// Checks the fields that a cluster and a node's child have in common.
fn bounds(sphere: [f32; 4], center_halves: Tagged, extent: Tagged) -> Result<(), Damage> {
    let is_point = |point: &[f32]| point.iter().all(|coordinate| coordinate.abs() <= MAX_LENGTH);
    let is_length = |length: f32| (0.0..=MAX_LENGTH).contains(&length);
    let halves = [center_halves.tag as u16, (center_halves.tag >> 16) as u16];
    ensure(
        is_point(&sphere)
            && is_length(LodSphere::from(sphere).radius())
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
    let Material { specular, sheen, clearcoat, transmission, .. } = material;
    let cutoff = if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 };
    let factors: [&[f32]; 10] = [
        &[material.metallic, material.roughness, material.normal_scale, material.occlusion_strength, cutoff],
        material.base_color.as_ref(),
        material.emissive.as_ref(),
        &[specular.ior, specular.factor],
        specular.color.as_ref(),
        &[sheen.roughness],
        sheen.color.as_ref(),
        &[clearcoat.factor, clearcoat.roughness, clearcoat.normal_scale],
        &[transmission.factor, transmission.thickness],
        transmission.absorption.as_ref(),
    ];
    let mut finite = factors.into_iter().flatten().all(|factor| factor.is_finite());
    for texture in material.textures() {
        ensure((texture.image as usize) < images, "a texture names a missing image")?;
        ensure(texture.uv_set < 2, "a texture names a UV set past the second")?;
        finite &= texture.transform.is_finite();
    }
    ensure(finite, "a material has a factor that is not finite")
}

fn is_camera(camera: &Viewpoint) -> bool {
    let is_positive = |value: f64| value > 0.0 && value.is_finite();
    let has_lens = match camera.lens {
        Lens::Perspective { vertical_fov, near } => is_positive(vertical_fov) && vertical_fov < PI && is_positive(near),
        Lens::Orthographic { height } => is_positive(height),
    };
    has_lens && camera.eye.is_finite() && (camera.rotation.length() - 1.0).abs() < 0.01
}
