//! Finds the cells that get a splat.
//!
//! Round any crown or wire lie cells that only a tip or a corner reaches into. They are a quarter of all and hold a
//! hundredth of the area, so each is the *guest* of a full neighbour, whose splat stands for both.

use foldhash::HashMap;
use glam::{IVec3, Vec3A};

use super::{
    binning::{Bin, Binning, Face, PIECE_SHARE},
    cloud::{HAZE_ERROR_A_CELL, RADIUS_A_CELL},
};

/// In square cells. A splat of this area would stop about 2% of the rays through its middle.
const MOST_GUEST_AREA: f32 = 0.04;
/// A guest also has at most this share of its host's area, so a sparse cloud stays where it is.
const MOST_GUEST_SHARE: f32 = 0.25;
/// In cells, from a ball's centre to a piece's middle. Then all of the piece lies within the least error of the ball,
/// before that is lifted off its support. Which error its cloud will state is not yet known.
const MOST_REACH: f32 = RADIUS_A_CELL + HAZE_ERROR_A_CELL - PIECE_SHARE;
const MOST_REACH_AN_AXIS: f32 = MOST_REACH / SQRT_3;
const SQRT_3: f32 = 1.732_051;
/// Guests leave their host's centre at least this many cells to move in.
const LEAST_FREEDOM: f32 = 0.12;
const STEPS_TO_NEIGHBOURS: [IVec3; 6] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// Where the pieces in one cell lie, in cells from its middle.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub bin: Bin,
    /// In square cells.
    area: f32,
    /// A sum by area.
    places: Vec3A,
    min: Vec3A,
    max: Vec3A,
    /// How far its ball may move from the anchor, and still reach its guests.
    freedom: f32,
}

/// Which splat takes the pieces in a cell.
#[derive(Clone, Copy)]
pub(super) struct Home {
    /// Indexes [`Occupancy::hosts`].
    pub host: usize,
    /// From the host's cell to this one.
    pub step: IVec3,
}

/// A neighbour that could take a guest.
#[derive(Clone, Copy)]
struct Offer {
    /// Its index among all the cells, guests too.
    cell: usize,
    /// From it to the guest.
    step: IVec3,
    /// What it would have left.
    freedom: f32,
}

pub(super) struct Occupancy {
    /// The cells that get a splat.
    pub hosts: Vec<Footprint>,
    /// By the number of the bin.
    homes: HashMap<u64, Home>,
}

impl Footprint {
    fn new(bin: Bin) -> Self {
        Self { bin, area: 0.0, places: Vec3A::ZERO, min: Vec3A::MAX, max: Vec3A::MIN, freedom: f32::MAX }
    }

    fn add(&mut self, place: Vec3A, area: f32) {
        self.area += area;
        self.places += place * area;
        self.min = self.min.min(place);
        self.max = self.max.max(place);
    }

    fn nearest_that_reaches_own(&self, center: Vec3A) -> Vec3A {
        center.max(self.max - MOST_REACH_AN_AXIS).min(self.min + MOST_REACH_AN_AXIS)
    }

    /// Where its ball would be if no neighbour drew it away.
    fn anchor(&self) -> Vec3A {
        self.nearest_that_reaches_own(self.places / self.area.max(f32::MIN_POSITIVE))
    }

    /// A place for its ball that is near `wanted`, and within reach of its own pieces and its guests'.
    pub fn center_near(&self, wanted: Vec3A) -> Vec3A {
        self.anchor() + (self.nearest_that_reaches_own(wanted) - self.anchor()).clamp_length_max(self.freedom)
    }

    /// The freedom that it would have with a `guest` that lies one `step` from it, if it can take that.
    fn freedom_with(&self, guest: &Self, step: IVec3) -> Option<f32> {
        let anchor = self.anchor() - step.as_vec3a();
        let freedom = MOST_REACH - (guest.max - anchor).max(anchor - guest.min).length();
        (guest.area < MOST_GUEST_SHARE * self.area && freedom >= LEAST_FREEDOM).then_some(freedom)
    }
}

