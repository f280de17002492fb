//! Compares pictures pixel by pixel. One wrong pixel fails: a likeness score would miss a crack.

use std::fmt::Debug;

use glam::{DVec4, Vec4};

use super::{
    Checked, Stop,
    evidence::{Depict, FailurePictures},
    ray::Intersection,
    reference::{CpuReference, widen},
};
use crate::Pixels;

/// Distance along the view axis; 0 where nothing was drawn.
pub type Depth = Pixels<f32>;

/// A few roundings of a float, as a share of its size.
const FLOAT: f64 = 4.0 * f32::EPSILON as f64;
/// How far, in pixels, rounding may move a surface. The snap of a vertex alone takes 1/512 on each axis.
pub const ROUNDING: f64 = 1.0 / 128.0;
/// The same where the hardware clips, which makes new vertices and rounds those too.
pub const CLIPPING: f64 = 1.0 / 16.0;
/// How far a cut for an error of one pixel may be from the source.
pub const A_PIXEL: f64 = 1.0 + CLIPPING;

/// `fault` says what is wrong with a pixel, if anything is: what it has, and what is allowed.
pub fn each<A: Depict, B: Depict>(
    got: &Pixels<A>,
    wanted: &Pixels<B>,
    fault: impl Fn(A, B) -> Option<String>,
) -> Checked {
    ensure!(got.size == wanted.size, "the picture is {} and not {}", got.size, wanted.size);
    judge(got, Some(wanted), got.values.iter().zip(&wanted.values).map(|(&got, &wanted)| fault(got, wanted)))
}

/// The same for a rule that needs no other picture.
pub fn all<T: Depict>(got: &Pixels<T>, fault: impl Fn(T) -> Option<String>) -> Checked {
    judge::<T, T>(got, None, got.values.iter().copied().map(fault))
}

fn judge<A: Depict, B: Depict>(
    got: &Pixels<A>,
    wanted: Option<&Pixels<B>>,
    faults: impl Iterator<Item = Option<String>>,
) -> Checked {
    let (wrong, faults): (Vec<u32>, Vec<_>) = (0..).zip(faults).filter_map(|(at, fault)| Some((at, fault?))).unzip();
    if wrong.is_empty() {
        return Ok(());
    }
    let describe =
        |(index, fault): (&u32, &String)| format!("\n({}, {}) {fault}", index % got.size.x, index / got.size.x);
    let some: String = wrong.iter().zip(&faults).step_by(wrong.len() / 3 + 1).map(describe).collect();
    let why = format!("{} of {} pixels are wrong, and none may be:{some}", wrong.len(), got.values.len());
    Err(Stop::WrongPixels(why, Box::new(FailurePictures::new(got, wanted, &wrong))))
}

/// Adds pictures to the failure of a rule about a whole picture. Pixels that are off by over `marked` show as wrong.
pub fn illustrated<T: Depict + Debug>(outcome: Checked, got: &Pixels<T>, wanted: &Pixels<T>, marked: f64) -> Checked {
    outcome.map_err(|stop| match (stop, within(got, wanted, marked)) {
        (Stop::Failed(why), Err(Stop::WrongPixels(_, evidence))) => Stop::WrongPixels(why, evidence),
        (stop, _) => stop,
    })
}

/// In every channel. A pixel for which nothing is wanted may have any value.
pub fn within<T: Depict + Debug>(
    got: &Pixels<T>,
    wanted: &Pixels<impl Copy + Into<Option<T>>>,
    tolerance: f64,
) -> Checked {
    each(got, &wanted.map(Into::into), |got, wanted| {
        let missed = wanted.filter(|wanted| !got.channels().abs_diff_eq(wanted.channels(), tolerance));
        missed.map(|wanted| format!("is {got:.4?}, not within {tolerance} of {wanted:.4?}"))
    })
}

/// Bit for bit.
pub fn same(got: &Depth, wanted: &Depth) -> Checked {
    each(got, wanted, |got, wanted| {
        (got.to_bits() != wanted.to_bits()).then(|| format!("has depth {got}, not exactly {wanted}"))
    })
}

