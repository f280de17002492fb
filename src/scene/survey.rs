//! Keeps the islands of a scene's instances up to date, at a cost that follows what has changed.
//!
//! It is a tree over the instances' indices, in which each node has the islands of all that is below it.
//!
//! Most moves cannot change the scene's box, because they stay within its *core*. Their leaves are left as they are
//! for as long as the box holds that core. A move outside it leaves a *doubt* on its leaf, which says where that may
//! now be wrong. Only the leaves whose doubts reach a face of the box are surveyed again.

use std::sync::Mutex;

use rayon::prelude::*;

use super::{
    Bounds,
    doubts::{BoxMove, Doubts},
    islands::{Island, as_one, gather},
};

/// Instances in a leaf, and children of any other node.
const FAN: usize = 8;
/// Fewer nodes than this are not worth another thread.
const NODES_A_JOB: usize = 256;

/// The share of each side of the box that its core spans.
const CORE_SHARE: f64 = 0.98;

/// A box that shrinks may uncover more doubts each time. After this many times, all of them are settled at once.
const MOST_ROUNDS: usize = 8;

/// Adds the pieces of the instance at an index, if there is one.
pub(super) trait Pieces: Fn(u32, &mut Vec<Island>) + Sync {}
impl<F: Fn(u32, &mut Vec<Island>) + Sync> Pieces for F {}

#[derive(Debug, Default)]
pub(super) struct Survey(Mutex<SurveyTree>);

#[derive(Clone, Debug, Default)]
struct SurveyTree {
    /// From the leaves to the root.
    levels: Vec<Vec<SurveyNode>>,
    stale_leaves: Vec<usize>,
    leaves: Vec<LeafState>,
    /// If the scene is one island.
    core: Option<Bounds>,
    /// There are none without a core.
    doubts: Doubts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum LeafState {
    Fresh,
    /// It is wrong only within the core, and where its doubt says.
    Deferred,
    Stale,
}

/// Nearly all have one island, which then needs no memory of its own.
#[derive(Clone, Debug)]
enum SurveyNode {
    One(Island),
    Other(Vec<Island>),
}

impl SurveyNode {
    fn islands(&self) -> &[Island] {
        match self {
            Self::One(island) => std::slice::from_ref(island),
            Self::Other(islands) => islands,
        }
    }
}

impl Clone for Survey {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap().clone()))
    }
}

impl Survey {
    /// The instance at `index` has come, moved or gone.
    pub fn touch(&mut self, index: u32) {
        self.0.get_mut().unwrap().make_stale(index as usize / FAN);
    }

    /// The same for an instance of one piece, which has moved.
    #[inline]
    pub fn touch_moved(&mut self, index: u32, from: Bounds, to: Bounds) {
        let tree = self.0.get_mut().unwrap();
        let leaf = index as usize / FAN;
        let moved = BoxMove { from, to };
        if tree.leaves[leaf] == LeafState::Stale {
            return;
        }
        match tree.core {
            Some(core) if moved.is_hidden_by(core) => {}
            Some(_) if tree.doubts.has_room() => tree.doubts.add(leaf, moved),
            _ => return tree.make_stale(leaf),
        }
        tree.leaves[leaf] = LeafState::Deferred;
    }

    /// Does now, on many threads, what [`Self::islands`] would do on one.
    pub fn refresh(&mut self, pieces: impl Pieces) {
        self.0.get_mut().unwrap().refresh(pieces, NODES_A_JOB);
    }

    /// The heaviest first.
    pub fn islands(&self, pieces: impl Pieces) -> Vec<Island> {
        let mut tree = self.0.lock().unwrap();
        // One job: a thread that waited for others could pick up one that wants this lock.
        tree.refresh(pieces, usize::MAX);
        tree.root().to_vec()
    }
}

impl SurveyTree {
    fn root(&self) -> &[Island] {
        self.levels.last().map(|root| root[0].islands()).unwrap_or_default()
    }

    fn make_stale(&mut self, leaf: usize) {
        if leaf == self.leaves.len() {
            self.leaves.push(LeafState::Fresh);
        }
        if std::mem::replace(&mut self.leaves[leaf], LeafState::Stale) != LeafState::Stale {
            self.stale_leaves.push(leaf);
        }
    }

