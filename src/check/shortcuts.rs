//! The tuned frame leaves out steps where it can. Each shortcut must give what the long way does.

use glam::{DVec2, DVec3, UVec2};

use super::{
    Checked, Rig,
    barrier_counts::BarrierCounts,
    compare,
    film::{Film, total},
    rig::During,
    scenes::{Yard, face_pixels, spanning},
    shapes::{self, HILLS, Prop, ROCK, SQUARE},
    splats::CLOUD,
    stage::{Stage, at, settings},
};
use crate::{
    Settings,
    render::{Occlusion, Pixels, Raster, Traversal},
    visibility::FEW_LEAVES,
};

cases!("shortcuts":
    every_level_of_the_hzb_is_whole,
    a_box_too_large_for_the_coarsest_level,
    ranges_of_leaves_hold_the_cut,
    a_light_pass_draws_what_a_heavy_one_does,
);

/// The last HZB is rebuilt only where the second pass drew, and its coarsest levels only at the frame's end.
fn every_level_of_the_hzb_is_whole(rig: &Rig) -> Checked {
    for size in [UVec2::new(161, 97), UVec2::new(700, 330), UVec2::new(2100, 300)] {
        let mut stage = Stage::new(rig, Settings { size, error_pixels: 0.5, ..settings() })?;
        let yard = Yard::new(&mut stage)?;
        stage.load_everything()?;
        let mut drawn_late = 0;
        for frame in 0..4 {
            yard.arrange(&mut stage, f64::from(frame))?;
            let late = stage.frame()?.report.second;
            drawn_late += (late.software + late.hardware).clusters;
            let levels = stage.renderer.view(0)?.read_hzb()?;
            let one_pass = Settings { occlusion: Occlusion::Off, ..stage.renderer.settings().clone() };
            let depth = stage.under(one_pass, |stage| {
                stage.frame()?;
                Ok(stage.renderer.view(0)?.read_hzb()?.remove(0))
            })?;
            expect_pyramid(&levels, &depth, size).during(format!("frame {frame} at {size}"))?;
        }
        ensure!(drawn_late > 0, "at {size} no second pass drew");
    }
    Ok(())
}

/// Each texel that holds a part of the picture is the least `depth` of that part.
fn expect_pyramid(levels: &[Pixels<f32>], depth: &Pixels<f32>, size: UVec2) -> Checked {
    for (level, texels) in levels.iter().enumerate() {
        let mut least = vec![f32::INFINITY; texels.values.len()];
        for (y, x) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (y, x))) {
            let texel = &mut least[((y >> level) * texels.size.x + (x >> level)) as usize];
            *texel = texel.min(depth.values[(y * depth.size.x + x) as usize]);
        }
        let wrong = least.iter().zip(&texels.values).filter(|(least, got)| least.is_finite() && least != got).count();
        ensure!(wrong == 0, "{wrong} texels of level {level} are wrong");
    }
    Ok(())
}

/// A square that fills the picture lies behind a wall. That has a hole of one pixel, whose plug is pulled.
fn a_box_too_large_for_the_coarsest_level(rig: &Rig) -> Checked {
    let size = DVec2::new(1300.0, 300.0);
    for hole in [[3.0, 2.0], [1290.0, 5.0], [700.0, 200.0], [1295.0, 297.0]].map(DVec2::from) {
        let mut stage = Stage::new(rig, settings())?;
        face_pixels(&mut stage, size.as_uvec2())?;
        stage.place(&SQUARE, spanning(DVec2::ZERO, size, -2.0))?;
        let past = hole + 1.0;
        for (low, high) in [
            ([0.0, 0.0], [hole.x, size.y]),
            ([past.x, 0.0], [size.x, size.y]),
            ([hole.x, 0.0], [past.x, hole.y]),
            ([hole.x, past.y], [past.x, size.y]),
        ] {
            stage.place(&SQUARE, spanning(low, high, 0.0))?;
        }
        let plug = stage.place(&SQUARE, spanning(hole, past, 0.0))?;
        // Pulled, it lies behind the square.
        let film = Film::new(&mut stage, 3, move |stage, frame| {
            stage.shift(plug, spanning(hole, past, if frame < 2 { 0.0 } else { -4.0 }))
        })?;
        let frames = film.replay(&mut stage, |settings| settings.counting = true).during(hole)?;
        let hidden = frames[1].report.second.nodes.occluded;
        ensure!(hidden == 1, "with the plug in, {hidden} leaves were hidden");
    }
    Ok(())
}

