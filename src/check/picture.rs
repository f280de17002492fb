//! Whole scenes against the CPU reference, and the choice of detail.

use glam::{DAffine3, DVec3, UVec2};

use super::{
    Checked, Rig,
    compare::{self, A_PIXEL, ROUNDING},
    overdraw::{self, Scale},
    rig::During,
    scenes::Yard,
    shapes::{self, CUBE, Prop, ROCK},
    stage::{Stage, at, orthographic, perspective, settings},
};
use crate::{
    Camera, Projection, Settings,
    bake::BakeSettings,
    model::{Material, Mesh},
    render::{Raster, Show},
    scene::Span,
};

cases!("picture":
    software_matches_the_reference,
    hardware_matches_the_reference,
    both_rasterizers_match_the_reference,
    a_cut_stays_within_its_error,
    mirrored_stretched_and_sheared_instances,
    orthographic_detail_follows_zoom_alone,
    flying_through_a_mesh,
    tiny_and_vast_meshes,
    ten_thousand_kilometres_out,
    an_empty_scene,
);

fn match_the_reference(rig: &Rig, raster: Raster) -> Checked {
    let mut stage = Stage::new(rig, Settings { raster, gbuffer: true, ..settings() })?;
    Yard::new(&mut stage)?;
    let upright = Projection::Perspective { fov: Span::Vertical(0.9), near: None };
    let cameras = [
        ("perspective", stage.camera),
        ("vertical angle", Camera::look_at(DVec3::new(-6.0, 5.0, -9.0), DVec3::ZERO, upright)),
        ("orthographic", orthographic([5.0, 9.0, 14.0], [0.0; 3], 11.0)),
    ];
    for (name, camera) in cameras {
        stage.camera = camera;
        stage.expect_still(ROUNDING).during(name)?.expect_covered(0.3)?;
        let hits = stage.renderer.read_hits()?;
        let pixels = |side| hits.values.iter().flatten().filter(|hit| hit.is_from_hardware == side).count();
        let software = pixels(false);
        let hardware = pixels(true);
        ensure!(
            (software > 0, hardware > 0) == (raster != Raster::Hardware, raster != Raster::Software),
            "{name}: software drew {software} pixels and hardware {hardware}"
        );
    }
    Ok(())
}

fn software_matches_the_reference(rig: &Rig) -> Checked {
    match_the_reference(rig, Raster::Software)
}

fn hardware_matches_the_reference(rig: &Rig) -> Checked {
    match_the_reference(rig, Raster::Hardware)
}

fn both_rasterizers_match_the_reference(rig: &Rig) -> Checked {
    match_the_reference(rig, Raster::Auto)
}

fn a_cut_stays_within_its_error(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 1.0, ..settings() })?;
    let rock = Prop::baked_with(shapes::ball(100, 0.12), Material::default(), &[], &BakeSettings::default());
    stage.place(&rock, DAffine3::IDENTITY)?;
    let mut counts = vec![rock.mesh.triangles.len() as u64 / 2];
    for distance in [2.0, 6.0, 20.0, 80.0] {
        stage.camera = perspective([0.3 * distance, 0.2 * distance, distance], [0.0; 3]);
        counts.push(stage.expect_still(A_PIXEL).during(format!("from {distance}"))?.report.drawn().triangles);
    }
    ensure!(counts.is_sorted_by(|near, far| near > far), "the triangles do not fall with distance: {counts:?}");
    Ok(())
}

/// The reference transforms each vertex beforehand, and knows nothing of bounds, cones or errors.
fn mirrored_stretched_and_sheared_instances(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    let scale = |x, y, z| DAffine3::from_scale(DVec3::new(x, y, z));
    let turn = DAffine3::from_axis_angle(DVec3::ONE.normalize(), 0.8);
    let transforms = [
        ("mirrored", scale(-1.0, 1.0, 1.0), 4.0),
        ("mirrored twice", scale(-1.0, -1.0, 1.0), 4.0),
        ("a blade", scale(100.0, 1.0, 0.01), 8.0),
        ("a thousand times", scale(1e3, 1e3, 1e3), 4e3),
        ("sheared", scale(3.0, 0.5, 1.0) * turn * scale(0.4, 1.5, -1.0), 6.0),
        ("flattened", scale(1.0, 1.0, 0.0), 4.0),
    ];
    for (name, transform, distance) in transforms {
        stage.clear()?;
        stage.place(&ROCK, transform)?;
        stage.place(&CUBE, transform * at([1.2, 0.5, 0.0], [0.3; 3]) * turn)?;
        stage.place(&ROCK, at([0.0, 0.0, distance / 2.0], [0.0; 3]))?;
        stage.camera = perspective(DVec3::new(0.03, 0.2, 1.0) * distance, [0.0; 3]);
        for (error_pixels, reach) in [(0.0, ROUNDING), (1.0, A_PIXEL)] {
            stage.change(|settings| settings.error_pixels = error_pixels)?;
            stage.expect_still(reach).during(format!("{name}, error {error_pixels}"))?.expect_covered(0.05)?;
        }
    }
    Ok(())
}

