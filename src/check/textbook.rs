//! The textbook form of each stage draws what the tuned form does, bit for bit.

use glam::DAffine3;

use super::{
    Checked, Rig,
    barrier_counts::BarrierCounts,
    compare::{self, CLIPPING},
    film::{Film, total},
    rig::During,
    scenes::Yard,
    shapes::{self, CUBE, ROCK, SQUARE},
    splats::CLOUD,
    stage::{Frame, Stage, at, perspective, settings},
};
use crate::{
    Settings,
    render::{Hardware, HzbRead, Raster, ReferenceStages, Show, Traversal},
};

cases!("reference":
    each_stage_draws_the_same,
    all_stages_under_each_occlusion,
    the_hzb_hides_the_same,
    masks_and_splats_are_shaded_the_same,
    large_and_clipped_clusters_go_to_the_hardware,
);

const NONE: ReferenceStages = ReferenceStages::NONE;

/// With every option at odds with the textbook, which must overrule it.
fn yard(rig: &Rig) -> Checked<(Stage, Film)> {
    let tuned = Settings {
        threshold_pixels: Some(4.0),
        traversal: Traversal::Persistent,
        hardware: Hardware::Mesh,
        hzb: HzbRead::Gather,
        ..settings()
    };
    let mut stage = Stage::new(rig, tuned)?;
    Film::of_yard(&mut stage).map(|film| (stage, film))
}

fn each_stage_draws_the_same(rig: &Rig) -> Checked {
    let (mut stage, film) = yard(rig)?;
    for reference in [
        ReferenceStages { traversal: true, ..NONE },
        ReferenceStages { hardware: true, ..NONE },
        ReferenceStages { software: true, ..NONE },
        ReferenceStages { hzb: true, ..NONE },
    ] {
        let frames = film.replay(&mut stage, |settings| settings.reference = reference);
        frames.during(format!("{reference:?}"))?.iter().try_for_each(Frame::expect_both_rasterizers)?;
    }
    Ok(())
}

fn all_stages_under_each_occlusion(rig: &Rig) -> Checked {
    let (mut stage, film) = yard(rig)?;
    stage.change(|settings| {
        settings.reference = ReferenceStages::ALL;
        settings.counting = true;
    })?;
    film.replay_each_occlusion(&mut stage)?;

    let variant = *stage.renderer.variant();
    let capabilities = stage.renderer.gpu().adapter().capabilities;
    let is_textbook = variant.traversal == Traversal::Levels
        && (variant.hardware == Hardware::Task) == capabilities.mesh_shaders
        && (variant.hzb == HzbRead::Sampler) == capabilities.reduction_samplers;
    ensure!(is_textbook, "it ran {variant:?}");
    let frames = film.replay(&mut stage, |_| ())?;
    let second = total(&frames, |report| report.second.hardware.clusters.min(report.second.software.clusters));
    ensure!(second > 0, "no second pass drew with both rasterizers");
    // Only the tuned mesh shader judges triangles, and only the tuned software rasterizer has a pass for tiles.
    let judged = total(&frames, |report| report.first.triangles.visible.into());
    let tiled = total(&frames, |report| report.milliseconds("first_tiles").is_some().into());
    ensure!(judged == 0 && tiled == 0, "{judged} triangles were judged, and {tiled} frames had tiles");
    Ok(())
}

/// An HZB that hid nothing would draw the same picture too.
fn the_hzb_hides_the_same(rig: &Rig) -> Checked {
    let (mut stage, film) = yard(rig)?;
    const BETWEEN_LEVELS: &str = "HZB levels -> coarser levels";
    let barriers = BarrierCounts::of(&mut stage.renderer);
    let mut hidden_under = |reference| -> Checked<Vec<_>> {
        stage.renderer.declare_cut();
        let frames = film.replay(&mut stage, |settings| {
            settings.reference = reference;
            settings.counting = true;
        })?;
        let passes = frames.iter().flat_map(|frame| [frame.report.first, frame.report.second]);
        Ok(passes.map(|pass| [pass.instances.occluded, pass.nodes.occluded, pass.clusters.occluded]).collect())
    };
    let tuned = hidden_under(NONE)?;
    let [tuned_steps] = barriers.take([BETWEEN_LEVELS]);
    let textbook = hidden_under(ReferenceStages { hzb: true, ..NONE })?;
    // This picture's HZB has seven levels, which the tuned form makes in one dispatch.
    let [textbook_steps, hzbs] = barriers.take([BETWEEN_LEVELS, "hardware pixels, kept clusters -> HZB"]);
    ensure!(
        hzbs > 0 && textbook_steps == 6 * hzbs && tuned_steps == 0,
        "{textbook_steps} steps between the levels of {hzbs} HZBs, against {tuned_steps}"
    );
    ensure!(textbook == tuned && tuned.as_flattened().iter().any(|&count| count > 0), "{textbook:?} are not {tuned:?}");
    Ok(())
}

fn masks_and_splats_are_shaded_the_same(rig: &Rig) -> Checked {
    let tuned = Settings { show: Some(Show::Shaded), error_pixels: 12.0, ..settings() };
    let mut stage = Stage::new(rig, tuned.clone())?;
    stage.place(&CLOUD, at([0.0, 0.0, -4.0], [1.0; 3]))?;
    // Seen from behind and mirrored, with small triangles and with large ones.
    let turned = DAffine3::from_rotation_y(2.8);
    stage.place(&shapes::sieve(24), at([-1.5, 0.0, -5.0], [-1.0, 1.0, 1.0]) * turned)?;
    stage.place(&shapes::sieve(1), at([1.5, 0.0, -5.0], [1.0; 3]))?;
    for threshold in [0.0, 8.0, 32.0] {
        let mut draw = |reference| {
            stage.under(Settings { reference, threshold_pixels: Some(threshold), ..tuned.clone() }, |stage| {
                Ok((stage.still()?, stage.renderer.read_color()?))
            })
        };
        let (wanted, wanted_color) = draw(NONE)?;
        let (got, got_color) = draw(ReferenceStages::ALL)?;
        got.expect_covered(0.1)?;
        let round = format!("threshold {threshold}");
        compare::same(&got.depth, &wanted.depth).during(&round)?;
        compare::same_values(&got_color, &wanted_color).during(&round)?;
    }
    Ok(())
}

/// Here the two forms route differently, so the CPU is the judge.
fn large_and_clipped_clusters_go_to_the_hardware(rig: &Rig) -> Checked {
    let textbook = Settings { reference: ReferenceStages::ALL, raster: Raster::Software, ..settings() };
    let mut stage = Stage::new(rig, textbook)?;
    Yard::new(&mut stage)?;
    let floor = DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    stage.place(&SQUARE, at([0.0, -0.5, 0.0], [40.0; 3]) * floor)?;
    stage.place(&CUBE, at([1.2, 2.0, 7.0], [0.2, 0.2, 3.0]))?;
    stage.place(&ROCK, at([-0.6, 1.6, 7.6], [0.7; 3]))?;
    stage.camera = perspective([0.0, 2.3, 8.0], [0.0, 0.8, 0.0]);
    let frame = stage.still()?;
    frame.expect_both_rasterizers()?;
    let mut reference = stage.reference();
    reference.is_for_hardware = true;
    compare::near(&frame.depth, &reference, CLIPPING)
}
