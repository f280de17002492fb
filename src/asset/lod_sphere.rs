//! Where a group's error may lie.

use glam::Vec3;

/// Bits for the radius of a core, as a share of its sphere's.
pub const CORE_BITS: u32 = 8;
pub const CORE_STEPS: u32 = 1 << CORE_BITS;
/// Outside a core the error is at most this share of the group's.
pub const OUTER_ERROR_SHARE: f32 = 0.8125;

/// A sphere that holds a group, and the spheres of all the groups below it. Those reach far past the group itself, so
/// it may have a *core*: a smaller sphere with the same centre, outside which lie only their smaller errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LodSphere {
    pub center: Vec3,
    /// If it is negative, the lowest [`CORE_BITS`] of its fraction give the core.
    signed_radius: f32,
}

impl LodSphere {
    pub fn new(center: Vec3, radius: f32) -> Self {
        Self { center, signed_radius: radius }
    }

    /// Both radii are rounded up. It stays as it is if the core would be no smaller.
    pub fn with_core(self, core_radius: f32) -> Self {
        let steps = (core_radius / self.radius() * CORE_STEPS as f32) as u32 + 1;
        if steps >= CORE_STEPS {
            return self;
        }
        let bits = self.radius().to_bits().next_multiple_of(CORE_STEPS) | steps;
        Self { signed_radius: -f32::from_bits(bits), ..self }
    }

    pub fn radius(self) -> f32 {
        self.signed_radius.abs()
    }

    pub fn to_array(self) -> [f32; 4] {
        self.center.extend(self.signed_radius).to_array()
    }
}

impl From<[f32; 4]> for LodSphere {
    fn from([x, y, z, signed_radius]: [f32; 4]) -> Self {
        Self { center: Vec3::new(x, y, z), signed_radius }
    }
}
