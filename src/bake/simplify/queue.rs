//! A queue of edges by cost. The cost that is allowed only ever rises, so buckets do a heap's work.

use foldhash::HashMap;

/// Costs that share their exponent and first three bits share a bucket: they differ by an eighth at most.
const IGNORED_BITS: u32 = 20;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const BUCKETS_AN_OCTAVE: usize = 1 << (FRACTION_BITS - IGNORED_BITS);
/// The bucket of 2^-16, which also takes all that is cheaper.
const FIRST: u32 = (1f32 / 65_536.0).to_bits() >> IGNORED_BITS;
/// Enough to reach 2^16, far beyond any length in local space.
const BUCKETS: usize = 32 * BUCKETS_AN_OCTAVE;

pub(super) struct EdgeQueue {
    /// Each bucket's latest entry.
    heads: [Option<u32>; BUCKETS],
    /// An edge, and the entry before it in its bucket.
    entries: Vec<([u32; 2], Option<u32>)>,
    current: usize,
    /// The measured costs at which edges were queued again, by their ends in rising order.
    deferred: HashMap<[u32; 2], f32>,
}

impl EdgeQueue {
    pub fn new(edges: usize) -> Self {
        Self {
            heads: [None; BUCKETS],
            entries: Vec::with_capacity(2 * edges),
            current: 0,
            deferred: HashMap::with_capacity_and_hasher(edges / 2, Default::default()),
        }
    }

    /// An edge that costs more than any bucket holds is dropped.
    pub fn push(&mut self, edge: [u32; 2], cost: f32) {
        let bucket = (cost.to_bits() >> IGNORED_BITS).saturating_sub(FIRST) as usize;
        if let Some(head) = self.heads.get_mut(bucket) {
            self.entries.push((edge, head.replace(self.entries.len() as u32)));
        }
    }

    /// Queues an edge again, at its measured cost.
    pub fn defer(&mut self, edge @ [a, b]: [u32; 2], cost: f32) {
        self.deferred.insert([a.min(b), a.max(b)], cost);
        self.push(edge, cost);
    }

    /// Whether an edge already waits at a greater cost. Each collapse makes pairs of edges one, and both are queued.
    pub fn is_deferred(&self, [a, b]: [u32; 2], cost: f32) -> bool {
        self.deferred.get(&[a.min(b), a.max(b)]).is_some_and(|&measured| measured > cost)
    }

    /// The greatest cost in the bucket that it has come to.
    pub fn reached(&self) -> f32 {
        f32::from_bits(((FIRST + self.current as u32 + 1) << IGNORED_BITS) - 1)
    }

    /// One of the cheapest edges, and the greatest cost in its bucket, unless that is past `limit`.
    pub fn pop(&mut self, limit: f32) -> Option<([u32; 2], f32)> {
        self.current += self.heads[self.current..].iter().position(Option::is_some)?;
        let greatest = self.reached();
        if greatest > limit {
            return None;
        }
        let (edge, earlier) = self.entries[self.heads[self.current]? as usize];
        self.heads[self.current] = earlier;
        Some((edge, greatest))
    }
}
