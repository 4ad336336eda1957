//! A large saxpy on Vulkan, against the same on the chosen platform.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use hip_benches::{medians, time};
use hip_core::{HipContext, Platform};
use hip_launch::prelude::*;

use crate::Bench;

const LAUNCHES: usize = 20;

fn saxpy(
    ctx: &Arc<HipContext>,
    source: &str,
    name: &str,
    n: u32,
) -> Result<impl FnMut() -> Result<Duration> + use<>> {
    let (stream, kernel) = (ctx.new_stream()?, ctx.compile(source)?.load_function(name)?);
    let (mut y, x) =
        (stream.alloc_zeros::<f32>(n as usize)?, stream.alloc_zeros::<f32>(n as usize)?);
    let config =
        LaunchConfig { grid_dim: (n / 256, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
    Ok(move || {
        time(|| {
            (0..LAUNCHES).try_for_each(|_| unsafe {
                stream.launch_builder(&kernel).arg(&mut y).arg(&x).arg(&2f32).arg(&n).launch(config)
            })?;
            Ok(stream.synchronize()?)
        })
    })
}

pub(crate) fn run(bench: &Bench) -> Result<()> {
    let vulkan = match HipContext::on_platform(Platform::Vulkan, 0) {
        Ok(vulkan) => vulkan,
        Err(error) => {
            println!("\nVulkan was skipped: {error}");
            return Ok(());
        }
    };
    let n = vulkan.launch_limits().max_grid_dim.0.min(1 << 19) * 256;
    let times = medians([
        &mut saxpy(&vulkan, hip_test_kernels::SAXPY_GLSL, "main", n)?,
        &mut saxpy(&bench.ctx, hip_test_kernels::SAXPY, "saxpy", n)?,
    ])?;
    let [ours, native] = times.map(|time| 12.0 * f64::from(n) * LAUNCHES as f64 / time / 1e9);
    let (name, platform) = (vulkan.name(), bench.ctx.platform());
    println!(
        "\nsaxpy of {n} floats: {ours:.0} GB/s on Vulkan ({name}), {native:.0} GB/s on {platform}: {:.0}%",
        100.0 * ours / native
    );
    Ok(())
}
