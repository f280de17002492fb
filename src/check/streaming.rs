//! Whatever is resident, the surface is closed; and where streaming ends does not depend on the way there.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use glam::{DAffine3, DVec3};

use super::{
    Checked, Rig,
    compare::{self, ROUNDING},
    overdraw::{self, Scale},
    rig::During,
    shapes::{self, CUBE, Prop},
    stage::{Frame, Stage, at, perspective, settings},
};
use crate::{Camera, Error, Gpu, Settings};

cases!("streaming":
    every_cut_is_closed,
    no_hole_under_occlusion_culling,
    a_small_pool_settles_and_says_so,
    a_pool_barely_larger_than_the_roots,
    settled_depth_does_not_depend_on_the_way,
    thousands_of_small_meshes,
);

/// Closed and two-sided, so a ray from outside meets it an even number of times. It fills over a dozen pages.
static PLANET: LazyLock<Arc<Prop>> = LazyLock::new(|| Prop::new(shapes::ball(150, 0.04), shapes::two_sided(), &[]));

/// Pages arrive by the clock, not by the frame, so a fast device may draw this many before enough has happened.
const MOST_FRAMES: u32 = 1000;

/// With a pool for this share of the planet's pages.
fn planet(gpu: &Gpu, share: f64, settings: Settings) -> Checked<Stage> {
    let bytes: u32 = PLANET.asset.meshes[0].pages.iter().map(|page| page.bytes).sum();
    Stage::on(gpu, Settings { pool_bytes: Some((f64::from(bytes) * share) as u64), ..settings })
}

/// Places three planets, each a mesh of its own, and each out of the sight of a camera near another.
fn three_planets(stage: &mut Stage) -> Checked {
    (0..3).try_for_each(|index| stage.place_as_new_mesh(&PLANET, DAffine3::from_translation(center(index))).map(drop))
}

fn center(planet: u32) -> DVec3 {
    DVec3::Y * 100.0 * f64::from(planet % 3)
}

/// Goes on to the next planet every four steps.
fn tour(step: u32) -> Camera {
    Camera { eye: orbit(step).eye + center(step / 4), ..orbit(step) }
}

/// Low over the surface of the first planet.
fn orbit(step: u32) -> Camera {
    let angle = f64::from(step) * 0.3;
    perspective(DVec3::new(angle.sin(), 0.8 * (0.37 * angle).sin(), angle.cos()).normalize() * 1.5, [0.0; 3])
}

/// Draws until many pages have come and gone, and many different cuts have been seen.
fn churn(stage: &mut Stage, camera: fn(u32) -> Camera, expect: impl Fn(&mut Stage, &Frame) -> Checked) -> Checked {
    let mut cuts = BTreeSet::new();
    let mut evictions = 0;
    for step in 0..MOST_FRAMES {
        // Some frames stay in flight while the next ones replace pages.
        stage.camera = camera(step);
        (0..step % 3).try_for_each(|_| stage.renderer.render(&stage.camera))?;
        let frame = stage.frame()?;
        expect(stage, &frame).during(format!("step {step}"))?;
        cuts.insert(frame.report.drawn().triangles);
        evictions = frame.report.streaming.evictions;
        if cuts.len() >= 20 && evictions >= 30 {
            break;
        }
    }
    ensure!(cuts.len() >= 20 && evictions >= 30, "there were only {} cuts and {evictions} evictions", cuts.len());
    Ok(())
}

fn every_cut_is_closed(rig: &Rig) -> Checked {
    let mut stage = planet(&rig.gpu()?, 0.7, Settings { error_pixels: 0.02, ..overdraw::settings() })?;
    let scale = Scale::read(&mut stage)?;
    three_planets(&mut stage)?;
    churn(&mut stage, tour, |stage, _| scale.expect(stage, |writes| writes % 2 == 0))
}

/// From inside, any hole shows the sky.
fn no_hole_under_occlusion_culling(rig: &Rig) -> Checked {
    let mut stage = planet(&rig.gpu()?, 0.75, settings())?;
    stage.place(&PLANET, DAffine3::IDENTITY)?;
    // The roots alone are too few triangles to enclose the eye.
    stage.still()?;
    churn(&mut stage, |step| perspective([0.0; 3], orbit(step).eye), |_, frame| frame.expect_covered(1.0))
}

