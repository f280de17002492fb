//! Skinned meshes in many poses, against skinning on the CPU.

use glam::{DAffine3, DQuat, DVec3, DVec4, UVec2, Vec2};

use super::{
    Checked, Rig,
    compare::{self, A_PIXEL, ROUNDING},
    film::{Film, total},
    overdraw::{self, Scale},
    puppet::{CURTAIN, FLAG, FUR, Puppet, SHEET, SLEEVE, Troupe, WORM},
    rig::During,
    shapes::{CUBE, SQUARE},
    stage::{Stage, at, orthographic, perspective, settings, unculled},
};
use crate::{
    Settings,
    render::{Hardware, Raster, ReferenceStages, Show, Traversal},
};

cases!("skins":
    every_way_of_drawing_matches_the_cpu,
    culling_changes_no_pixel_in_any_pose,
    every_cut_is_closed,
    levels_stay_within_a_pixel,
    normals_and_motion_follow_the_joints,
    splats_follow_the_joints,
    the_first_pass_tests_the_last_pose,
    kept_shadows_follow_the_joints,
);

/// One is mirrored and squashed.
fn two_worms(stage: &mut Stage) -> Checked<Troupe> {
    let mut troupe = Troupe::default();
    troupe.place(stage, &WORM, at([-2.2, 0.0, -8.0], [1.0; 3]))?;
    troupe.place(stage, &WORM, at([2.5, 0.0, -9.0], [-1.5, 0.8, 1.0]))?;
    Ok(troupe)
}

/// Each joint turns, stretches and slides by up to `wildness`, which no bake has been told of.
fn contorted(puppet: &Puppet, seed: u64, wildness: f64) -> Vec<DAffine3> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut three = || DVec3::from([(); 3].map(|()| wildness * (2.0 * random.f64() - 1.0)));
    puppet.chain(|_| {
        DAffine3::from_scale_rotation_translation(1.0 + 0.2 * three(), DQuat::from_scaled_axis(three()), 0.3 * three())
    })
}

fn every_way_of_drawing_matches_the_cpu(rig: &Rig) -> Checked {
    let tuned = Settings { threshold_pixels: Some(3.0), ..settings() };
    let ways = [
        ("task", tuned.clone()),
        ("vertex", Settings { hardware: Hardware::Vertex, ..tuned.clone() }),
        ("textbook", Settings { reference: ReferenceStages::ALL, threshold_pixels: Some(24.0), ..settings() }),
        ("mesh", Settings { hardware: Hardware::Mesh, ..tuned.clone() }),
    ];
    let mut stage = Stage::new(rig, tuned)?;
    let mut troupe = two_worms(&mut stage)?;
    let beside = at([0.0, 0.0, -4.0], [0.6; 3]) * DAffine3::from_rotation_z(1.0);
    troupe.place(&mut stage, &CURTAIN, beside)?;
    for (seed, (name, settings)) in (0..).zip(ways) {
        stage.renderer.set_settings(settings)?;
        // Masks take the longest to compile, and are the same code in every way.
        if name == "mesh" {
            troupe.place(&mut stage, &FLAG, DAffine3::from_translation(DVec3::new(0.3, 0.2, 1.0)) * beside)?;
        }
        // Every other time the joints mirror it all.
        let mirror = DAffine3::from_scale(DVec3::new(if seed % 2 == 0 { 1.0 } else { -1.0 }, 1.0, 1.0));
        troupe.pose(&mut stage, |puppet, number| {
            contorted(puppet, 3 * seed + number as u64, 0.4).into_iter().map(|joint| mirror * joint).collect()
        })?;
        let frame = stage.still()?;
        frame.expect_both_rasterizers().and(frame.expect_covered(0.05)).during(name)?;
        compare::near(&frame.depth, &troupe.snapshot(&stage).reference(&stage), ROUNDING).during(name)?;
    }
    Ok(())
}

/// Puppets hide behind a wall and each other, leave the view and reach past the eye.
fn culling_changes_no_pixel_in_any_pose(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 0.2, threshold_pixels: Some(3.0), ..settings() })?;
    let mut troupe = two_worms(&mut stage)?;
    troupe.place(&mut stage, &CURTAIN, at([0.0, 0.0, -4.0], [0.6; 3]))?;
    troupe.place(&mut stage, &WORM, at([0.9, 0.0, -1.5], [1.0; 3]))?;
    troupe.place(&mut stage, &WORM, at([-1.5, 0.0, -14.0], [1.0; 3]))?;
    stage.place(&SQUARE, at([-1.5, 0.0, -5.0], [0.8, 2.0, 1.0]))?;
    let film = Film::new(&mut stage, 8, move |stage, frame| match frame {
        ..4 => troupe.writhe(stage, 0.4 * frame as f64, 0.3),
        _ => troupe.pose(stage, |puppet, number| contorted(puppet, (8 * number + frame) as u64, 0.25 * frame as f64)),
    })?;
    film.unculled[0].expect_both_rasterizers()?;
    film.replay_each_occlusion(&mut stage)?;
    let frames = film.replay(&mut stage, |settings| settings.traversal = Traversal::Levels).during("by levels")?;
    let [drawn, all] = [&frames, &film.unculled].map(|frames| total(frames, |report| report.drawn().clusters));
    ensure!(10 * drawn < 9 * all, "culling left {drawn} of {all} clusters");
    Ok(())
}

