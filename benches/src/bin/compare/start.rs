//! From source to a first result, in a new process whose context is already made.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use cudarc::driver::PushKernelArg as _;
use hip_benches::{medians, time};
use hip_core::HipContext;
use hip_launch::prelude::*;

use crate::{Bench, SOURCE, print_row};

pub(crate) const CHILD_FLAG: &str = "--first-result-with";

pub(crate) fn run(bench: &Bench) -> Result<()> {
    let measure = |library| {
        let output = Command::new(std::env::args_os().next().unwrap_or_default())
            .args([CHILD_FLAG, library])
            .output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(Duration::from_nanos(String::from_utf8(output.stdout)?.trim().parse()?))
    };
    let mut theirs = || if bench.cudarc.is_some() { measure("cudarc") } else { Ok(Duration::ZERO) };
    let [ours, cudarc] = medians([&mut || measure("hip-rs"), &mut theirs])?;
    print_row("Source to first result in a new process, cache warm", [ours, 0.0, cudarc]);
    Ok(())
}

pub(crate) fn child(library: &str) -> Result<()> {
    let elapsed = if library == "cudarc" {
        let context = cudarc::driver::CudaContext::new(0)?;
        let stream = context.new_stream()?;
        time(|| {
            let add =
                context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?.load_function("add")?;
            let (mut out, input) = (stream.alloc_zeros::<f32>(1)?, stream.clone_htod(&[1.0f32])?);
            let mut launch = cudarc::driver::CudaStream::launch_builder(&stream, &add);
            unsafe {
                launch
                    .arg(&mut out)
                    .arg(&input)
                    .arg(&input)
                    .arg(&1)
                    .launch(cudarc::driver::LaunchConfig::for_num_elems(1))
            }?;
            ensure!(stream.clone_dtoh(&out)? == [2.0]);
            Ok((add, out, input))
        })
    } else {
        let stream = HipContext::new(0)?.new_stream()?;
        time(|| {
            let add = stream.context().compile(SOURCE)?.load_function("add")?;
            let (mut out, input) = (stream.alloc_zeros::<f32>(1)?, stream.clone_htod(&[1.0f32])?);
            unsafe {
                stream
                    .launch_builder(&add)
                    .arg(&mut out)
                    .arg(&input)
                    .arg(&input)
                    .arg(&1)
                    .launch(LaunchConfig::for_num_elems(1))
            }?;
            ensure!(stream.clone_dtoh(&out)? == [2.0]);
            Ok((add, out, input))
        })
    };
    println!("{}", elapsed?.as_nanos());
    Ok(())
}
