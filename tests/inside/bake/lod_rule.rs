//! The device draws the cut that the LOD rule of docs/derivations.md picks, worked out here with angles and in doubles.

use vkgrit::{
    Camera, Gpu, GpuOptions, Projection, Renderer, Scene, Settings,
    glam::{DVec3, UVec2},
    render::{Culling, Occlusion, Raster, Traversal},
    scene::Span,
};

use super::{
    dag::{Dag, Lod, SHARE_OUTSIDE_CORE, assert_closed},
    shapes::*,
};

/// The picture is square, and 90 degrees wide.
const SIZE: u32 = 256;
const FOCAL_LENGTH: f64 = SIZE as f64 / 2.0;
const NEAR: f64 = 1e-3;

fn pixels(dag: &Dag, lod: Lod, eye: DVec3, forward: DVec3) -> f64 {
    let to_center = dag.to_source(lod.sphere.truncate()) - eye;
    let within = |radius: f32| {
        let radius = f64::from(radius) * dag.mesh.scale;
        let angle = to_center.angle_between(forward) + (radius / to_center.length()).asin();
        // Inside the sphere the angle is NaN, which this drops.
        let cosine = angle.min(2f64.sqrt().atan()).cos();
        f64::from(lod.error) * dag.mesh.scale * FOCAL_LENGTH / ((to_center.dot(forward) - radius).max(NEAR) * cosine)
    };
    let in_sphere = within(lod.sphere.w);
    lod.core.map_or(in_sphere, |core| within(core).max(f64::from(SHARE_OUTSIDE_CORE) * in_sphere))
}

#[test]
fn every_traversal_draws_the_closed_cut_that_the_rule_picks_and_cores_make_it_smaller() {
    let asset = baked(without_uvs(ball(150, 0.2)));
    let dag = Dag::checked(&asset.meshes[0]);
    let gpu = Gpu::new(&GpuOptions::default()).unwrap();
    let uncut = Settings {
        size: UVec2::splat(SIZE),
        raster: Raster::Hardware,
        occlusion: Occlusion::Off,
        culling: Culling::NONE,
        ..Settings::default()
    };
    let mut renderer = Renderer::new(&gpu, Scene::of(&asset).unwrap(), uncut.clone()).unwrap();

    let mut random = fastrand::Rng::with_seed(1);
    let (mut with_cores, mut without_cores) = (0, 0);
    for traversal in [Traversal::Flat, Traversal::Levels, Traversal::Persistent] {
        for error_pixels in [0.25, 0.5, 1.0, 2.0, 8.0] {
            let mut vector = || DVec3::from([(); 3].map(|()| 2.0 * random.f64() - 1.0));
            let (eye, target) = (2.0 * vector(), 0.3 * vector());
            let is_too_coarse = |lod| pixels(&dag, lod, eye, (target - eye).normalize()) > f64::from(error_pixels);
            let cuts =
                [dag.cut(|_, lod| is_too_coarse(lod)), dag.cut(|_, lod| is_too_coarse(Lod { core: None, ..lod }))];
            assert_closed(&cuts[0]);
            let [wanted, coreless] = cuts.map(|cut| cut.iter().map(|it| it.triangles.len() as u64).sum::<u64>());
            (with_cores, without_cores) = (with_cores + wanted, without_cores + coreless);

            let lens = Projection::Perspective { fov: Span::Vertical(90f64.to_radians()), near: Some(NEAR) };
            let camera = Camera::look_at(eye, target, lens);
            renderer.set_settings(Settings { traversal, error_pixels, ..uncut.clone() }).unwrap();
            renderer.settle(&camera).unwrap();
            let drawn = renderer.render_still(&camera, 1).unwrap().hardware().triangles;
            assert_eq!(drawn, wanted, "{traversal:?} from {eye} at {error_pixels}");
        }
    }
    assert!(with_cores < without_cores, "{with_cores} against {without_cores}");
}
