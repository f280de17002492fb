//! Lets values flow between a surface's wedges, as heat would.
//!
//! The weights are the cotangents of finite elements, so a value crosses a sliver readily and hardly runs along it.

use std::{
    iter::Sum,
    ops::{Add, Mul},
};

use super::{
    sides::can_fade,
    surface::{Corner, EditableSurface},
};
use crate::bake::{adjacency::other_corners, distance::longest_side};

/// Gauss-Seidel passes over all the wedges. Among slivers, as those of fine stairs, a value has many triangles to cross.
const LEAST_SWEEPS: usize = 6;
const MOST_SWEEPS: usize = 250;
/// A sweep can follow a time of this many times a triangle's height squared. None is given longer than they all can.
const SQUARED_HEIGHTS_A_SWEEP: f32 = 4.0 / 3.0;

/// What can be averaged.
pub(super) trait Linear: Copy + Default + Add<Output = Self> + Mul<f32, Output = Self> + Sum {}

impl<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T> + Sum> Linear for T {}

struct Link {
    from: u32,
    to: u32,
    weight: f32,
}

pub(super) struct Diffusion {
    /// Each is here both ways round, and they are sorted by where they come from.
    links: Vec<Link>,
    /// For each wedge, the sum of its links' weights. It is an area: about that over which its value spreads.
    pub reaches: Vec<f32>,
    sweeps: usize,
}

/// Over its longest side, if it has any area.
fn height(surface: &EditableSurface, triangle: u32) -> Option<f32> {
    let twice_area = surface.cross(triangle).length();
    twice_area.is_normal().then(|| twice_area / longest_side(surface.positions(triangle)))
}

impl Diffusion {
    /// `times` has the triangles that conduct, each with the square of the distance that values should spread there.
    pub fn new(surface: &EditableSurface, times: impl Iterator<Item = (u32, f32)>) -> Self {
        let with_time_a_sweep = |(triangle, time): (u32, f32)| {
            Some((triangle, time, SQUARED_HEIGHTS_A_SWEEP * height(surface, triangle)?.powi(2)))
        };
        let times: Vec<_> = times.filter_map(with_time_a_sweep).collect();
        let mut needed: Vec<_> = times.iter().map(|&(_, time, time_a_sweep)| (time / time_a_sweep) as usize).collect();
        needed.sort_unstable();
        let sweeps = needed.get(needed.len() * 9 / 10).map_or(0, |&usual| usual.clamp(LEAST_SWEEPS, MOST_SWEEPS));

        let mut new = Self { links: Vec::new(), reaches: vec![0.0; surface.wedges.len()], sweeps };
        for (triangle, time, time_a_sweep) in times {
            new.add_triangle(surface, triangle, time.min(sweeps as f32 * time_a_sweep));
        }
        new.links.sort_unstable_by_key(|link| link.from);
        new
    }

    fn add_triangle(&mut self, surface: &EditableSurface, triangle: u32, time: f32) {
        let twice_area = surface.cross(triangle).length();
        for apex in 3 * triangle..3 * triangle + 3 {
            let side = other_corners(apex).map(|corner| surface.corners[corner]);
            let spokes = side.map(|end| surface.position(end) - surface.position(surface.corners[apex as usize]));
            self.link(side.map(|end| end.wedge), time * spokes[0].dot(spokes[1]) / twice_area / 2.0);
            if side.iter().any(|end| surface.points[end.point as usize].is_on_seam) {
                self.link_across(surface, side, time, twice_area);
            }
        }
    }

    /// Over a triangle's side, if that is a crease or a border of paint. The thinner the two triangles, the more flows.
    fn link_across(&mut self, surface: &EditableSurface, [start, end]: [Corner; 2], time: f32, twice_area: f32) {
        let squared_length = surface.position(start).distance_squared(surface.position(end));
        for corner in surface.corners_at(end.point) {
            let next = surface.corners[other_corners(corner)[0]];
            if next.point != start.point {
                continue;
            }
            let weight = time * squared_length / (twice_area + surface.cross(corner / 3).length());
            for ends @ [own, other] in [[start.wedge, next.wedge], [end.wedge, surface.corners[corner as usize].wedge]]
            {
                if own != other && can_fade(&surface.wedges[own as usize], &surface.wedges[other as usize]) {
                    self.link(ends, weight);
                }
            }
        }
    }

    fn link(&mut self, [a, b]: [u32; 2], weight: f32) {
        for (from, to) in [(a, b), (b, a)] {
            self.links.push(Link { from, to, weight });
            self.reaches[from as usize] += weight;
        }
    }

    /// About how much of its own value a wedge with this `area` gives up for those round it.
    pub fn share_lost(&self, wedge: usize, area: f32) -> f32 {
        self.reaches[wedge] / (self.reaches[wedge] + area).max(f32::MIN_POSITIVE)
    }

    /// One implicit step in time. It moves `values` to where `amounts`, each held in its wedge's area, end up.
    pub fn spread<T: Linear>(&self, amounts: &[T], areas: &[f32], values: &mut [T]) {
        for _ in 0..self.sweeps {
            for links in self.links.chunk_by(|a, b| a.from == b.from) {
                let wedge = links[0].from as usize;
                let inflow: T = links.iter().map(|link| values[link.to as usize] * link.weight).sum();
                let capacity = areas[wedge] + self.reaches[wedge];
                if capacity.is_normal() {
                    values[wedge] = (amounts[wedge] + inflow) * capacity.recip();
                }
            }
        }
    }
}
