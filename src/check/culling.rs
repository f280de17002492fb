//! Culling must change no pixel, however awkward the view.

use glam::{DAffine3, DVec2, DVec3, UVec2};

use super::{
    Checked, Rig,
    compare::{self, CLIPPING, ROUNDING},
    film::{Film, OCCLUSION_VARIANTS, total},
    rig::During,
    scenes::{Yard, face_pixels, spanning},
    shapes::{self, CUBE, Prop, ROCK, SQUARE},
    stage::{Stage, at, perspective, settings},
};
use crate::{
    Camera, Projection, Settings,
    model::{Alpha, Material},
    render::{FrameReport, HzbRead, Traversal},
};

cases!("culling":
    moving_at_odd_sizes,
    nothing_behind_a_wall_is_drawn,
    through_a_one_pixel_slit,
    bounds_swept_across_hzb_texels,
    a_millimetre_from_a_wall,
    teleport_and_resize,
    an_occluder_moved_or_removed,
    a_crowd_of_specks,
);

fn moving_at_odd_sizes(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    let film = Film::of_yard(&mut stage)?;
    let all = total(&film.unculled, |report| report.drawn().clusters);
    for occlusion in OCCLUSION_VARIANTS {
        let frames =
            film.replay(&mut stage, |settings| settings.occlusion = occlusion).during(format!("{occlusion:?}"))?;
        let drawn = total(&frames, |report| report.drawn().clusters);
        ensure!(drawn < all, "{occlusion:?} drew {drawn} of {all} clusters");
    }
    for size in [UVec2::new(321, 181), UVec2::new(63, 129), UVec2::new(5, 3)] {
        stage.clear()?;
        stage.change(|settings| settings.size = size)?;
        let yard = Yard::new(&mut stage)?;
        let film = Film::new(&mut stage, 3, move |stage, frame| yard.arrange(stage, frame as f64))?;
        film.replay_each_occlusion(&mut stage).during(size)?;
    }
    Ok(())
}

fn nothing_behind_a_wall_is_drawn(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    stage.place(&SQUARE, at([0.0, 0.0, -4.0], [2.0; 3]))?;
    for x in [-1.0, 0.0, 1.0] {
        stage.place(&ROCK, at([x, 0.0, -8.0], [0.8; 3]))?;
    }
    for occlusion in OCCLUSION_VARIANTS {
        stage.change(|settings| settings.occlusion = occlusion)?;
        let triangles = stage.expect_still(ROUNDING)?.report.drawn().triangles;
        ensure!(triangles == 2, "{occlusion:?} drew {triangles} triangles, and the wall has 2");
    }
    Ok(())
}

/// The slit opens in the first, the middle and the last column, then row, and is shut in between.
fn through_a_one_pixel_slit(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    for size in [UVec2::new(321, 181), UVec2::new(1023, 3), UVec2::new(3, 2049), UVec2::ONE] {
        stage.clear()?;
        face_pixels(&mut stage, size)?;
        let whole = size.as_dvec2();
        let walls = [stage.place(&SQUARE, DAffine3::IDENTITY)?, stage.place(&SQUARE, DAffine3::IDENTITY)?];
        stage.place(&SQUARE, spanning([0.0; 2], whole, -8.0))?;
        stage.place(&ROCK, at((whole / 2.0).extend(-5.0), (whole / 2.0).extend(1.0)))?;
        let film = Film::new(&mut stage, 12, move |stage, frame| {
            let axis = DVec2::AXES[frame / 6];
            let share = (frame / 2 % 3) as f64 / 2.0;
            let width = (frame % 2) as f64;
            let start = ((whole - 1.0) * share).floor().dot(axis);
            stage.shift(walls[0], spanning([-2.0; 2], (whole + 2.0) * (1.0 - axis) + axis * start, 0.0))?;
            stage.shift(walls[1], spanning(axis * (start + width + 2.0) - 2.0, whole + 2.0, 0.0))
        })?;
        for (index, frame) in film.unculled.iter().enumerate() {
            let behind = frame.depth.values.iter().filter(|&&depth| depth > 17.0).count();
            let slit = size[1 - index / 6] as usize * (index % 2);
            ensure!(
                behind == slit,
                "{size}, frame {index}: {behind} pixels see past the wall, and the slit has {slit}"
            );
        }
        for hzb in [HzbRead::Sampler, HzbRead::Gather] {
            film.replay(&mut stage, |settings| settings.hzb = hzb).during(format!("{size}, {hzb:?}"))?;
        }
    }
    Ok(())
}

