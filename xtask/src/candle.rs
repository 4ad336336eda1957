//! Tests with candle's CUDA kernels, which come from their crate and are never committed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process::{cargo, output, run as run_command};
use crate::rocm::Release;

const MANIFEST: &str = r#"[package]
name = "fetch-candle"
edition = "2024"

[lib]
path = "absent.rs"

[dependencies]
candle-kernels = "=0.11.1"

[workspace]
"#;

/// The files that take least to compile.
const QUICK: [&str; 4] = ["affine", "fill", "sort", "ternary"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only the files that compile quickly.
    #[arg(long)]
    quick: bool,
    /// Only print the kernels' folder, for `HIP_RS_TEST_CANDLE` and the `candle-speed` benchmark.
    #[arg(long)]
    folder: bool,
}

/// The folder of the kernels, which cargo downloads and does not build.
fn sources() -> Result<PathBuf> {
    let folder = tempfile::tempdir()?;
    let manifest = folder.path().join("Cargo.toml");
    fs::write(&manifest, MANIFEST)?;
    let mut metadata = cargo();
    metadata.args(["metadata", "--format-version=1", "--filter-platform=wasm32-unknown-unknown"]);
    let metadata: serde_json::Value =
        serde_json::from_str(&output(metadata.arg("--manifest-path").arg(manifest))?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let candle = packages.find(|package| package["name"] == "candle-kernels");
    let manifest = candle.and_then(|package| package["manifest_path"].as_str());
    Ok(Path::new(manifest.context("cargo did not list candle-kernels")?).with_file_name("src"))
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let sources = sources()?;
    if options.folder {
        println!("{}", sources.display());
        return Ok(());
    }
    let mut test = cargo();
    test.args(["test", "--workspace", "--test", "porting", "--"]);
    match options.quick {
        true => test.args(QUICK.map(|file| format!("candle::{file}::"))),
        false => test.arg("candle::"),
    };
    if std::env::var_os("ROCM_PATH").is_none() {
        test.env("ROCM_PATH", Release::Conda6.unpack()?.prefix);
    }
    run_command(test.env("HIP_RS_TEST_CANDLE", sources))
}
