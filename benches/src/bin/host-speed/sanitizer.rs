//! What the sanitizer costs in time and memory, at two sizes, against one core without it.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use hip_benches::spell;
use hip_core::{HipContext, Platform};
use hip_host::testing::TestDevice;
use hip_launch::prelude::*;
use hip_test_kernels::reference::numbers;

use crate::{run, shape};

/// A line of the process's status, in bytes.
fn memory(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}

/// The best of five times of a kernel over square arrays, and how much memory its first launch takes while it runs.
fn measure(ctx: &Arc<HipContext>, name: &str, side: usize) -> Result<(Duration, f64)> {
    let source =
        hip_test_kernels::ALL.iter().find(|kernel| kernel.0 == name).context("no kernel")?.1;
    let (stream, kernel) = (ctx.default_stream(), ctx.compile(source)?.load_function(name)?);
    let values = numbers(side * side, 1);
    let (input, mut output) = (stream.clone_htod(&values)?, stream.clone_htod(&values)?);
    let (count, width) = (values.len() as i32, side as i32);
    let mut launch = stream.launch_builder(&kernel);
    launch.arg(&mut output).arg(&input);
    let mut config = shape((values.len() / 256, 1), (256, 1));
    match name {
        "saxpy" => launch.arg(&0.5f32).arg(&count),
        "reduce" => launch.arg(&count),
        _ => {
            config = shape((side / 16, side / 16), (16, 16));
            launch.arg(&input).arg(&width).arg(&width).arg(&width)
        }
    };
    stream.synchronize()?;
    // This resets the peak.
    fs::write("/proc/self/clear_refs", "5")?;
    let before = memory("VmRSS:")?;
    let first = run(&stream, &mut launch, config)?;
    let taken = memory("VmHWM:")? - before;
    let mut best = first;
    for _ in 0..4 {
        best = best.min(run(&stream, &mut launch, config)?);
    }
    Ok((best, taken))
}

pub(crate) fn report() -> Result<()> {
    let all_cores = std::thread::available_parallelism()?.get();
    let open = |is_sanitizing, cores| {
        let device = TestDevice::builder().cores(cores).sanitizing(is_sanitizing).build();
        HipContext::on_platform(Platform::Host, device.ordinal())
    };
    println!(
        "| Kernel | Floats | Plain | Sanitized | Ratio | Added memory | On {all_cores} cores |\n|---|---|---|---|---|---|---|"
    );
    for (name, least_side) in [("saxpy", 1024), ("reduce", 512), ("matmul", 128)] {
        for side in [least_side, 2 * least_side] {
            let (plain, _) = measure(&open(false, 1)?, name, side)?;
            let (sanitized, taken) = measure(&open(true, 1)?, name, side)?;
            let (spread, _) = measure(&open(true, all_cores)?, name, side)?;
            println!(
                "| {name} | {side}² | {} | {} | {:.0}× | {:.0} MiB | {} |",
                spell(plain.as_secs_f64()),
                spell(sanitized.as_secs_f64()),
                sanitized.div_duration_f64(plain),
                taken / f64::from(1 << 20),
                spell(spread.as_secs_f64())
            );
        }
    }
    Ok(())
}
