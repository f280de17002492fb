//! Two proofs of the barriers. The layer's silence means something, since without any one it reports a hazard. Those
//! that it cannot see are held to what the passes declare that they read and write.
//!
//! These frames are recorded and never submitted, so a missing barrier cannot upset the device.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use glam::DAffine3;

use super::{
    Checked, Rig, Stop,
    configurations::{Configuration, Contents, Rehearsal},
    shapes::{ROCK, SIEVE},
    stage::{Stage, at, settings},
};
use crate::{
    Gpu, Settings,
    gpu::{BarrierFilter, Submitter, Validation, hazards::find_hazards, journal::JournalEntry},
    render::{FRAMES_IN_FLIGHT, Hardware, Occlusion, Raster, ReferenceStages, Sample, Show, Traversal},
    visibility::INSTANCES_FOR_PACKING,
};

cases!("barriers": each_one_left_out_is_a_hazard, they_order_what_the_passes_declare);

/// The barriers whose absence the layer need not report, and why.
const UNSEEN: &[(&str, &str)] = &[
    ("readback -> host", "the layer cannot see the host read mapped memory"),
    ("HZB -> second pass", THROUGH_AN_ARRAY),
    ("HZB levels -> coarser levels", THROUGH_AN_ARRAY),
    ("software pixels -> HZB", BY_ATOMICS),
    ("warped depth -> HZB", BY_ATOMICS),
    ("page masks -> their readers", BY_ATOMICS),
    ("tile requests -> readback", BY_ATOMICS),
];
const THROUGH_AN_ARRAY: &str = "the HZB is written through an array of descriptors, which the layer does not follow";
const BY_ATOMICS: &str = "what it orders is written by atomics alone, which the layer does not count as writes";

fn each_one_left_out_is_a_hazard(rig: &Rig) -> Checked {
    if rig.options.validation != Validation::Sync {
        return Err(Stop::Skipped("it needs synchronization validation".into()));
    }
    let names = Arc::new(Mutex::new(BTreeSet::new()));
    let seen = names.clone();
    record_frames(
        &rig.gpu()?,
        Arc::new(move |name| {
            seen.lock().unwrap().insert(name);
            true
        }),
    )?;
    let names = names.lock().unwrap().clone();
    let stale: Vec<_> = UNSEEN.iter().filter(|(name, _)| !names.contains(name)).collect();
    ensure!(stale.is_empty(), "no frame has these barriers: {stale:?}");

    let mut missed = Vec::new();
    for &name in names.iter().filter(|&name| UNSEEN.iter().all(|(unseen, _)| unseen != name)) {
        // A device of its own: the rig must not listen to it, and the layer stops repeating itself.
        let gpu = Gpu::new(&rig.options)?;
        record_frames(&gpu, Arc::new(move |other| other != name))?;
        if !gpu.messages().take().iter().any(|message| message.starts_with("SYNC-HAZARD")) {
            missed.push(name);
        }
    }
    UNSEEN.iter().for_each(|(name, why)| rig.note(format!("not tried: `{name}`: {why}")));
    let reported = names.len() - UNSEEN.len() - missed.len();
    rig.note(format!("{reported} of {} barriers gave a hazard when left out", names.len()));
    ensure!(missed.is_empty(), "no hazard was reported without {missed:?}");
    Ok(())
}

fn they_order_what_the_passes_declare(rig: &Rig) -> Checked {
    let gpu = Gpu::inspected(&rig.options).inspect(|gpu| rig.listen_to(gpu))?;
    Rehearsal::new(&gpu)?.run(Contents::RICHEST, &Configuration::each_order_of_passes())?;
    let entries = gpu.note(|journal| std::mem::take(&mut journal.entries)).expect("it is inspected");
    let hazards: BTreeSet<_> = find_hazards(&entries).into_iter().collect();
    ensure!(hazards.is_empty(), "no hazard is allowed, and there are {hazards:#?}");

    for (unseen, _) in UNSEEN {
        let is_kept = |entry: &&JournalEntry| !matches!(entry, JournalEntry::Barrier { name, .. } if name == unseen);
        let hazards = find_hazards(entries.iter().filter(is_kept));
        ensure!(!hazards.is_empty(), "no hazard was found without `{unseen}`");
        rig.note(format!("without `{unseen}`, {}", hazards[0]));
    }
    Ok(())
}

/// Frames that between them have every barrier. They share a command buffer, so the layer compares them at once.
fn record_frames(gpu: &Gpu, filter: BarrierFilter) -> Checked {
    // Layer 1.4.341 does not look at indirect mesh draws. Vertex draws have the same barriers round them.
    let settings = || Settings { hardware: Hardware::Vertex, ..settings() };
    let frames: [Settings; FRAMES_IN_FLIGHT] = [
        Settings { traversal: Traversal::Levels, show: Some(Show::Depth), ..settings() },
        Settings {
            traversal: Traversal::Persistent,
            occlusion: Occlusion::Reproject,
            raster: Raster::Hardware,
            reference: ReferenceStages { hzb: true, ..ReferenceStages::NONE },
            ..settings()
        },
        Settings {
            traversal: Traversal::Levels,
            raster: Raster::Software,
            ambient_occlusion: true,
            shadows: true,
            show: Some(Show::Shaded),
            ..settings()
        },
    ];
    let mut stage = Stage::on(gpu, settings())?;
    stage.renderer.filter_barriers(filter);
    let rock = stage.place(&ROCK, DAffine3::IDENTITY)?;
    (0..INSTANCES_FOR_PACKING).try_for_each(|_| stage.place(&ROCK, DAffine3::IDENTITY).map(drop))?;
    let mut never_submitted = Submitter::new(gpu, "frames without a barrier")?;
    let commands = never_submitted.begin()?;
    for (index, settings) in frames.into_iter().enumerate() {
        stage.renderer.set_settings(settings)?;
        stage.shift(rock, at([index as f64, 0.0, -5.0], [1.0; 3]))?;
        stage.place(&SIEVE, DAffine3::IDENTITY)?;
        // The barriers after the hardware and after tile requests would each stand in for the one before the readback.
        if stage.renderer.settings().raster == Raster::Software {
            stage.remove(|prop| Arc::ptr_eq(prop, &SIEVE))?;
        }
        // SAFETY: the buffer is recording. Nothing runs, and the renderer is dropped before it looks for results.
        unsafe { stage.renderer.record(commands, &stage.camera, Sample::default()) }?;
    }
    Ok(())
}
