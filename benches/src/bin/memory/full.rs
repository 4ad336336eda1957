//! What still works when the device is nearly full. Nothing else may be using it.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use hip_core::{ErrorKind, HipContext, HipSlice, HipStream};
use hip_launch::prelude::*;

use crate::workloads::draw;

/// Its private array makes the driver allocate at the first launch.
const KERNEL: &str = r#"extern "C" __global__ void spill(int* out) {
    volatile int local[2048];
    for (int i = 0; i < 2048; i++) local[i] = i;
    out[0] = local[out[0] & 2047];
}"#;

fn allocate(stream: &Arc<HipStream>, bytes: usize) -> hip_core::Result<HipSlice<u8>> {
    // SAFETY: nothing reads the buffer.
    unsafe { stream.alloc(bytes) }
}

fn report<T>(name: &str, outcome: hip_core::Result<T>) -> Option<T> {
    let text = outcome.as_ref().map_or_else(ToString::to_string, |_| "Ok".into());
    println!("| {name} | {text} |");
    outcome.ok()
}

pub(crate) fn run(ctx: &Arc<HipContext>) -> Result<()> {
    println!("| On a full device | Outcome |\n|---|---|");
    let stream = ctx.default_stream();
    ctx.trim()?;
    let free = ctx.mem_get_info()?.0;
    let fill = |stream: &Arc<HipStream>| -> hip_core::Result<Vec<_>> {
        (0..64).map(|_| allocate(stream, free / 100 * 98 / 64)).collect()
    };
    report("64 equal buffers, 98% of the free memory", fill(&stream));
    report("One buffer of 99%, with those cached", allocate(&stream, free / 100 * 99));
    report("One buffer of 101%, which must fail", allocate(&stream, free / 100 * 101));
    report("The 64 buffers in a capture", ctx.capture(fill));
    let pool = ctx.new_graph_pool();
    report("The 64 buffers in a graph pool", pool.capture(&stream, || fill(&stream).map(drop)));
    drop(pool);
    report("Four threads, with at most 91% live", contend(ctx, free / 100 * 91 / 4));

    let mut out = stream.alloc_zeros::<i32>(1)?;
    fill_cache(ctx)?;
    let Some(module) = report("Loading a module, all else cached", ctx.compile(KERNEL)) else {
        return Ok(());
    };
    fill_cache(ctx)?;
    let mut launch = || {
        let kernel = module.load_function("spill")?;
        // SAFETY: the kernel uses one element.
        unsafe {
            stream.launch_builder(&kernel).arg(&mut out).launch(LaunchConfig::for_num_elems(1))
        }?;
        stream.synchronize()
    };
    report("A launch with private memory", launch());
    fill_cache(ctx)?;
    report("30 new streams", (0..30).map(|_| ctx.new_stream()).collect::<Result<Vec<_>, _>>());
    fill_cache(ctx)?;
    let captured = ctx.capture(|stream| stream.memset_zeros(&mut out));
    report("A capture and its replay", captured.and_then(|(graph, ())| graph.launch(&stream)));
    Ok(ctx.trim()?)
}

/// Allocates until not even 2 MiB more fit, and drops it all.
fn fill_cache(ctx: &Arc<HipContext>) -> Result<()> {
    let stream = ctx.default_stream();
    let mut buffers = Vec::new();
    for bytes in [16 << 30, 1 << 30, 32 << 20, 2 << 20] {
        loop {
            match allocate(&stream, bytes) {
                Ok(buffer) => buffers.push(buffer),
                Err(error) if error.kind() == ErrorKind::OutOfMemory => break,
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(())
}

fn contend(ctx: &Arc<HipContext>, largest: usize) -> hip_core::Result<()> {
    let work = |seed| {
        let stream = ctx.new_stream()?;
        let mut size = draw(seed, largest / 8..=largest);
        (0..100).try_for_each(|_| {
            let mut buffer = allocate(&stream, size())?;
            stream.memset_zeros(&mut buffer.slice_mut(..256))
        })
    };
    thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|seed| scope.spawn(move || work(seed)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}