/// Squares of every size lie behind a wall with one hole of a pixel, and the camera slides by half pixels.
fn bounds_swept_across_hzb_texels(rig: &Rig) -> Checked {
    // In so small a scene, flat traversal would test no instance.
    let mut stage = Stage::new(rig, Settings { counting: true, traversal: Traversal::Levels, ..settings() })?;
    face_pixels(&mut stage, UVec2::new(150, 131))?;
    let hole = DVec2::new(70.2, 60.2);
    let mut random = fastrand::Rng::with_seed(1);
    for (low, high) in [([-99, -99], [0, 99]), ([1, -99], [99, 99]), ([0, -99], [1, 0]), ([0, 1], [1, 99])] {
        stage.place(
            &SQUARE,
            spanning(hole + DVec2::from(low.map(f64::from)), hole + DVec2::from(high.map(f64::from)), 0.0),
        )?;
    }
    for index in 0..200 {
        // One corner is near the hole, and the opposite one is anywhere.
        let near = hole + DVec2::new(random.f64(), random.f64()) * 6.0 - 2.5;
        let far =
            near + DVec2::from([(); 2].map(|()| (6.0 * random.f64()).exp2() * if random.bool() { 1.0 } else { -1.0 }));
        stage.place(&SQUARE, spanning(near.min(far), near.max(far), -1.0 - f64::from(index) / 32.0))?;
    }
    let start = stage.camera;
    let film = Film::new(&mut stage, 32, move |stage, frame| {
        stage.camera.eye = start.eye + DVec3::new(0.5, -1.0, 0.0) * frame as f64;
        Ok(())
    })?;
    let sampled = film.replay(&mut stage, |settings| settings.hzb = HzbRead::Sampler).during("sampler")?;
    let gathered = film.replay(&mut stage, |settings| settings.hzb = HzbRead::Gather).during("gather")?;
    let hidden = |report: &FrameReport| report.second.instances.occluded;
    for (index, (sampled, gathered)) in sampled.iter().zip(&gathered).enumerate().skip(1) {
        let sampled = hidden(&sampled.report);
        let gathered = hidden(&gathered.report);
        ensure!(0 < sampled && sampled <= gathered, "frame {index}: the sampler hid {sampled}, and gathers {gathered}");
    }
    Ok(())
}

fn a_millimetre_from_a_wall(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    stage.place(&CUBE, at([0.0, 0.0, -0.5], [3.0, 2.0, 0.5]))?;
    stage.place(&ROCK, at([5.0, 0.0, 0.0], [1.0; 3]))?;
    stage.place(&ROCK, at([0.0, 0.0, -3.0], [1.0; 3]))?;
    // From facing the wall to looking along it.
    let camera = |frame: usize| {
        let eye = DVec3::new(0.3, 0.2, 0.001);
        let (sine, cosine) = (0.3 * frame as f64).sin_cos();
        Camera::look_at(eye, eye + DVec3::new(sine, 0.05, -cosine), Projection::default())
    };
    let film = Film::new(&mut stage, 7, move |stage, frame| {
        stage.camera = camera(frame);
        Ok(())
    })?;
    for (index, frame) in film.unculled.iter().enumerate() {
        stage.camera = camera(index);
        compare::near(&frame.depth, &stage.reference(), CLIPPING).during(format!("unculled frame {index}"))?;
    }
    film.replay_each_occlusion(&mut stage)
}

fn teleport_and_resize(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    Yard::new(&mut stage)?;
    let front = stage.camera;
    let back = perspective([1.0, 1.5, -7.0], [0.0, 1.0, 0.0]);
    // The last jump is too short to count as a cut, and goes through the wall.
    let [before, behind] = [0.3, -0.3].map(|z| perspective([0.0, 1.0, z], [0.0, 1.0, -5.0]));
    let shots = [(front, 161), (back, 161), (back, 40), (front, 257), (front, 161), (before, 161), (behind, 161)];
    let film = Film::new(&mut stage, shots.len(), move |stage, frame| {
        stage.camera = shots[frame].0;
        stage.change(|settings| settings.size.x = shots[frame].1)
    })?;
    film.replay_each_occlusion(&mut stage)
}

fn an_occluder_moved_or_removed(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    let closed = at([0.0, 0.0, -2.0], [2.0; 3]);
    stage.place(&ROCK, at([0.0, 0.0, -5.0], [1.0; 3]))?;
    stage.load_everything()?;
    for (occlusion, is_removed) in
        OCCLUSION_VARIANTS.into_iter().flat_map(|occlusion| [(occlusion, false), (occlusion, true)])
    {
        stage.change(|settings| settings.occlusion = occlusion)?;
        let wall = stage.place(&SQUARE, closed)?;
        stage.still()?.expect_covered(1.0)?;
        match is_removed {
            true => stage.renderer.scene_mut().remove_instance(wall)?,
            false => stage.shift(wall, DAffine3::from_translation(DVec3::X * 2.1) * closed)?,
        }
        let round = format!("{occlusion:?}, {}", if is_removed { "removed" } else { "moved" });
        compare::near(&stage.frame()?.depth, &stage.reference(), ROUNDING).during(round)?;
        stage.remove(|prop| std::sync::Arc::ptr_eq(prop, &SQUARE))?;
    }
    Ok(())
}

/// Among so many instances, software packs clusters of a few triangles together. Some are masked, some mirrored.
fn a_crowd_of_specks(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { queue_entries: 1 << 16, ..settings() })?;
    stage.place(&SQUARE, at([0.0, 0.0, -20.0], [3.0; 3]))?;
    let veil = Prop::new(shapes::square(1), Material { alpha: Alpha::Mask(2.0), ..Material::default() }, &[]);
    for index in 0..9000 {
        let place = [f64::from(index % 120) - 59.5, f64::from(index / 120) - 37.0, -110.0 - f64::from(index % 7)];
        let prop = [&*CUBE, &*SQUARE, &*CUBE, &veil][index as usize % 4];
        let scale = DVec3::new(if index % 5 == 0 { -0.5 } else { 0.5 }, 0.4, 0.4);
        stage.place(prop, at(place, scale) * DAffine3::from_rotation_z(index.into()))?;
    }
    stage.expect_still(ROUNDING)?.expect_covered(0.3)?;
    stage.change(|settings| settings.error_pixels = 0.2)?;
    let film = Film::new(&mut stage, 2, |stage, frame| {
        stage.camera.eye.x = 2.0 * frame as f64;
        Ok(())
    })?;
    film.replay_each_occlusion(&mut stage)
}
