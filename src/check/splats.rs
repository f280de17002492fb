//! Splats are drawn by chance, but by the same chance whatever is culled and whichever rasterizer is asked for.

use std::sync::{Arc, LazyLock};

use glam::{DAffine3, DMat3, DVec3, Vec3};

use super::{
    Checked, Rig, compare,
    film::{Film, total},
    rig::During,
    shapes::{self, Prop, SQUARE},
    stage::{Frame, Stage, at, orthographic, perspective, settings, unculled},
};
use crate::{
    Camera, Projection, Settings,
    bake::BakeSettings,
    render::{FrameReport, Raster},
};

cases!("splats":
    every_way_draws_the_same,
    a_wall_hides_only_what_is_behind_it,
    tiny_clusters_share_workgroups,
    the_near_plane_makes_none_larger,
    none_reaches_in_from_beside_the_frustum,
);

/// Leaves that lie any way in a ball of radius 1. About half of the rays through its middle pass.
pub(super) static CLOUD: LazyLock<Arc<Prop>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    let in_cube = std::iter::repeat_with(|| Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0)));
    let points: Vec<_> = in_cube.filter(|point| point.length() < 1.0).take(2 * 4000).collect();
    let leaves = points.chunks(2).map(|pair| {
        let (along, across) = pair[1].normalize().any_orthonormal_pair();
        [along, across, -along].map(|corner| pair[0] + 0.03 * corner)
    });
    Prop::baked_with(shapes::soup(leaves), shapes::two_sided(), &[], &BakeSettings::default())
});

/// An error that lets even the eye's own neighbourhood be the coarsest level.
const ANY_ERROR: f32 = 1e9;

fn large(report: &FrameReport) -> u64 {
    report.first.large_triangles + report.second.large_triangles
}

fn covered(frame: &Frame) -> f64 {
    frame.depth.values.iter().filter(|&&depth| depth > 0.0).count() as f64
}

/// A still of splats alone, whose depth is the same under each rasterizer, with culling and without.
fn expect_one_picture(stage: &mut Stage) -> Checked<Frame> {
    let base = stage.renderer.settings().clone();
    let plain = stage.under(unculled(&base), Stage::still)?;
    plain.expect_covered(0.01)?;
    for raster in [Raster::Hardware, Raster::Software] {
        let frame = stage.under(Settings { raster, ..base.clone() }, Stage::still)?;
        // Asked for hardware, every triangle would go there.
        let triangles = frame.report.hardware().triangles;
        ensure!(triangles == 0, "{triangles} of what was drawn are no splats");
        compare::same(&frame.depth, &plain.depth).during(format!("{raster:?}"))?;
    }
    Ok(plain)
}

/// Where the splats are many, they also cover as many pixels as the leaves do.
fn every_way_draws_the_same(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, settings())?;
    let cloud = stage.place(&CLOUD, DAffine3::IDENTITY)?;
    let upright = DAffine3::IDENTITY;
    let sheared = DAffine3::from_mat3(DMat3::from_cols(DVec3::NEG_X, DVec3::new(0.5, 0.8, 0.1), DVec3::Z * 0.7));
    let shots: [(&str, Camera, DAffine3, f32, bool); 5] = [
        ("small", perspective([1.0, 2.0, 7.0], [0.0; 3]), upright, 2.6, false),
        ("large", perspective([0.5, 0.5, 2.5], [0.5, 0.0, 0.0]), upright, 25.0, true),
        ("mirrored and sheared", perspective([1.0, 1.0, 4.0], [0.0; 3]), sheared, 12.0, true),
        ("small, orthographic", orthographic([1.0, 2.0, 5.0], [0.0; 3], 7.0), upright, 2.6, false),
        ("large, orthographic", orthographic([1.0, 2.0, 5.0], [0.0; 3], 1.5), sheared, 18.0, true),
    ];
    for (name, camera, transform, error_pixels, is_large) in shots {
        stage.camera = camera;
        stage.shift(cloud, transform)?;
        let leaves = covered(&stage.still()?);
        let frame = stage.under(Settings { error_pixels, ..settings() }, expect_one_picture).during(name)?;
        let queued = large(&frame.report);
        let share = covered(&frame) / leaves;
        rig.note(format!("{name}: splats cover {share:.2} times as many pixels as the leaves"));
        ensure!((queued > 0) == is_large, "{name}: {queued} splats went to the tiles");
        ensure!((0.85..1.15).contains(&share), "{name}: splats cover {share:.2} times the leaves' {leaves} pixels");
    }
    stage.change(|settings| settings.error_pixels = ANY_ERROR)?;
    stage.camera = perspective([0.1, 0.2, 0.3], [0.0; 3]);
    expect_one_picture(&mut stage).map(drop).during("with the eye inside")
}

