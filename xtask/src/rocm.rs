//! Real ROCm releases, unpacked under `target/rocm` from Debian's and conda-forge's packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::output;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Release {
    /// HIP 5 from Debian trixie, to see it refused.
    #[value(name = "5")]
    Debian5,
    /// HIP 6.3.3 from conda-forge; needs micromamba.
    #[value(name = "6.3")]
    Conda6,
    /// HIP 6 from Debian sid.
    #[value(name = "6")]
    Debian6,
    /// HIP 7 from Debian experimental.
    #[value(name = "7")]
    Debian7,
}

pub(crate) struct Unpacked {
    pub(crate) prefix: PathBuf,
    /// What starts a program so that it can load these libraries, which may need a newer libc.
    pub(crate) launcher: Vec<String>,
}

impl Release {
    pub(crate) fn unpack(self) -> Result<Unpacked> {
        let (major, suites): (_, &[_]) = match self {
            Self::Conda6 => return conda(),
            Self::Debian5 => (5, &["trixie"]),
            Self::Debian6 => (6, &["sid"]),
            Self::Debian7 => (7, &["experimental", "sid"]),
        };
        let mut packages = vec![format!("libamdhip64-{major}")];
        if major > 5 {
            packages.extend([format!("libhiprtc{major}"), format!("libhiprtc-builtins{major}")]);
        }
        let prefix = once(&major.to_string(), |folder| {
            debian(folder, suites, &["install", "--download-only", "-y"], &packages)
        })?
        .join("usr");
        let libraries = prefix.join("lib/x86_64-linux-gnu").display().to_string();
        let loader = format!("{libraries}/ld-linux-x86-64.so.2");
        Ok(Unpacked { prefix, launcher: vec![loader, "--library-path".to_owned(), libraries] })
    }
}

/// The folder that holds HIP 7's `hip/hip_runtime_api.h`.
pub(crate) fn headers() -> Result<PathBuf> {
    let package = ["libamdhip64-dev".to_owned()];
    let unpack = |folder: &Path| debian(folder, &["experimental", "sid"], &["download"], &package);
    Ok(once("headers", unpack)?.join("usr/include"))
}

fn conda() -> Result<Unpacked> {
    let prefix = conda_environment("6.3", &["hip-runtime-amd=6.3.3", "rocm-device-libs"])?;
    Ok(Unpacked { prefix, launcher: Vec::new() })
}

/// A folder with these packages from conda-forge in it.
pub(crate) fn conda_environment(name: &str, packages: &[&str]) -> Result<PathBuf> {
    once(name, |folder| {
        let mut create = Command::new("micromamba");
        create.args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(folder).args(packages);
        output(&mut create).map(drop)
    })
}

/// The folder of this name, which `fill` makes unless it has done so to the end before.
fn once(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = crate::root().join("target/rocm").join(name);
    let done = folder.join(".unpacked");
    if !done.exists() {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fill(&folder)?;
        fs::write(done, "")?;
    }
    Ok(folder)
}

/// Downloads with an apt state of its own, so that the machine's packages are left alone.
fn debian(folder: &Path, suites: &[&str], action: &[&str], packages: &[String]) -> Result<()> {
    let state = tempfile::tempdir()?;
    let state = state.path();
    let archives = state.join("archives");
    fs::create_dir_all(archives.join("partial"))?;
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::write(state.join("status"), "")?;
    let mirror = mirror()?;
    let keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
    let line = |suite| format!("deb [signed-by={keyring} target=Packages] {mirror} {suite} main\n");
    fs::write(state.join("sources.list"), suites.iter().map(line).collect::<String>())?;

    let apt = || {
        let mut apt = Command::new("apt-get");
        apt.current_dir(&archives).args(["-qq", "--no-install-recommends"]);
        apt.args(["-oAPT::Sandbox::User=root", "-oDebug::NoLocking=1"]);
        for (option, path) in [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "none"),
            ("State::Lists", "lists"),
            ("State::status", "status"),
            ("Cache", ""),
        ] {
            apt.arg(format!("-oDir::{option}={}", state.join(path).display()));
        }
        apt
    };
    output(apt().arg("update"))?;
    output(apt().args(["-t", suites[0]]).args(action).args(packages))?;
    fs::create_dir_all(folder)?;
    for entry in fs::read_dir(&archives)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "deb") {
            output(Command::new("dpkg-deb").arg("-x").arg(path).arg(folder))?;
        }
    }
    Ok(())
}

fn mirror() -> Result<String> {
    let list = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"];
    let sources = output(Command::new("apt-get").args(list))?;
    let mirror = sources.lines().find(|uri| uri.trim_end_matches('/').ends_with("/debian"));
    Ok(mirror.context("apt has no Debian mirror in its sources; add one")?.to_owned())
}
