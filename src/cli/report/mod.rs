//! `vkgrit report`

mod bars;
mod charts;
mod lines;
mod page;
mod regression;
mod svg;

use std::path::PathBuf;

use vkgrit::{Error, Result};

use crate::{bench::results::Results, draw::amount, output};

#[derive(clap::Args)]
pub struct Args {
    /// Files from `vkgrit bench --json`; the others are compared with the first
    #[arg(value_name = "RESULTS", required = true)]
    files: Vec<PathBuf>,
    /// The page, which needs no other file
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// Also write each chart into this folder, as an SVG file
    #[arg(long, value_name = "FOLDER")]
    svg: Option<PathBuf>,
    /// End in status 4 if a run is this much slower than its like in the first file, or a file has no such run
    #[arg(long, value_name = "PERCENT", value_parser = amount)]
    fail_on_regression: Option<f32>,
}

/// One file's results.
struct Entry {
    name: String,
    results: Results,
}

pub fn run(args: &Args) -> Result<()> {
    let entries = args.files.iter().map(|file| {
        let is_ambiguous = args.files.iter().any(|other| other != file && other.file_name() == file.file_name());
        let name = file.file_name().filter(|_| !is_ambiguous).unwrap_or(file.as_os_str());
        Ok(Entry { name: name.to_string_lossy().into(), results: Results::load(file)? })
    });
    let entries = entries.collect::<Result<Vec<_>>>()?;
    if let Ok(out) = args.out.canonicalize()
        && args.files.iter().any(|file| file.canonicalize().is_ok_and(|file| file == out))
    {
        return Err(Error::file(&args.out, "the page would take the place of these results"));
    }

    let (charts, comparison) = (charts::of(&entries), regression::Comparison::new(&entries));
    let changes = comparison.tables();
    output::write(&args.out, page::html(&entries, &charts, &changes).as_bytes())?;
    if let Some(folder) = &args.svg {
        std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
        for chart in &charts {
            output::write(&folder.join(format!("{}.svg", chart.name)), chart.svg.as_bytes())?;
        }
    }
    let text: String = changes.iter().map(|table| table.text() + "\n").collect();
    output::print(&format!("{text}wrote {}\n", args.out.display()))?;
    args.fail_on_regression.map_or(Ok(()), |percent| comparison.expect_within(percent.into()))
}
