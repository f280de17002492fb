//! The samples that are averaged into an antialiased picture.

use glam::DVec2;

/// Visits are counted anew after this many samples.
const COUNTED_SAMPLES: u32 = 4096;

/// One of the frames that are averaged into a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// Picks the offset within the pixel, and the coverage of blended materials. Sample 0 has no offset.
    pub index: u32,
    /// How many are in the picture already; with 0 it starts anew.
    pub earlier: u32,
}

impl Sample {
    /// The R2 sequence, which spreads any run of samples evenly over the pixel.
    pub(crate) fn jitter(self) -> DVec2 {
        (DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2) * f64::from(self.index) + 0.5).fract() - 0.5
    }

    /// Which sixteenth of the pixel it lies in, in Morton order from that of sample 0.
    pub(crate) fn subpixel(self) -> u32 {
        let [x, y] = ((self.jitter() + 1.0).fract() * 4.0).as_uvec2().to_array();
        (x & 1) | ((y & 1) << 1) | ((x & 2) << 1) | ((y & 2) << 2)
    }

    /// How many samples before it lie in the same.
    pub(crate) fn visit(self) -> u32 {
        let before = (self.index / COUNTED_SAMPLES * COUNTED_SAMPLES..self.index).map(|index| Self { index, ..self });
        before.filter(|sample| sample.subpixel() == self.subpixel()).count() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_share_a_subpixel_only_if_they_lie_together_and_then_count_up() {
        let mut visitors: [Vec<DVec2>; 16] = Default::default();
        for sample in (0..256).map(|index| Sample { index, ..Sample::default() }) {
            let earlier = &mut visitors[sample.subpixel() as usize];
            assert_eq!(sample.visit() as usize, earlier.len());
            assert!(earlier.iter().all(|&place| (place - sample.jitter()).abs().max_element() < 0.25));
            earlier.push(sample.jitter());
        }
        assert!(visitors.iter().all(|places| (10..=22).contains(&places.len())));
    }
}