    fn refresh(&mut self, pieces_at: impl Pieces, nodes_a_job: usize) {
        if self.stale_leaves.is_empty() && !self.doubts.has_news() {
            return;
        }
        let outdated = self.doubts.take_if_outdated(self.stale_leaves.len());
        outdated.into_iter().for_each(|leaf| self.make_stale(leaf));
        self.refresh_stale(&pieces_at, nodes_a_job);
        self.settle_faces(&pieces_at, nodes_a_job);
        // A core that the scene has far outgrown would spare few moves.
        let suits =
            |whole: Bounds, core: Bounds| whole.union(core) == whole && whole.diagonal() <= 2.0 * core.diagonal();
        if matches!((self.root(), self.core), (&[only], Some(core)) if suits(only.bounds, core)) {
            return;
        }
        if self.core.is_some() {
            self.doubts = Doubts::default();
            for leaf in 0..self.leaves.len() {
                if self.leaves[leaf] == LeafState::Deferred {
                    self.make_stale(leaf);
                }
            }
            self.refresh_stale(&pieces_at, nodes_a_job);
        }
        self.core = match self.root() {
            [Island { bounds, .. }] => {
                let margin = bounds.extent() * (1.0 - CORE_SHARE);
                Some(Bounds { min: bounds.min + margin, max: bounds.max - margin })
            }
            _ => None,
        };
    }

    /// Surveys leaves until no doubt reaches a face of the box, or the scene has come apart.
    fn settle_faces(&mut self, pieces_at: &impl Pieces, nodes_a_job: usize) {
        for round in 0.. {
            let &[Island { bounds, .. }] = self.root() else { return };
            let leaves = if round < MOST_ROUNDS { self.doubts.take_reaching(bounds) } else { self.doubts.take_all() };
            if leaves.is_empty() {
                return;
            }
            leaves.into_iter().for_each(|leaf| self.make_stale(leaf));
            self.refresh_stale(pieces_at, nodes_a_job);
        }
    }

