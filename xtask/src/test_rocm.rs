use std::process::Command;

use anyhow::Result;

use crate::process::{cargo, output, run as run_command};
use crate::rocm::{Selection, name};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    selection: Selection,
    /// A program to start each test binary with. Repeat it for each of the program's arguments.
    #[arg(long, allow_hyphen_values = true)]
    runner: Vec<String>,
    /// Arguments for `cargo test`. Without any, the whole suite runs, which needs a device.
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let rocm = options.selection.unpack()?;
    let runner = [options.runner.as_slice(), &rocm.launcher].concat();
    let mut test = cargo();
    test.arg("test").env("HIP_PLATFORM", "amd").env("ROCM_PATH", &rocm.prefix);
    // With this set, a test that needs ROCm fails instead of skipping.
    test.env("HIP_RS_TEST_ROCM", name(options.selection.release));
    // The same, for a test that needs one of these libraries.
    let libraries: Vec<_> = options.selection.with.iter().copied().map(name).collect();
    test.env("HIP_RS_TEST_ROCM_LIBRARIES", libraries.join(","));
    if !runner.is_empty() {
        // A JSON array of strings is TOML too. A triple's runner wins over the workspace's own.
        let array = serde_json::to_string(&runner)?;
        let triple = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
        test.arg("--config").arg(format!("target.{}.runner = {array}", triple.trim()));
        // For the tests that start a process of their own.
        test.env("HIP_RS_TEST_RUNNER", runner.join("\x1f"));
    }
    if options.arguments.is_empty() {
        test.args(["--package", "hip-suite", "--tests", "--no-fail-fast"]);
    }
    run_command(test.args(&options.arguments))
}
