//! Where the leaves of a survey may be wrong, because something in them has moved near the rim of the scene.

use foldhash::HashMap;

use super::Bounds;

/// Looking through this many doubts costs about as much as surveying one leaf.
const DOUBTS_A_MOVE: usize = 32;
/// More moves than this are left to the survey, which has many threads.
const MOST_NEW_MOVES: usize = 1 << 16;

/// A box before and after a move.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoxMove {
    pub from: Bounds,
    pub to: Bounds,
}

impl BoxMove {
    /// Whether it can have changed no face of `bounds`.
    #[inline]
    pub fn is_hidden_by(&self, bounds: Bounds) -> bool {
        (0..3).all(|axis| {
            self.is_still_on(axis) || (is_inside_on(axis, self.from, bounds) && is_inside_on(axis, self.to, bounds))
        })
    }

    /// An axis on which it has not moved changes nothing, as when things slide over the ground.
    #[inline]
    fn is_still_on(&self, axis: usize) -> bool {
        self.from.min[axis] == self.to.min[axis] && self.from.max[axis] == self.to.max[axis]
    }

    /// The box round both, made empty on the axes on which it is still.
    #[inline]
    fn sweep(&self) -> Bounds {
        let mut sweep = self.from.union(self.to);
        for axis in (0..3).filter(|&axis| self.is_still_on(axis)) {
            (sweep.min[axis], sweep.max[axis]) = (f64::INFINITY, f64::NEG_INFINITY);
        }
        sweep
    }
}

/// Strictly, since a box that touches a face may be all that holds it there.
#[inline]
fn is_inside_on(axis: usize, inner: Bounds, outer: Bounds) -> bool {
    inner.min[axis] > outer.min[axis] && inner.max[axis] < outer.max[axis]
}

#[derive(Clone, Debug, Default)]
pub(super) struct Doubts {
    /// All that its moves have swept since the doubt arose.
    by_leaf: HashMap<usize, Bounds>,
    /// Since they were last looked through.
    new_moves: usize,
}

impl Doubts {
    pub fn has_room(&self) -> bool {
        self.new_moves < MOST_NEW_MOVES
    }

    #[inline]
    pub fn add(&mut self, leaf: usize, moved: BoxMove) {
        let sweep = moved.sweep();
        self.by_leaf.entry(leaf).and_modify(|known| *known = known.union(sweep)).or_insert(sweep);
        self.new_moves += 1;
    }

    pub fn has_news(&self) -> bool {
        self.new_moves > 0
    }

    /// Takes them all if most are of things that have come to rest, which would else be looked through for ever.
    pub fn take_if_outdated(&mut self, other_changes: usize) -> Vec<usize> {
        let changes = std::mem::take(&mut self.new_moves) + other_changes;
        if self.by_leaf.len() > changes * DOUBTS_A_MOVE { self.take_all() } else { Vec::new() }
    }

    /// Takes the leaves that may be wrong about a face of this box.
    pub fn take_reaching(&mut self, bounds: Bounds) -> Vec<usize> {
        let is_inside = |sweep: Bounds| (0..3).all(|axis| is_inside_on(axis, sweep, bounds));
        self.by_leaf.extract_if(|_, sweep| !is_inside(*sweep)).map(|(leaf, _)| leaf).collect()
    }

    pub fn take_all(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.by_leaf).into_keys().collect()
    }
}
