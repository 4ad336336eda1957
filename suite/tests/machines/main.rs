//! Users' machines, made up from the stand-ins in `suite/stand-ins`. A library is loaded for good,
//! so each test runs again in a process of its own. They need `cc`, and no GPU.

#![cfg(target_os = "linux")]
// The stand-ins run no kernel, and each raw call is over values made beside it.
#![allow(clippy::undocumented_unsafe_blocks)]

mod amd;
mod nvidia;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Builds the library `file` from C source, with its name as its soname.
fn build(file: &Path, source: &str, options: &[&str]) {
    let folder = file.parent().unwrap();
    std::fs::create_dir_all(folder).unwrap();
    let source_file = folder.join("source.c");
    std::fs::write(&source_file, source).unwrap();
    let mut cc = Command::new("cc");
    cc.current_dir(folder).args(["-shared", "-fPIC", "-o"]).arg(file).arg(source_file);
    cc.arg(format!("-Wl,-soname,{}", file.file_name().unwrap().display())).args(options);
    assert!(cc.status().expect("running cc").success());
}

/// The command that runs a test again, with this as its library path and none of this machine's
/// own settings.
fn on_machine(test: &str, input: &str, library_path: impl Into<PathBuf>) -> Command {
    let mut command = Command::new(std::env::args_os().next().unwrap());
    command.args([test, "--exact", "--nocapture"]).env_clear().env("HIP_RS_TEST_CHILD", input);
    command.env("LD_LIBRARY_PATH", library_path.into());
    command
}
