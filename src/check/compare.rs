//! Compares pictures pixel by pixel. One wrong pixel fails: a likeness score would miss a crack.

use super::{Checked, reference::Allowed};
use crate::Pixels;

/// Distance along the view axis; 0 where nothing was drawn.
pub type Depth = Pixels<f32>;

/// How far, in pixels, rounding may move a surface. The snap of a vertex alone takes 1/512 on each axis.
pub const ROUNDING: f64 = 1.0 / 128.0;
/// The same where the hardware clips, which makes new vertices and rounds those too.
pub const CLIPPING: f64 = 1.0 / 16.0;
/// How far a cut for an error of one pixel may be from the source. Quadrics estimate that distance, and do not bound it.
pub const ABOUT_A_PIXEL: f64 = 1.5;

/// `fault` says what is wrong with a pixel, if anything is.
pub fn each<A: Copy, B: Copy>(got: &Pixels<A>, wanted: &Pixels<B>, fault: impl Fn(A, B) -> Option<String>) -> Checked {
    ensure!(got.size == wanted.size, "the picture is {} and not {}", got.size, wanted.size);
    let pairs = (0..).zip(got.values.iter().zip(&wanted.values));
    let faults: Vec<(u32, _)> = pairs.filter_map(|(index, (&a, &b))| Some((index, fault(a, b)?))).collect();
    let describe = |(index, fault): &(u32, String)| format!("({}, {}) {fault}", index % got.size.x, index / got.size.x);
    let some: Vec<_> = faults.iter().step_by(faults.len() / 3 + 1).map(describe).collect();
    ensure!(faults.is_empty(), "{} of {} pixels are wrong: {}", faults.len(), got.values.len(), some.join("; "));
    Ok(())
}

/// Bit for bit.
pub fn same(got: &Depth, wanted: &Depth) -> Checked {
    each(got, wanted, |got, wanted| {
        (got.to_bits() != wanted.to_bits()).then(|| format!("has depth {got}, not {wanted}"))
    })
}

/// Within the reference's envelope.
pub fn near(got: &Depth, envelope: &Pixels<Allowed>) -> Checked {
    each(got, envelope, |got, Allowed { nearest, farthest }| {
        let got = if got == 0.0 { f64::INFINITY } else { got.into() };
        (!(nearest..=farthest).contains(&got)).then(|| format!("has depth {got:.7}, not {nearest:.7} to {farthest:.7}"))
    })
}
