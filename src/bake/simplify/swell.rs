//! What it costs to flatten a gentle swell, such as a dune or a dent.
//!
//! Under a low sun, a few degrees of slope are plain to see. Where the normals vary much anyway, the pixels round
//! about have every shade, and a slight turn is lost among those. On a calm surface nothing hides it.

use super::{collapse::Collapse, fan::Blade, look::Look, surface::EditableSurface};
use crate::bake::context::MeshContext;

/// In radians. A smaller turn changes a pixel by about 3 of 255 at most.
const UNSEEN_TURN: f32 = 0.015;
/// The contrast for each radian beyond that, ...
const CONTRAST_A_RADIAN: f32 = 4.0;
/// ... up to this. A swell that is three pixels wide may move by one, and so may go.
const MOST_CONTRAST: f32 = 0.32;
/// A surface is not calm at all if neighbouring normals have a smaller mean cosine.
const LEAST_COSINE: f32 = 0.8;
/// Shallower levels are most of the bake's work, and too near the source to flatten any but the coarsest swell.
const LEAST_DEPTH: u32 = 2;

/// The surface round one collapse.
pub(super) struct Swell {
    most_contrast: f32,
}

impl Swell {
    pub fn under(collapse: &Collapse, surface: &EditableSurface) -> Option<Self> {
        let cosine = |blade: &Blade| {
            let [apex, rim, _] = collapse.wedges_of(blade, surface);
            apex.look.mean_normal().dot(rim.look.mean_normal())
        };
        // The faces on either side of a crease may be calm, but together they are not. Any seam may be a crease.
        let is_smooth = collapse.sides.wedges.len() == 1 && !collapse.sides.has_faded;
        if !is_smooth || surface.depth < LEAST_DEPTH {
            return None;
        }
        let mean_cosine = collapse.fan.iter().map(cosine).sum::<f32>() / collapse.fan.len() as f32;
        let most_contrast = MOST_CONTRAST * (mean_cosine - LEAST_COSINE) / (1.0 - LEAST_COSINE);
        (most_contrast > 0.0).then_some(Self { most_contrast })
    }

    /// Like [`Look::contrast`], of what a triangle lacks. A wrong spread counts as a turn here too.
    pub fn contrast(&self, lack: Look, context: &MeshContext) -> f32 {
        (CONTRAST_A_RADIAN * (context.normal_weight * lack.normal.length() - UNSEEN_TURN)).min(self.most_contrast)
    }
}
