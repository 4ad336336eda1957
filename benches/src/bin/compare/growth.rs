//! The cost of each stream, graph, fork, temporary, future and cache entry, among few and among many.

use std::fs;
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Waker};
use std::time::Duration;

use anyhow::Result;
use hip_benches::{spell, time};
use hip_core::CompileOptions;
use hip_core::sys::hipEventDisableTiming;

use crate::Bench;
use crate::raw::{Handle, check, make};

const FEW: usize = 100;
const MANY: usize = 10_000;
const N: u32 = 32;

/// Gives the time for all of so many things.
type Work<'a> = &'a dyn Fn(usize) -> Result<Duration>;

/// The cost of each among few, as a median of five after one run that is not counted, and among many.
fn costs(work: Work<'_>) -> Result<String> {
    work(FEW)?;
    let mut times = many(5, |_| work(FEW))?;
    times.sort();
    let few = times[2].as_secs_f64() / FEW as f64;
    let many = work(MANY)?.as_secs_f64() / MANY as f64;
    Ok(format!("{} | {} | {:.2}×", spell(few), spell(many), many / few))
}

fn row(bench: &Bench, name: &str, ours: Work<'_>, raw: Option<Work<'_>>) -> Result<()> {
    // Each run starts from a device with nothing cached or waiting to be freed.
    let ours = costs(&|count| ours(count).and_then(|time| Ok(bench.ctx.trim().map(|()| time)?)))?;
    println!("| {name} | {ours} | {} |", raw.map_or(Ok("| |".to_owned()), costs)?);
    Ok(())
}

pub(crate) fn run(bench: &Bench) -> Result<()> {
    println!(
        "\n| Each | Of 100 | Of 10,000 | Growth | Raw, of 100 | Of 10,000 | Growth |\n|---|---|---|---|---|---|---|"
    );
    futures(bench)?;
    row(bench, "Miss in a full kernel cache", &|count| cache_misses(bench, count), None)?;
    graphs(bench)?;
    streams(bench)
}

fn many<T>(count: usize, make: impl FnMut(usize) -> Result<T>) -> Result<Vec<T>> {
    (0..count).map(make).collect()
}

fn streams(bench: &Bench) -> Result<()> {
    let Bench { ctx, raw, .. } = bench;
    let raw_streams = |count| {
        let mut streams = Vec::new();
        let taken = time(|| many(count, |_| raw.stream()).map(|made| streams = made))?;
        streams
            .into_iter()
            .try_for_each(|stream| check(unsafe { (raw.table.hipStreamDestroy)(stream as _) }))?;
        Ok(taken)
    };
    row(
        bench,
        "Stream",
        &|count| time(|| many(count, |_| Ok(ctx.new_stream()?))),
        Some(&raw_streams),
    )?;
    let result = |_| {
        let stream = ctx.new_stream()?;
        let result = stream.alloc_zeros::<f32>(64)?;
        Ok(stream.synchronize().map(|()| result)?)
    };
    row(bench, "Result that outlives its stream", &|count| time(|| many(count, result)), None)
}