/// A ray leaves a closed surface as often as it enters. The eye is near one end, so each cut has several levels.
fn every_cut_is_closed(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, unculled(&overdraw::settings()))?;
    let scale = Scale::read(&mut stage)?;
    let mut troupe = Troupe::default();
    troupe.place(&mut stage, &SLEEVE, DAffine3::IDENTITY)?;
    let mut cuts = std::collections::BTreeSet::new();
    for step in 0..24 {
        let phase = f64::from(step);
        stage.camera = perspective([1.5 * phase.cos(), -3.0 - 0.1 * phase, 1.5 * phase.sin()], [0.0, -0.5, 0.0]);
        stage.change(|settings| settings.error_pixels = 0.02 * 1.15f32.powi(step))?;
        troupe.writhe(&mut stage, phase, 0.3)?;
        let frame = stage.still()?;
        frame.expect_covered(0.005)?;
        cuts.insert(frame.report.drawn().triangles);
        scale.expect(&mut stage, |writes| writes % 2 == 0).during(format!("step {step}"))?;
    }
    SLEEVE.asset.meshes().flat_map(|mesh| mesh.levels()).for_each(|level| _ = cuts.remove(&level.triangles));
    ensure!(cuts.len() >= 4, "the only cuts that mixed levels had {cuts:?} triangles");
    Ok(())
}

/// The sheet is flat in its bind pose. The last pose overstrains the hinges, and so takes finer levels.
fn levels_stay_within_a_pixel(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 1.0, ..settings() })?;
    for puppet in [&*SHEET, &*WORM] {
        stage.replace_scene();
        let mut troupe = Troupe::default();
        troupe.place(&mut stage, puppet, at([0.0, 0.0, -9.0], [1.0; 3]) * DAffine3::from_rotation_y(0.9))?;
        let mut drawn = Vec::new();
        for (radians, slide) in [(0.3, 0.0), (0.7, 0.0), (0.2, -2.0)] {
            let zigzag = |joint: usize| {
                let side = if joint % 4 < 2 { 1.0 } else { -1.0 };
                DAffine3::from_translation(DVec3::Z * side * slide) * DAffine3::from_rotation_x(side * radians)
            };
            troupe.pose(&mut stage, |puppet, _| puppet.chain(zigzag))?;
            let frame = stage.still()?;
            frame.expect_covered(0.01)?;
            compare::near_thin(&frame.depth, &troupe.snapshot(&stage).reference(&stage), A_PIXEL)
                .during(format!("{radians} radians and a slide of {slide}"))?;
            drawn.push(frame.report.drawn().triangles);
        }
        let source = stage.renderer.scene().source_triangles();
        ensure!(drawn[0] < source / 2 && drawn[0] < drawn[2] * 3 / 4, "{drawn:?} of {source} triangles were drawn");
    }
    Ok(())
}

/// The joints move; in the frame after, only the camera.
fn normals_and_motion_follow_the_joints(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { gbuffer: true, ..settings() })?;
    let mut troupe = Troupe::default();
    troupe.place(&mut stage, &SHEET, at([-1.5, 0.0, -7.0], [1.0; 3]))?;
    troupe.place(&mut stage, &SHEET, at([1.5, 0.0, -7.0], [-1.0, 0.7, 1.0]))?;
    troupe.writhe(&mut stage, 0.0, 0.3)?;
    stage.load_everything()?;
    for step in 0..2 {
        let before = troupe.snapshot(&stage);
        let earlier = before.reference(&stage);
        match step {
            0 => troupe.pose(&mut stage, |puppet, number| contorted(puppet, number as u64, 0.25))?,
            _ => stage.camera.eye += DVec3::new(0.1, 0.2, -0.3),
        }
        stage.frame()?.expect_covered(0.1)?;
        let now = troupe.snapshot(&stage);
        let reference = now.reference(&stage);
        let motion = stage.renderer.read_motion()?.map(|it| it.extend(0.0).extend(0.0));
        compare::surfaces(&motion, &reference, 0.01, |point| {
            let (_, prop, transform) = &before.0[point.triangle.instance as usize];
            let was = transform.transform_point3(point.mix(|vertex| prop.mesh.positions[vertex].as_dvec3()));
            let was = earlier.project(earlier.camera.rotation.inverse() * (was - earlier.camera.eye));
            (reference.project(point.position()) - was).extend(0.0).extend(0.0)
        })
        .during(format!("motion in step {step}"))?;
        compare::surfaces(&stage.renderer.read_normals()?, &reference, 0.015, |point| -> DVec4 {
            let (prop, transform) = (point.triangle.prop, point.triangle.transform);
            let normal = transform.matrix3.inverse().transpose() * point.mix(|it| prop.mesh.normals[it].as_dvec3());
            (normal.normalize() * if point.is_front { 1.0 } else { -1.0 }).extend(prop.material.roughness.into())
        })
        .during(format!("normals in step {step}"))?;
    }
    Ok(())
}

