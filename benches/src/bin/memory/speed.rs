//! What an allocation and its drop cost.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use cudarc::driver::CudaContext;
use hip_benches::{medians, noop, spell, time};
use hip_core::{HipContext, HipSlice, HipStream, Platform};

use crate::workloads::draw;

const CYCLES: usize = 5000;

fn allocate(stream: &Arc<HipStream>, bytes: usize) -> Result<HipSlice<u8>> {
    // SAFETY: nothing reads the buffer.
    Ok(black_box(unsafe { stream.alloc::<u8>(bytes) }?))
}

fn repeat(mut cycle: impl FnMut() -> Result<()>) -> impl FnMut() -> Result<Duration> {
    move || time(|| (0..CYCLES).try_for_each(|_| cycle()))
}

fn print_row(name: &str, seconds: f64) {
    println!("| {name} | {} |", spell(seconds / CYCLES as f64));
}

pub(crate) fn run(ctx: &Arc<HipContext>) -> Result<()> {
    println!("| Allocate and drop | Time |\n|---|---|");
    let stream = ctx.default_stream();
    drop(stream.alloc_zeros::<u8>(4096)?);
    let mut small = repeat(|| allocate(&stream, 4096).map(drop));
    if ctx.platform() == Platform::Nvidia {
        let other = CudaContext::new(ctx.ordinal())?.new_stream()?;
        // SAFETY: nothing reads the buffer.
        let mut cudarc = repeat(|| Ok(unsafe { other.alloc::<u8>(4096) }.map(drop)?));
        let [ours, theirs] = medians([&mut small, &mut cudarc])?;
        print_row("4 KiB", ours);
        print_row(&format!("4 KiB in cudarc, {:.1}× ours", theirs / ours), theirs);
    } else {
        print_row("4 KiB", medians([&mut small])?[0]);
    }
    print_row("1 to 3 MiB, among 10,000 live blocks and 10,000 gaps", large_among_many()?);
    for streams in [100, 10_000] {
        let name = format!("4 KiB that is not cached, kept, beside {streams} streams");
        print_row(&name, miss_beside(streams)?);
    }
    Ok(())
}

/// Every block has a use pending, so each cycle hands that on.
fn large_among_many() -> Result<f64> {
    let stream = noop::context().default_stream();
    let mut size = draw(1, (1 << 20) + 1..=3 << 20);
    drop((0..16).map(|_| allocate(&stream, 3 << 30)).collect::<Result<Vec<_>>>()?);
    let mut pair = || Ok([stream.alloc_zeros::<u8>(size())?, stream.alloc_zeros(size())?]);
    let pairs = (0..10_000).map(|_| pair()).collect::<Result<Vec<_>>>()?;
    let _live: Vec<_> = pairs.into_iter().map(|[kept, _]| kept).collect();
    Ok(medians([&mut repeat(|| allocate(&stream, size()).map(drop))])?[0])
}

/// Each of the streams has a block of another size cached.
fn miss_beside(streams: usize) -> Result<f64> {
    let ctx = noop::context();
    let others = (0..streams).map(|_| ctx.new_stream()).collect::<Result<Vec<_>, _>>()?;
    drop(others.iter().map(|other| allocate(other, 256)).collect::<Result<Vec<_>>>()?);
    let stream = ctx.default_stream();
    let mut kept = Vec::new();
    Ok(medians([&mut repeat(|| allocate(&stream, 4096).map(|buffer| kept.push(buffer)))])?[0])
}
