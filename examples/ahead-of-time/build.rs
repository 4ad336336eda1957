//! Compiles the kernel for several targets, with no GPU. `KERNEL_TARGETS` lists others.

use std::path::Path;
use std::{env, fs};

use hip_core::{CompileOptions, Compiler, Hsaco};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=square.hip");
    println!("cargo::rerun-if-env-changed=KERNEL_TARGETS");
    let usual = format!("gfx90a,gfx942,gfx1100,host-{}", env::consts::ARCH);
    let targets = env::var("KERNEL_TARGETS").unwrap_or(usual);

    let (source, options) = (fs::read("square.hip")?, CompileOptions::new().name("square.hip"));
    let compile = |target| Compiler::for_target(target)?.compile(&source, &options);
    let parts = targets.split(',').map(compile).collect::<Result<Vec<_>, _>>()?;
    let out = env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?;
    Ok(fs::write(Path::new(&out).join("square.hsaco"), Hsaco::bundle(&parts)?.as_bytes())?)
}
