//! Leaves each triangle two witnesses: the means of those in either half of the box round them all.
//!
//! Each step goes through all of a group's, since loops over the few in one half would mostly wait on their branches.

use glam::{Vec2, Vec3A, Vec4};

use super::{fit::LocatedWitness, look::Look, sample::SurfaceSample, surface::EditableSurface};
use crate::bake::{evidence::Witness, spread::Moments};

/// The witnesses in one half of a triangle.
struct Half<'a> {
    triangle: u32,
    /// Differences from the first keep large coordinates from drowning small ones.
    first: &'a SurfaceSample,
    area: f32,
    // Means by area.
    position: Vec3A,
    uvs: [Vec2; 2],
    normals: Moments,
    color: Vec4,
}

impl<'a> Half<'a> {
    fn new(triangle: u32, first: &'a SurfaceSample) -> Self {
        let SurfaceSample { position, uvs, .. } = *first;
        Self { triangle, first, area: 0.0, position, uvs, normals: Moments::default(), color: Vec4::ZERO }
    }

    fn add(&mut self, sample: &SurfaceSample) {
        let share = sample.area / self.area;
        self.position += (sample.position - self.first.position) * share;
        (0..2).for_each(|set| self.uvs[set] += (sample.uvs[set] - self.first.uvs[set]) * share);
        self.normals += sample.normals() * share;
        self.color += sample.look.color * share;
    }
}

impl EditableSurface {
    pub fn thin_out(&self, all: &[LocatedWitness]) -> Vec<Witness> {
        let (mut halves, members) = self.halves(all);
        members.iter().for_each(|&(half, sample)| halves[half].area += sample.area);
        members.iter().for_each(|&(half, sample)| halves[half].add(sample));
        let witness = |Half { triangle, area, position, uvs, normals, color, .. }| {
            let look = Look::new(normals.mean.into(), color);
            SurfaceSample { position, look, lean: normals.lean(), uvs, area }.into_witness(triangle)
        };
        halves.into_iter().map(witness).collect()
    }

    /// The halves that have any witness, and each witness with its half.
    fn halves(&self, all: &[LocatedWitness]) -> (Vec<Half<'_>>, Vec<(usize, &SurfaceSample)>) {
        let mut halves = Vec::with_capacity(2 * self.triangles);
        let mut members = Vec::with_capacity(all.len());
        for same in all.chunk_by(|a, b| a.triangle == b.triangle) {
            let samples = same.iter().map(|placed| &self.samples[placed.sample as usize]);
            let widen = |(min, max): (Vec3A, Vec3A), it: &SurfaceSample| (min.min(it.position), max.max(it.position));
            let (min, max) = samples.clone().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), widen);
            let axis = (max - min).max_position();
            let is_low = |sample: &SurfaceSample| sample.position.cmplt((min + max) / 2.0).bitmask() & (1 << axis) != 0;
            let firsts = [true, false].map(|wanted| samples.clone().find(|sample| is_low(sample) == wanted));
            halves.extend(firsts.into_iter().flatten().map(|first| Half::new(same[0].triangle, first)));
            // The upper half comes last, and has at least the witness that is highest.
            members.extend(samples.map(|sample| (halves.len() - 1 - usize::from(is_low(sample)), sample)));
        }
        (halves, members)
    }
}
