//! What the device says about a frame.

use std::time::Instant;

use super::{
    Checked, Rig, Stop,
    compare::ROUNDING,
    scenes::Yard,
    stage::{Stage, settings},
};
use crate::{Settings, render::Hardware};

cases!("device": pass_times_add_up, statistics_count_mesh_shaders);

fn pass_times_add_up(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    Yard::new(&mut stage)?;
    stage.expect_still(ROUNDING)?;
    let (start, report) = (Instant::now(), stage.frame()?.report);
    let (wall, whole) = (start.elapsed().as_secs_f64() * 1e3, report.milliseconds("visibility").unwrap_or(0.0));
    ensure!(0.0 < whole && whole <= wall, "visibility took {whole} ms, of {wall} ms on the host's clock");
    let is_part = |name: &str| ["clear", "first_", "second_", "last_"].iter().any(|start| name.starts_with(start));
    let parts: f64 = report.times.iter().filter(|time| is_part(time.name)).map(|time| time.milliseconds).sum();
    ensure!((parts - whole).abs() <= 0.01 * whole, "its passes took {parts} ms, of {whole} ms: {:?}", report.times);
    Ok(())
}

fn statistics_count_mesh_shaders(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { counting: true, ..settings() })?;
    Yard::new(&mut stage)?;
    for hardware in [Hardware::Task, Hardware::Mesh] {
        stage.change(|settings| settings.hardware = hardware)?;
        let report = stage.expect_still(ROUNDING)?.report;
        let statistics =
            report.pipeline_statistics.ok_or(Stop::Skipped("the device does not count mesh shaders".into()))?;
        let threads = report.hardware().clusters * u64::from(stage.renderer.variant().mesh_group_size);
        ensure!(
            statistics.mesh_invocations > 0 && (statistics.task_invocations > 0) == (hardware == Hardware::Task),
            "{hardware:?} should run {threads} mesh threads, and the device counted {statistics:?}"
        );
    }
    Ok(())
}
