//! Whatever safe code does with a renderer, nothing is freed while in use and no shader indexes what is not there.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{
    Checked, Rig,
    compare::{self, A_PIXEL, ROUNDING},
    rig::During,
    scenes::Yard,
    shapes::{CUBE, ROCK, SIEVE},
    stage::{Stage, at, settings},
};
use crate::{Error, Scene, Settings};

cases!("safety":
    a_failed_frame_frees_nothing_in_use,
    a_panic_frees_nothing_in_use,
    any_scene_may_take_the_place_of_another,
    a_view_past_the_queue_limit_fails_alone,
);

/// Leaves two frames in flight that sample a texture, which the next frame will retire.
fn with_frames_in_flight(rig: &Rig) -> Checked<Stage> {
    let mut stage = Stage::new(rig, Settings { pool_bytes: Some(4096), ..settings() })?;
    stage.place(&SIEVE, at([0.0, 0.0, -3.0], [1.0; 3]))?;
    (0..2).try_for_each(|_| stage.renderer.render(&stage.camera))?;
    stage.clear()?;
    Ok(stage)
}

/// The layer objects if anything is destroyed before the fence of a frame that uses it has been waited for.
fn a_failed_frame_frees_nothing_in_use(rig: &Rig) -> Checked {
    let mut stage = with_frames_in_flight(rig)?;
    (0..100).try_for_each(|_| stage.place_as_new_mesh(&CUBE, DAffine3::IDENTITY).map(drop))?;
    let outcome = stage.renderer.render(&stage.camera);
    ensure!(matches!(outcome, Err(Error::PoolTooSmall { .. })), "it gave {outcome:?}");
    let outcome = stage.renderer.render(&stage.camera);
    ensure!(
        matches!(&outcome, Err(Error::Invalid(why)) if why.contains("after a failed frame")),
        "it gave {outcome:?}"
    );
    Ok(())
}

fn a_panic_frees_nothing_in_use(rig: &Rig) -> Checked {
    let mut stage = with_frames_in_flight(rig)?;
    // This unwinds as a panic does, and prints nothing.
    stage
        .renderer
        .filter_barriers(Arc::new(|name| name != "readback -> host" || std::panic::resume_unwind(Box::new(()))));
    let unwound = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stage.renderer.render(&stage.camera)));
    ensure!(unwound.is_err(), "the frame gave {unwound:?}");
    ensure!(stage.renderer.render(&stage.camera).is_err(), "the renderer went on after a panic");
    Ok(())
}

fn any_scene_may_take_the_place_of_another(rig: &Rig) -> Checked {
    let gpu = rig.gpu()?;
    let mut yard = Stage::on(&gpu, settings())?;
    let mut other = Stage::on(&gpu, settings())?;
    let props = Yard::new(&mut yard)?;
    other.camera = yard.camera;
    other.place(&SIEVE, at([0.0, 1.0, 0.0], [2.0; 3]))?;
    let [of_yard, of_sieve] = [yard.expect_still(ROUNDING)?.depth, other.still()?.depth];
    let [yard_scene, sieve_scene] = [&yard, &other].map(|stage| stage.renderer.scene().clone());

    *other.renderer.scene_mut() = yard_scene.clone();
    compare::same(&other.still()?.depth, &of_yard).during("another renderer's")?;
    *other.renderer.scene_mut() = sieve_scene;
    compare::same(&other.still()?.depth, &of_sieve).during("a smaller one")?;

    props.arrange(&mut yard, 2.0)?;
    yard.camera = other.camera;
    let of_later_yard = yard.expect_still(ROUNDING)?.depth;
    let later_scene = std::mem::replace(yard.renderer.scene_mut(), yard_scene);
    compare::same(&yard.still()?.depth, &of_yard).during("an earlier clone of its own")?;
    *yard.renderer.scene_mut() = later_scene;
    compare::same(&yard.still()?.depth, &of_later_yard).during("its own again")?;

    *yard.renderer.scene_mut() = Scene::default();
    let used = yard.expect_still(ROUNDING)?.report.streaming.used_bytes;
    ensure!(used == 0, "{used} bytes of the pool are still taken in an empty scene");
    Ok(())
}

fn a_view_past_the_queue_limit_fails_alone(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { queue_entries: 64, threshold_pixels: Some(2.0), ..settings() })?;
    stage.renderer.lower_queue_limits(256);
    for step in 0..12 {
        stage.place(&ROCK, at(DVec3::new(2.5 * f64::from(step) - 14.0, 0.0, -30.0), [1.0; 3]))?;
    }
    let outcome = stage.renderer.settle(&stage.camera);
    ensure!(matches!(outcome, Err(Error::TooDetailed(_))), "full detail gave {outcome:?}");
    stage.change(|settings| settings.error_pixels = 1.0)?;
    stage.expect_still(A_PIXEL)?.expect_covered(0.02)
}
