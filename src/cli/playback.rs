//! The options that pose a scene, and playing on from there.

use vkgrit::{Error, Result, Scene, scene::Bounds};

#[derive(clap::Args, Clone, Default)]
pub struct PoseArgs {
    /// The animation to play, by its name or number; `vkgrit info` lists them [default: each file's first]
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// Seconds into the animation [default: 0; without --animation, the default pose]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time: Option<f64>,
}

/// An animation of a scene, and a moment in it.
#[derive(Clone, PartialEq)]
pub struct Playback {
    /// None for each file's first.
    pub animation: Option<String>,
    pub seconds: f64,
    pub duration: f64,
}

impl PoseArgs {
    /// None for the default pose. A scene that `is_meant_to_play` does so unasked.
    pub fn playback(&self, scene: &Scene, is_meant_to_play: bool) -> Result<Option<Playback>> {
        let has_time = self.time.is_some() && !scene.animations().is_empty();
        let is_asked = self.animation.is_some() || has_time || is_meant_to_play;
        let start = || Ok(Playback::new(scene, self.animation.clone())?.at(self.time.unwrap_or(0.0)));
        is_asked.then(start).transpose()
    }
}

impl Playback {
    pub fn new(scene: &Scene, animation: Option<String>) -> Result<Self> {
        Ok(Self { duration: scene.duration(animation.as_deref())?, animation, seconds: 0.0 })
    }

    /// Past the end, the last pose holds.
    pub fn at(&self, seconds: f64) -> Self {
        Self { seconds: seconds.min(self.duration), ..self.clone() }
    }

    /// Once it has played for so much longer. Past the end, it starts again.
    pub fn after(&self, seconds: f64) -> Self {
        let later = self.seconds + seconds;
        // Keys are floats, and a frame that falls on the last one shows it.
        let is_over = later as f32 > self.duration as f32 && self.duration > 0.0;
        self.at(if is_over { later % self.duration } else { later })
    }

    pub fn pose(&self, scene: &mut Scene) -> Result<()> {
        let posed = scene.animate(self.animation.as_deref(), self.seconds);
        posed.map_err(|cause| Error::Invalid(format!("at {}, {cause}", self.as_options())))
    }

    /// A box round the scene in poses from all through the animation. The scene is left in this one.
    pub fn sweep(&self, scene: &mut Scene) -> Result<Bounds> {
        const STEPS: u32 = 32;
        let moments = (0..=STEPS).map(|step| self.at(self.duration * f64::from(step) / f64::from(STEPS)));
        let mut swept = scene.main_bounds();
        for moment in moments.chain([self.clone()]) {
            moment.pose(scene)?;
            swept = swept.union(scene.main_bounds());
        }
        Ok(swept)
    }

    /// The options of the command line that give this pose.
    pub fn as_options(&self) -> String {
        let is_plain = |name: &str| name.chars().all(char::is_alphanumeric);
        let quoted =
            |name: &str| if is_plain(name) { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) };
        let animation = self.animation.as_deref().map(|name| format!("--animation {} ", quoted(name)));
        format!("{}--time {}", animation.unwrap_or_default(), self.seconds as f32)
    }
}

pub fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..1e9).contains(seconds))
        .ok_or("expected seconds, from 0 to a billion".into())
}
