//! What stands for leaves, bars or bricks that are smaller than a pixel. `glsl/resident/splat.glsl` draws it.

use glam::{UVec2, Vec3};
use half::f16;

use super::{
    LEAST_GRILLE_COSINE, MOST_CROWDING, MOST_FILL, SPLAT_LOBES,
    octahedral::{decode_normal, encode_normal},
};

/// Bits of each octahedral coordinate of a lobe's normal.
const NORMAL_BITS: u32 = 8;

/// A soft ball of faces that are too small to be seen apart. Its radius is its cluster's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Splat {
    /// A sheet's face is first, and a last one that has the same normal stands for its bevels.
    pub lobes: [Lobe; SPLAT_LOBES],
    /// If the faces tile a sheet along the first lobe, the share of it that they cover; else zero.
    /// An uneven sheet has less.
    pub fill: f32,
    /// How far that sheet's face stands before the centre, in radii. Bricks would otherwise sink into their mortar.
    pub relief: f32,
    /// If the faces are part of one. They are then no sheet.
    pub grille: Option<Grille>,
}

/// Parts that stand apart in one surface, and close their gaps when they are seen aslant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grille {
    /// The surface's, of unit length.
    pub normal: Vec3,
    /// The parts' area over the surface's, if they are parallel bars; less, the less orderly they are.
    pub crowding: f32,
}

/// The faces of a splat that lie about one way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lobe {
    /// Of unit length, in the mesh's local space.
    pub normal: Vec3,
    /// The optical depth that they give the splat's middle, seen from where the normal points.
    pub front: f32,
    /// The same from behind.
    pub back: f32,
}

impl Grille {
    /// With a crowding that can be stored. None at all would say that there is no grille.
    pub(crate) fn new(normal: Vec3, crowding: f32) -> Self {
        Self { normal, crowding: crowding.clamp(Self::crowding_of(1), MOST_CROWDING) }
    }

    /// How far it is closed for an eye in this direction, from 0 to 1 and beyond.
    pub(crate) fn closed(self, splat: &Splat, to_eye: Vec3) -> f32 {
        let depth = |lobe: &Lobe| {
            let cosine = lobe.normal.dot(to_eye);
            cosine.abs() * if cosine > 0.0 { lobe.front } else { lobe.back }
        };
        let seen_share = splat.lobes.iter().map(depth).sum::<f32>() / splat.total_depth();
        self.crowding * seen_share / self.normal.dot(to_eye).abs().max(LEAST_GRILLE_COSINE)
    }

    /// What that multiplies the optical depth by.
    pub(crate) fn gain(closed: f32) -> f32 {
        let closed = closed.max(1e-3);
        -(1.0 - closed.min(MOST_FILL)).ln() / closed
    }

    /// All that can be stored.
    pub(crate) fn crowdings() -> impl Iterator<Item = f32> {
        (1..=u8::MAX).map(Self::crowding_of)
    }

    fn crowding_of(steps: u8) -> f32 {
        MOST_CROWDING * (f32::from(steps) / 255.0).powi(2)
    }
}

impl Splat {
    /// Of all its lobes, from both sides.
    pub(crate) fn total_depth(&self) -> f32 {
        self.lobes.iter().map(|lobe| lobe.front + lobe.back).sum()
    }

    /// What takes the place of its colour's alpha: 1, less the root of a grille's share of [`MOST_CROWDING`].
    pub(crate) fn openness(&self) -> f32 {
        1.0 - self.grille.map_or(0.0, |grille| (grille.crowding / MOST_CROWDING).sqrt())
    }

    /// The greatest depth as a half, and in the bytes above a grille's normal, or else the fill and the relief. Then
    /// for each lobe four bytes: its octahedral normal, and its front and back as shares of that greatest depth.
    pub(crate) fn pack(&self) -> [u32; 1 + SPLAT_LOBES] {
        let normal_bytes = |normal: Vec3| encode_normal(normal, NORMAL_BITS).as_u8vec2().to_array();
        let byte = |share: f32| (share * 255.0).round() as u8;
        let greatest = self.lobes.iter().map(|lobe| lobe.front.max(lobe.back)).fold(0.0, f32::max);
        let half = f16::from_f32(greatest).min(f16::MAX);
        let [low, high] = half.to_le_bytes();
        let [third, fourth] = self.grille.map_or([self.fill, self.relief].map(byte), |it| normal_bytes(it.normal));
        let mut words = [u32::from_le_bytes([low, high, third, fourth]); 1 + SPLAT_LOBES];
        for (word, lobe) in words[1..].iter_mut().zip(self.lobes) {
            let [x, y] = normal_bytes(lobe.normal);
            *word = u32::from_le_bytes([x, y, byte(lobe.front / greatest), byte(lobe.back / greatest)]);
        }
        words
    }

    pub(super) fn unpack(openness: u8, [first, lobes @ ..]: [u32; 1 + SPLAT_LOBES]) -> Self {
        let share = |byte: u8| f32::from(byte) / 255.0;
        let normal = |x: u8, y: u8| decode_normal(UVec2::new(x.into(), y.into()), NORMAL_BITS);
        let [low, high, third, fourth] = first.to_le_bytes();
        let greatest = f16::from_le_bytes([low, high]).to_f32();
        let lobes = lobes.map(|word| {
            let [x, y, front, back] = word.to_le_bytes();
            Lobe { normal: normal(x, y), front: greatest * share(front), back: greatest * share(back) }
        });
        if openness == u8::MAX {
            return Self { lobes, fill: share(third), relief: share(fourth), grille: None };
        }
        let grille = Grille { normal: normal(third, fourth), crowding: Grille::crowding_of(u8::MAX - openness) };
        Self { lobes, grille: Some(grille), ..Self::default() }
    }
}
