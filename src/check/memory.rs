//! The device's memory follows the scene and the settings, up and down.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicU64, Ordering},
};

use glam::{UVec2, Vec4};
use image::{Rgba, RgbaImage};

use super::{
    Checked, Rig,
    compare::{self, A_PIXEL, ROUNDING},
    rig::During,
    scenes::{face_pixels, spanning},
    shapes::{self, CUBE, Prop, ROCK, texture},
    stage::{Stage, at, settings},
    texels::Encoding,
};
use crate::{
    Error, Pixels, Settings,
    model::{Filter, Material},
};

cases!("memory":
    the_pool_follows_the_scene,
    a_new_limit_takes_effect_or_is_refused,
    a_new_mesh_finds_room_among_scattered_roots,
    loads_go_on_while_meshes_are_added,
    a_large_texture_arrives_in_batches,
);

const MIB: u64 = 1 << 20;
/// Most of it lies in streamed pages.
static BOULDER: LazyLock<Arc<Prop>> = LazyLock::new(|| Prop::plain(shapes::ball(90, 0.1)));

fn page_bytes(prop: &Prop) -> u64 {
    prop.asset.meshes[0].pages.iter().map(|page| u64::from(page.bytes)).sum()
}

/// Each change of size moves the pages that are there, and none of them is uploaded again.
fn the_pool_follows_the_scene(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { pool_bytes: None, ..settings() })?;
    let expect_pool_for = |stage: &mut Stage, pages: u64| -> Checked<u64> {
        let streaming = stage.expect_still(ROUNDING)?.report.streaming;
        ensure!(streaming.pool_bytes <= pages * 3 / 2 && !streaming.is_pool_short, "{pages} bytes have {streaming:?}");
        Ok(streaming.uploaded_bytes)
    };
    let cube = page_bytes(&CUBE);
    let rock = page_bytes(&ROCK);
    let boulder = page_bytes(&BOULDER);
    stage.place(&CUBE, at([-2.0, 0.0, -6.0], [0.5; 3]))?;
    expect_pool_for(&mut stage, cube).during("a cube")?;
    let at_first = stage.renderer.gpu().allocated_bytes();
    ensure!(at_first < 20 * MIB, "a cube takes {at_first} bytes in all");

    stage.place(&BOULDER, at([0.0, 0.0, -5.0], [1.0; 3]))?;
    expect_pool_for(&mut stage, cube + boulder).during("and a boulder")?;
    stage.place(&ROCK, at([2.0, 0.0, -6.0], [0.7; 3]))?;
    let uploaded = expect_pool_for(&mut stage, cube + boulder + rock).during("and a rock")?;
    ensure!(uploaded <= cube + boulder + rock, "{uploaded} bytes were uploaded, more than there are");
    let at_most = stage.renderer.gpu().allocated_bytes();

    stage.remove(|prop| Arc::ptr_eq(prop, &BOULDER))?;
    let in_the_end = expect_pool_for(&mut stage, cube + rock).during("less the boulder")?;
    ensure!(in_the_end <= uploaded + rock / 2, "{uploaded} uploaded bytes became {in_the_end}");
    let freed = at_most.saturating_sub(stage.renderer.gpu().allocated_bytes());
    ensure!(freed >= boulder / 2, "of the boulder's {boulder} bytes, {freed} were freed");
    Ok(())
}

fn a_new_limit_takes_effect_or_is_refused(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    stage.place(&BOULDER, at([0.0, 0.0, -5.0], [1.0; 3]))?;
    let whole = stage.expect_still(ROUNDING)?.depth;

    let limit = page_bytes(&BOULDER) / 4;
    stage.renderer.render(&stage.camera)?;
    stage.change(|settings| settings.pool_bytes = Some(limit))?;
    let short = stage.expect_still(A_PIXEL)?.report.streaming;
    ensure!(short.is_pool_short && short.pool_bytes <= limit, "a limit of {limit} gave {short:?}");

    for bytes in [100, u64::MAX] {
        let outcome = stage.renderer.set_settings(Settings { pool_bytes: Some(bytes), ..settings() });
        let is_refused = matches!(outcome, Err(Error::PoolTooSmall { .. } | Error::Unsupported(_)));
        ensure!(is_refused && stage.renderer.settings().pool_bytes == Some(limit), "{bytes} bytes gave {outcome:?}");
    }
    stage.renderer.set_settings(settings())?;
    compare::same(&stage.still()?.depth, &whole).during("with the limit raised again")?;

    stage.change(|settings| settings.queue_entries = 4)?;
    ensure!(stage.frame()?.report.overflows > 0, "queues of 4 entries held a boulder");
    compare::same(&stage.still()?.depth, &whole).during("with the queues grown again")
}

