//! Type-checks for the systems that the tests do not run on.

use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{cargo, output, run as run_command};

/// On the second, `c_char` is unsigned.
const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-unknown-linux-gnu"];

pub(crate) fn run() -> Result<()> {
    let banner = output(Command::new("rustc").arg("--version"))?;
    let version = banner.split(' ').nth(1).context("rustc gave no version")?;
    let libraries = TARGETS.map(|target| format!("rust-std-{target}={version}"));
    let sysroot = crate::rocm::conda_environment(&format!("rust-std-{version}"), &libraries)?;
    for target in TARGETS {
        let mut check = cargo();
        check.args([
            "check",
            "--all-features",
            "--package",
            "hip-launch",
            "--package",
            "hip-core",
            "--target",
            target,
        ]);
        run_command(check.env(
            "CARGO_ENCODED_RUSTFLAGS",
            format!("--sysroot\x1f{}\x1f-Dwarnings", sysroot.display()),
        ))?;
    }
    Ok(())
}
