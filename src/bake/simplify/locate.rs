//! Finds which blade of a fan a point lies over. This is the bake's innermost loop, so it tests four blades at once.

use glam::{Vec2, Vec3A, Vec4};

use super::fan::Blade;
use crate::bake::{
    distance::FourTriangles,
    lanes::{pick, set_lanes, splat, transpose},
};

#[derive(Default)]
pub(super) struct Locator {
    quartets: Vec<FourTriangles>,
}

impl Locator {
    pub fn set(&mut self, fan: &[Blade]) {
        let quartet = |blades: &[Blade]| {
            let spokes = |which: usize| {
                // The last blade fills the places that are left over.
                let spoke = |index: usize| blades[index.min(blades.len() - 1)].spokes[which];
                transpose([spoke(0), spoke(1), spoke(2), spoke(3)])
            };
            FourTriangles::new([spokes(0), spokes(1)])
        };
        self.quartets.clear();
        self.quartets.extend(fan.chunks(4).map(quartet));
    }

    /// The blade that `offset` is most nearly inside, among those whose bits are set in `open`, and a place in that.
    #[inline]
    pub fn find(&self, offset: Vec3A, open: u32) -> (usize, Vec2) {
        let offset = splat(offset);
        let mut most = Vec4::MIN;
        let mut blades = Vec4::ZERO;
        let mut firsts = Vec4::ZERO;
        let mut seconds = Vec4::ZERO;
        for (index, quartet) in self.quartets.iter().enumerate() {
            let [first, second] = quartet.weights(offset);
            let open_here = (open >> (4 * index)) & 0b1111;
            // A blade with no area gives a NaN, which is never greater.
            let inside = first.min(second).min(1.0 - first - second) + CLOSED[open_here as usize];
            let is_better = inside.cmpgt(most);
            most = Vec4::select(is_better, inside, most);
            blades = Vec4::select(is_better, Vec4::splat(index as f32), blades);
            firsts = Vec4::select(is_better, first, firsts);
            seconds = Vec4::select(is_better, second, seconds);
        }
        let greatest = most.max_element();
        if greatest == f32::MIN {
            return (open.trailing_zeros() as usize, Vec2::ZERO);
        }
        let lane = most.cmpeq(Vec4::splat(greatest)).bitmask().trailing_zeros() as usize;
        let firsts = firsts.max(Vec4::ZERO);
        let seconds = seconds.max(Vec4::ZERO);
        let sums = (firsts + seconds).max(Vec4::ONE);
        let at = Vec2::new(pick(firsts / sums, lane), pick(seconds / sums, lane));
        (4 * usize::from(pick(blades, lane) as u8) + lane, at)
    }

    /// The nearest open blade, the place in it and the squared distance, if that is less than `squared`.
    pub fn nearer(&self, offset: Vec3A, open: u32, mut squared: f32) -> Option<(usize, Vec2, f32)> {
        let offset = splat(offset);
        let mut found = None;
        for (index, quartet) in self.quartets.iter().enumerate() {
            let at = quartet.nearest(offset);
            let distances = quartet.squared_distance_at(offset, at);
            for lane in set_lanes(distances.cmplt(Vec4::splat(squared)).bitmask() & (open >> (4 * index))) {
                if pick(distances, lane) < squared {
                    squared = pick(distances, lane);
                    found = Some((4 * index + lane, Vec2::new(pick(at[0], lane), pick(at[1], lane)), squared));
                }
            }
        }
        found
    }
}

/// For each four bits, what keeps the blades whose bits are clear from being picked.
const CLOSED: [Vec4; 16] = {
    let mut table = [Vec4::ZERO; 16];
    let mut bits = 0;
    while bits < 16 {
        const COSTS: [f32; 2] = [f32::NEG_INFINITY, 0.0];
        table[bits] = Vec4::new(COSTS[bits & 1], COSTS[(bits >> 1) & 1], COSTS[(bits >> 2) & 1], COSTS[bits >> 3]);
        bits += 1;
    }
    table
};
