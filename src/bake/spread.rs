//! How the source's normals differ from their mean: by how much, and whether mostly one way.
//!
//! The flanks of parallel ridges all tilt across them. They catch other light than bumps as steep, which tilt every way.

use bytemuck::{Pod, Zeroable};
use glam::{I8Vec3, Vec2, Vec3A};

/// Of the normals that one vertex stands for.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub(super) struct Spread {
    sine: u8,
    pub lean: Lean,
}

impl Spread {
    pub fn new(sine: f32, lean: Lean) -> Self {
        Self { sine: (sine * f32::from(u8::MAX) + 0.5) as u8, lean }
    }

    /// Of the angle by which the normals tilt.
    pub fn sine(self) -> f32 {
        f32::from(self.sine) / f32::from(u8::MAX)
    }
}

/// The axis along which normals tilt most, of either sign. Its squared length is how much greater their variance is
/// along it than across it: nothing for bumps, and all of their spread for ridges.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Lean(I8Vec3);

impl Lean {
    pub fn vector(self) -> Vec3A {
        self.0.as_vec3a() / f32::from(i8::MAX)
    }
}

/// Adds up tilts from one normal. Each is squared as a complex number, which doubles its angle. So opposite tilts add,
/// and those at right angles cancel.
#[derive(Clone)]
pub(super) struct LeanSum {
    axes: [Vec3A; 2],
    squares: Vec2,
    weight: f32,
}

impl LeanSum {
    pub fn around(normal: Vec3A) -> Self {
        Self { axes: normal.normalize_or(Vec3A::Y).any_orthonormal_pair().into(), squares: Vec2::ZERO, weight: 0.0 }
    }

    /// A piece of surface whose mean normal is off by `tilt`, and which has a `lean` of its own round that.
    pub fn add(&mut self, tilt: Vec3A, lean: Lean, weight: f32) {
        let square = |vector: Vec3A| {
            let in_plane = Vec2::from(self.axes.map(|axis| axis.dot(vector)));
            in_plane.rotate(in_plane)
        };
        self.squares += (square(tilt) + square(lean.vector())) * weight;
        self.weight += weight;
    }

    pub fn mean(&self) -> Lean {
        let square = self.squares / self.weight.max(f32::MIN_POSITIVE);
        let root = ((square.length() + Vec2::new(square.x, -square.x)) / 2.0).max(Vec2::ZERO).sqrt();
        let vector = self.axes[0] * root.x + self.axes[1] * root.y.copysign(square.y);
        Lean((vector * f32::from(i8::MAX)).round().as_i8vec3())
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    #[test]
    fn ridges_lean_across_themselves_and_pyramids_do_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let turn = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let (normal, [across, along]) = (turn * Vec3A::Z, [Vec3A::X, Vec3A::Y].map(|axis| turn * axis * 0.6));
            let mean_of = |pieces: &[(Vec3A, Lean)]| {
                let mut sum = LeanSum::around(normal);
                pieces.iter().for_each(|&(tilt, lean)| sum.add(tilt, lean, 3.0));
                sum.mean()
            };
            let [ridges, furrows] = [across, along].map(|tilt| mean_of(&[tilt, -tilt].map(|it| (it, Lean::default()))));
            for lean in [ridges, mean_of(&[(Vec3A::ZERO, ridges), (-across, Lean::default())])] {
                assert!(lean.vector().distance(across).min(lean.vector().distance(-across)) < 0.015);
            }
            assert!(mean_of(&[(Vec3A::ZERO, ridges), (Vec3A::ZERO, furrows)]).vector().length() < 0.1);
        }
    }
}
