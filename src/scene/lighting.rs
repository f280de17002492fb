//! The light that a scene stands in.

use glam::Vec3;

/// A sun and a sky. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// Towards the sun; any length but zero.
    pub sun_direction: Vec3,
    /// What falls on a surface that faces it.
    pub sun: Vec3,
    /// The sky straight up.
    pub zenith: Vec3,
    /// The sky at the horizon.
    pub horizon: Vec3,
    /// What lies below the horizon.
    pub ground: Vec3,
    /// Scales the picture before tone mapping.
    pub exposure: f32,
}

impl Default for Lighting {
    /// A clear afternoon, with the sun high over the left shoulder of a camera that looks along -Z.
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.4, 0.8, 0.38),
            sun: Vec3::new(3.2, 2.95, 2.55),
            zenith: Vec3::new(0.24, 0.36, 0.58),
            horizon: Vec3::new(0.62, 0.66, 0.7),
            ground: Vec3::new(0.24, 0.22, 0.2),
            exposure: 1.0,
        }
    }
}
