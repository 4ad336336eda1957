//! `cargo xtask regen-bindings`.

mod changes;
mod defines;
mod generate;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use changes::Changes;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The folder that holds hip/hip_runtime_api.h, or a ROCm prefix. The default is ROCM_PATH,
    /// then /opt/rocm, then Debian's HIP 7 package.
    #[arg(long)]
    headers: Option<PathBuf>,
    /// Use Debian's HIP 7 package even if ROCm is installed.
    #[arg(long, conflicts_with = "headers")]
    debian: bool,
    /// Write nothing, and fail if the bindings differ.
    #[arg(long)]
    check: bool,
    /// Write even if an item is changed or removed, which breaks callers.
    #[arg(long)]
    allow_breaking: bool,
}

/// A sys crate and its header.
struct Api {
    package: &'static str,
    header: &'static str,
    table_doc: &'static str,
}

const APIS: [Api; 2] = [
    Api {
        package: "hip-sys",
        header: "hip_runtime_api.h",
        table_doc: "HIP's functions, from AMD's runtime or another implementation.",
    },
    Api {
        package: "hiprtc-sys",
        header: "hiprtc.h",
        table_doc: "hiprtc's functions, from AMD's library or another implementation.",
    },
];

pub(crate) fn run(options: &Options) -> Result<()> {
    let include = include_folder(options)?;
    let (mut outdated, mut breaks) = (Vec::new(), false);
    for api in &APIS {
        let path = crate::root().join("crates").join(api.package).join("src/generated.rs");
        let old = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        let new = generate::bindings(api, &include)?;
        let changes = Changes::between(&old, &new)?;
        print!("{}: {changes}", api.package);
        breaks |= changes.break_callers();
        if old != new {
            outdated.push((path, new));
        }
    }
    if options.check {
        ensure!(outdated.is_empty(), "the bindings differ from {}", include.display());
    } else if breaks && !options.allow_breaking {
        bail!(
            "nothing was written, since this would break callers; pass --allow-breaking to insist"
        );
    } else {
        for (path, text) in outdated {
            fs::write(path, text)?;
        }
    }
    Ok(())
}

fn include_folder(options: &Options) -> Result<PathBuf> {
    let inside = |prefix: PathBuf| {
        let folders = [prefix.join("include"), prefix];
        folders.into_iter().find(|folder| folder.join("hip/hip_runtime_api.h").exists())
    };
    if let Some(given) = &options.headers {
        return inside(given.clone())
            .with_context(|| format!("{} has no hip/hip_runtime_api.h", given.display()));
    }
    let prefixes = std::env::var_os("ROCM_PATH").into_iter().chain(["/opt/rocm".into()]);
    let installed = prefixes.map(PathBuf::from).find_map(inside).filter(|_| !options.debian);
    installed.map_or_else(crate::rocm::headers, Ok)
}