fn orthographic_detail_follows_zoom_alone(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 1.0, ..settings() })?;
    stage.place(&ROCK, DAffine3::IDENTITY)?;
    let mut triangles = |distance: f64, width: f64| -> Checked<u64> {
        stage.camera = orthographic([0.0, 0.0, distance], [0.0; 3], width);
        Ok(stage.expect_still(A_PIXEL)?.report.drawn().triangles)
    };
    let [near, far, wide] = [triangles(3.0, 4.0)?, triangles(300.0, 4.0)?, triangles(3.0, 32.0)?];
    ensure!(near == far && wide < near / 2, "{near} triangles from near, {far} from far, {wide} zoomed out");
    Ok(())
}

/// From inside a sphere every ray meets it once, so every pixel must be written exactly once.
fn flying_through_a_mesh(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 0.5, ..overdraw::settings() })?;
    let scale = Scale::read(&mut stage)?;
    stage.place(&Prop::plain(shapes::inside_out(shapes::ball(64, 0.0))), DAffine3::IDENTITY)?;
    for step in 0..12 {
        let along = f64::from(step) / 11.0 * 1.5 - 0.75;
        stage.camera = perspective([along, 0.1, 0.2 * along], [(3.0 * along).cos(), along, (3.0 * along).sin()]);
        stage.expect_still(A_PIXEL).during(format!("step {step}"))?.expect_covered(1.0)?;
        scale.expect(&mut stage, |writes| writes == 1).during(format!("step {step}"))?;
    }
    Ok(())
}

fn tiny_and_vast_meshes(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 1.0, ..settings() })?;
    let mut draw = |scale: f32| {
        let mut mesh = ROCK.mesh.clone();
        mesh.positions.iter_mut().for_each(|position| *position *= scale);
        stage.clear()?;
        stage.place(&Prop::plain(mesh), DAffine3::IDENTITY)?;
        let eye = DVec3::new(1.0, 1.0, 3.5) * f64::from(scale);
        stage.camera = Camera::look_at(eye, DVec3::ZERO, Projection::default());
        let frame = stage.expect_still(A_PIXEL).during(format!("at {scale}"))?;
        Checked::Ok((frame.depth.map(|depth| depth / scale), frame.report.drawn().triangles))
    };
    let (depth, triangles) = draw(1.0)?;
    for scale in [0.001, 1e6] {
        let (_, drawn) = draw(scale)?;
        ensure!(drawn.abs_diff(triangles) <= triangles / 4, "{drawn} triangles at {scale}, and {triangles} at 1");
        // The nearest power of two rounds no position, so there nothing at all may change.
        let exact = scale.log2().round().exp2();
        compare::same(&draw(exact)?.0, &depth).during(format!("at {exact}"))?;
    }
    Ok(())
}

/// A float has steps of a metre there.
fn ten_thousand_kilometres_out(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    let origin = DVec3::new(1e7 + 0.123, -6e6 - 0.456, 1e7 + 0.789);
    let yard = Yard::around(&mut stage, origin)?;
    let surveyed = Mesh { origin: origin + DVec3::new(-3.0, 2.5, 0.0), ..shapes::ball(8, 0.0) };
    stage.place(&Prop::plain(surveyed), DAffine3::IDENTITY)?;
    for time in [0.0, 0.001, 1.0] {
        yard.arrange(&mut stage, time)?;
        stage.expect_still(ROUNDING).during(format!("at time {time}"))?.expect_both_rasterizers()?;
    }
    Ok(())
}

fn an_empty_scene(rig: &Rig) -> Checked {
    let size = UVec2::new(33, 17);
    let mut stage = Stage::new(rig, Settings { size, show: Some(Show::Shaded), shadows: true, ..settings() })?;
    stage.expect_still(ROUNDING).during("at first")?;
    stage.place(&CUBE, at([0.0, 0.0, -5.0], [1.0; 3]))?;
    stage.expect_still(ROUNDING)?.expect_covered(0.1)?;
    stage.clear()?;
    stage.expect_still(ROUNDING).during("emptied")?;
    let color = stage.renderer.read_color()?;
    compare::all(&color, |sky| (!(sky.is_finite() && sky.z > 0.0)).then(|| format!("has a sky of {sky}")))
}
