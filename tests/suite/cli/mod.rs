//! The `vkgrit` binary, run as a user runs it.

mod animation;
mod bake;
mod cameras;
mod devices;
mod files;
mod grit;
#[cfg(unix)]
mod interrupt;
mod looks;
mod outputs;
mod render;
mod sequences;
#[cfg(unix)]
mod terminal;

use std::{
    fmt::Write,
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

/// A working folder with its own bake cache, and two models in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("square.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n");
        folder.write("hills.obj", hills());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// A portable float map's values, from the top row down.
    fn pfm(&self, name: &str, header: &str, row: usize) -> Vec<f32> {
        let bytes = self.read(name);
        let data = bytes.strip_prefix(format!("{header}\n-1.0\n").as_bytes()).expect("the header is as asked");
        data.chunks(4 * row).rev().flat_map(|row| row.as_chunks().0).map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vkgrit"));
        command.args(words.split_whitespace()).current_dir(&self.0).env("VKGRIT_CACHE", self.path("cache"));
        command
    }

    fn run(&self, words: &str) -> String {
        succeeds(&mut self.command(words))
    }

    fn run_json(&self, words: &str) -> Value {
        serde_json::from_str(&self.run(words)).unwrap()
    }

    fn refuses(&self, words: &str, status: i32, part: &str) {
        fails(&mut self.command(words), status, part);
    }
}

/// Returns standard output.
fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{command:?} ended with {status}: {stdout}{stderr}");
    stdout
}

/// With this status and one line that holds `part`. Only a usage error may go on with hints.
fn fails(command: &mut Command, status: i32, part: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{command:?}: {said}");
    let is_one_line = said.starts_with("vkgrit: ") && said.lines().count() == 1;
    assert!(said.contains(part) && (is_one_line || status == 2), "{command:?}: {said}");
}

const HILLS_SIDE: u32 = 64;

/// A sheet from 0 to 8 in X and Z, with ridges that hide each other.
fn hills() -> String {
    let (mut text, row) = (String::new(), HILLS_SIDE + 1);
    for (x, z) in (0..row * row).map(|index| (f64::from(index % row) / 8.0, f64::from(index / row) / 8.0)) {
        writeln!(text, "v {x} {} {z}", 0.6 * (2.0 * z).sin() * (1.0 + 0.3 * (3.0 * x).cos())).unwrap();
    }
    for at in (1..row * HILLS_SIDE).filter(|at| at % row != 0) {
        writeln!(text, "f {at} {} {} {}", at + row, at + row + 1, at + 1).unwrap();
    }
    text
}

fn vector(value: &Value) -> vkgrit::glam::DVec3 {
    serde_json::from_value(value.clone()).unwrap()
}
