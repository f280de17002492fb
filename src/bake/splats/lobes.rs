//! Sums up any number of faces as a few lobes, in one pass: when there is one too many, the two that are most alike
//! become one (Ward's criterion). Bricks keep their three axes exactly, and leaves end up spread evenly.

use std::f32::consts::FRAC_2_PI;

use glam::{Mat3A, Vec3A};

use super::scatter::flattest_direction;
use crate::asset::{Lobe, SPLAT_LOBES};

/// A face with a greater cosine to a lobe joins it at once.
const SAME_COSINE: f32 = 0.99;

#[derive(Clone, Copy, Default)]
struct LobeSum {
    /// Of unit length.
    normal: Vec3A,
    /// The areas that can be seen from each side.
    front: f32,
    back: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lobes {
    sums: [LobeSum; SPLAT_LOBES + 1],
    count: usize,
}

impl LobeSum {
    fn area(&self) -> f32 {
        self.front + self.back
    }

    fn absorb(&mut self, mut other: Self) {
        if self.normal.dot(other.normal) < 0.0 {
            other = Self { normal: -other.normal, front: other.back, back: other.front };
        }
        let share = other.area() / (self.area() + other.area());
        self.normal = self.normal.lerp(other.normal, share).normalize_or(self.normal);
        self.front += other.front;
        self.back += other.back;
    }
}

impl Lobes {
    pub fn add(&mut self, normal: Vec3A, area: f32, is_double_sided: bool) {
        self.add_sum(LobeSum { normal, front: area, back: if is_double_sided { area } else { 0.0 } });
    }

    /// Adds a finished lobe, with its optical depths as areas.
    pub fn add_lobe(&mut self, Lobe { normal, front, back }: Lobe) {
        if front + back > 0.0 {
            self.add_sum(LobeSum { normal: normal.into(), front, back });
        }
    }

    fn add_sum(&mut self, face: LobeSum) {
        let normal = face.normal;
        if let Some(same) = self.sums[..self.count].iter_mut().find(|sum| sum.normal.dot(normal).abs() > SAME_COSINE) {
            return same.absorb(face);
        }
        self.sums[self.count] = face;
        if self.count < SPLAT_LOBES {
            self.count += 1;
            return;
        }
        let loss = |&(a, b): &(usize, usize)| {
            let (a, b) = (&self.sums[a], &self.sums[b]);
            (1.0 - a.normal.dot(b.normal).abs()) / (a.area().recip() + b.area().recip())
        };
        let pairs = (1..=SPLAT_LOBES).flat_map(|second| (0..second).map(move |first| (first, second)));
        let (_, (first, second)) =
            pairs.map(|pair| (loss(&pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are pairs");
        let absorbed = self.sums[second];
        self.sums[first].absorb(absorbed);
        self.sums[second] = self.sums[SPLAT_LOBES];
    }

    /// Merging evens out how faces tilt, so upright blades would hide nothing from above. This tilts the lobes
    /// back towards where the faces look least, given the mean outer product of their normals.
    pub fn restore_tilt(&mut self, normal_squares: Mat3A) {
        let up = flattest_direction(normal_squares.as_dmat3());
        let mean_square = up.dot(normal_squares * up);
        let sums = &mut self.sums[..self.count];
        let area: f32 = sums.iter().map(LobeSum::area).sum();
        let kept = sums.iter().map(|sum| sum.area() * sum.normal.dot(up).powi(2)).sum::<f32>() / area;
        // What shows is the mean cosine. For a normal distribution, its square is this share of the mean square.
        let lost = FRAC_2_PI * (mean_square - kept).max(0.0);
        for sum in sums {
            let cosine = sum.normal.dot(up);
            let tilted = (cosine * cosine + lost).min(1.0);
            let aside = (sum.normal - up * cosine).normalize_or_zero() * (1.0 - tilted).sqrt();
            sum.normal = (aside + up * tilted.sqrt().copysign(cosine)).normalize_or(sum.normal);
        }
    }

    /// The largest first, given the optical depth that a unit of area makes.
    pub fn finish(mut self, depth_an_area: f32) -> [Lobe; SPLAT_LOBES] {
        self.sums[..self.count].sort_by(|a, b| b.area().total_cmp(&a.area()));
        std::array::from_fn(|index| {
            let LobeSum { normal, front, back } = self.sums[index];
            Lobe {
                normal: normal.normalize_or(Vec3A::Z).into(),
                front: front * depth_an_area,
                back: back * depth_an_area,
            }
        })
    }
}
