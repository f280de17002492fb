//! Tells whether parts that lie in one surface pave it with flat faces, as bricks, cobbles and roof tiles do, and gives
//! their splats the lobes of a sheet: one face, and flanks that are square to it.

use glam::{Mat3A, Vec3A};

use super::{
    lobes::Lobes,
    rays::{RayWindow, Tally},
    scatter::flattest_direction,
    shard::Shard,
};
use crate::asset::{Lobe, SPLAT_LOBES, Splat};

/// Parts pave their surface if they stop this share of the rays head on, ...
const LEAST_COVERAGE: f32 = 0.52;
/// ... and this share of those with faces whose normals have this cosine to the surface's.
const FLAT_SHARE: f32 = 0.3;
const FLAT_COSINE: f32 = 0.98;
/// Bars need a greater share, since a grille suits round ones however close they stand. Their normals have at most
/// this mean square along them.
const FLAT_SHARE_OF_BARS: f32 = 0.75;
const BAR_NORMAL_SQUARE: f32 = 0.05;
/// Rays for each window: head on, and every way.
const HEAD_ON_RAYS: usize = 64;
const STRAY_RAYS: usize = 256;

/// How the parts of one cloud lie in their surface.
pub(super) struct Paving {
    /// By how much the mean cosine between their normals and the surface's exceeds its mean square, which each splat
    /// knows exactly. Only bevels add to it, so plain bricks get no noise from the rays.
    bevel: f32,
    /// The small rotation from the surface's normal to that of their flat faces.
    tilt: Vec3A,
}

impl Paving {
    /// Takes windows on the surface, each with its normal, and the mean outer product of the parts' normals.
    pub fn find(windows: &[(RayWindow, Vec3A)], normal_squares: Mat3A) -> Option<Self> {
        let axis = flattest_direction(normal_squares.as_dmat3());
        let are_bars = axis.dot(normal_squares * axis) < BAR_NORMAL_SQUARE;
        let flat_share = if are_bars { FLAT_SHARE_OF_BARS } else { FLAT_SHARE };
        let is_paved = |side: f32| {
            let all = coverage(windows, side, 0.0);
            all > LEAST_COVERAGE && coverage(windows, side, FLAT_COSINE) > flat_share * all
        };
        (is_paved(1.0) || is_paved(-1.0)).then(|| Self::measure(windows))?
    }

    /// Rays from every way meet shards in proportion to their area, however those are turned.
    fn measure(windows: &[(RayWindow, Vec3A)]) -> Option<Self> {
        let (mut area, mut bevel, mut flat_area, mut tilt) = (0.0, 0.0, 0.0, Vec3A::ZERO);
        for (window, normal) in windows {
            window.for_each_crossed(None, STRAY_RAYS, |shard| {
                let cosine = shard.normal().dot(*normal);
                area += shard.opacity;
                bevel += shard.opacity * (cosine.abs() - cosine * cosine);
                if cosine.abs() > FLAT_COSINE {
                    flat_area += shard.opacity;
                    tilt += normal.cross(shard.normal()) * shard.opacity.copysign(cosine);
                }
            });
        }
        (flat_area > 0.0).then(|| Self { bevel: bevel / area, tilt: tilt / flat_area })
    }

    /// For a splat where the surface has this `normal`. A bevel counts towards both the face and a flank. Merged with
    /// either, it would tilt that, and differently in each cell.
    pub fn lobes(&self, splat: &Splat, normal: Vec3A, normal_squares: Mat3A) -> [Lobe; SPLAT_LOBES] {
        let face = (normal + self.tilt.cross(normal)).normalize();
        let (mut lobes, mut face_depth) = (Lobes::default(), 0.0);
        for Lobe { normal, front, back } in splat.lobes {
            let along = Vec3A::from(normal).project_onto_normalized(face);
            face_depth += (front + back) * along.length();
            for part in [along, Vec3A::from(normal) - along] {
                let (direction, share) = part.normalize_and_length();
                lobes.add_lobe(Lobe { normal: direction.into(), front: front * share, back: back * share });
            }
        }
        // Merging has lost how much of the area faces out, and the last percent of that shows.
        let facing = normal.dot(normal_squares * normal) + self.bevel;
        lobes.finish(if face_depth > 0.0 { facing * splat.total_depth() / face_depth } else { 1.0 })
    }
}

/// From one `side`, by the faces that have the `least_cosine` to the surface's normal.
fn coverage(windows: &[(RayWindow, Vec3A)], side: f32, least_cosine: f32) -> f32 {
    let cast = |(window, normal): &(RayWindow, Vec3A)| {
        let is_picked = |shard: &Shard| shard.normal().dot(*normal).abs() >= least_cosine;
        window.cast_at(Some(side * normal), HEAD_ON_RAYS, is_picked)
    };
    windows.iter().map(cast).sum::<Tally>().coverage()
}