/// Culling must allow for their balls in any pose, even the few large ones that end the levels.
fn splats_follow_the_joints(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { gbuffer: true, ..settings() })?;
    let width = 8.0;
    stage.camera = orthographic([0.0, 0.0, 20.0], [0.0; 3], width);
    let mut troupe = Troupe::default();
    troupe.place(&mut stage, &FUR, DAffine3::IDENTITY)?;
    stage.change(|settings| settings.error_pixels = 12.0)?;
    stage.load_everything()?;
    stage.still()?;
    troupe.pose(&mut stage, |puppet, _| puppet.chain(|joint| at([f64::from(joint == 0), 0.0, 0.0], [1.0; 3])))?;
    let frame = stage.frame()?;
    frame.expect_covered(0.01)?;
    let wanted = Vec2::X * (f64::from(stage.renderer.settings().size.x) / width) as f32;
    let motion = stage.renderer.read_motion()?;
    let of_covered = motion.values.iter().zip(&frame.depth.values).filter(|&(_, &depth)| depth > 0.0);
    let worst = of_covered.map(|(motion, _)| motion.distance(wanted)).fold(0.0, f32::max);
    ensure!(worst < 0.01, "a splat's motion is {worst} pixels off");

    // It leaves the view, and the balls are the last to go.
    stage.change(|settings| settings.error_pixels = 1e9)?;
    let film = Film::new(&mut stage, 12, move |stage, frame| {
        let aside = DAffine3::from_translation(DVec3::X * (3.0 + 0.5 * frame as f64));
        troupe.pose(stage, |puppet, _| puppet.writhing(frame as f64, 0.2).into_iter().map(|it| aside * it).collect())
    })?;
    let drawn = film.unculled[0].report.drawn().triangles;
    ensure!(drawn <= 6, "the coarsest level has {drawn} splats and triangles");
    film.unculled[0].expect_covered(0.01)?;
    film.replay(&mut stage, |_| ()).map(drop)
}

/// A worm that was hidden by a wall curls out from behind it. It was not in the last frame's HZB, so it comes second.
fn the_first_pass_tests_the_last_pose(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    stage.place(&SQUARE, at([0.0, 0.0, -4.0], [0.7, 3.0, 1.0]))?;
    let mut troupe = Troupe::default();
    troupe.place(&mut stage, &WORM, at([0.0, 0.0, -9.0], [1.0; 3]))?;
    stage.load_everything()?;
    stage.still()?;
    let passes = |stage: &mut Stage| -> Checked<[u64; 2]> {
        let report = stage.frame()?.report;
        Ok([report.first, report.second].map(|pass| (pass.software + pass.hardware).clusters))
    };
    let hidden = passes(&mut stage)?;
    troupe.pose(&mut stage, |puppet, _| puppet.chain(|_| DAffine3::from_rotation_z(0.2)))?;
    let (curled, after) = (passes(&mut stage)?, passes(&mut stage)?);
    ensure!(
        hidden == [1, 0] && curled[0] == 1 && curled[1] > 0 && after[0] > 1 && after[1] == 0,
        "the passes drew {hidden:?} clusters, then {curled:?}, then {after:?}"
    );
    Ok(())
}

fn kept_shadows_follow_the_joints(rig: &Rig) -> Checked {
    let plain = Settings { size: UVec2::new(97, 65), error_pixels: 2.0, raster: Raster::Software, ..settings() };
    let shadowed = Settings { show: Some(Show::Shaded), shadows: true, ..plain };
    let gpu = rig.gpu()?;
    let mut afresh = Stage::on(&gpu, unculled(&shadowed))?;
    let mut kept = Stage::on(&gpu, shadowed)?;
    kept.camera = perspective([0.0, 5.0, 7.0], [0.0; 3]);
    afresh.camera = kept.camera;
    // The post is higher than any pose, so the cascades stay as they are.
    kept.place(&CUBE, at([0.0, -1.0, 0.0], [9.0, 1.0, 9.0]))?;
    kept.place(&CUBE, at([-6.0, 2.0, -6.0], [0.2, 3.0, 0.2]))?;
    let mut troupe = Troupe::default();
    troupe.place(&mut kept, &WORM, at([1.0, 1.5, 0.0], [0.7; 3]))?;
    kept.still()?;
    for (step, radians) in [0.25, -0.25, -0.25, 0.0].into_iter().enumerate() {
        troupe.pose(&mut kept, |puppet, _| puppet.chain(|_| DAffine3::from_rotation_z(radians)))?;
        let drawn = kept.frame()?.report.shadows.clusters;
        ensure!((drawn == 0) == (step == 2), "step {step} drew {drawn} clusters of shadow");
        kept.still()?;
        *afresh.renderer.scene_mut() = kept.renderer.scene().clone();
        afresh.still()?;
        compare::same_values(&kept.renderer.read_color()?, &afresh.renderer.read_color()?)
            .during(format!("step {step}"))?;
    }
    Ok(())
}