fn a_small_pool_settles_and_says_so(rig: &Rig) -> Checked {
    let mut stage = planet(&rig.gpu()?, 0.2, settings())?;
    stage.place(&PLANET, DAffine3::IDENTITY)?;
    for eye in [[0.0, 1.0, 3.0], [-3.0, -1.0, 0.0]] {
        stage.camera = perspective(eye, [0.0; 3]);
        let settled = stage.expect_still(compare::A_PIXEL)?;
        for index in 0..12 {
            let frame = stage.frame()?;
            let before = settled.report.streaming;
            let now = frame.report.streaming;
            ensure!(now.is_settled && now.is_pool_short && now == before, "frame {index}: {now:?} after {before:?}");
            compare::same(&frame.depth, &settled.depth)?;
        }
    }
    Ok(())
}

fn a_pool_barely_larger_than_the_roots(rig: &Rig) -> Checked {
    let gpu = rig.gpu()?;
    let mesh = &PLANET.asset.meshes[0];
    let roots: u64 = mesh.pages[..mesh.root_pages as usize].iter().map(|page| u64::from(page.bytes)).sum();
    let scale = Scale::read(&mut Stage::on(&gpu, overdraw::settings())?)?;
    let stage_with = |bytes| {
        let mut stage = Stage::on(&gpu, Settings { pool_bytes: Some(bytes), ..overdraw::settings() })?;
        stage.camera = perspective([1.0, 2.0, 3.0], [0.0; 3]);
        stage.place(&PLANET, DAffine3::IDENTITY).map(|_| stage)
    };
    let mut stage = stage_with(roots + 256)?;
    let frame = stage.still()?;
    ensure!(frame.report.streaming.is_pool_short, "it reports {:?}", frame.report.streaming);
    frame.expect_covered(0.01)?;
    scale.expect(&mut stage, |writes| writes % 2 == 0)?;

    let mut stage = stage_with(roots - 1)?;
    let outcome = stage.renderer.render(&stage.camera);
    let is_refused = matches!(outcome, Err(Error::PoolTooSmall { limit_bytes, .. }) if limit_bytes == roots - 1);
    ensure!(is_refused, "a pool a byte smaller than the {roots} of the roots gave {outcome:?}");
    Ok(())
}

fn settled_depth_does_not_depend_on_the_way(rig: &Rig) -> Checked {
    let gpu = rig.gpu()?;
    let settings = Settings { error_pixels: 0.03, ..settings() };
    let mut whole = planet(&gpu, 4.0, settings.clone())?;
    let mut roomy = planet(&gpu, 4.0, settings.clone())?;
    let mut tight = planet(&gpu, 1.3, settings)?;
    [&mut whole, &mut roomy, &mut tight].into_iter().try_for_each(three_planets)?;
    whole.load_everything()?;
    let mut evictions = 0;
    for step in [0, 10, 5, 16, 26, 37, 0] {
        whole.camera = tour(step);
        roomy.camera = tour(step);
        tight.camera = tour(step);
        let wanted = whole.frame()?.depth;
        compare::same(&roomy.still()?.depth, &wanted).during(format!("step {step}, in a pool for everything"))?;
        let Frame { depth, report } = tight.still()?;
        ensure!(!report.streaming.is_pool_short, "step {step}: the view does not fit: {:?}", report.streaming);
        compare::same(&depth, &wanted).during(format!("step {step}, in a pool for a part"))?;
        evictions = report.streaming.evictions;
    }
    ensure!(evictions > 0, "nothing was evicted on the way");
    Ok(())
}

/// A whole page for each would take 375 MiB.
fn thousands_of_small_meshes(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { pool_bytes: Some(6 << 20), ..settings() })?;
    for index in 0..3000 {
        let place = [f64::from(index % 75) - 37.0, f64::from(index / 75) - 19.5, -70.0];
        stage.place_as_new_mesh(&CUBE, at(place, [0.3; 3]) * DAffine3::from_rotation_z(index.into()))?;
    }
    let streaming = stage.expect_still(ROUNDING)?.report.streaming;
    rig.note(format!("a cube takes {} bytes of the pool", streaming.used_bytes / 3000));
    ensure!(!streaming.is_pool_short, "it reports {streaming:?}");
    Ok(())
}
