//! The triangles that have dissolved. Every level of splats is gathered afresh from these, so no blur adds up.

use glam::{Vec3, Vec3A, Vec4};

use super::{footing::Footing, sequence::EvenPoints};
use crate::bake::{
    context::MeshContext,
    palette::{Palette, decode_color},
    patch::Vertex,
};

/// A shard's colour is the mean of this many points.
const COLOR_POINTS: usize = 16;
/// The opacity of a [trace](Shard::trace), which no picture can show.
const TRACE_OPACITY: f32 = 1e-6;

/// In cells. The boxes of longer ones would hold too much air, and each ray would have to try them all.
const LONGEST_SHARD: f32 = 6.0;

/// What a triangle lies on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::bake) enum Support {
    Nothing,
    /// A surface just behind it, as a decal or an inlay does. It is an *overlay*.
    Behind,
    /// The same for the back of a double-sided inlay, which is a triangle of its own.
    BehindReversed,
}

/// A triangle that is to become splats.
#[derive(Clone, Copy)]
pub(in crate::bake) struct Dissolved {
    pub corners: [Vertex; 3],
    pub support: Support,
}

/// What tells the splats of one cell apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Paint {
    pub material: u32,
    pub support: Support,
    /// That of a plain, one-sided face. The front and back of a leaf are never seen together, so they must not mix.
    color: Option<[u8; 4]>,
}

impl Paint {
    #[cfg(test)]
    pub const PLAIN: Self = Self { material: 0, support: Support::Nothing, color: None };

    pub fn of(&Dissolved { ref corners, support }: &Dissolved, palette: &Palette) -> Self {
        let Vertex { material, color, .. } = corners[0];
        let keeps_apart =
            support == Support::Nothing && is_even(corners, palette) && !palette.material(material).double_sided;
        Self { material, support, color: keeps_apart.then_some(color) }
    }

    pub fn is_overlay(self) -> bool {
        self.support != Support::Nothing
    }

    pub fn mixed(self) -> Self {
        Self { color: None, ..self }
    }
}

/// Whether a triangle has one colour all over.
fn is_even(triangle: &[Vertex; 3], palette: &Palette) -> bool {
    palette.material(triangle[0].material).base_color_texture.is_none()
        && triangle.iter().all(|it| it.color == triangle[0].color)
}

/// A triangle of one colour.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    pub corners: [Vec3; 3],
    /// Linear.
    pub color: Vec3,
    /// The share of it that a mask or blending leaves.
    pub opacity: f32,
    /// Of the whole part that it comes from.
    pub island_area: f32,
    pub paint: Paint,
    pub is_double_sided: bool,
    pub footing: Footing,
    /// The share of it that other shards do not hide, over all directions.
    pub exposure: f32,
    /// The joint that it follows most. Zero in a rigid mesh.
    pub leader: u16,
}

/// Corners as weights of a whole triangle's.
type SubTriangle = [Vec3; 3];

