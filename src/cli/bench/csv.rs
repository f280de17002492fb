//! A row for each timed frame.

use super::{
    player::Frame,
    summarize::{milliseconds, pass_ms, pass_names},
};

type Column = (&'static str, fn(&Frame) -> f64);

const COLUMNS: [Column; 14] = [
    ("cut", |frame| frame.is_cut.into()),
    ("triangles_drawn", |frame| frame.report.drawn().triangles as f64),
    ("clusters_drawn", |frame| frame.report.drawn().clusters as f64),
    ("first_software_triangles", |frame| frame.report.first.software.triangles as f64),
    ("first_hardware_triangles", |frame| frame.report.first.hardware.triangles as f64),
    ("second_software_triangles", |frame| frame.report.second.software.triangles as f64),
    ("second_hardware_triangles", |frame| frame.report.second.hardware.triangles as f64),
    ("overflows", |frame| frame.report.overflows.into()),
    ("settled", |frame| frame.report.streaming.is_settled.into()),
    ("uploaded_bytes", |frame| frame.report.streaming.uploaded_bytes as f64),
    ("evictions", |frame| frame.report.streaming.evictions as f64),
    ("cpu_record_and_submit_ms", |frame| milliseconds(frame.report.cpu_time)),
    ("cpu_move_instances_ms", |frame| milliseconds(frame.move_time)),
    ("frame_interval_ms", |frame| milliseconds(frame.interval)),
];

/// Runs by label. A label is an axis and a value that parsed, so it needs no quotes.
#[derive(Default)]
pub struct Rows(Vec<(String, Vec<Frame>)>);

impl Rows {
    pub fn add(&mut self, label: &str, frames: Vec<Frame>) {
        self.0.push((label.into(), frames));
    }

    pub fn text(&self) -> String {
        let passes = pass_names(self.0.iter().flat_map(|(_, frames)| frames));
        let names = COLUMNS.iter().map(|(name, _)| name.to_string());
        let names: Vec<_> = names.chain(passes.iter().map(|pass| format!("gpu_{pass}_ms"))).collect();
        let mut text = format!("run,frame,{}\n", names.join(","));
        for (label, frames) in &self.0 {
            for (number, frame) in frames.iter().enumerate() {
                let values = COLUMNS.iter().map(|(_, value)| Some(value(frame)));
                let values = values.chain(passes.iter().map(|pass| pass_ms(&frame.report, pass)));
                let cell = |value: f64| ((value * 1e6).round() / 1e6).to_string();
                let cells: Vec<_> = values.map(|value| value.map(cell).unwrap_or_default()).collect();
                text += &format!("{label},{number},{}\n", cells.join(","));
            }
        }
        text
    }
}
