//! Four vectors side by side, for the loops that test four triangles or boxes at once.

use glam::{Mat4, Vec3A, Vec4};

/// Axis by axis.
pub(super) type Four = [Vec4; 3];

#[inline]
pub(super) fn transpose(vectors: [Vec3A; 4]) -> Four {
    let [a, b, c, d] = vectors;
    let axes = Mat4::from_cols(a.extend(0.0), b.extend(0.0), c.extend(0.0), d.extend(0.0)).transpose();
    [axes.x_axis, axes.y_axis, axes.z_axis]
}

#[inline]
pub(super) fn splat(vector: Vec3A) -> Four {
    [Vec4::splat(vector.x), Vec4::splat(vector.y), Vec4::splat(vector.z)]
}

#[inline]
pub(super) fn sub([ax, ay, az]: Four, [bx, by, bz]: Four) -> Four {
    [ax - bx, ay - by, az - bz]
}

#[inline]
pub(super) fn dot([ax, ay, az]: Four, [bx, by, bz]: Four) -> Vec4 {
    ax * bx + ay * by + az * bz
}

#[inline]
pub(super) fn cross([ax, ay, az]: Four, [bx, by, bz]: Four) -> Four {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

/// Indexing a vector itself would branch on the lane.
#[inline]
pub(super) fn pick(lanes: Vec4, lane: usize) -> f32 {
    lanes.to_array()[lane % 4]
}

/// The lanes whose bits are set, from the first.
#[inline]
pub(super) fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lane)
    })
}
