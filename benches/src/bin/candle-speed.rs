//! Times candle's 16-bit kernels as hip-rs compiles them, against nvcc's build of the same files.
//!
//! It takes the kernels' folder, which `cargo xtask candle --folder` prints, and needs an NVIDIA GPU
//! and `nvcc`. It also counts the results that differ, over every 16-bit value.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use hip_core::{CompileOptions, HipContext, HipFunction, HipModule, HipSlice, HipStream, Hsaco};
use hip_launch::prelude::*;

/// The files whose kernels go element by element, and so share a few signatures.
const FILES: [&str; 4] = ["affine", "binary", "cast", "unary"];
const LEN: usize = 1 << 24;
const ROUNDS: usize = 15;

/// Ours and nvcc's.
fn build(ctx: &Arc<HipContext>, source: &Path) -> Result<[Arc<HipModule>; 2]> {
    let name = source.file_name().context("a file")?;
    let cubin = env::temp_dir().join(format!("{}-{}", std::process::id(), name.display()));
    let mut nvcc = Command::new("nvcc");
    nvcc.args([
        "-cubin",
        "-O3",
        "-std=c++17",
        "--expt-relaxed-constexpr",
        "-arch",
        &ctx.gfx_target(),
    ]);
    ensure!(nvcc.arg(source).arg("-o").arg(&cubin).status()?.success(), "nvcc failed");
    // SAFETY: nvcc has just written the file.
    let theirs = ctx.load_module(unsafe { Hsaco::from_file(&cubin) }?)?;
    fs::remove_file(cubin)?;
    Ok([ctx.compile_file(source, &CompileOptions::new())?, theirs])
}

struct Bench {
    stream: Arc<HipStream>,
    /// The length, and a stride of 1 for each of two inputs.
    layout: HipSlice<usize>,
    /// Each has room for `LEN` elements of any type.
    inputs: [HipSlice<u16>; 2],
    output: HipSlice<u16>,
}

impl Bench {
    fn milliseconds(&mut self, file: &str, function: &HipFunction) -> Result<f32> {
        let count = function.signature().context("a signature")?.params().len();
        let scalar = 0x3e00u16;
        let mut launch = self.stream.launch_builder(function);
        launch.arg(&LEN).arg(&1usize).arg(&self.layout);
        match (file, count) {
            ("affine", _) => {
                launch.arg(&self.inputs[0]).arg(&mut self.output).arg(&scalar).arg(&scalar)
            }
            ("binary", _) => launch.arg(&self.inputs[0]).arg(&self.inputs[1]).arg(&mut self.output),
            (_, 6) => launch.arg(&scalar).arg(&self.inputs[0]).arg(&mut self.output),
            _ => launch.arg(&self.inputs[0]).arg(&mut self.output),
        };
        // SAFETY: these are the kernel's arguments, and each buffer has room for `LEN` of any type.
        let (start, end) = unsafe { launch.launch_timed(LaunchConfig::for_num_elems(LEN as u32)) }?;
        end.synchronize()?;
        Ok(start.elapsed_ms(&end)?)
    }

    /// The ratio of the median times, and how many of the first 65,536 output words differ.
    fn compare(&mut self, file: &str, functions: &[HipFunction; 2]) -> Result<(f32, usize)> {
        let mut times = [Vec::new(), Vec::new()];
        let mut outputs = Vec::new();
        for round in 0..ROUNDS {
            for (function, times) in functions.iter().zip(&mut times) {
                times.push(self.milliseconds(file, function)?);
                if round == 0 {
                    outputs.push(self.stream.clone_dtoh(&self.output.slice(..1 << 16))?);
                }
            }
        }
        let [ours, theirs] = times.map(|mut times| {
            times.sort_by(f32::total_cmp);
            times[ROUNDS / 2]
        });
        Ok((ours / theirs, outputs[0].iter().zip(&outputs[1]).filter(|(a, b)| a != b).count()))
    }
}

fn main() -> Result<()> {
    let folder = env::args_os().nth(1).context("name the folder of candle's kernels")?;
    let ctx = HipContext::new(0)?;
    let modules = thread::scope(|scope| {
        let paths = FILES.map(|file| Path::new(&folder).join(file).with_extension("cu"));
        let builders = paths.map(|path| scope.spawn(|| build(&ctx, &{ path })));
        builders.into_iter().map(|builder| builder.join().unwrap()).collect::<Result<Vec<_>>>()
    })?;
    let stream = ctx.default_stream();
    // Every 16-bit value comes once, and the rest lie near 1 in both formats, as activations do.
    let input = |step: usize| {
        let word = |at: usize| if at < 1 << 16 { at * step } else { 0x3c00 + at * step % 0x400 };
        stream.clone_htod(&Vec::from_iter((0..4 * LEN).map(|at| word(at) as u16)))
    };
    let mut bench = Bench {
        layout: stream.clone_htod(&[LEN, 1, 1])?,
        inputs: [input(1)?, input(12345)?],
        output: stream.alloc_zeros(4 * LEN)?,
        stream,
    };
    let mut ratios = Vec::new();
    for (file, [ours, theirs]) in FILES.into_iter().zip(modules) {
        for name in ours.hsaco().kernels().into_iter().filter(|name| name.contains("f16")) {
            let functions = [ours.load_function(name)?, theirs.load_function(name)?];
            let (ratio, differing) = bench.compare(file, &functions)?;
            println!("{name:24} {ratio:.3}× nvcc's time, {differing} results differ");
            ratios.push(ratio);
        }
    }
    ratios.sort_by(f32::total_cmp);
    let (count, worst) = (ratios.len(), ratios.last().context("no kernels")?);
    println!("{count} kernels: median {:.3}×, worst {worst:.3}×", ratios[count / 2]);
    Ok(())
}
