//! Halves a group by quadric error.

use meshopt::{SimplifyOptions, SimplifyVertex};

use super::{BakeSettings, grid::Grid, patch::Patch};

/// Leaves about `target` triangles, and at least one. Returns the error, in local units.
pub(super) fn simplify(
    patch: &mut Patch,
    target: usize,
    is_locked: impl Fn(u32) -> bool,
    _grid: &Grid,
    settings: &BakeSettings,
) -> f32 {
    let mut first_at = std::collections::HashMap::new();
    let locks: Vec<_> = (patch.vertices.iter())
        .map(|vertex| {
            let first = *first_at.entry(vertex.point).or_insert(vertex);
            let mut flags = SimplifyVertex::None;
            flags.set(SimplifyVertex::Lock, is_locked(vertex.point));
            flags.set(SimplifyVertex::Protect, first.uvs != vertex.uvs || first.material != vertex.material);
            flags
        })
        .collect();
    let normals: Vec<f32> = patch.vertices.iter().flat_map(|vertex| vertex.normal.to_array()).collect();
    let mut error = 0.0;
    let indices = meshopt::simplify_with_attributes_and_locks(
        patch.triangles.as_flattened(),
        &patch.adapter(),
        &normals,
        &[settings.normal_weight; 3],
        12,
        &locks,
        3 * target,
        f32::MAX,
        SimplifyOptions::ErrorAbsolute | SimplifyOptions::Permissive | SimplifyOptions::ErrorClamped,
        Some(&mut error),
    );
    if !indices.is_empty() {
        patch.triangles = indices.as_chunks().0.to_vec();
    }
    (1.5 * error).min(8192.0)
}
