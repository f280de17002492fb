//! Finds the triangles of a patch that share an edge.
//!
//! Half-edges `3t`, `3t + 1` and `3t + 2` are the sides of triangle `t`. Each starts at the corner of its own number.

use foldhash::HashMap;

/// The corners that follow `corner` round its triangle.
pub(super) fn other_corners(corner: u32) -> [usize; 2] {
    let corner = corner as usize;
    let first = corner - corner % 3;
    [first + (corner + 1) % 3, first + (corner + 2) % 3]
}

/// A triangle's side.
#[derive(Clone, Copy, Default)]
pub(super) struct HalfEdge {
    /// Points, in rising order.
    pub ends: [u32; 2],
    /// The one that it starts at.
    pub corner: u32,
}

impl HalfEdge {
    /// Whether the other runs back between the same two vertices, in a triangle that is not just this one's reverse.
    pub fn is_smooth_with(self, other: Self, vertex_at: impl Fn(usize) -> u32) -> bool {
        let [own, other] = [self, other].map(|side| {
            let [end, opposite] = other_corners(side.corner);
            [side.corner as usize, end, opposite].map(&vertex_at)
        });
        own[0] == other[1] && own[1] == other[0] && own[2] != other[2]
    }
}

/// The sides of all triangles, with those of one edge together. The corners are numbers below `points`.
pub(super) fn half_edges(triangles: impl ExactSizeIterator<Item = [u32; 3]>, points: usize) -> Vec<HalfEdge> {
    let mut sides = Vec::with_capacity(3 * triangles.len());
    for ([a, b, c], first) in triangles.zip((0u32..).step_by(3)) {
        let side = |a: u32, b: u32, corner: u32| HalfEdge { ends: [a.min(b), a.max(b)], corner: first + corner };
        sides.extend([side(a, b, 0), side(b, c, 1), side(c, a, 2)]);
    }
    sorted_by_end(&sorted_by_end(&sides, 1, points), 0, points)
}

/// A counting sort by one of the ends. Those that share it keep their order.
fn sorted_by_end(sides: &[HalfEdge], end: usize, points: usize) -> Vec<HalfEdge> {
    let mut places = vec![0u32; points];
    sides.iter().for_each(|side| places[side.ends[end] as usize] += 1);
    let mut start = 0;
    for place in &mut places {
        start += std::mem::replace(place, start);
    }
    let mut sorted = vec![HalfEdge::default(); sides.len()];
    for &side in sides {
        let place = &mut places[side.ends[end] as usize];
        sorted[*place as usize] = side;
        *place += 1;
    }
    sorted
}

/// Among more half-edges on one edge, no pairs are looked for.
const MOST_TO_PAIR: usize = 8;

/// Links the half-edges of each edge in a ring, in rising order. Most rings are a pair, and an open edge's has one.
pub(super) struct Adjacency(Vec<u32>);

impl Adjacency {
    /// Takes each vertex's point, so triangles are neighbours across a seam too.
    pub fn new(triangles: &[[u32; 3]], points: impl ExactSizeIterator<Item = u32>) -> Self {
        // A point's first vertex stands for it, which gives it a small number.
        let mut firsts = HashMap::with_capacity_and_hasher(points.len(), Default::default());
        let points: Vec<u32> = points.zip(0..).map(|(point, vertex)| *firsts.entry(point).or_insert(vertex)).collect();
        let sides = half_edges(triangles.iter().map(|it| it.map(|vertex| points[vertex as usize])), points.len());
        let mut adjacency = Self(vec![0; sides.len()]);
        for same in sides.chunk_by(|a, b| a.ends == b.ends) {
            if (3..=MOST_TO_PAIR).contains(&same.len()) {
                adjacency.pair_off(same, |corner| triangles.as_flattened()[corner]);
            } else {
                adjacency.link(same);
            }
        }
        adjacency
    }

    fn link(&mut self, ring: &[HalfEdge]) {
        let Some(mut before) = ring.last().map(|side| side.corner) else { return };
        ring.iter().for_each(|side| self.0[std::mem::replace(&mut before, side.corner) as usize] = side.corner);
    }

    /// Each smooth pair gets a ring of its own, so that the two faces of a sheet are two surfaces.
    fn pair_off(&mut self, same: &[HalfEdge], vertex_at: impl Fn(usize) -> u32) {
        let mut rest: Vec<HalfEdge> = Vec::new();
        for &side in same {
            match rest.iter().position(|earlier| earlier.is_smooth_with(side, &vertex_at)) {
                Some(index) => self.link(&[rest.remove(index), side]),
                None => rest.push(side),
            }
        }
        self.link(&rest);
    }

    /// The next half-edge of its ring.
    pub fn across(&self, half_edge: u32) -> u32 {
        self.0[half_edge as usize]
    }

    /// Each half-edge that has a later one in its ring, and the next of those.
    pub fn pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..).zip(&self.0).filter(|&(own, &next)| own < next).map(|(own, &next)| [own, next])
    }

    /// Those that are alone in their ring.
    pub fn open(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.0).filter(|&(own, &next)| own == next).map(|(own, _)| own)
    }

    /// The next triangle across each side. Across an open one, that is the triangle itself.
    pub fn neighbours(&self, triangle: u32) -> [u32; 3] {
        self.0.as_chunks::<3>().0[triangle as usize].map(|across| across / 3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_holds_just_the_sides_between_two_points() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [1, 5, 60] {
            // Few points, so that edges have many faces. No vertex is shared, so none pair off.
            let points: Vec<u32> = (0..3 * count).map(|_| 1000 * random.u32(..8)).collect();
            let triangles: Vec<_> = (0..count).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
            let adjacency = Adjacency::new(&triangles, points.iter().copied());
            let ends = |side: u32| {
                let [a, b] = [side as usize, other_corners(side)[0]].map(|corner| points[corner]);
                (a.min(b), a.max(b))
            };
            for side in 0..3 * count {
                let mut later_then_earlier = (side + 1..3 * count).chain(0..=side);
                assert_eq!(Some(adjacency.across(side)), later_then_earlier.find(|&other| ends(other) == ends(side)));
            }
        }
    }

    #[test]
    fn the_two_faces_of_a_sheet_each_hang_together() {
        let adjacency = Adjacency::new(&[[0, 1, 2], [1, 0, 2], [1, 0, 3], [0, 1, 3]], 0..4);
        assert_eq!([0, 1, 2, 3].map(|triangle| adjacency.neighbours(triangle)[0]), [2, 3, 0, 1]);
    }
}
