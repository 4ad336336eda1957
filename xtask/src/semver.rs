//! Compares the public API with an earlier commit's.

use anyhow::{Context, Result};

use crate::process::{cargo, run as run_command};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The released commit, branch or tag.
    #[arg(default_value = "main")]
    baseline: String,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut check = cargo();
    // No change of version excuses a break.
    check
        .args(["semver-checks", "--all-features", "--release-type=minor"])
        .arg(format!("--baseline-rev={}", options.baseline));
    for (name, _) in crate::check_packages::published()? {
        check.args(["--package", &name]);
    }
    run_command(&mut check).context("the API broke, or cargo-semver-checks is not installed")
}
