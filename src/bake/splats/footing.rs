//! How shards stand on a [support](crate::bake::supports). Those on its two sides, and those inside it, are never seen
//! together, so they are cut apart and become splats of their own.

use glam::{Vec3, Vec3A};

use super::shard::Shard;
use crate::bake::{bvh::Ray, supports::Supports};

/// A support is looked for within this many cells, which serves the next few levels too.
const REACH: f32 = 4.0;
/// From this many cells up, a splat no longer touches it.
const CLEAR_HEIGHT: f32 = 1.2;
/// A support must go on for so many cells, and bend away by no more than this share of those. A twig does not.
const LEAST_WIDTHS: [f32; 2] = [4.0, 1.0];
const MOST_BEND: f32 = 0.5;
/// Corners that are nearer to it than this many cells lie on it.
const CONTACT: f32 = 0.005;
/// A shard may pass through both faces of a wall.
const MOST_CUTS: u32 = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Footing {
    /// The support's normal, on the shard's side of it. Zero if there is none.
    pub up: Vec3,
    /// Of the shard's middle.
    pub height: f32,
    /// It is between the two faces of a wall or the like.
    pub is_buried: bool,
}

/// What tells the splats of one cell and paint apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Zone {
    Clear,
    /// On the side of a support that the grid's third axis points to.
    Over,
    Under,
    Buried,
}

impl Footing {
    pub fn zone(self, grid_up: Vec3A, cell: f32) -> Zone {
        match grid_up.dot(self.up.into()) {
            _ if self.is_buried => Zone::Buried,
            _ if self.up == Vec3::ZERO || self.height > CLEAR_HEIGHT * cell => Zone::Clear,
            0.0.. => Zone::Over,
            _ => Zone::Under,
        }
    }

    /// Reverses a direction that leads into the support.
    pub fn keep_above(self, direction: Vec3A) -> Vec3A {
        if direction.dot(self.up.into()) < 0.0 { -direction } else { direction }
    }

    /// Whether no support lies between the two.
    pub fn is_seen_with(self, other: Self) -> bool {
        self.is_buried == other.is_buried && (self.is_buried || self.up.dot(other.up) > -0.5)
    }
}

/// Finds the footings of one part's shards.
pub(super) struct Surveyor<'a> {
    pub supports: &'a Supports,
    pub island_area: f32,
    pub cell: f32,
}

impl Surveyor<'_> {
    /// Adds the pieces of `shard` to `shards`, with their footings.
    pub fn cut(&self, shard: Shard, shards: &mut Vec<Shard>) {
        self.cut_at_most(shard, MOST_CUTS, shards);
    }

    fn cut_at_most(&self, shard: Shard, cuts: u32, shards: &mut Vec<Shard>) {
        let middle = Vec3::from(shard.middle());
        let Some(footing) = self.footing_at(middle.into()) else { return shards.push(shard) };
        let heights = shard.corners.map(|corner| footing.up.dot(corner - middle) + footing.height);
        let contact = CONTACT * self.cell;
        let passes_through = heights.iter().any(|&it| it < -contact) && heights.iter().any(|&it| it > contact);
        if cuts == 0 || !passes_through {
            return shards.push(Shard { footing, ..shard });
        }
        for corners in split_at_zero(shard.corners, heights) {
            self.cut_at_most(Shard { corners, ..shard }, cuts - 1, shards);
        }
    }

    fn footing_at(&self, place: Vec3A) -> Option<Footing> {
        let around = |origin, direction, cells: f32| {
            self.supports.around(Ray { origin, direction, reach: cells * self.cell }, self.island_area)
        };
        let planes = Vec3A::AXES.into_iter().flat_map(|axis| {
            let hits = around(place, axis, REACH).into_iter().flatten();
            hits.map(move |hit| (hit.normal, -hit.along * hit.normal.dot(axis)))
        });
        let (normal, height) = planes.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;

        // At its edge a support goes on only one way along each axis.
        let foot = place - normal * height;
        let goes_on = |axis: Vec3A, cells: f32| {
            around(foot + axis * cells * self.cell, normal, MOST_BEND * cells).iter().any(Option::is_some)
        };
        let axes: [Vec3A; 2] = normal.any_orthonormal_pair().into();
        if !LEAST_WIDTHS.iter().all(|&cells| axes.iter().all(|&axis| goes_on(axis, cells) || goes_on(-axis, cells))) {
            return None;
        }
        if height > -CONTACT * self.cell {
            return Some(Footing { up: normal.into(), height: height.max(0.0), is_buried: false });
        }
        let [behind, _] = around(place, normal, REACH);
        let is_buried = behind.is_some_and(|other_face| other_face.normal.dot(normal) < 0.0);
        Some(Footing { up: (-normal).into(), height: -height, is_buried })
    }
}

/// Cuts a triangle in three, along the line on which a height that is linear over it is zero. Its sign must change.
fn split_at_zero(corners: [Vec3; 3], heights: [f32; 3]) -> [[Vec3; 3]; 3] {
    let is_above = heights.map(|height| height > 0.0);
    let lone = (0..3).find(|&it| is_above[(it + 1) % 3] == is_above[(it + 2) % 3]).expect("two of three agree");
    let [apex, left, right] = [0, 1, 2].map(|steps| (lone + steps) % 3);
    let crossing = |end: usize| corners[apex].lerp(corners[end], heights[apex] / (heights[apex] - heights[end]));
    let [near_left, near_right] = [left, right].map(crossing);
    [
        [corners[apex], near_left, near_right],
        [near_left, corners[left], corners[right]],
        [near_left, corners[right], near_right],
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_keeps_the_area_and_leaves_each_piece_on_one_side() {
        let mut random = fastrand::Rng::with_seed(1);
        let cross = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        for turn in 0..200 {
            let mut corners = [(); 3].map(|()| Vec3::new(random.f32(), random.f32(), random.f32() - 0.5));
            // The corner that is left may lie on either side, or in the plane.
            [corners[0].z, corners[1].z] = [0.1 + random.f32(), -0.1 - random.f32()];
            corners[2].z *= f32::from(turn % 4 != 0);
            corners.rotate_left(turn % 3);
            let pieces = split_at_zero(corners, corners.map(|corner| corner.z));
            assert!(pieces.map(cross).iter().sum::<Vec3>().distance(cross(corners)) < 1e-5);
            for piece in pieces {
                assert!(cross(piece).dot(cross(corners)) > -1e-6);
                assert!(piece.iter().all(|it| it.z > -1e-6) || piece.iter().all(|it| it.z < 1e-6), "{piece:?}");
            }
        }
    }
}