/// The same for colours, normals and their like.
pub fn same_values(got: &Pixels<Vec4>, wanted: &Pixels<Vec4>) -> Checked {
    each(got, wanted, |got, wanted| (got != wanted).then(|| format!("is {got}, not exactly {wanted}")))
}

/// Within a share of the greater depth.
pub fn nearly_same(got: &Depth, wanted: &Depth, share: f32) -> Checked {
    each(got, wanted, |got, wanted| {
        let is_right = (got - wanted).abs() <= share * got.max(wanted);
        (!is_right).then(|| format!("has depth {got}, not within a share of {share:e} of {wanted}"))
    })
}

/// As the reference, if its surfaces may be up to `reach` pixels out of place, sideways and in depth.
pub fn near(got: &Depth, reference: &CpuReference, reach: f64) -> Checked {
    near_sampled(got, reference, reach, &[1.0])
}

/// The same where surfaces may be thinner than a pixel, and would slip between nine samples of the reference.
pub fn near_thin(got: &Depth, reference: &CpuReference, reach: f64) -> Checked {
    near_sampled(got, reference, reach, &[1.0, 1.0 / 2.0, 1.0 / 6.0])
}

/// `rings` are the shares of `reach` at which the reference is sampled.
fn near_sampled(got: &Depth, reference: &CpuReference, reach: f64, rings: &[f64]) -> Checked {
    let range_of = |point: Option<Intersection>| match point {
        None => [DVec4::INFINITY; 2],
        Some(point @ Intersection { distance, .. }) => {
            let slack = reach * reference.pixel_at(distance) + distance * FLOAT + far_corner_slack(&point, reference);
            [distance - slack, distance + slack].map(DVec4::splat)
        }
    };
    let ranges = rings.iter().map(|ring| reference.ranges(reach * ring, range_of)).reduce(widen).expect("there is one");
    each(got, &ranges, |got, range| {
        let got = if got == 0.0 { f64::INFINITY } else { got.into() };
        let [least, most] = range.map(|end| end.x);
        (!(least..=most).contains(&got)).then(|| format!("has depth {got:.7}, not {least:.7} to {most:.7}"))
    })
}

/// A corner is rounded to a float, and for the hardware snapped, at its own distance. Where a triangle passes much
/// nearer to the eye than its corners are, that is more than any share of a pixel there.
fn far_corner_slack(point: &Intersection, reference: &CpuReference) -> f64 {
    let [a, b, c] = point.triangle.corners;
    let farthest = a.length().max(b.length()).max(c.length());
    if farthest < 16.0 * point.position().length() {
        return 0.0;
    }
    let snap = if reference.is_for_hardware { reference.pixel_at(-a.z.min(b.z).min(c.z)) / 512.0 } else { 0.0 };
    (farthest * FLOAT + snap) / (b - a).cross(c - a).normalize().dot(point.ray.direction).abs()
}

/// Values of surfaces, within `tolerance` of what `value_at` gives somewhere near each pixel's centre.
/// Where nothing is drawn they are zero.
pub fn surfaces(
    got: &Pixels<Vec4>,
    reference: &CpuReference,
    tolerance: f64,
    value_at: impl Fn(&Intersection) -> DVec4 + Sync,
) -> Checked {
    // Wider than for depth: a texture unit need not tell apart less than 1/256 of a texel.
    let ranges = reference.ranges(1.0 / 16.0, |point| [point.as_ref().map_or(DVec4::ZERO, &value_at); 2]);
    each(got, &ranges, |got, [least, most]| {
        let got = got.as_dvec4();
        let slack = most.abs().max(DVec4::ONE) * tolerance;
        let (least, most) = (least - slack, most + slack);
        (!(got.cmpge(least) & got.cmple(most)).all()).then(|| format!("is {got:.4}, not {least:.4} to {most:.4}"))
    })
}