impl Shard {
    /// Cuts a triangle that has paint or a texture until it has about one colour at this `size`, and any other
    /// that is very long or may bend.
    pub fn split(dissolved: &Dissolved, size: f32, context: &MeshContext, shards: &mut Vec<Self>) {
        let (triangle, palette) = (&dissolved.corners, &context.palette);
        let is_even = is_even(triangle, palette);
        let paint = Paint::of(dissolved, palette);
        let is_double_sided = palette.material(paint.material).double_sided && !paint.is_overlay();
        let place = |weights: Vec3| (0..3).map(|corner| triangle[corner].position * weights[corner]).sum::<Vec3>();
        let colors = triangle.map(|vertex| decode_color(vertex.color));
        let seen_at = |weights: Vec3| {
            let color = (0..3).map(|corner| colors[corner] * weights[corner]).sum();
            let uvs = [0, 1].map(|set| (0..3).map(|corner| triangle[corner].uvs[set] * weights[corner]).sum());
            let seen = palette.seen_at(triangle[0].material, color, uvs);
            (seen.truncate() * seen.w).extend(seen.w)
        };

        let length = if is_even && context.skin.is_none() { LONGEST_SHARD * size } else { size };
        let mut waiting = rows(triangle.map(|vertex| vertex.position.into()), length);
        while let Some(piece) = waiting.pop() {
            let corners = piece.map(place);
            let length = |first: usize| corners[first].distance(corners[(first + 1) % 3]);
            let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).expect("it has edges");
            if !is_even && length(longest) > size {
                let [a, b, c] = [0, 1, 2].map(|steps| piece[(longest + steps) % 3]);
                waiting.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
                continue;
            }
            let count = if is_even { 1 } else { COLOR_POINTS };
            let points = EvenPoints::seeded_by(corners.iter().sum());
            let sum = (0..count).map(|index| seen_at(points.in_triangle(piece, index))).sum::<Vec4>() / count as f32;
            if sum.w > 0.0 {
                let color = sum.truncate() / sum.w;
                let opacity = sum.w.min(1.0);
                shards.push(Self {
                    corners,
                    color,
                    opacity,
                    island_area: context.island_areas[triangle[0].point as usize],
                    paint,
                    is_double_sided,
                    footing: Footing::default(),
                    exposure: 1.0,
                    leader: 0,
                });
            }
        }
    }

    /// One of this `size` that stands where a triangle was, and cannot be seen.
    pub fn trace(dissolved: &Dissolved, size: f32, palette: &Palette) -> Self {
        Self {
            corners: Vec3::AXES.map(|axis| dissolved.corners[0].position + axis * size),
            color: Vec3::ZERO,
            opacity: TRACE_OPACITY,
            island_area: size * size,
            paint: Paint::of(&Dissolved { support: Support::Nothing, ..*dissolved }, palette),
            is_double_sided: false,
            footing: Footing::default(),
            exposure: 1.0,
            leader: 0,
        }
    }

    /// Less what a mask or blending takes away.
    pub fn area(&self) -> f32 {
        self.cross().length() / 2.0 * self.opacity
    }

    pub fn positions(&self) -> [Vec3A; 3] {
        self.corners.map(Vec3A::from)
    }

    pub fn middle(&self) -> Vec3A {
        self.positions().iter().sum::<Vec3A>() / 3.0
    }

    pub fn normal(&self) -> Vec3A {
        self.cross().normalize_or_zero()
    }

    /// Its normal, as long as twice its area.
    pub fn cross(&self) -> Vec3A {
        let [a, b, c] = self.positions();
        (b - a).cross(c - a)
    }
}

/// Cuts a triangle across its length into rows of two pieces.
fn rows(corners: [Vec3A; 3], length: f32) -> Vec<SubTriangle> {
    let order = by_shortest_edge(corners);
    let count = row_count(order.map(|corner| corners[corner]), length);
    let [apex, left, right] = order.map(|corner| Vec3::AXES[corner]);
    let ends = |row: u32| [left, right].map(|end| apex.lerp(end, row as f32 / count));
    let halves = |row: u32| {
        let [near_left, near_right] = ends(row);
        let [far_left, far_right] = ends(row + 1);
        [[near_left, far_right, near_right], [near_left, far_left, far_right]]
    };
    // The first row comes to a point.
    (0..count as u32).flat_map(halves).skip(1).collect()
}

fn row_count([apex, left, right]: [Vec3A; 3], length: f32) -> f32 {
    (apex.distance(left.midpoint(right)) / length).ceil().max(1.0)
}

/// The corners in order, from the one that is opposite the shortest edge.
fn by_shortest_edge([a, b, c]: [Vec3A; 3]) -> [usize; 3] {
    let [at_a, at_b, at_c] = [b.distance_squared(c), c.distance_squared(a), a.distance_squared(b)];
    if at_a <= at_b.min(at_c) {
        [0, 1, 2]
    } else if at_b <= at_c {
        [1, 2, 0]
    } else {
        [2, 0, 1]
    }
}

/// About how many pieces [`for_each_piece`] makes.
pub(super) fn piece_count(corners: [Vec3A; 3], size: f32) -> f32 {
    let [apex, left, right] = by_shortest_edge(corners).map(|corner| corners[corner]);
    row_count([apex, left, right], size) * (left.distance(right) / size / 2.0).ceil().max(1.0)
}

/// Cuts a triangle into rows and those into pieces, none longer than `size`. Visits each one's middle and its share
/// of the area. A sliver takes as many as its length calls for, and no more.
pub(super) fn for_each_piece(corners: [Vec3A; 3], size: f32, mut visit: impl FnMut(Vec3A, f32)) {
    let [apex, left, right] = by_shortest_edge(corners).map(|corner| corners[corner]);
    let rows = row_count([apex, left, right], size);
    let width = left.distance(right) / size;
    for row in 0..rows as u32 {
        let (near, far) = (row as f32 / rows, (row + 1) as f32 / rows);
        let middle = 2.0 / 3.0 * (far * far + far * near + near * near) / (far + near);
        let columns = (width * middle).ceil().max(1.0);
        for column in 0..columns as u32 {
            let base = left.lerp(right, (column as f32 + 0.5) / columns);
            visit(apex.lerp(base, middle), (far * far - near * near) / columns);
        }
    }
}
