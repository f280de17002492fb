//! Sums up the pieces of shards that fall in one cell, and makes a ball of them.

use std::f32::consts::PI;

use glam::{Mat3A, Vec3, Vec3A};

use super::{
    binning::{Bin, Binning},
    cloud::Ball,
    footing::{Footing, Zone},
    lobes::Lobes,
    occupancy::Footprint,
    overlay,
    scatter::{Scatter, outer},
    shard::Shard,
    tent::{Mass, Tent},
    weights::Following,
};
use crate::{asset::Splat, bake::context::MeshContext};

/// Shards stand on one plane if the mean of their supports' normals is this long.
const LEAST_AGREEMENT: f32 = 0.7;
/// In radii: a ball's centre is at least this far above its support, whose coarse levels would otherwise hide it.
const LEAST_HEIGHT: f32 = 0.1;
/// A cell with less than this share of a neighbour's area gets none of that: it would lend it a sliver's look.
const LEAST_AREA_SHARE: f32 = 0.02;

/// Places are in cells, from its middle.
pub(super) struct Cell {
    pub footprint: Footprint,
    pub tent: Tent,
    scatter: Scatter,
    lobes: Lobes,
    // Sums by area.
    area: f32,
    normals: Vec3A,
    normal_squares: Mat3A,
    ups: Vec3A,
    heights: f32,
    // Sums by the area that is exposed.
    exposed_area: f32,
    colors: Vec3A,
    exposed_lobes: Lobes,
    /// In a skinned mesh, for each shard, with the area that it has here.
    followings: Vec<(Following, f32)>,
}

impl Cell {
    pub fn new(footprint: Footprint) -> Self {
        Self {
            footprint,
            tent: Tent::default(),
            scatter: Scatter::round(Vec3A::ZERO),
            lobes: Lobes::default(),
            area: 0.0,
            normals: Vec3A::ZERO,
            normal_squares: Mat3A::ZERO,
            ups: Vec3A::ZERO,
            heights: 0.0,
            exposed_area: 0.0,
            colors: Vec3A::ZERO,
            exposed_lobes: Lobes::default(),
            followings: Vec::new(),
        }
    }

    pub fn add(&mut self, shard: &Shard, normal: Vec3A, place: Vec3A, area: f32) {
        self.scatter.add(place, Mat3A::ZERO, area);
        self.tent.add(place.into(), area);

        let exposed = area * shard.exposure;
        // Until a shard is partly hidden the two sets of lobes are the same, and most cells never have one.
        if self.exposed_area < self.area || exposed < area {
            if self.exposed_area == self.area {
                self.exposed_lobes = self.lobes;
            }
            self.exposed_lobes.add(normal, exposed, shard.is_double_sided);
        }
        self.lobes.add(normal, area, shard.is_double_sided);
        self.exposed_area += exposed;
        self.colors += Vec3A::from(shard.color) * exposed;

        self.area += area;
        self.normals += normal * area;
        self.normal_squares += outer(normal) * area;
        let up = Vec3A::from(shard.footing.up);
        // Inside a wall, either of its faces will do.
        self.ups += up * if shard.footing.is_buried && up.dot(self.ups) < 0.0 { -area } else { area };
        self.heights += shard.footing.height * area;
    }

    pub fn add_following(&mut self, following: Following, area: f32) {
        match self.followings.last_mut() {
            Some((last, sum)) if *last == following => *sum += area,
            _ => self.followings.push((following, area)),
        }
    }

    /// Whether it may take some of the area of `other`, which then gets its colour and lobes.
    pub fn can_speak_for(&self, other: &Self) -> bool {
        self.area >= LEAST_AREA_SHARE * other.area
    }

    /// It has no way up if its shards are clear of their support, or all round it.
    fn footing(&self) -> Footing {
        let (up, agreement) = (self.ups / self.area).normalize_and_length();
        let has_up = self.footprint.bin.zone != Zone::Clear && agreement > LEAST_AGREEMENT;
        let up = if has_up { up.into() } else { Vec3::ZERO };
        Footing { up, height: self.heights / self.area, is_buried: self.footprint.bin.zone == Zone::Buried }
    }

    /// `mass` is what it has once all the cells have handed out their tents.
    pub fn into_ball(mut self, mass: Mass, binning: &Binning, radius: f32, context: &MeshContext) -> Ball {
        let Bin { paint, zone, .. } = self.footprint.bin;
        // The ball's profile, (1 - r²)², averages a third over its disc.
        let depth_an_area = 3.0 / (PI * radius * radius) * (mass.area() / self.area);
        let normal_squares = self.normal_squares / self.area;
        self.lobes.restore_tilt(normal_squares);
        let mut splat = Splat { lobes: self.lobes.finish(depth_an_area), ..Splat::default() };
        let exposed_lobes = (self.exposed_area < self.area)
            .then(|| self.exposed_lobes.finish(depth_an_area * self.area / self.exposed_area));

        let footing = self.footing();
        let overlay_lift = (paint.is_overlay())
            .then(|| overlay::lay(&mut splat, self.normals / self.area, context.palette.rank(paint.material)))
            .flatten()
            .map(|lift| lift * radius);
        let lacking_height = if footing.is_buried { 0.0 } else { (LEAST_HEIGHT * radius - footing.height).max(0.0) };
        let center = binning.to_local(self.footprint.bin, self.footprint.center_near(mass.center().into()))
            + overlay_lift.unwrap_or(Vec3A::from(footing.up) * lacking_height);
        Ball {
            center: context.grid.snap(center, context.grid.step_among(radius / 4.0)).into(),
            color: Vec3::from(self.colors / self.exposed_area),
            material: paint.material,
            splat,
            following: context.skin.as_ref().map(|skin| Following::of_splat(center.into(), &self.followings, skin)),
            paint,
            zone,
            footing,
            exposed_lobes,
            normal_squares,
            covariance: binning.covariance_to_local(self.scatter.covariance()),
            to_support: overlay_lift.map(|lift| Vec3::from(-lift)),
        }
    }
}
