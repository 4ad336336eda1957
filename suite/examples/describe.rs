//! Describes the platform under test, for the head of `cargo xtask report`. It fails if no device opens.

use hip_core::{HipContext, HipError};

/// The starts of the names of variables that change what a runtime does.
const SETTINGS: [&str; 6] = ["HIP_", "HSA_", "ROCR_", "AMD_", "GPU_", "CUDA_VISIBLE"];

fn main() -> Result<(), HipError> {
    let platform = hip_suite::platform();
    let reports = hip_core::diagnose().platforms;
    reports.iter().filter(|report| report.platform == platform).for_each(|it| print!("{it}"));

    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    println!("  system    {} {} {}", std::env::consts::OS, kernel.trim(), std::env::consts::ARCH);
    let variables =
        std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let is_setting = |it: &String| SETTINGS.iter().any(|start| it.starts_with(start));
    let settings = variables.filter(|it| is_setting(it) && !it.starts_with("HIP_RS_TEST"));
    println!("  settings  {}", Vec::from_iter(settings).join(" "));

    let ctx = HipContext::on_platform(platform, 0)?;
    let units = ctx.properties().multiProcessorCount;
    println!("  tested    device 0: {units} multiprocessors, waves of {}", ctx.warp_size());
    Ok(())
}
