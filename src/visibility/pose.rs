//! A camera made exact for one picture: its matrices, and its depth range.

use glam::{DMat4, DVec2, DVec3, DVec4, UVec2};

use super::layout::{Eye, HZB_LEVELS_AT_ONCE, MAX_WINDOW_PAGES};
use crate::{
    resident::split_position,
    scene::{Bounds, Camera, Projection, Surroundings},
};

/// The near plane of a camera that names none, as a share of its home's size. Reversed float depth can afford it.
const NEAR_SHARE: f64 = 1e-6;
/// An orthographic depth range reaches this share of its home's size past the scene, as coarse levels may.
const MARGIN_SHARE: f64 = 1.0 / 8.0;
/// A view that turns or moves farther than this in a frame has been cut. The move is a share of its home's size.
const CUT_RADIANS: f64 = 0.5;
const CUT_SHARE: f64 = 0.1;

/// The square of a cached view that is stored. See `glsl/visibility/cache/pages.glsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheWindow {
    /// A multiple of the page's side.
    pub first: UVec2,
    /// A power of two.
    pub side: u32,
}

impl CacheWindow {
    /// Pixels along a side of a page, in a window of this side. No quarter of a workgroup of the HZB straddles two.
    pub fn page_side(side: u32) -> u32 {
        (side / MAX_WINDOW_PAGES as u32).max((1 << HZB_LEVELS_AT_ONCE) / 2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub camera: Camera,
    pub size: UVec2,
    /// If the view is cached.
    pub window: Option<CacheWindow>,
    /// See [`Surroundings::home`].
    pub home: Bounds,
    near: f64,
    /// Only if orthographic.
    far: Option<f64>,
    /// Moves the picture, in pixels.
    jitter: DVec2,
}

impl Pose {
    pub fn new(camera: Camera, size: UVec2, scene: Surroundings) -> Self {
        let camera = Camera { rotation: camera.rotation.normalize(), ..camera };
        let (near, far) = match camera.projection {
            Projection::Perspective { near, .. } => (near.unwrap_or(scene.home.size() * NEAR_SHARE), None),
            Projection::Calibrated(_) => (scene.home.size() * NEAR_SHARE, None),
            Projection::Orthographic(_) => {
                let width = 2.0 * camera.projection.half_extent(f64::from(size.x) / f64::from(size.y)).x;
                let (nearest, farthest) = scene.depth_range(camera.eye, camera.forward(), width);
                let margin = scene.home.size() * MARGIN_SHARE + farthest.abs() * 1e-5;
                ((nearest - margin).max(0.0), Some(farthest.max(0.0) + margin))
            }
        };
        Self { camera, size, window: None, home: scene.home, near, far, jitter: DVec2::ZERO }
    }

    /// An orthographic view that is twice as wide as its window, and sees from the eye to `far`.
    pub fn cached(camera: Camera, window: CacheWindow, far: f64, home: Bounds) -> Self {
        let size = UVec2::splat(2 * window.side);
        Self { camera, size, window: Some(window), home, near: 0.0, far: Some(far), jitter: DVec2::ZERO }
    }

    pub fn stored_size(&self) -> UVec2 {
        self.window.map_or(self.size, |window| UVec2::splat(window.side))
    }

    /// Whether each pixel is the same ray in both, wherever their windows are.
    pub fn has_pixels_of(&self, other: &Self) -> bool {
        *self == Self { window: self.window, home: self.home, ..*other }
    }

    pub fn with_jitter(self, jitter: DVec2) -> Self {
        Self { jitter, ..self }
    }

    pub fn is_perspective(&self) -> bool {
        self.far.is_none()
    }

    pub fn half_extent(&self) -> DVec2 {
        self.camera.projection.half_extent(f64::from(self.size.x) / f64::from(self.size.y))
    }

    /// From the view axis to the picture's farthest corner, at distance 1 if perspective.
    pub fn corner_reach(&self) -> f64 {
        (self.half_extent() * (1.0 + self.camera.projection.axis_in_clip().abs())).length()
    }

    /// To clip space from positions that are relative to `origin`. Y points down and depth is reversed.
    pub fn clip_from_relative_to(self, origin: DVec3) -> DMat4 {
        let zoom = self.half_extent().recip();
        let shift = self.camera.projection.axis_in_clip() + 2.0 * self.jitter / self.size.as_dvec2();
        // The rows that give clip Z and W.
        let (z, w) = match self.far {
            None => (DVec4::W * self.near, DVec4::NEG_Z),
            Some(far) => (DVec4::new(0.0, 0.0, 1.0, far) / (far - self.near), DVec4::W),
        };
        let clip_from_view =
            DMat4::from_cols(DVec4::X * zoom.x + w * shift.x, DVec4::Y * -zoom.y + w * shift.y, z, w).transpose();
        clip_from_view
            * DMat4::from_quat(self.camera.rotation.inverse())
            * DMat4::from_translation(origin - self.camera.eye)
    }

    /// Distance along the view axis is the dot product of this with `(1, depth, 1 / depth)`.
    pub fn distance_from_depth(&self) -> DVec3 {
        self.far.map_or(DVec3::Z * self.near, |far| DVec3::new(far, self.near - far, 0.0))
    }

    pub fn eye(&self) -> Eye {
        let (position_high, position_low) = split_position(self.camera.eye);
        let corner = if self.is_perspective() { self.corner_reach() } else { 0.0 };
        Eye {
            clip_from_relative: self.clip_from_relative_to(self.camera.eye).as_mat4(),
            position_high,
            near: self.near as f32,
            position_low,
            focal_length: self.camera.projection.intrinsics(self.size).focal.max_element() as f32,
            forward: self.camera.forward().as_vec3(),
            corner_cosine: corner.hypot(1.0).recip() as f32,
            distance_from_depth: self.distance_from_depth().as_vec3(),
            window: self.window.map_or(0, |window| window.first.x | (window.first.y << 16)),
        }
    }

    /// Whether `last`'s depth would say little about this view.
    pub fn is_cut_from(&self, last: &Self) -> bool {
        // A cached view moves by great steps, while its window hardly does.
        let is_far = self.window.is_none() && self.camera.eye.distance(last.camera.eye) > self.home.size() * CUT_SHARE;
        self.is_perspective() != last.is_perspective()
            || self.camera.rotation.angle_between(last.camera.rotation) > CUT_RADIANS
            || is_far
    }
}
