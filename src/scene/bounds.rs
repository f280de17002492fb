//! Boxes in the world.

use glam::{BVec3, DAffine3, DMat3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box round a transformed box, which is given by its centre and half extent.
    #[inline]
    pub fn transformed(center: DVec3, extent: DVec3, transform: &DAffine3) -> Self {
        let center = transform.transform_point3(center);
        let extent = DMat3::abs(&transform.matrix3) * extent;
        Self { min: center - extent, max: center + extent }
    }

    /// The box round both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// Half of each side.
    pub fn extent(&self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    /// The diagonal, or 1 for a point, so that it can always serve as a scale.
    pub fn size(&self) -> f64 {
        let diagonal = self.diagonal();
        if diagonal > 0.0 { diagonal } else { 1.0 }
    }

    pub(crate) fn diagonal(&self) -> f64 {
        self.min.distance(self.max)
    }

    /// All eight.
    pub fn corners(self) -> impl Iterator<Item = DVec3> {
        (0..8).map(move |bits| DVec3::select(BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0), self.max, self.min))
    }

    /// The least and greatest distance of a corner from `origin`, measured along `direction`.
    pub fn span_along(&self, origin: DVec3, direction: DVec3) -> (f64, f64) {
        let middle = (self.center() - origin).dot(direction);
        let reach = self.extent().dot(direction.abs());
        (middle - reach, middle + reach)
    }
}