/// The wall cuts through one cloud and hides another, while the camera slides past.
fn a_wall_hides_only_what_is_behind_it(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 12.0, ..settings() })?;
    stage.place(&SQUARE, at([-2.0, 0.0, -4.0], [2.0; 3]))?;
    for (place, radius) in [([0.0, 0.0, -4.0], 1.0), ([-3.6, 0.0, -8.0], 0.3), ([1.0, 1.0, -12.0], 1.0)] {
        stage.place(&CLOUD, at(place, [radius; 3]))?;
    }
    let film = Film::new(&mut stage, 3, |stage, frame| {
        stage.camera.eye.x = 0.2 * frame as f64;
        Ok(())
    })?;
    film.replay_each_occlusion(&mut stage)?;
    let culled = film.replay(&mut stage, |_| ())?;
    let [drawn, all] = [&culled, &film.unculled].map(|frames| total(frames, |report| report.drawn().clusters));
    ensure!(drawn < all, "{drawn} of {all} clusters were drawn");
    ensure!(total(&culled, large) > 0, "no splat went to the tiles");
    Ok(())
}

/// Instances out of sight turn the packing on, which must change no pixel.
fn tiny_clusters_share_workgroups(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: ANY_ERROR, queue_entries: 1 << 16, ..settings() })?;
    // No multiple of the clusters in a workgroup. The first few are near, and so large.
    for index in 0..101 {
        let place = [f64::from(index % 11) * 2.0 - 6.0, f64::from(index % 7) * 2.0 - 4.0, -8.0 - f64::from(index)];
        stage.place(&CLOUD, at(place, [1.0; 3]))?;
    }
    let unpacked = stage.still()?;
    (0..9000).try_for_each(|_| stage.place(&CLOUD, at([0.0, 0.0, 9.0], [1.0; 3])).map(drop))?;
    let packed = expect_one_picture(&mut stage)?;
    let drawn = unpacked.report.drawn();
    ensure!(drawn.triangles <= 16 * drawn.clusters && large(&unpacked.report) > 0, "{drawn:?} are not all tiny");
    // These are two pipelines, which need not round alike.
    compare::nearly_same(&packed.depth, &unpacked.depth, 1e-5)
}

/// A section through foliage cuts very many splats, each of a few pixels.
fn the_near_plane_makes_none_larger(rig: &Rig) -> Checked {
    let mut stage = Stage::new(rig, Settings { error_pixels: 2.6, ..settings() })?;
    stage.place(&CLOUD, DAffine3::IDENTITY)?;
    stage.camera = orthographic([0.0; 3], [1.0, 2.0, 5.0], 7.0);
    let queued = large(&expect_one_picture(&mut stage)?.report);
    ensure!(queued == 0, "{queued} splats went to the tiles");
    Ok(())
}

/// A near splat's ellipse is wider than its ball on the side towards the middle of the picture. The cloud leaves the
/// frustum with a face of its box along that side, so that culling drops it as early as it can.
fn none_reaches_in_from_beside_the_frustum(rig: &Rig) -> Checked {
    const HALF_ANGLE: f64 = 1.1;
    let mut stage = Stage::new(rig, Settings { error_pixels: ANY_ERROR, ..settings() })?;
    stage.camera.projection = Projection::horizontal_fov((2.0 * HALF_ANGLE).to_degrees());
    let cloud = stage.place(&CLOUD, DAffine3::IDENTITY)?;
    let film = Film::new(&mut stage, 24, move |stage, frame| {
        stage.shift(cloud, DAffine3::from_rotation_y(-HALF_ANGLE) * at([0.2 * frame as f64, 0.0, -8.0], [1.0; 3]))
    })?;
    let frames = film.replay(&mut stage, |_| ())?;
    let [first, last] = [&frames[0], &frames[23]].map(|frame| frame.report.drawn().clusters);
    ensure!(
        covered(&frames[0]) > 0.0 && first > 0 && last == 0,
        "it drew {first} clusters at first, and {last} at last"
    );
    Ok(())
}