impl Occupancy {
    /// Each face comes with its area, and is cut into pieces of `piece_share` of a cell.
    pub fn new(faces: impl Iterator<Item = (Face, f32)>, binning: &Binning, piece_share: f32) -> Self {
        let (cells, indices) = footprints(faces, binning, piece_share);
        let offers = |guest: &Footprint| {
            let offer_from = |step: IVec3| {
                let &cell = indices.get(&guest.bin.beside(-step).number())?;
                Some(Offer { cell, step, freedom: cells[cell].freedom_with(guest, step)? })
            };
            if guest.area < MOST_GUEST_AREA { STEPS_TO_NEIGHBOURS.map(offer_from) } else { [None; 6] }
        };
        let offers: Vec<_> = cells.iter().map(offers).collect();
        // A guest's guest would be out of reach.
        let stays = |offer: &Offer| offers[offer.cell].iter().all(Option::is_none);
        let best_offer = |offers: &[Option<Offer>; 6]| {
            offers.iter().flatten().copied().filter(stays).max_by(|a, b| a.freedom.total_cmp(&b.freedom))
        };
        let taken: Vec<_> = offers.iter().map(best_offer).collect();

        let mut new = Self { hosts: Vec::new(), homes: HashMap::default() };
        for (cell, _) in cells.iter().zip(&taken).filter(|(_, offer)| offer.is_none()) {
            new.homes.insert(cell.bin.number(), Home { host: new.hosts.len(), step: IVec3::ZERO });
            new.hosts.push(*cell);
        }
        for (guest, offer) in cells.iter().zip(taken).filter_map(|(cell, offer)| Some((cell, offer?))) {
            let host = new.homes[&cells[offer.cell].bin.number()].host;
            new.hosts[host].freedom = new.hosts[host].freedom.min(offer.freedom);
            new.homes.insert(guest.bin.number(), Home { host, step: offer.step });
        }
        new
    }

    /// There is none for an empty cell.
    pub fn home_of(&self, bin: Bin) -> Option<Home> {
        self.homes.get(&bin.number()).copied()
    }
}

/// Also returns the index of each, by the number of its bin.
fn footprints(
    faces: impl Iterator<Item = (Face, f32)>,
    binning: &Binning,
    piece_share: f32,
) -> (Vec<Footprint>, HashMap<u64, usize>) {
    let (mut cells, mut indices) = (Vec::<Footprint>::new(), HashMap::default());
    let mut last = 0;
    for (face, area) in faces {
        binning.deal(face, piece_share, |bin, place, share| {
            // Most pieces lie in the same cell as the one before.
            if cells.get(last).is_none_or(|cell| cell.bin.number() != bin.number()) {
                last = *indices.entry(bin.number()).or_insert_with(|| {
                    cells.push(Footprint::new(bin));
                    cells.len() - 1
                });
            }
            cells[last].add(place, area * share / (binning.cell * binning.cell));
        });
    }
    (cells, indices)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bake::splats::{footing::Footing, shard::Paint};

    #[test]
    fn the_fringe_of_a_tuft_gets_no_splats_and_stays_within_reach_of_some() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3A::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        let needle = |_| {
            let foot = 3.0 * vector();
            let corners = [foot, foot + 0.2 * vector(), foot + 2.0 * vector()];
            Face { corners, paint: Paint::PLAIN, footing: Footing::default(), leader: 0 }
        };
        let faces: Vec<_> = (0..3000).map(needle).collect();
        let binning = Binning::new(faces.iter().copied(), 1.0);
        let occupancy = Occupancy::new(faces.iter().map(|face| (*face, face.area())), &binning, PIECE_SHARE);
        assert!(occupancy.hosts.len() < occupancy.homes.len() * 9 / 10);

        let centers: Vec<_> = occupancy.hosts.iter().map(|host| host.center_near(vector())).collect();
        let mut area_of_guests = 0.0;
        for &face in &faces {
            binning.deal(face, PIECE_SHARE, |bin, place, share| {
                let Home { host, step } = occupancy.home_of(bin).unwrap();
                let center = binning.to_local(occupancy.hosts[host].bin, centers[host]);
                assert!(binning.to_local(bin, place).distance(center) < MOST_REACH + 1e-4);
                area_of_guests += if step == IVec3::ZERO { 0.0 } else { share * face.area() };
            });
        }
        assert!(area_of_guests < 0.02 * faces.iter().map(Face::area).sum::<f32>());
    }
}
