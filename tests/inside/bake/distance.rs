//! Distances between triangle soups, by plain geometry that shares nothing with the bake. The benchmark uses it too.

use rayon::prelude::*;
use vkgrit::glam::Vec3;

/// Triangles in a binary tree of boxes: a node is a range, and its children are the halves.
pub struct Soup {
    triangles: Vec<[Vec3; 3]>,
    boxes: Vec<[Vec3; 2]>,
}

const LEAF_TRIANGLES: usize = 8;

impl Soup {
    pub fn new(mut triangles: Vec<[Vec3; 3]>) -> Self {
        let mut boxes = vec![[Vec3::ZERO; 2]; 2 * triangles.len().div_ceil(LEAF_TRIANGLES).next_power_of_two()];
        Self::build(&mut triangles, &mut boxes, 1);
        Self { triangles, boxes }
    }

    fn build(triangles: &mut [[Vec3; 3]], boxes: &mut [[Vec3; 2]], node: usize) {
        let corners = triangles.as_flattened().iter();
        let [min, max] = corners.fold([Vec3::MAX, Vec3::MIN], |[min, max], &corner| [min.min(corner), max.max(corner)]);
        boxes[node] = [min, max];
        if triangles.len() > LEAF_TRIANGLES {
            let (axis, half) = ((max - min).max_position(), triangles.len() / 2);
            triangles.select_nth_unstable_by(half, |a, b| a[0][axis].total_cmp(&b[0][axis]));
            Self::build(&mut triangles[..half], boxes, 2 * node);
            Self::build(&mut triangles[half..], boxes, 2 * node + 1);
        }
    }

    pub fn distance(&self, point: Vec3) -> f32 {
        self.search(point, &self.triangles, 1, f32::MAX)
    }

    fn search(&self, point: Vec3, triangles: &[[Vec3; 3]], node: usize, best: f32) -> f32 {
        if triangles.len() <= LEAF_TRIANGLES {
            return triangles.iter().map(|&triangle| to_triangle(point, triangle)).fold(best, f32::min);
        }
        let (low, high) = triangles.split_at(triangles.len() / 2);
        let to_box = |node: usize| point.distance(point.clamp(self.boxes[node][0], self.boxes[node][1]));
        let mut children = [(2 * node, low), (2 * node + 1, high)].map(|(node, half)| (to_box(node), node, half));
        children.sort_by(|a, b| a.0.total_cmp(&b.0));
        let visit = |best, (gap, node, half)| if gap < best { self.search(point, half, node, best) } else { best };
        children.into_iter().fold(best, visit)
    }

    /// From about `count` points on each soup to the other, in rising order: corners, centres and the middles of edges.
    pub fn distances_between(&self, other: &Self, count: usize) -> Vec<f32> {
        let one_way = |from: &Self, to: &Self| -> Vec<f32> {
            let triangles = from.triangles.par_iter().step_by(5 * from.triangles.len() / count + 1).enumerate();
            let points = triangles.flat_map_iter(|(index, corners @ &[a, b, c])| {
                [corners[index % 3], a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0]
            });
            points.map(|point| to.distance(point)).collect()
        };
        let mut distances = [one_way(self, other), one_way(other, self)].concat();
        distances.sort_unstable_by(f32::total_cmp);
        distances
    }
}

fn to_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let sides = [(a, b), (b, c), (c, a)];
    if let Some(normal) = (b - a).cross(c - a).try_normalize()
        && sides.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0)
    {
        return (point - a).dot(normal).abs();
    }
    let to_side = |(from, to): (Vec3, Vec3)| {
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(f32::MIN_POSITIVE);
        point.distance(from + (to - from) * share.clamp(0.0, 1.0))
    };
    sides.into_iter().map(to_side).fold(f32::MAX, f32::min)
}