/// Cubes fill the pool, and four in five go. No hole that they leave holds the pebble, though all together do.
///
/// At its limit the pool must close the holes. Without one it grows, and is then so empty that it shrinks at once.
fn a_new_mesh_finds_room_among_scattered_roots(rig: &Rig) -> Checked {
    let gpu = rig.gpu()?;
    let pebble = Prop::plain(shapes::ball(6, 0.1));
    let room_for = |prop| -> Checked<u64> {
        let mut stage = Stage::on(&gpu, settings())?;
        stage.place(prop, at([0.0, 0.0, -5.0], [1.0; 3]))?;
        Ok(stage.frame()?.report.streaming.used_bytes)
    };
    let cube_bytes = room_for(&CUBE)?;
    let pebble_bytes = room_for(&pebble)?;
    ensure!(pebble_bytes > 4 * cube_bytes, "a pebble takes {pebble_bytes} bytes, and a cube {cube_bytes}");
    let cubes = 16 * pebble_bytes / cube_bytes;
    for pool_bytes in [Some(cubes * cube_bytes), None] {
        let mut stage = Stage::on(&gpu, Settings { pool_bytes, ..settings() })?;
        let mut unwanted = Vec::new();
        for index in 0..cubes {
            let cube = stage.place_as_new_mesh(&CUBE, at([0.03 * index as f64 - 3.0, -1.2, -6.0], [0.05; 3]))?;
            unwanted.extend(stage.renderer.scene().instance(cube).filter(|_| index % 5 != 0).map(|cube| cube.mesh));
        }
        stage.frame()?;
        unwanted.into_iter().try_for_each(|mesh| stage.renderer.scene_mut().remove_mesh(mesh))?;
        stage.place(&pebble, at([0.0, 0.0, -5.0], [1.0; 3]))?;
        stage.expect_still(ROUNDING).during(format!("a limit of {pool_bytes:?}"))?.expect_covered(0.1)?;
    }
    Ok(())
}

fn loads_go_on_while_meshes_are_added(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    stage.place(&BOULDER, at([0.0, 0.0, -5.0], [1.0; 3]))?;
    let mut most = 0;
    // Pages arrive by the clock, so a fast device may need many frames.
    for _ in 0..1000 {
        stage.place_as_new_mesh(&CUBE, at([0.0, 0.0, 5.0], [1.0; 3]))?;
        stage.renderer.render(&stage.camera)?;
        most = stage.renderer.take_reports().iter().map(|report| report.drawn().triangles).fold(most, u64::max);
        if most > BOULDER.mesh.triangles.len() as u64 / 3 {
            return Ok(());
        }
    }
    Err(super::Stop::Failed(format!("no frame drew more than {most} of the boulder's triangles")))
}

/// Its 64 MiB grow redder from top to bottom, so a strip that is lost or out of place shows.
fn a_large_texture_arrives_in_batches(rig: &Rig) -> Checked {
    const SIDE: u32 = 4096;
    let mut stage = Stage::new(rig, Settings { gbuffer: true, ..settings() })?;
    face_pixels(&mut stage, UVec2::splat(64))?;
    stage.still()?;
    let gpu = stage.renderer.gpu().clone();
    let peak = Arc::new(AtomicU64::new(0));
    let before = gpu.allocated_bytes();
    let watched = gpu.clone();
    let highest = peak.clone();
    stage.renderer.filter_barriers(Arc::new(move |_| {
        highest.fetch_max(watched.allocated_bytes(), Ordering::Relaxed);
        true
    }));

    let color_at = |share: f32| [(255.0 * share).round() as u8, 0, 0, 255];
    let image = RgbaImage::from_fn(SIDE, SIDE, |_, y| Rgba(color_at((y as f32 + 0.5) / SIDE as f32)));
    let base_color_texture = Some(texture(Filter::Nearest));
    let material = Material { base_color: Vec4::ONE, base_color_texture, ..Material::default() };
    stage.place(&Prop::new(shapes::square(1), material, &[image]), spanning([0.0; 2], [64.0; 2], 0.0))?;
    stage.still()?;
    let red_at = |pixel: u32| Encoding::Srgb.decode(color_at(((pixel / 64) as f32 + 0.5) / 64.0)).x as f32;
    let wanted = Pixels { size: UVec2::splat(64), values: (0..64 * 64).map(red_at).collect() };
    compare::within(&stage.renderer.read_base_color()?.map(|color| color.x), &wanted, 0.02)?;

    let peak = peak.load(Ordering::Relaxed);
    let after = gpu.allocated_bytes();
    let with_levels = u64::from(SIDE * SIDE) * 4 * 4 / 3;
    ensure!(after - before < with_levels + 3 * MIB, "{} bytes are kept for {with_levels}", after - before);
    ensure!(peak <= after + 36 * MIB, "staging took {} bytes at once", peak - after);
    Ok(())
}
