//! Camera paths.

use vkgrit::{
    Camera, Projection,
    scene::{Bounds, CameraPath, Motion, PathFrame},
};

use super::*;

const MOTIONS: [Motion; 4] = [Motion::Still, Motion::Orbit, Motion::FlyThrough, Motion::Cuts];

fn looking(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::look_at(eye.into(), target.into(), Projection::default())
}

fn cameras(motion: Motion, start: Camera, scene: Bounds) -> Vec<Camera> {
    CameraPath::new(motion, start, scene).frames().iter().map(|frame| frame.camera).collect()
}

#[test]
fn any_path_starts_at_its_camera_and_is_smooth_between_cuts() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let scale = 10f64.powi(random.i32(-3..6));
        // Zeros make flat boxes, eyes on faces, and views along an axis.
        let mut vector = || DVec3::from([(); 3].map(|()| f64::from(random.u8(..4).min(1)) * random.f64() * scale));
        let scene = Bounds { min: DVec3::ZERO, max: vector() + DVec3::X * scale };
        let start = Camera::look_at(vector() * 2.0 - vector(), vector(), Projection::default());
        let reach = scene.size() + start.eye.distance(scene.center());
        for motion in MOTIONS {
            let path = CameraPath::new(motion, start, scene);
            assert_eq!(path.frame(0).camera, start);
            CameraPath::recorded(path.frames().into()).expect("every camera can be used");
            for number in 0..path.frames().len() {
                let (before, PathFrame { camera, is_cut }) = (path.frame(number).camera, path.frame(number + 1));
                let (moved, turned) = (before.eye.distance(camera.eye), before.rotation.angle_between(camera.rotation));
                assert!(
                    if is_cut { turned > 1.0 } else { moved < reach / 50.0 && turned < 0.01 },
                    "{motion:?} {start:?}"
                );
                assert!(motion != Motion::Orbit || turned > 0.0);
                assert!(motion != Motion::FlyThrough || moved > 0.0, "{start:?} {scene:?}");
            }
        }
    }
}

#[test]
fn paths_suit_the_kind_of_scene() {
    let is_in = |scene: Bounds, camera: &Camera| camera.eye.clamp(scene.min, scene.max) == camera.eye;
    let cube = Bounds { min: DVec3::splat(-1.0), max: DVec3::ONE };
    let outside = looking([0.0, 2.0, 5.0], [0.0; 3]);
    for camera in cameras(Motion::Orbit, outside, cube) {
        assert!((camera.eye + camera.forward() * outside.eye.length()).length() < 1e-6);
    }
    assert!(cameras(Motion::FlyThrough, outside, cube).iter().any(|camera| is_in(cube, camera)));

    let room = Bounds { min: DVec3::ZERO, max: DVec3::new(30.0, 10.0, 4.0) };
    for motion in MOTIONS {
        let path = cameras(motion, looking([2.0, 1.7, 2.0], [20.0, 1.0, 2.0]), room);
        assert!(path.iter().all(|camera| is_in(room, camera) && (camera.eye.y - 1.7).abs() < 1e-9), "{motion:?}");
    }

    // The pace suits the eye's height, however far the plain goes.
    let plain = Bounds { min: DVec3::ZERO, max: DVec3::new(1e4, 3.0, 1e4) };
    for target_height in [0.0, 2.0] {
        let flight = cameras(Motion::FlyThrough, looking([9.0, 2.0, 9.0], [15.0, target_height, 15.0]), plain);
        assert!((0.01..0.5).contains(&flight[0].eye.distance(flight[1].eye)));
    }

    let hills = Bounds { min: DVec3::ZERO, max: DVec3::new(100.0, 20.0, 100.0) };
    let aloft = looking([5.0, 15.0, 5.0], [50.0, 0.0, 50.0]);
    for motion in [Motion::Orbit, Motion::FlyThrough, Motion::Cuts] {
        let path = cameras(motion, aloft, hills);
        assert!(path.iter().any(|camera| camera.eye.x > hills.center().x), "{motion:?}");
        assert!(
            path.iter().all(|camera| camera.eye.distance(aloft.eye) < 35.0 || camera.eye.y > 20.0 - 1e-9),
            "{motion:?}"
        );
    }
}

#[test]
fn a_file_gives_back_its_cameras_and_cuts() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("path.json");
    let far_out = looking([1e7 + 0.001, 2.0, 3.0], [1e7, 0.0, 0.0]);
    let path = CameraPath::new(Motion::Cuts, far_out, Bounds { min: far_out.eye - 9.0, max: far_out.eye - 1.0 });
    path.save(&file).unwrap();
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let loaded = CameraPath::load(&file).unwrap();
    assert_eq!(loaded.frames().len(), path.frames().len());
    for (saved, loaded) in path.frames().iter().zip(loaded.frames()) {
        assert_eq!(saved.is_cut, loaded.is_cut);
        assert!(saved.camera.eye.abs_diff_eq(loaded.camera.eye, 1e-8));
        assert!(saved.camera.rotation.abs_diff_eq(loaded.camera.rotation, 1e-15));
    }

    let unturned = r#"{"eye": [0, 0, 0], "rotation": [0, 0, 0, 0], "projection": {"orthographic": {"vertical": 1}}}"#;
    let bad = [
        (text.replace("\"version\": 1", "\"version\": 2"), "version 2"),
        (text[..300].to_owned(), "not a camera path"),
        (r#"{"version": 1, "frames": []}"#.into(), "needs a frame"),
        (format!(r#"{{"version": 1, "frames": [{unturned}]}}"#), "frame 0"),
    ];
    for (text, cause) in bad {
        fs::write(&file, text).unwrap();
        let error = CameraPath::load(&file).unwrap_err().to_string();
        assert!(error.contains("path.json") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_recording_starts_again_with_a_cut_unless_it_ends_where_it_began() {
    let at = |x: f64| PathFrame { camera: looking([x, 0.0, 1.0], [0.0; 3]), is_cut: false };
    assert!(CameraPath::recorded(vec![at(0.0), at(1.0)]).unwrap().frame(2).is_cut);
    assert!(!CameraPath::recorded(vec![at(0.0), at(1.0), at(0.0)]).unwrap().frame(3).is_cut);
}
