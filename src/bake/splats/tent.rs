//! Shares each cell's area with the cells round it.
//!
//! A cell that takes just what lies in it holds now two bars of a fence and now three, and that beat shows as a ripple.
//! Weights that fall off to the next cell's middle, a *tent* filter, leave about a fifth of it.

use glam::{BVec3, IVec3, Vec3, Vec4};

/// Some area, and where it lies: in cells, from the middle of one.
#[derive(Clone, Copy, Default)]
pub(super) struct Mass {
    /// The sum of places by area, and then the area.
    sums: Vec4,
}

/// What the pieces in one cell give to it and to the 26 round it.
#[derive(Default)]
pub(super) struct Tent {
    shares: [[[Mass; 3]; 3]; 3],
}

impl Mass {
    pub fn area(self) -> f32 {
        self.sums.w
    }

    pub fn center(self) -> Vec3 {
        self.sums.truncate() / self.area().max(f32::MIN_POSITIVE)
    }

    fn add(&mut self, place: Vec3, area: f32) {
        self.sums += place.extend(1.0) * area;
    }
}

impl Tent {
    /// `place` is in cells, from the middle of this one.
    pub fn add(&mut self, place: Vec3, area: f32) {
        let towards = place.signum().as_ivec3();
        // A guest's pieces lie outside the cell.
        let away = place.abs().min(Vec3::ONE);
        for corner in 0..8 {
            let leaves = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let weight = Vec3::select(leaves, away, 1.0 - away).element_product();
            let [x, y, z] = (IVec3::select(leaves, towards, IVec3::ZERO) + 1).as_usizevec3().to_array();
            self.shares[x][y][z].add(place, area * weight);
        }
    }

    /// Adds its shares to the `masses` of the cells that `find` knows, by the step to them. No cell is made for a share,
    /// or the splats would spread past their shards. It stays behind, along each axis that has no neighbour.
    pub fn hand_out(&self, find: impl Fn(IVec3) -> Option<usize>, masses: &mut [Mass]) {
        let own = find(IVec3::ZERO).expect("the cell itself is known");
        let open = |way: i32| IVec3::from(IVec3::AXES.map(|axis| way * i32::from(find(axis * way).is_some())));
        let (least, most) = (open(-1), open(1));
        let shares = (0..).zip(self.shares.as_flattened().as_flattened());
        for (index, share) in shares.filter(|(_, share)| share.area() > 0.0) {
            let step = (IVec3::new(index / 9, index / 3 % 3, index % 3) - 1).clamp(least, most);
            let (taker, step) = find(step).map_or((own, IVec3::ZERO), |taker| (taker, step));
            masses[taker].add(share.center() - step.as_vec3(), share.area());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The masses of the `cells`, each with its middle, once they have shared `pieces`.
    fn shared(cells: &[IVec3], pieces: impl Iterator<Item = (Vec3, f32)>) -> Vec<Mass> {
        let index_of = |cell: IVec3| cells.iter().position(|&it| it == cell);
        let mut tents: Vec<_> = cells.iter().map(|_| Tent::default()).collect();
        for (place, area) in pieces {
            tents[index_of(place.round().as_ivec3()).unwrap()].add(place - place.round(), area);
        }
        let mut masses = vec![Mass::default(); cells.len()];
        cells.iter().zip(&tents).for_each(|(&cell, tent)| tent.hand_out(|step| index_of(cell + step), &mut masses));
        masses
    }

    #[test]
    fn the_area_and_its_middle_stay_whichever_cells_there_are() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..100 {
            let piece = |_| (Vec3::from([(); 3].map(|()| 3.0 * random.f32())), random.f32());
            let pieces: Vec<_> = (0..count).map(piece).collect();
            let mut cells: Vec<_> = pieces.iter().map(|(place, _)| place.round().as_ivec3()).collect();
            cells.sort_by_key(|cell| cell.to_array());
            cells.dedup();
            let masses = shared(&cells, pieces.iter().copied());
            let sums = |(cell, mass): (&IVec3, Mass)| (cell.as_vec3() + mass.center()).extend(1.0) * mass.area();
            let before: Vec4 = pieces.iter().map(|&(place, area)| place.extend(1.0) * area).sum();
            assert!(cells.iter().zip(masses).map(sums).sum::<Vec4>().distance(before) < 1e-3);
        }
    }

    #[test]
    fn cells_of_two_bars_and_of_three_get_nearly_the_same() {
        let cells: Vec<_> = (0..=40).map(|x| IVec3::X * x).collect();
        let masses = shared(&cells, (0..100).map(|bar| (Vec3::X * 0.405 * bar as f32, 0.405)));
        assert!(masses[1..39].iter().all(|mass| (mass.area() - 1.0).abs() < 0.05));
    }
}
