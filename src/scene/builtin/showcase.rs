//! A ruined avenue in the desert, which leads to a golden knot.

use fastrand::Rng;
use glam::Vec3;

use super::{
    land::{boulder, butte, dune_height, dunes},
    masonry::{ARCH_HEIGHT, ARCH_SPAN, COLUMN_HEIGHT, LIMESTONE, arch, block, column},
    ornament::knot,
    stage::{Stage, metal, paint, stone, tumble},
    sweep::outward,
};
use crate::{
    import::{Material, Model},
    scene::Lighting,
};

pub const SUNSET: Lighting = Lighting {
    sun_direction: Vec3::new(0.9, 0.27, 0.12),
    sun: Vec3::new(5.2, 3.5, 2.0),
    zenith: Vec3::new(0.0, 0.1, 0.3),
    horizon: Vec3::new(0.9, 0.62, 0.45),
    ground: Vec3::new(0.3, 0.17, 0.1),
    exposure: 1.0,
};

const DESERT_RADIUS: f32 = 1500.0;

pub fn model(count: usize) -> Model {
    let mut stage = Stage::default();
    let dunes = stage.add(dunes(DESERT_RADIUS, 384), stone());
    let knot = stage.add(knot(2.0, 3.0, 96), metal());
    let column = stage.add(column(200), stone());
    let arch = stage.add(arch(256), stone());
    let step = stage.add(block("step"), paint(LIMESTONE));
    let boulder = stage.add(boulder(160), stone());
    let near = stage.add(butte(3.0, 384), hazy(0.2));
    let far = stage.add(butte(11.0, 256), hazy(0.5));
    stage.look([0.0, 2.4, 0.0], [1.0, 8.0, -60.0], 42.0);

    let mut placed = vec![dunes.at(Vec3::ZERO, 0.0, 1.0), knot.at([8.0, 15.0, -70.0], -0.03, 14.0)];
    placed.push(step.stretched([0.0, -1.0, -40.0], 0.0, [24.0, 1.0, 120.0]));
    for bay in -2..120 {
        let z = -ARCH_SPAN * bay as f32;
        for y in [0.0, COLUMN_HEIGHT + ARCH_HEIGHT] {
            placed.push(column.at([-8.0, y, z], 0.25 * bay as f32, 1.0));
            placed.push(arch.at([-8.0, y + COLUMN_HEIGHT, z - ARCH_SPAN / 2.0], 0.25, 1.0));
        }
    }
    placed.extend([near.at([260.0, -3.0, -560.0], 0.0, 150.0), far.at([200.0, -3.0, -1200.0], 0.0, 200.0)]);
    let mut random = Rng::with_seed(3);
    let rubble = std::iter::repeat_with(|| {
        let place = outward(random.f32()) * (20.0 + 900.0 * random.f32());
        boulder.posed(place.with_y(dune_height(place)), tumble(&mut random), [0.2 + random.f32().powi(8); 3])
    });
    stage.fill(count, placed.into_iter().chain(rubble))
}

/// Stone so far off that this share of its light comes from the air between.
fn hazy(share: f32) -> Material {
    Material { emissive: Vec3::new(0.5, 0.42, 0.45) * share, ..paint(Vec3::splat(1.0 - share)) }
}
