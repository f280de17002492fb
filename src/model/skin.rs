//! Joints, and the weights with which a vertex follows them.

use std::cmp::Reverse;

use glam::DAffine3;

/// What a skinned mesh's vertices follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// Indexes [`Armature::nodes`](super::Armature::nodes).
    pub node: u32,
    /// glTF's inverse bind matrix.
    pub node_from_mesh: DAffine3,
}

impl Joint {
    /// The most that a mesh has.
    pub const MOST: usize = u16::MAX as usize;

    /// Where each of these takes the mesh, given the nodes' [pose](super::Armature::pose).
    pub fn transforms(joints: &[Self], nodes: &[DAffine3]) -> Vec<DAffine3> {
        joints.iter().map(|joint| nodes[joint.node as usize] * joint.node_from_mesh).collect()
    }

    /// Says what is wrong with a mesh's joints, in an armature of so many nodes.
    pub(crate) fn check(joints: &[Self], nodes: usize) -> Result<(), &'static str> {
        let is_sound = |joint: &Self| (joint.node as usize) < nodes && joint.node_from_mesh.is_finite();
        match joints.len() <= Self::MOST && joints.iter().all(is_sound) {
            true => Ok(()),
            false => Err("a skin has too many joints, or one that names a missing node or is not finite"),
        }
    }
}

/// A vertex's joints and their shares, which add up to exactly 1.
///
/// A word is `joint << 16 | share`, in steps of 2^-15. The heaviest is first, and unused words are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Weights(pub(crate) [u32; Self::MOST]);

impl Weights {
    /// The most joints that a vertex follows.
    pub const MOST: usize = 8;
    /// The steps in a share of 1.
    pub(crate) const WHOLE: u32 = 1 << 15;

    /// Keeps the heaviest, in proportion. With no share above zero, the vertex follows joint 0.
    pub fn new(shares: impl IntoIterator<Item = (u16, f32)>) -> Self {
        Self::heaviest(Self::MOST, shares)
    }

    pub(crate) fn heaviest(count: usize, shares: impl IntoIterator<Item = (u16, f32)>) -> Self {
        let mut sums: Vec<(u16, f64)> = Vec::with_capacity(Self::MOST);
        for (joint, share) in shares.into_iter().filter(|(_, share)| *share > 0.0 && share.is_finite()) {
            match sums.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, sum)) => *sum += f64::from(share),
                None => sums.push((joint, share.into())),
            }
        }
        if sums.is_empty() {
            return Self::default();
        }
        sums.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        sums.truncate(count);
        let total: f64 = sums.iter().map(|(_, sum)| sum).sum();

        // Rounding the running sum leaves no remainder.
        let mut words = [0; Self::MOST];
        let (mut running, mut given) = (0.0, 0);
        for (word, (joint, sum)) in words.iter_mut().zip(sums) {
            running += sum;
            let steps = (running / total * f64::from(Self::WHOLE)).round() as u32 - given;
            given += steps;
            *word = if steps == 0 { 0 } else { (u32::from(joint) << 16) | steps };
        }
        words.sort_by_key(|&word| (Reverse(word as u16), word));
        Self(words)
    }

    /// Each joint that it follows, with its share; the heaviest first.
    pub fn shares(&self) -> impl Iterator<Item = (u16, f32)> + Clone + use<> {
        let used = self.0.into_iter().filter(|&word| word as u16 > 0);
        used.map(|word| ((word >> 16) as u16, f32::from(word as u16) / Self::WHOLE as f32))
    }

    /// The joint with the greatest share.
    pub(crate) fn leader(&self) -> u16 {
        self.joints().next().expect("a vertex follows some joint")
    }

    /// The mean of the joints' transforms, by these weights.
    pub fn blend(&self, joints: &[DAffine3]) -> DAffine3 {
        self.shares().fold(DAffine3::ZERO, |sum, (joint, share)| {
            let (DAffine3 { matrix3, translation }, share) = (joints[usize::from(joint)], f64::from(share));
            DAffine3 { matrix3: sum.matrix3 + matrix3 * share, translation: sum.translation + translation * share }
        })
    }

    pub(crate) fn joints(&self) -> impl Iterator<Item = u16> + Clone + use<> {
        self.shares().map(|(joint, _)| joint)
    }
}

impl Default for Weights {
    /// All on joint 0.
    fn default() -> Self {
        Self(std::array::from_fn(|slot| if slot == 0 { Self::WHOLE } else { 0 }))
    }
}

#[test]
fn weights_add_up_to_one_and_keep_their_proportions() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in (1..=12).cycle().take(600) {
        let mut given: Vec<_> = (0..count).map(|joint| (7 * joint, (-12.0 * random.f32()).exp())).collect();
        let weights = Weights::new(given.clone());
        assert_eq!(weights.shares().map(|(_, share)| share).sum::<f32>(), 1.0);
        given.sort_by(|a, b| b.1.total_cmp(&a.1));
        given.truncate(Weights::MOST);
        let total: f32 = given.iter().map(|(_, share)| share).sum();
        for (joint, share) in given {
            let kept = weights.shares().find(|kept| kept.0 == joint).map_or(0.0, |kept| kept.1);
            assert!((kept - share / total).abs() < 4e-5, "{weights:?}");
        }
    }
    assert_eq!(Weights::new([(3, 0.0), (4, f32::NAN), (5, -1.0)]), Weights::default());
    assert_eq!(Weights::new([(2, 1.0), (1, 2.0), (2, 1.0)]), Weights::new([(1, 0.5), (2, 0.5)]));
}
