//! Distances from points to triangles.

use glam::{Vec2, Vec3A};

/// The barycentric coordinates of the foot of the perpendicular from `offset`, if that is inside the triangle.
/// The triangle has a corner at the origin, and these two.
pub(super) fn foot(offset: Vec3A, [first, second]: [Vec3A; 2]) -> Option<Vec2> {
    let normal = first.cross(second);
    let (sideways, whole) = (normal.cross(offset), normal.length_squared());
    let (x, y) = (sideways.dot(second), -sideways.dot(first));
    (x >= 0.0 && y >= 0.0 && x + y <= whole && whole > 0.0).then(|| Vec2::new(x, y) / whole)
}

/// The barycentric coordinates of the triangle's point that is nearest to `offset`.
pub(super) fn nearest(offset: Vec3A, spokes @ [first, second]: [Vec3A; 2]) -> Vec2 {
    foot(offset, spokes).unwrap_or_else(|| {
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

pub(super) fn squared_distance(point: Vec3A, [a, b, c]: [Vec3A; 3]) -> f32 {
    let (offset, spokes) = (point - a, [b - a, c - a]);
    squared_distance_at(offset, spokes, nearest(offset, spokes))
}

/// Finds the greatest of many points' distances to some triangles. It needs no tree, because the search for a
/// point ends at the first triangle that shows it to be no farther than the rest.
pub(super) struct Farthest<'a> {
    pub squared: f32,
    triangles: &'a [[Vec3A; 3]],
    /// Points and triangles both come in their clusters' order, so a search starts near the last one's end.
    last_found: usize,
}

const LOOK_BACK: usize = 8;

impl<'a> Farthest<'a> {
    pub fn new(triangles: &'a [[Vec3A; 3]], at_least: f32) -> Self {
        Self { squared: at_least * at_least, triangles, last_found: 0 }
    }

    pub fn add(&mut self, point: Vec3A) {
        let is_within = |triangle @ [a, b, c]: [Vec3A; 3], squared: f32| {
            let to_box = point.distance_squared(point.max(a.min(b).min(c)).min(a.max(b).max(c)));
            to_box <= squared && squared_distance(point, triangle) <= squared
        };
        let start = self.last_found.saturating_sub(LOOK_BACK);
        let mut order = (start..self.triangles.len()).chain(0..start);
        if let Some(index) = order.find(|&index| is_within(self.triangles[index], self.squared)) {
            self.last_found = index;
            return;
        }
        let nearer =
            |least, &triangle| if is_within(triangle, least) { squared_distance(point, triangle) } else { least };
        self.squared = self.triangles.iter().fold(f32::MAX, nearer);
    }
}

/// The greatest distance between two small surfaces, or `at_least`. The coarse one is sampled more densely.
pub(super) fn between(fine: &[[Vec3A; 3]], coarse: &[[Vec3A; 3]], at_least: f32) -> f32 {
    let mut to_coarse = Farthest::new(coarse, at_least);
    fine.iter().for_each(|triangle| to_coarse.add(triangle[0]));
    let mut to_fine = Farthest::new(fine, to_coarse.squared.sqrt());
    for &[a, b, c] in coarse {
        [a, a.midpoint(b), b, b.midpoint(c), c, c.midpoint(a), (a + b + c) / 3.0]
            .into_iter()
            .for_each(|at| to_fine.add(at));
    }
    to_fine.squared.sqrt()
}
