//! How the source's normals differ from their mean: by how much, and whether mostly one way.
//!
//! The flanks of parallel ridges all tilt across them. They catch other light than bumps as steep, which tilt every way.

use std::{
    iter::Sum,
    ops::{Add, AddAssign, Mul},
};

use bytemuck::{Pod, Zeroable};
use glam::{I8Vec3, Vec2, Vec3A, Vec3Swizzles};

/// Normals whose mean is longer are nearly one, and have no lean worth keeping.
const SMOOTH_COSINE: f32 = 0.99;
/// Nor have those whose variance is no more than this much greater along one axis than across it.
const LEAST_EXCESS: f32 = 1e-3;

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

/// The axis along which normals differ most, of either sign. Its squared length is the share of their variance that
/// lies along it alone: 0 for bumps, and 1 for ridges.
///
/// For ridges it runs from one flank's normal to the other's. So it is square to their mean only if the flanks are
/// equally wide, and otherwise says how unequal they are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Lean(I8Vec3);

impl Lean {
    pub fn vector(self) -> Vec3A {
        self.0.as_vec3a() / f32::from(i8::MAX)
    }
}

/// The first and second moments of some normals. Unlike a spread, these can be averaged.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    pub mean: Vec3A,
    /// A symmetric matrix: its diagonal, and XY, YZ and ZX.
    squares: Vec3A,
    products: Vec3A,
}

impl Moments {
    pub fn of(mean: Vec3A, lean: Lean) -> Self {
        let variance = (1.0 - mean.length_squared()).max(0.0);
        let lean = lean.vector();
        let share = lean.length_squared();
        // What does not lean spreads evenly in a plane, which holds the lean and lies across the mean.
        let even = variance * (1.0 - share) / 2.0;
        let up = mean - lean * (lean.dot(mean) / share.max(1e-6));
        let mut moments = Self { mean, squares: Vec3A::splat(even), products: Vec3A::ZERO };
        moments.add_square(mean, 1.0);
        moments.add_square(lean, variance);
        moments.add_square(up, -even / up.length_squared().max(1e-6));
        moments
    }

    fn add_square(&mut self, vector: Vec3A, weight: f32) {
        self.squares += vector * weight * vector;
        self.products += vector * weight * vector.yzx();
    }

    /// The mean product of the normals' parts along `a` and `b`.
    fn between(&self, a: Vec3A, b: Vec3A) -> f32 {
        self.squares.dot(a * b) + self.products.dot(a * b.yzx() + a.yzx() * b)
    }

    /// For moments whose weights add up to 1.
    pub fn lean(&self) -> Lean {
        let (up, height) = self.mean.normalize_and_length();
        if !(1e-3..SMOOTH_COSINE).contains(&height) {
            return Lean::default();
        }
        let (x, y) = up.any_orthonormal_pair();
        let [xx, yy] = [x, y].map(|axis| self.between(axis, axis));
        // As a complex number this is the axis squared, which doubles its angle: opposite tilts add.
        let square = Vec2::new(xx - yy, 2.0 * self.between(x, y));
        let excess = square.length();
        if excess < LEAST_EXCESS {
            return Lean::default();
        }
        let root = ((excess + Vec2::new(square.x, -square.x)) / (2.0 * excess)).max(Vec2::ZERO).sqrt();
        let across = x * root.x + y * root.y.copysign(square.y);

        let [most, least] = [excess, -excess].map(|excess| (xx + yy + excess) / 2.0);
        let axis = across + up * (self.between(across, up) / most);
        let along = most * axis.length_squared();
        let share = ((along - least) / (along + least)).clamp(0.0, 1.0);
        Lean((axis.normalize_or_zero() * share.sqrt() * f32::from(i8::MAX)).round().as_i8vec3())
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            mean: self.mean + other.mean,
            squares: self.squares + other.squares,
            products: self.products + other.products,
        }
    }
}

impl AddAssign for Moments {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::add)
    }
}

impl Mul<f32> for Moments {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { mean: self.mean * factor, squares: self.squares * factor, products: self.products * factor }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use glam::Quat;

    use super::*;

    #[test]
    fn ridges_lean_from_flank_to_flank_and_pyramids_do_not() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let turn = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let (steep, gentle) = (0.8, 0.2 + 0.6 * random.f32());
            let flanks = [steep, -gentle].map(|sine: f32| Vec3A::new(sine, 0.0, (1.0 - sine * sine).sqrt()));
            // These areas make the mean point along Z.
            let ridges = |turn: Quat| {
                let [first, second] = flanks.map(|flank| Moments::of(turn * flank, Lean::default()));
                (first * gentle + second * steep) * (steep + gentle).recip()
            };
            let stored = |moments: Moments| Moments::of(moments.mean, moments.lean());
            let expected = turn * (flanks[0] - flanks[1]).normalize();
            for lean in [ridges(turn), stored(ridges(turn))].map(|it| it.lean().vector()) {
                assert!(lean.distance(expected).min(lean.distance(-expected)) < 0.02, "{lean} for {expected}");
            }
            let side = |quarters: u8| stored(ridges(turn * Quat::from_rotation_z(f32::from(quarters) * FRAC_PI_2)));
            let pyramids = (0..4).map(side).sum::<Moments>() * 0.25;
            assert!(pyramids.lean().vector().length_squared() < 0.02);
        }
    }
}
