//! Distances from points to triangles.

use glam::{Vec2, Vec3A, Vec4};

use super::lanes::{Four, cross, dot, sub};

/// Finds the foot of the perpendicular on a triangle that has a corner at the origin.
#[derive(Clone, Copy)]
pub(super) struct Barycentric([Vec3A; 2]);

impl Barycentric {
    pub const NONE: Self = Self([Vec3A::ZERO; 2]);

    /// Given the other two corners. If it has no area, no foot is a number.
    pub fn new([first, second]: [Vec3A; 2]) -> Self {
        let normal = first.cross(second);
        let scaled = normal * normal.length_squared().recip();
        Self([second.cross(scaled), scaled.cross(first)])
    }

    /// The weights of those two corners at the foot, or else at a point of the triangle's side near it.
    #[inline]
    pub fn clamped(&self, offset: Vec3A) -> Vec2 {
        let at = Vec2::new(self.0[0].dot(offset), self.0[1].dot(offset)).max(Vec2::ZERO);
        at / at.element_sum().max(1.0)
    }

    /// The weights of those two corners, if the foot is inside the triangle.
    pub fn inside(&self, offset: Vec3A) -> Option<Vec2> {
        let at = Vec2::new(self.0[0].dot(offset), self.0[1].dot(offset));
        (at.x >= 0.0 && at.y >= 0.0 && at.x + at.y <= 1.0).then_some(at)
    }
}

/// Four triangles that have a corner at the origin. Each lane gives just what the functions for one triangle do.
pub(super) struct FourTriangles {
    spokes: [Four; 2],
    barycentric: [Four; 2],
}

impl FourTriangles {
    #[inline]
    pub fn new(spokes @ [first, second]: [Four; 2]) -> Self {
        let normal @ [x, y, z] = cross(first, second);
        let scale = dot(normal, normal).recip();
        let scaled = [x * scale, y * scale, z * scale];
        Self { spokes, barycentric: [cross(second, scaled), cross(scaled, first)] }
    }

    /// Of the other two corners at the foot of the perpendicular, inside the triangle or not.
    #[inline]
    pub fn weights(&self, offset: Four) -> [Vec4; 2] {
        [dot(self.barycentric[0], offset), dot(self.barycentric[1], offset)]
    }

    #[inline]
    pub fn squared_distance_at(&self, offset: Four, [x, y]: [Vec4; 2]) -> Vec4 {
        let [first, second] = self.spokes;
        let gap = sub(offset, std::array::from_fn(|axis| x * first[axis] + y * second[axis]));
        dot(gap, gap)
    }

    #[inline]
    pub fn nearest(&self, offset: Four) -> [Vec4; 2] {
        let share_along = |offset: Four, segment: Four| {
            (dot(offset, segment) / (dot(segment, segment) + 1e-30)).clamp(Vec4::ZERO, Vec4::ONE)
        };
        let select = |mask, [a, b]: [Vec4; 2], [c, d]: [Vec4; 2]| [Vec4::select(mask, a, c), Vec4::select(mask, b, d)];
        let [first, second] = self.spokes;
        let across = share_along(sub(offset, first), sub(second, first));
        let on_first = [share_along(offset, first), Vec4::ZERO];
        let on_second = [Vec4::ZERO, share_along(offset, second)];
        let on_third = [1.0 - across, across];
        let a = self.squared_distance_at(offset, on_first);
        let b = self.squared_distance_at(offset, on_second);
        let c = self.squared_distance_at(offset, on_third);
        let on_side = select(a.cmple(b) & a.cmple(c), on_first, select(c.cmplt(b), on_third, on_second));
        let foot @ [x, y] = self.weights(offset);
        select(x.cmpge(Vec4::ZERO) & y.cmpge(Vec4::ZERO) & (x + y).cmple(Vec4::ONE), foot, on_side)
    }
}

/// The barycentric coordinates of the triangle's point that is nearest to `offset`.
pub(super) fn nearest(offset: Vec3A, spokes @ [first, second]: [Vec3A; 2]) -> Vec2 {
    Barycentric::new(spokes).inside(offset).unwrap_or_else(|| {
        let across = share_along(offset - first, second - first);
        let on_sides = [
            Vec2::X * share_along(offset, first),
            Vec2::Y * share_along(offset, second),
            Vec2::new(1.0 - across, across),
        ];
        let [a, b, c] = on_sides.map(|at| squared_distance_at(offset, spokes, at));
        on_sides[if a <= b && a <= c { 0 } else { 1 + usize::from(c < b) }]
    })
}

/// From `offset` to the triangle's point with barycentric coordinates `at`.
pub(super) fn squared_distance_at(offset: Vec3A, [first, second]: [Vec3A; 2], at: Vec2) -> f32 {
    offset.distance_squared(at.x * first + at.y * second)
}

/// How far along a segment from the origin its nearest point to `offset` is.
pub(super) fn share_along(offset: Vec3A, segment: Vec3A) -> f32 {
    (offset.dot(segment) / (segment.length_squared() + 1e-30)).clamp(0.0, 1.0)
}

pub(super) fn longest_side([a, b, c]: [Vec3A; 3]) -> f32 {
    a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
}

pub(super) fn squared_distance(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> f32 {
    let offset = point - a;
    let spokes = [b - a, c - a];
    squared_distance_at(offset, spokes, nearest(offset, spokes))
}

/// The index of the triangle that is nearest to `point`, and its squared distance. The search ends at the first that
/// is `near_enough`, also squared.
pub(super) fn search(
    point: Vec3A,
    mut triangles: impl Iterator<Item = (u32, [Vec3A; 3])>,
    near_enough: f32,
) -> (u32, f32) {
    let mut best = (u32::MAX, f32::MAX);
    triangles.any(|(index, corners @ [a, b, c])| {
        if squared_distance_to_box(point, [a.min(b).min(c), a.max(b).max(c)]) < best.1 {
            let squared = squared_distance(point, corners);
            if squared < best.1 {
                best = (index, squared);
            }
        }
        best.1 <= near_enough
    });
    best
}

pub(super) fn squared_distance_to_box(point: Vec3A, [min, max]: [Vec3A; 2]) -> f32 {
    point.distance_squared(point.max(min).min(max))
}
