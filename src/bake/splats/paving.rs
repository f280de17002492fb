//! Tells whether parts that lie in one surface pave it with flat faces, as bricks and cobbles do, and gives those
//! that have bevels their lobes.

use std::ops::Range;

use glam::Vec3A;

use super::{
    cloud::Ball,
    flat::{FlatSample, FlatSplat, Probe},
    lobes::Lobes,
    rays::Tally,
    scatter::flattest_direction,
    shard::Shard,
};
use crate::asset::{Lobe, SPLAT_LOBES};

/// Parts pave their surface if they stop this share of the rays head on, ...
const LEAST_COVERAGE: f32 = 0.5;
/// ... and this share of those with faces whose normals have this cosine to the surface's. A roof's tiles tilt more.
const FLAT_SHARE: f32 = 0.3;
const FLAT_COSINE: f32 = 0.995;
/// Bars need more of both, since a grille suits them: round ones however close they stand. So does a plate with holes.
const LEAST_COVERAGE_OF_BARS: f32 = 0.55;
const FLAT_SHARE_OF_BARS: f32 = 0.75;
/// Along some axis, the normals of those have at most this mean square.
const BAR_NORMAL_SQUARE: f32 = 0.05;
/// A face with a smaller cosine to the surface is a flank.
pub(super) const FLANK_COSINE: f32 = 0.4;
/// One with such a cosine is a bevel. With a smaller share of those, parts keep the lobes they have.
const BEVEL_COSINES: Range<f32> = FLANK_COSINE..0.92;
const LEAST_BEVEL_SHARE: f32 = 0.03;
/// Rays for each window: head on, and every way.
const HEAD_ON_RAYS: usize = 64;
const STRAY_RAYS: usize = 256;

pub(super) fn is_paved(sample: &FlatSample) -> bool {
    let normal_squares = sample.normal_squares();
    let axis = flattest_direction(normal_squares.as_dmat3());
    let are_bars = axis.dot(normal_squares * axis) < BAR_NORMAL_SQUARE;
    let (least_coverage, flat_share) =
        if are_bars { (LEAST_COVERAGE_OF_BARS, FLAT_SHARE_OF_BARS) } else { (LEAST_COVERAGE, FLAT_SHARE) };
    [1.0, -1.0].into_iter().any(|side| {
        let all = |Probe { splat, window }: &Probe| window.cast(Some(side * splat.normal), HEAD_ON_RAYS);
        let flat = |Probe { splat, window }: &Probe| {
            let is_flat = |shard: &Shard| shard.normal().dot(splat.normal).abs() >= FLAT_COSINE;
            window.cast_at(Some(side * splat.normal), HEAD_ON_RAYS, is_flat)
        };
        let coverage = sample.probes.iter().map(all).sum::<Tally>().coverage();
        coverage > least_coverage && sample.probes.iter().map(flat).sum::<Tally>().coverage() > flat_share * coverage
    })
}

/// The bevels of a paving's parts. Four lobes are too few for those: merged with a face or a flank they would tilt it, and
/// differently in each cell.
pub(super) struct Bevels {
    /// Of the area as it is seen head on.
    share: f32,
    /// By how much the mean cosine between the parts' normals and the surface's exceeds its mean square. Each splat knows
    /// that exactly, so the rays add little noise.
    excess_cosine: f32,
}

impl Bevels {
    /// Rays from every way meet shards in proportion to their area, however those are turned.
    pub fn find(sample: &FlatSample) -> Option<Self> {
        let (mut area, mut cosines, mut squares, mut of_bevels) = (0.0, 0.0, 0.0, 0.0);
        for Probe { splat, window } in &sample.probes {
            window.for_each_crossed(None, STRAY_RAYS, |shard| {
                let cosine = shard.normal().dot(splat.normal).abs();
                area += shard.opacity;
                cosines += shard.opacity * cosine;
                squares += shard.opacity * cosine * cosine;
                of_bevels += if BEVEL_COSINES.contains(&cosine) { shard.opacity * cosine } else { 0.0 };
            });
        }
        (of_bevels > LEAST_BEVEL_SHARE * cosines)
            .then(|| Self { share: of_bevels / cosines, excess_cosine: (cosines - squares) / area })
    }

    pub fn apply(&self, balls: &mut [&mut Ball], cell: f32) {
        for flat in FlatSplat::all_among(balls, cell) {
            balls[flat.index].splat.lobes = self.lobes(&flat);
        }
    }

    /// The surface's face, two flanks that are square to it, and the bevels. Those have the face's normal too, which is
    /// their mean.
    fn lobes(&self, flat: &FlatSplat) -> [Lobe; SPLAT_LOBES] {
        let FlatSplat { evened: splat, normal: face, normal_squares, .. } = *flat;
        let (mut flanks, mut front, mut back) = (Lobes::default(), 0.0, 0.0);
        for lobe in splat.lobes {
            let cosine = face.dot(lobe.normal.into());
            let (normal, sine) = (Vec3A::from(lobe.normal) - face * cosine).normalize_and_length();
            flanks.add_lobe(Lobe { normal: normal.into(), front: lobe.front * sine, back: lobe.back * sine });
            front += cosine.abs() * if cosine > 0.0 { lobe.front } else { lobe.back };
            back += cosine.abs() * if cosine > 0.0 { lobe.back } else { lobe.front };
        }
        // Merging has lost how much of the area faces out, and the last percent of that shows.
        let facing = (face.dot(normal_squares * face) + self.excess_cosine) * splat.total_depth();
        let scale = facing / (front + back).max(f32::EPSILON * splat.total_depth());
        let part = |share: f32| Lobe { normal: face.into(), front: front * scale * share, back: back * scale * share };
        let [first, second, ..] = flanks.finish(1.0);
        [part(1.0 - self.share), first, second, part(self.share)]
    }
}
