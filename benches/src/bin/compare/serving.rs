//! What a model's server does for each token.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use hip_benches::{medians, spell, time};
use hip_core::{HipSlice, HipStream};
use hip_launch::prelude::*;

use crate::raw::check;
use crate::{Bench, print_row, row};

const BUSY: &str = r#"extern "C" __global__ void busy(int* token, long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
    ++*token;
}"#;

pub(crate) fn run(bench: &Bench) -> Result<()> {
    [1000, 10_000].into_iter().try_for_each(|weights| replay(bench, weights))?;
    shape_upload(bench)?;
    awaiting(bench)
}

/// Times the call alone. Between replays an input is uploaded and the stream is waited for.
fn replay(bench: &Bench, count: usize) -> Result<()> {
    const REPLAYS: usize = 20;
    const N: u32 = 32;
    let Bench { stream, raw, .. } = bench;
    let buffer = || stream.alloc_zeros::<f32>(N as usize);
    let weights = (0..count).map(|_| buffer()).collect::<Result<Vec<_>, _>>()?;
    let mut input = buffer()?;
    let mut output = buffer()?;
    let (graph, ()) = stream.capture(|| {
        weights.iter().try_for_each(|weight| bench.add(stream, &mut output, &input, weight, N))
    })?;

    let raw_stream = raw.stream()?;
    let raw_memory = raw.device(256 * (count + 2))?;
    let [raw_input, raw_output] = [count, count + 1].map(|index| raw_memory + 256 * index);
    let raw_graph = raw.capture(raw_stream, || {
        (0..count).try_for_each(|index| {
            raw.add(raw_stream, [raw_output, raw_input, raw_memory + 256 * index], N)
        })
    })?;

    let token = [1f32];
    let mut ours = || {
        let step = |_| {
            stream.memcpy_htod(&token, &mut input)?;
            let call = time(|| Ok(graph.launch(stream)?))?;
            Ok(stream.synchronize().map(|()| call)?)
        };
        (0..REPLAYS).map(step).sum::<Result<Duration>>()
    };
    let mut theirs = || {
        let step = |_| {
            raw.upload(raw_stream, raw_input, token.as_ptr() as _, 4)?;
            let call = time(|| {
                check(unsafe { (raw.table.hipGraphLaunch)(raw_graph as _, raw_stream as _) })
            })?;
            raw.sync(raw_stream).map(|()| call)
        };
        (0..REPLAYS).map(step).sum::<Result<Duration>>()
    };
    let [ours, raw] = medians([&mut ours, &mut theirs])?.map(|seconds| seconds / REPLAYS as f64);
    print_row(&format!("The call that replays a graph over {count} weights"), [ours, raw, 0.0]);
    Ok(())
}

fn shape_upload(bench: &Bench) -> Result<()> {
    const OPS: usize = 2000;
    const SHAPE: [f32; 8] = [1.0; 8];
    let Bench { ctx, stream, .. } = bench;
    let ops = |upload: &dyn Fn() -> Result<HipSlice<f32>>| {
        let input = stream.alloc_zeros(8)?;
        let mut output = stream.alloc_zeros(8)?;
        for _ in 0..OPS {
            bench.add(stream, &mut output, &input, &upload()?, 8)?;
        }
        Ok(stream.synchronize()?)
    };
    let from_pinned = || {
        let mut pinned = ctx.alloc_pinned(SHAPE.len())?;
        pinned.as_mut_slice()?.copy_from_slice(&SHAPE);
        Ok(stream.clone_htod(&pinned)?)
    };
    row(
        "Upload a shape from a fresh pinned buffer, and launch (raw column: ours, from a slice)",
        OPS,
        [
            Some(&mut || ops(&from_pinned)),
            Some(&mut || ops(&|| Ok(stream.clone_htod(&SHAPE)?))),
            None,
        ],
    )
}

fn awaiting(bench: &Bench) -> Result<()> {
    let Bench { ctx, stream, .. } = bench;
    let busy = ctx.compile(BUSY)?.load_function("busy")?;
    let one_thread =
        LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    for (microseconds, tokens) in [(200, 100), (2000, 20), (20_000, 5)] {
        let cycles = i64::from(ctx.properties().clockRate) * microseconds / 1000;
        let generate = |fetch: &dyn Fn(&HipSlice<i32>) -> hip_core::Result<Vec<i32>>| {
            let mut token = stream.alloc_zeros::<i32>(1)?;
            time(|| {
                for _ in 0..tokens {
                    unsafe {
                        stream.launch_builder(&busy).arg(&mut token).arg(&cycles).launch(one_thread)
                    }?;
                    fetch(&token)?;
                }
                Ok(())
            })
        };
        let [awaited, relayed, blocked] = medians([
            &mut || generate(&|token| pollster::block_on(stream.clone_dtoh_async(token))),
            &mut || relay(stream, |wait| generate(&|_| wait().map(|()| Vec::new()))),
            &mut || generate(&|token| stream.clone_dtoh(token)),
        ])?
        .map(|seconds| seconds / f64::from(tokens));
        let [more, floor] = [awaited, relayed].map(|time| spell((time - blocked).max(0.0)));
        let name = format!(
            "Await a token after {microseconds} µs: {more} more, floor {floor} (raw column: ours, blocking)"
        );
        print_row(&name, [awaited, blocked, 0.0]);
    }
    Ok(())
}

/// Gives `work` the least that awaiting can cost: another thread, which is awake already, blocks for
/// a download and then wakes this one.
fn relay<T>(
    stream: &Arc<HipStream>,
    work: impl FnOnce(&dyn Fn() -> hip_core::Result<()>) -> Result<T>,
) -> Result<T> {
    let token = stream.alloc_zeros::<i32>(1)?;
    let (ask, asked) = mpsc::channel();
    let (answer, answered) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            while match asked.try_recv() {
                Ok(()) => answer.send(stream.clone_dtoh(&token).map(drop)).is_ok(),
                Err(error) => error == mpsc::TryRecvError::Empty,
            } {}
        });
        work(&move || {
            ask.send(()).expect("the relay runs");
            answered.recv().expect("the relay runs")
        })
    })
}
