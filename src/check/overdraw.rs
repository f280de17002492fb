//! Counts the surfaces along each pixel's ray, by way of [`Show::Overdraw`]. A crack or a doubled surface changes
//! that count even where the depth stays right.

use glam::{UVec2, Vec4};

use super::{
    Checked, compare,
    shapes::SQUARE,
    stage::{self, Stage, at, orthographic},
};
use crate::{
    Settings,
    render::{Occlusion, Raster, Show},
};

/// The view tells this many writes apart.
const MOST: u32 = 8;

/// Neither occlusion nor the hardware's depth test may spare a write.
pub fn settings() -> Settings {
    Settings { show: Some(Show::Overdraw), raster: Raster::Software, occlusion: Occlusion::Off, ..stage::settings() }
}

/// The colour for each number of writes.
pub struct Scale(Vec<Vec4>);

impl Scale {
    /// Reads it off a staircase of squares, on a stage that is empty and is left so.
    pub fn read(stage: &mut Stage) -> Checked<Self> {
        let colors = stage.under(Settings { size: UVec2::new(MOST + 1, 1), ..settings() }, |stage| {
            stage.camera = orthographic([4.5, 0.0, 1.0], [4.5, 0.0, 0.0], f64::from(MOST + 1));
            for layer in (1..=MOST).map(f64::from) {
                stage.place(&SQUARE, at([layer + 10.0, 0.0, -layer], [10.0, 1.0, 1.0]))?;
            }
            stage.still()?;
            stage.clear()?;
            Ok(stage.renderer.read_color()?.values)
        })?;
        let are_distinct = colors.iter().enumerate().all(|(index, color)| !colors[..index].contains(color));
        ensure!(are_distinct, "0 to {MOST} layers show as {colors:?}");
        Ok(Self(colors))
    }

    /// Of the last frame.
    pub fn expect(&self, stage: &mut Stage, is_right: impl Fn(usize) -> bool) -> Checked {
        compare::all(&stage.renderer.read_color()?, |color| match self.0.iter().position(|&known| known == color) {
            Some(writes) => (!is_right(writes)).then(|| format!("was written {writes} times")),
            None => Some(format!("shows {color}, which stands for no count")),
        })
    }
}
