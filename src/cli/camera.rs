//! The options that place the camera.

use clap::{ArgMatches, error::ErrorKind};
use vkgrit::{Camera, Projection, Scene, glam::DVec3, scene::Span};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Camera (default: the file's first, else one that frames the scene)")]
pub struct CameraArgs {
    /// Where the camera stands; Y is up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = vector)]
    target: Option<DVec3>,
    /// The horizontal field of view [default: 60]
    #[arg(long, value_name = "DEG", value_parser = |text: &str| number_below(text, 180.0))]
    fov: Option<f64>,
    /// An orthographic view this wide
    #[arg(long, value_name = "WIDTH", conflicts_with = "fov", value_parser = |text: &str| number_below(text, 1e30))]
    ortho: Option<f64>,
}

impl CameraArgs {
    /// Ends the program as wrongly used if the scene puts the eye at the target.
    pub fn camera(&self, scene: &Scene, aspect: f64) -> Camera {
        let asked = self
            .fov
            .map(Projection::horizontal_fov)
            .or(self.ortho.map(|width| Projection::Orthographic(Span::Horizontal(width))));
        let default = match scene.cameras.first() {
            Some(&camera) => Camera { projection: asked.unwrap_or(camera.projection), ..camera },
            None => Camera::framing(scene.main_bounds(), asked.unwrap_or_default(), aspect),
        };
        let (eye, target, projection) = match (self.eye, self.target) {
            (None, None) => return default,
            (None, Some(target)) => (default.eye, target, default.projection),
            (Some(eye), target) => (eye, target.unwrap_or(scene.main_bounds().center()), asked.unwrap_or_default()),
        };
        check_apart(eye, target).unwrap_or_else(|error| crate::refuse_usage(&error));
        Camera::look_at(eye, target, projection)
    }
}

/// Checks what can be told without the scene, for any command.
pub fn check_options(options: &ArgMatches) -> Result<(), clap::Error> {
    match ["eye", "target"].map(|name| options.try_get_one::<DVec3>(name)) {
        [Ok(Some(&eye)), Ok(Some(&target))] => check_apart(eye, target),
        _ => Ok(()),
    }
}

fn check_apart(eye: DVec3, target: DVec3) -> Result<(), clap::Error> {
    if (target - eye).try_normalize().is_some() {
        return Ok(());
    }
    let cause = format!("the eye and its target are both at {eye}; give an --eye and a --target that differ\n");
    Err(clap::Error::raw(ErrorKind::ValueValidation, cause))
}

pub fn vector(text: &str) -> Result<DVec3, String> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|value: &f64| value.abs() < 1e30)).collect();
    numbers
        .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok())
        .map(DVec3::from)
        .ok_or("expected three numbers, such as 0,1.5,-4".into())
}

fn number_below(text: &str, limit: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value| (1e-6..limit).contains(value))
        .ok_or(format!("expected a number above 0 and below {limit}"))
}
