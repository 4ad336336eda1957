//! Type-checks for Windows, with that target's standard library from conda-forge.

use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{cargo, output, run as run_command};

const TARGET: &str = "x86_64-pc-windows-msvc";

pub(crate) fn run() -> Result<()> {
    let banner = output(Command::new("rustc").arg("--version"))?;
    let version = banner.split(' ').nth(1).context("rustc gave no version")?;
    let library = format!("rust-std-{TARGET}={version}");
    let folder = crate::rocm::conda_environment(
        &library.replace('=', "-"),
        &[&library, "--platform", "win-64"],
    )?;
    let flags = format!("--sysroot\x1f{}\x1f-Dwarnings", folder.join("Library").display());
    let mut check = cargo();
    check.args(["check", "--all-features", "--package", "hip-launch", "--package", "hip-core"]);
    run_command(check.args(["--target", TARGET]).env("CARGO_ENCODED_RUSTFLAGS", flags))
}