    fn refresh_stale(&mut self, pieces_at: &impl Pieces, nodes_a_job: usize) {
        let mut stale = std::mem::take(&mut self.stale_leaves);
        stale.iter().for_each(|&leaf| self.leaves[leaf] = LeafState::Fresh);
        stale.sort_unstable();
        let mut level = 0;
        let mut width = self.leaves.len();
        while !stale.is_empty() {
            let below = self.levels[..level].last();
            let survey = |pieces: &mut Vec<Island>, &node: &usize| {
                pieces.clear();
                for child in node * FAN..(node + 1) * FAN {
                    match below {
                        None => pieces_at(child as u32, pieces),
                        Some(below) => pieces.extend(below.get(child).map(SurveyNode::islands).unwrap_or_default()),
                    }
                }
                as_one(pieces).map_or_else(|| SurveyNode::Other(gather(pieces.clone())), SurveyNode::One)
            };
            let fresh: Vec<_> = stale.par_iter().with_min_len(nodes_a_job).map_init(Vec::new, survey).collect();
            if level == self.levels.len() {
                self.levels.push(Vec::new());
            }
            self.levels[level].resize(width, SurveyNode::Other(Vec::new()));
            stale.iter().zip(fresh).for_each(|(&node, islands)| self.levels[level][node] = islands);
            if width == 1 {
                return;
            }
            stale.iter_mut().for_each(|node| *node /= FAN);
            stale.dedup();
            level += 1;
            width = width.div_ceil(FAN);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn after_any_changes_it_holds_just_what_is_there() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut survey = Survey::default();
        let mut boxes = Vec::<Option<Bounds>>::new();
        for _ in 0..200 {
            for _ in 0..random.u8(..20) {
                let index = if boxes.is_empty() || random.bool() { boxes.len() } else { random.usize(..boxes.len()) };
                boxes.resize(boxes.len().max(index + 1), None);
                let spread = if random.u8(..100) == 0 { 1e7 } else { 100.0 };
                let min = DVec3::new(random.f64(), random.f64(), random.f64()) * spread;
                let new = (random.u8(..4) > 0).then_some(Bounds { min, max: min + 1.0 });
                match (std::mem::replace(&mut boxes[index], new), new) {
                    (Some(from), Some(to)) => survey.touch_moved(index as u32, from, to),
                    _ => survey.touch(index as u32),
                }
            }
            let islands = survey.islands(|index: u32, pieces: &mut Vec<Island>| {
                pieces
                    .extend(boxes.get(index as usize).copied().flatten().map(|bounds| Island { bounds, triangles: 1 }));
            });
            let present = boxes.iter().flatten().copied();
            assert_eq!(islands.iter().map(|island| island.triangles).sum::<u64>(), present.clone().count() as u64);
            assert_eq!(islands.iter().map(|island| island.bounds).reduce(Bounds::union), present.reduce(Bounds::union));
        }
    }

    #[test]
    fn the_box_follows_a_crowd_that_drifts_and_shrinks() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut survey = Survey::default();
        let mut on_ground = || DVec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5);
        let mut places: Vec<_> = (0..300).map(|_| on_ground() * 100.0).collect();
        let box_at = |min: DVec3| Bounds { min, max: min + 1.0 };
        (0..300).for_each(|index| survey.touch(index));
        let mut deferred = 0;
        for round in 0..200 {
            for (index, place) in (0..).zip(&mut places).skip(round % 3).step_by(3) {
                let from = std::mem::replace(place, *place * 0.97 + on_ground() + DVec3::X * 0.2);
                survey.touch_moved(index, box_at(from), box_at(*place));
            }
            let islands = survey.islands(|index: u32, pieces: &mut Vec<Island>| {
                pieces.extend(places.get(index as usize).map(|&place| Island { bounds: box_at(place), triangles: 1 }));
            });
            let whole = places.iter().copied().map(box_at).reduce(Bounds::union).unwrap();
            assert_eq!(islands, [Island { bounds: whole, triangles: 300 }], "round {round}");
            deferred += survey.0.get_mut().unwrap().leaves.iter().filter(|&&leaf| leaf == LeafState::Deferred).count();
        }
        assert!(deferred > 0);
    }

    #[test]
    fn the_box_is_exact_while_things_move_at_its_rim() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            // Whole numbers make for ties at the faces.
            let reach = [1, 4, 50][random.usize(..3)];
            let axes = if random.bool() { DVec3::ONE } else { DVec3::new(1.0, 0.0, 1.0) };
            let home = |index: u32| DVec3::new(f64::from(index % 25), 0.0, f64::from(index / 25)) * 10.0;
            let box_at = |min: DVec3| Bounds { min, max: min + 5.0 };
            let mut boxes: Vec<_> = (0..1000).map(|index| Some(box_at(home(index)))).collect();
            let mut survey = Survey::default();
            (0..1000).for_each(|index| survey.touch(index));
            for round in 0..150 {
                for _ in 0..[1, 1, 30, 600][random.usize(..4)] {
                    let index = if random.bool() { random.u32(..40) * 25 } else { random.u32(..1000) };
                    let step = DVec3::from([(); 3].map(|()| f64::from(random.i32(-reach..=reach)))) * axes;
                    let step = if random.u16(..8000) == 0 { step * 1e7 } else { step };
                    let new = (random.u8(..200) > 0).then_some(box_at(home(index) + step));
                    match (std::mem::replace(&mut boxes[index as usize], new), new) {
                        (Some(from), Some(to)) => survey.touch_moved(index, from, to),
                        _ => survey.touch(index),
                    }
                }
                let islands = survey.islands(|index: u32, pieces: &mut Vec<Island>| {
                    pieces.extend(boxes[index as usize].map(|bounds| Island { bounds, triangles: 1 }));
                });
                let whole = islands.iter().map(|island| island.bounds).reduce(Bounds::union);
                assert_eq!(whole, boxes.iter().flatten().copied().reduce(Bounds::union), "seed {seed}, round {round}");
            }
        }
    }

    #[test]
    fn a_move_near_a_face_is_surveyed_once_that_face_comes_to_it() {
        let box_at = |x: f64| Bounds { min: DVec3::X * x, max: DVec3::X * x + 1.0 };
        let mut places: Vec<_> = (0..1000).map(f64::from).collect();
        let mut survey = Survey::default();
        (0..1000).for_each(|index| survey.touch(index));
        let mut move_to = |index: usize, x: f64| {
            survey.touch_moved(index as u32, box_at(std::mem::replace(&mut places[index], x)), box_at(x));
            let surveyed = Mutex::new(0);
            let islands = survey.islands(|index: u32, pieces: &mut Vec<Island>| {
                *surveyed.lock().unwrap() += 1;
                pieces.push(Island { bounds: box_at(places[index as usize]), triangles: 1 });
            });
            (islands[0].bounds.min.x, surveyed.into_inner().unwrap())
        };
        assert_eq!(move_to(0, 0.0), (0.0, 1000));
        assert_eq!(move_to(500, 0.5), (0.0, 0));
        assert_eq!(move_to(0, 2.0), (0.5, 2 * FAN));
    }
}