fn graphs(bench: &Bench) -> Result<()> {
    let Bench { stream, raw, .. } = bench;
    let input = stream.alloc_zeros::<f32>(N as usize)?;
    let [origin, fork] = [raw.stream()?, raw.stream()?];
    let memory = raw.device(1024)?;
    let raw_add = |stream| raw.add(stream, [memory, memory + 256, memory + 256], N);
    let destroy = |graph: Handle| check(unsafe { (raw.table.hipGraphExecDestroy)(graph as _) });

    let ours = |count| {
        let mut output = stream.alloc_zeros(N as usize)?;
        time(|| {
            many(count, |_| {
                let (graph, ()) =
                    stream.capture(|| bench.add(stream, &mut output, &input, &input, N))?;
                Ok(graph.launch(stream).map(|()| graph)?)
            })
        })
    };
    let theirs = |count| {
        let mut graphs = Vec::new();
        let one = |_| {
            let graph = raw.capture(origin, || raw_add(origin))?;
            check(unsafe { (raw.table.hipGraphLaunch)(graph as _, origin as _) }).map(|()| graph)
        };
        let taken = time(|| many(count, one).map(|made| graphs = made))?;
        raw.sync(origin)?;
        graphs.into_iter().try_for_each(destroy).map(|()| taken)
    };
    row(bench, "Graph over one buffer, captured and replayed", &ours, Some(&theirs))?;

    let ours = |count| {
        let mut output = stream.alloc_zeros(N as usize)?;
        let mut node = |_| {
            let fork = stream.fork()?;
            bench.add(&fork, &mut output, &input, &input, N).and(stream.join(&fork))?;
            bench.add(stream, &mut output, &input, &input, N)
        };
        time(|| Ok(stream.capture(|| (0..count).try_for_each(&mut node))?))
    };
    let event =
        make(|out| unsafe { (raw.table.hipEventCreateWithFlags)(out, hipEventDisableTiming) })?;
    let follow = |waiter: Handle, other: Handle| unsafe {
        check((raw.table.hipEventRecord)(event as _, other as _))?;
        check((raw.table.hipStreamWaitEvent)(waiter as _, event as _, 0))
    };
    let raw_graph = |count, node: &dyn Fn() -> Result<()>| {
        let mut graph = 0;
        let taken = time(|| {
            raw.capture(origin, || (0..count).try_for_each(|_| node())).map(|made| graph = made)
        })?;
        destroy(graph).map(|()| taken)
    };
    let theirs = |count| {
        raw_graph(count, &|| {
            follow(fork, origin).and(raw_add(fork)).and(follow(origin, fork)).and(raw_add(origin))
        })
    };
    row(
        bench,
        "Fork in a capture, with a launch on it, the join, and a launch",
        &ours,
        Some(&theirs),
    )?;

    let temporary = |index: usize| {
        let mut temporary = unsafe { stream.alloc(N as usize * (1 + index % 50)) }?;
        bench.add(stream, &mut temporary, &input, &input, N).map(|()| temporary)
    };
    // The first half is alive at once. The second is cut from what that leaves free.
    let half = |count: usize| {
        (0..count / 2).map(temporary).collect::<hip_core::Result<Vec<_>>>().map(drop)
    };
    let ours = |count| time(|| Ok(stream.capture(|| half(count).and(half(count)))?));
    let theirs = |count| raw_graph(count, &|| raw_add(origin));
    row(bench, "Temporary in a capture, with its launch (raw: the launch)", &ours, Some(&theirs))
}

fn futures(bench: &Bench) -> Result<()> {
    let stream = &bench.stream;
    let ours = |count| {
        let (gate, opened) = mpsc::channel::<()>();
        stream.add_callback(move || _ = opened.recv_timeout(Duration::from_millis(1)))?;
        time(|| {
            let futures = many(count, |_| {
                let mut future = stream.completion();
                let _ = Pin::new(&mut future).poll(&mut Context::from_waker(Waker::noop()));
                Ok(future)
            })?;
            drop(gate);
            Ok(futures.into_iter().try_for_each(pollster::block_on)?)
        })
    };
    row(bench, "Future, polled and then awaited", &ours, None)
}

/// The time that `count` misses would take in a full cache of `count` entries, going by a few.
fn cache_misses(bench: &Bench, count: usize) -> Result<Duration> {
    const MISSES: u32 = 10;
    const ENTRY_SIZE: usize = 4096;
    let folder = tempfile::tempdir()?;
    for index in 0..count {
        fs::File::create(folder.path().join(format!("{index:064x}.kernel")))?
            .set_len(ENTRY_SIZE as u64)?;
    }
    let options =
        CompileOptions::new().cache_dir(folder.path()).cache_size((count * ENTRY_SIZE) as u64);
    let miss = |number| {
        bench.ctx.compile_with(format!("__global__ void k{number}() {{}}"), &options).map(drop)
    };
    miss(MISSES)?;
    Ok(time(|| Ok((0..MISSES).try_for_each(miss)?))? / MISSES * count as u32)
}
