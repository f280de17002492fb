//! How some area is spread round its middle, and whether it lies flat.

use glam::{DMat3, DVec3, Mat3A, Vec3A};

/// Sums by area, of offsets from any place that is near.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    origin: Vec3A,
    area: f32,
    offsets: Vec3A,
    squares: Mat3A,
}

/// The plane that fits a [`Scatter`] best.
pub(super) struct FittedPlane {
    pub normal: Vec3A,
    /// Standard deviations: along the normal, and the lesser of the two in the plane.
    pub thickness: f32,
    pub width: f32,
}

pub(super) fn outer(offset: Vec3A) -> Mat3A {
    Mat3A::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
}

impl Scatter {
    pub fn round(origin: Vec3A) -> Self {
        Self { origin, area: 0.0, offsets: Vec3A::ZERO, squares: Mat3A::ZERO }
    }

    /// Adds area that has this `covariance` round `place`.
    pub fn add(&mut self, place: Vec3A, covariance: Mat3A, area: f32) {
        let offset = place - self.origin;
        self.area += area;
        self.offsets += offset * area;
        self.squares += (covariance + outer(offset)) * area;
    }

    /// From the place that it was made round.
    pub fn mean_offset(&self) -> Vec3A {
        self.offsets / self.area
    }

    pub fn covariance(&self) -> Mat3A {
        self.squares / self.area - outer(self.mean_offset())
    }

    pub fn plane(&self) -> FittedPlane {
        let covariance = self.covariance();
        let normal = flattest_direction(covariance.as_dmat3());
        let (right, up) = normal.any_orthonormal_pair();
        let [xx, xy, yy] = [(right, right), (right, up), (up, up)].map(|(a, b)| a.dot(covariance * b));
        let lesser = xx.midpoint(yy) - xy.hypot((xx - yy) / 2.0);
        let deviation = |variance: f32| variance.max(0.0).sqrt();
        FittedPlane { normal, thickness: deviation(normal.dot(covariance * normal)), width: deviation(lesser) }
    }
}

/// The unit direction in which a covariance, or any multiple of one, is least.
pub(super) fn flattest_direction(covariance: DMat3) -> Vec3A {
    // Inverse iteration. The small diagonal lets a perfect plane be inverted.
    let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
    let inverse = (covariance / trace + DMat3::IDENTITY * 1e-6).inverse();
    let turned = (0..6).fold(DVec3::new(0.3, 0.5, 0.8), |direction, _| (inverse * direction).normalize_or_zero());
    turned.as_vec3a().normalize_or(Vec3A::Z)
}
