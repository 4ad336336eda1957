use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::{cargo, output};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder to fill.
    #[arg(long, default_value = "target/bundle")]
    out: PathBuf,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let mut build = cargo();
    build.args(["build", "--release", "--message-format=json-render-diagnostics"]);
    build.args(["-p", "hip-suite", "-p", "hip-launch", "-p", "hip-benches", "--all-features"]);
    build.args([
        "--test",
        "suite",
        "--bins",
        "--example",
        "doctor",
        "--example",
        "histogram",
        "--example",
        "vulkan",
    ]);
    let messages = output(&mut build)?;

    fs::create_dir_all(&options.out)?;
    for line in messages.lines() {
        let message: serde_json::Value = serde_json::from_str(line)?;
        if let Some(executable) = message["executable"].as_str() {
            let name = message["target"]["name"].as_str().context("a target has no name")?;
            strip(executable.as_ref(), &options.out.join(name))?;
        }
    }
    fs::write(options.out.join("run.sh"), include_str!("bundle.sh"))?;
    println!("Copy {} to the machine, and run `sh run.sh` in it.", options.out.display());
    Ok(())
}

fn strip(executable: &Path, stripped: &Path) -> Result<()> {
    output(std::process::Command::new("strip").arg("-o").arg(stripped).arg(executable)).map(drop)
}
