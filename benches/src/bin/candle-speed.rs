//! Times candle's 16-bit kernels as hip-rs compiles them, against nvcc's build of the same files.
//!
//! It takes the kernels' folder, which `cargo xtask candle --folder` prints, and needs an NVIDIA GPU
//! and `nvcc`. It also counts the results that differ, over every 16-bit value.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use hip_core::{
    CompileOptions, HipContext, HipEvent, HipFunction, HipModule, HipSlice, HipStream, Hsaco,
};
use hip_launch::prelude::*;

/// Each file, with how the names of the kernels to time start.
const FILES: [(&str, &[&str]); 5] = [
    ("affine", &[""]),
    ("binary", &[""]),
    ("cast", &[""]),
    ("reduce", &["softmax_", "rmsnorm_", "layernorm_"]),
    ("unary", &[""]),
];
const LEN: usize = 1 << 26;
const COLUMNS: i32 = 4096;
const ROUNDS: usize = 9;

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
    let mut nvcc = nvcc.arg(source).arg("-o").arg(&cubin).spawn().context("running nvcc")?;
    let ours = ctx.compile_file(source, &CompileOptions::new());
    ensure!(nvcc.wait()?.success(), "nvcc failed");
    // SAFETY: nvcc has just written the file.
    let theirs = ctx.load_module(unsafe { Hsaco::from_file(&cubin) }?)?;
    fs::remove_file(cubin)?;
    Ok([ours?, theirs])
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
    fn launch(&mut self, file: &str, function: &HipFunction) -> Result<(HipEvent, HipEvent)> {
        let count = function.signature().context("a signature")?.params().len();
        let scalar = 0x3e00u16;
        let [first, second] = &self.inputs;
        let mut config = LaunchConfig::for_num_elems(LEN as u32);
        let mut launch = self.stream.launch_builder(function);
        if file == "reduce" {
            config.grid_dim.0 = LEN as u32 / COLUMNS as u32;
            config.block_dim = if count == 3 { (1, 32, 1) } else { (1024, 1, 1) };
            launch.arg(first).arg(&mut self.output);
            match count {
                3 => launch.arg(&COLUMNS),
                6 => launch.arg(second).arg(&COLUMNS).arg(&1024i32).arg(&1e-5f32),
                _ => launch.arg(second).arg(second).arg(&COLUMNS).arg(&1024i32).arg(&1e-5f32),
            };
        } else {
            launch.arg(&LEN).arg(&1usize).arg(&self.layout);
            match (file, count) {
                ("affine", _) => launch.arg(first).arg(&mut self.output).arg(&scalar).arg(&scalar),
                ("binary", _) => launch.arg(first).arg(second).arg(&mut self.output),
                (_, 6) => launch.arg(&scalar).arg(first).arg(&mut self.output),
                _ => launch.arg(first).arg(&mut self.output),
            };
        }
        // SAFETY: these are the kernel's arguments, and each buffer has room for `LEN` of any type.
        Ok(unsafe { launch.launch_timed(config) }?)
    }

    fn milliseconds(&mut self, file: &str, function: &HipFunction) -> Result<f32> {
        // The first keeps the GPU busy while the second is enqueued.
        self.launch(file, function)?;
        let (start, end) = self.launch(file, function)?;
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
        let paths = FILES.map(|(file, _)| Path::new(&folder).join(file).with_extension("cu"));
        let builders = paths.map(|path| scope.spawn(|| build(&ctx, &{ path })));
        builders.into_iter().map(|builder| builder.join().unwrap()).collect::<Result<Vec<_>>>()
    })?;
    let stream = ctx.default_stream();
    // Every 16-bit value comes once, and the rest lie near 1 in both formats, as activations do.
    let input = |step: usize| {
        let mut words = Vec::from_iter((0..0x400).map(|at| 0x3c00 + (at * step % 0x400) as u16));
        words = words.repeat(4 * LEN / 0x400);
        words.iter_mut().zip(0..1 << 16).for_each(|(word, at)| *word = (at * step) as u16);
        stream.clone_htod(&words)
    };
    let mut bench = Bench {
        layout: stream.clone_htod(&[LEN, 1, 1])?,
        inputs: [input(1)?, input(12345)?],
        output: stream.alloc_zeros(4 * LEN)?,
        stream,
    };
    let mut ratios = Vec::new();
    for ((file, starts), [ours, theirs]) in FILES.into_iter().zip(modules) {
        let is_wanted =
            |name: &&str| name.contains("f16") && starts.iter().any(|it| name.starts_with(it));
        for name in ours.hsaco().kernels().into_iter().filter(is_wanted) {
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
