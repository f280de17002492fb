//! The `vkgrit` command. It uses the library's public API alone.

mod bake;
mod bench;
mod camera;
mod check;
mod device;
mod devices;
mod draw;
mod info;
mod output;
mod render;
mod report;
mod scene;
mod view;

use std::process::ExitCode;

use clap::Parser;
use vkgrit::Error;

/// Nanite-style virtualized geometry on Vulkan.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
enum Command {
    /// Draw a scene to a picture
    Render(render::Args),
    /// Look round a scene in a window
    View(view::Args),
    /// Time a scene, and compare variants of the pipeline
    Bench(bench::Args),
    /// Chart benchmark results on an HTML page, and check for regressions
    Report(report::Args),
    /// Bake a model into a .grit file
    Bake(bake::Args),
    /// Describe a scene and its levels of detail
    Info(info::Args),
    /// Run the self-tests on a device, under the validation layer
    Check(check::Args),
    /// List the Vulkan devices and what each can do
    Devices(devices::Args),
}

const EXIT_STATUS: &str = "Exit status: 0 success, 1 bad input or I/O, 2 usage, 3 no suitable device, \
                           4 validation error or failed check, 5 device lost.";

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VKGRIT_LOG", "vkgrit=warn"))
        .format_timestamp(None)
        .format_target(false)
        .init();
    let outcome = match Command::parse() {
        Command::Render(args) => render::run(&args),
        Command::View(args) => view::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Bake(args) => bake::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Devices(args) => devices::run(&args),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("vkgrit: {error}");
            ExitCode::from(exit_status(&error))
        },
        |()| ExitCode::SUCCESS,
    )
}

fn exit_status(error: &Error) -> u8 {
    match error {
        Error::Unsupported(_) | Error::Vulkan(_) => 3,
        Error::Validation(_) => 4,
        Error::DeviceLost { .. } => 5,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_options_are_consistent() {
        Command::command().debug_assert();
    }

    #[test]
    fn a_lost_device_has_its_status_and_names_the_pass() {
        assert_eq!(exit_status(&vkgrit::ash::vk::Result::ERROR_DEVICE_LOST.into()), 5);
        assert_eq!(
            Error::DeviceLost { pass: Some("first_tiles".into()) }.to_string(),
            "the device was lost in pass `first_tiles`"
        );
    }
}
