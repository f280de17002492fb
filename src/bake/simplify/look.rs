//! The attributes that shading averages, and how much a change in them shows.

use std::ops::{Add, AddAssign, Mul, Sub};

use glam::{Vec3, Vec3A, Vec4};

use crate::bake::{
    context::MeshContext,
    palette::{decode_color, encode_color},
    patch::Vertex,
    spread::Spread,
};

/// What a change of colour from black to white counts, beside `BakeSettings::normal_weight` for a radian of normal.
const COLOR_WEIGHT: f32 = 12.0;

/// Halfway between unit normals that differ by 60 degrees.
const LEAST_LENGTH: f32 = 0.866;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look {
    /// A direction, and in W the mean cosine between it and the source's normals there.
    pub normal: Vec4,
    /// Linear.
    pub color: Vec4,
}

impl Look {
    pub fn new(mean_normal: Vec3, color: Vec4) -> Self {
        let (direction, length) = mean_normal.normalize_and_length();
        Self { normal: direction.extend(length), color }
    }

    pub fn of(vertex: &Vertex) -> Self {
        let cosine = (1.0 - vertex.spread.sine().powi(2)).max(0.0).sqrt();
        Self { normal: vertex.normal.extend(cosine), color: decode_color(vertex.color) }
    }

    pub fn applied_to(self, vertex: Vertex) -> Vertex {
        Vertex {
            normal: self.normal.truncate().normalize_or(vertex.normal),
            spread: Spread::new((1.0 - self.normal.w * self.normal.w).max(0.0).sqrt(), vertex.spread.lean),
            color: encode_color(self.color),
            ..vertex
        }
    }

    pub fn direction(self) -> Vec3A {
        Vec3A::from_vec4(self.normal).normalize_or_zero()
    }

    pub fn mean_normal(self) -> Vec3A {
        self.direction() * self.normal.w
    }

    /// With a normal of unit length, as shading makes it after interpolating.
    pub fn normalized(self) -> Self {
        Self { normal: self.direction().extend(self.normal.w.clamp(0.0, 1.0)), ..self }
    }

    /// What `shown` lacks of this, which has a unit normal. Shading undoes the shortening of an interpolated normal,
    /// so that does not count, unless it is so short that it must point another way.
    pub fn less(self, shown: Self) -> Self {
        let length = Vec3A::from_vec4(self.normal).dot(Vec3A::from_vec4(shown.normal)).max(LEAST_LENGTH);
        Self { normal: self.normal * Vec3A::splat(length).extend(1.0), ..self } - shown
    }

    /// How plain it is that so much of this is lacking. A patch of that shows in pixels this many times its width.
    pub fn contrast(self, lack: Self, context: &MeshContext) -> f32 {
        // The more the normals spread, the less their mean direction matters.
        let of_normal = lack.normal * Vec3A::splat(self.normal.w).extend(1.0) * context.normal_weight;
        let mut squared = of_normal.length_squared();
        if context.palette.has_coarse_colors() {
            squared += color_contrast(self.color, self.color - lack.color).powi(2);
        }
        squared.sqrt()
    }

    pub fn contrast_to(self, shown: Self, context: &MeshContext) -> f32 {
        self.contrast(self.less(shown), context)
    }
}

/// From 0 to 1 between black and white. The root of linear light is about as even to the eye as sRGB is.
pub(super) fn color_difference(one: Vec4, other: Vec4) -> f32 {
    (one.max(Vec4::ZERO).sqrt() - other.max(Vec4::ZERO).sqrt()).abs().max_element()
}

/// A patch that has one colour for the other shows in pixels this many times its width.
pub(super) fn color_contrast(one: Vec4, other: Vec4) -> f32 {
    color_difference(one, other) * COLOR_WEIGHT
}

impl Add for Look {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, color: self.color + other.color }
    }
}

impl AddAssign for Look {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Look {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { normal: self.normal - other.normal, color: self.color - other.color }
    }
}

impl Mul<f32> for Look {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { normal: self.normal * factor, color: self.color * factor }
    }
}