/// In a scene with many leaves, flat traversal visits only a range of each instance's. Instances out of sight turn
/// that on. Where the pool is short, the range must also take in the coarse leaves that stand in for what is missing.
fn ranges_of_leaves_hold_the_cut(rig: &Rig) -> Checked {
    let planet = Prop::plain(shapes::ball(150, 0.04));
    let mesh = &planet.asset.meshes[0];
    let leaves = mesh.nodes.iter().flat_map(|node| node.parts).filter(|&part| part != 0).count() as u64;
    let bytes: u64 = mesh.pages.iter().map(|page| u64::from(page.bytes)).sum();
    for pool_bytes in [2 * bytes, bytes / 4] {
        let mut stage = Stage::new(rig, Settings { pool_bytes: Some(pool_bytes), counting: true, ..settings() })?;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let distance = (1.0 + 7.0 * random.f64()).exp2();
            let place = DVec3::new(random.f64() - 0.5, random.f64() - 0.5, -1.0) * distance;
            stage.place(&planet, at(place, [(); 3].map(|()| 0.2 + random.f64())))?;
        }
        (0..FEW_LEAVES / leaves).try_for_each(|_| stage.place(&planet, at([0.0, 0.0, 9.0], [1.0; 3])).map(drop))?;
        for error_pixels in [0.01, 0.2, 3.0] {
            let round = format!("an error of {error_pixels} in a pool of {pool_bytes}");
            let mut still = |traversal| {
                let base = stage.renderer.settings().clone();
                stage.change(|settings| *settings = Settings { error_pixels, traversal, ..base })?;
                stage.still()
            };
            let (levels, flat) = (still(Traversal::Levels)?, still(Traversal::Flat)?);
            ensure!(flat.report.first.instances.outside > 0, "{round}: no instance was tested");
            compare::same(&flat.depth, &levels.depth).during(&round)?;
            let [flat, levels] = [flat, levels].map(|frame| frame.report.drawn());
            ensure!(flat == levels, "{round}: ranges drew {flat:?}, and levels {levels:?}");
        }
    }
    Ok(())
}

/// A light pass has masked clusters, large triangles and large splats share their queues with the rest.
fn a_light_pass_draws_what_a_heavy_one_does(rig: &Rig) -> Checked {
    const BETWEEN_QUEUES: &str = "one software queue -> the next";
    let mut stage = Stage::new(rig, Settings { raster: Raster::Software, error_pixels: 25.0, ..settings() })?;
    stage.place(&HILLS, at([0.0, -2.0, -6.0], [6.0; 3]))?;
    stage.place(&ROCK, at([2.0, 0.0, -5.0], [1.0; 3]))?;
    stage.place(&CLOUD, at([-1.0, 0.5, -2.5], [1.0; 3]))?;
    // Masked triangles for one thread, for segments and for bins.
    for (place, size) in [([1.0, 1.0, -4.0], 0.05), ([0.5, 0.0, -4.0], 0.2), ([0.0, 0.0, -7.0], 4.0)] {
        stage.place(&shapes::SIEVE, at(place, [size; 3]))?;
    }
    stage.still()?;

    let barriers = BarrierCounts::of(&mut stage.renderer);
    let light = stage.frame()?;
    let [light_barriers] = barriers.take([BETWEEN_QUEUES]);
    // New queues know nothing of the frames before, and take the first pass for heavy.
    stage.change(|settings| settings.queue_entries *= 2)?;
    let heavy = stage.frame()?;
    let [heavy_barriers] = barriers.take([BETWEEN_QUEUES]);
    ensure!(light_barriers < heavy_barriers, "{light_barriers} barriers between queues, and then {heavy_barriers}");
    compare::same(&heavy.depth, &light.depth)?;
    let large = total(&[heavy], |report| report.first.large_triangles);
    ensure!(large > 4, "only {large} triangles and splats were large");
    Ok(())
}
