//! The ways in which a simplified surface differs from the source.

use std::f32::consts::FRAC_1_SQRT_2;

/// Two surfaces can be farthest apart where their edges cross, between the points that are measured.
pub(in crate::bake) const UNSAMPLED_MARGIN: f32 = 1.2;
/// What the first level's distance may be understated by, as a share, beyond that.
const FIRST_LEVEL_MARGIN: f32 = 0.7;
/// Above full detail witnesses are averages, and the source's vertices turn out to lie about this much farther off.
const PROBES_OVER_WITNESSES: f32 = 1.16;

/// About how long the source's edges are, as a share of those of the level that has `depth` levels below it.
pub(in crate::bake) fn fineness(depth: u32) -> f32 {
    FRAC_1_SQRT_2.powi(depth as i32)
}

/// An error over the measured distance that it comes from.
#[derive(Clone, Copy)]
pub(in crate::bake) struct Margin(pub f32);

impl Margin {
    pub(super) const LEAST: Self = Self(UNSAMPLED_MARGIN);

    /// For what is made from the level at `depth`. The source's vertices are measured, but few of its edges, and those
    /// matter most while they are nearly as long as the level's.
    pub fn stated(depth: u32) -> Self {
        Self(UNSAMPLED_MARGIN + FIRST_LEVEL_MARGIN * fineness(depth))
    }

    /// Over the distance from the witnesses.
    pub(super) fn expected(depth: u32) -> Self {
        Self(Self::stated(depth).0 * if depth == 0 { 1.0 } else { PROBES_OVER_WITNESSES })
    }
}

/// How far a simplified surface strays from the source, in local units.
#[derive(Clone, Copy, Default)]
pub(in crate::bake) struct Errors {
    /// Between the two surfaces.
    pub distance: f32,
    /// The width of a pixel in which they look alike.
    pub looks: f32,
    /// How far open borders moved in this level alone.
    pub border: f32,
    /// The distance in a pose, where weights have changed.
    pub posed: f32,
}

impl Errors {
    pub(super) fn max(self, other: Self) -> Self {
        Self {
            distance: self.distance.max(other.distance),
            looks: self.looks.max(other.looks),
            border: self.border.max(other.border),
            posed: self.posed.max(other.posed),
        }
    }

    /// What a border moves in each level adds up to about twice the last.
    pub(super) fn cost(self, margin: Margin) -> f32 {
        self.looks.max(margin.0 * self.distance).max(UNSAMPLED_MARGIN * (2.0 * self.border).max(self.posed))
    }
}
