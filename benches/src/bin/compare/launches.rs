//! Launches, allocations and graphs.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use cudarc::driver::{CudaSlice, PushKernelArg as _};
use hip_benches::{median, rounds, spell, time};
use hip_core::{DevicePtr, DevicePtrMut, HipError, HipSlice, HipStream};
use hip_launch::prelude::*;

use crate::raw::{Handle, check, make};
use crate::{Bench, row};

const N: u32 = 1024;
const LEN: usize = N as usize;
const LAUNCHES: usize = 5000;

impl Bench {
    pub(crate) fn add(
        &self,
        stream: &Arc<HipStream>,
        out: &mut HipSlice<f32>,
        a: &HipSlice<f32>,
        b: &HipSlice<f32>,
        n: u32,
    ) -> Result<(), HipError> {
        unsafe {
            stream
                .launch_builder(&self.add)
                .arg(out)
                .arg(a)
                .arg(b)
                .arg(&n)
                .launch(LaunchConfig::for_num_elems(n))
        }
    }

    fn cudarc_add(
        &self,
        out: &mut CudaSlice<f32>,
        a: &CudaSlice<f32>,
        b: &CudaSlice<f32>,
    ) -> Result<()> {
        let (stream, add) = self.cudarc.as_ref().expect("cudarc takes part");
        let config = cudarc::driver::LaunchConfig::for_num_elems(N);
        unsafe {
            cudarc::driver::CudaStream::launch_builder(stream, add)
                .arg(out)
                .arg(a)
                .arg(b)
                .arg(&N)
                .launch(config)
        }?;
        Ok(())
    }

    fn raw_buffers(&self) -> Result<[Handle; 3]> {
        Ok([self.raw.device(4 * LEN)?, self.raw.device(4 * LEN)?, self.raw.device(4 * LEN)?])
    }
}

fn buffers(stream: &Arc<HipStream>) -> Result<[HipSlice<f32>; 3]> {
    Ok([stream.alloc_zeros(LEN)?, stream.alloc_zeros(LEN)?, stream.alloc_zeros(LEN)?])
}

/// Does `step` many times, and then `finish`.
fn repeat(
    count: usize,
    mut step: impl FnMut() -> Result<()>,
    finish: impl Fn() -> Result<()>,
) -> impl FnMut() -> Result<()> {
    move || (0..count).try_for_each(|_| step()).and_then(|()| finish())
}

pub(crate) fn run(bench: &Bench) -> Result<()> {
    let (Bench { stream, raw, .. }, raw_stream) = (bench, bench.raw.stream()?);
    let ([mut out, a, b], on_raw) = (buffers(stream)?, bench.raw_buffers()?);
    let theirs = bench.cudarc.as_ref().map(|(stream, _)| stream);
    let their_buffer = || theirs.map(|stream| stream.alloc_zeros::<f32>(LEN)).transpose();
    let (mut their_out, their_a, their_b) = (their_buffer()?, their_buffer()?, their_buffer()?);
    let their_inputs = theirs.zip(their_a.as_ref().zip(their_b.as_ref()));
    let (sync, raw_sync) = (|| Ok(stream.synchronize()?), || raw.sync(raw_stream));
    let their_sync = || Ok(theirs.map_or(Ok(()), |stream| stream.synchronize())?);
    let pool_alloc =
        |size| make(|out| unsafe { (raw.table.hipMallocAsync)(out, size, raw_stream as _) });
    let pool_free =
        |address: Handle| check(unsafe { (raw.table.hipFreeAsync)(address as _, raw_stream as _) });

    let their_step = their_inputs
        .zip(their_out.as_mut())
        .map(|((_, (a, b)), out)| move || bench.cudarc_add(out, a, b));
    row(
        "Launch with three buffers and a scalar",
        LAUNCHES,
        [
            Some(&mut repeat(LAUNCHES, || Ok(bench.add(stream, &mut out, &a, &b, N)?), sync)),
            Some(&mut repeat(LAUNCHES, || raw.add(raw_stream, on_raw, N), raw_sync)),
            their_step
                .map(|step| repeat(LAUNCHES, step, their_sync))
                .as_mut()
                .map(|work| work as _),
        ],
    )?;

    let their_step =
        theirs.map(|stream| move || Ok(unsafe { stream.alloc::<u8>(4096) }.map(drop)?));
    row(
        "Allocate and drop 4 KiB",
        LAUNCHES,
        [
            Some(&mut repeat(
                LAUNCHES,
                || Ok(unsafe { stream.alloc::<u8>(4096) }.map(std::hint::black_box).map(drop)?),
                sync,
            )),
            Some(&mut repeat(LAUNCHES, || pool_free(pool_alloc(4096)?), raw_sync)),
            their_step
                .map(|step| repeat(LAUNCHES, step, their_sync))
                .as_mut()
                .map(|work| work as _),
        ],
    )?;

    let (mut value, mut raw_value) = (stream.alloc_zeros(LEN)?, pool_alloc(4 * LEN)?);
    let step = || {
        let mut next = unsafe { stream.alloc(LEN) }?;
        bench.add(stream, &mut next, &value, &b, N).map(|()| value = next).map_err(Into::into)
    };
    let raw_step = || {
        let next = pool_alloc(4 * LEN)?;
        raw.add(raw_stream, [next, raw_value, on_raw[2]], N)?;
        pool_free(std::mem::replace(&mut raw_value, next))
    };
    let their_step = their_inputs.zip(their_out.as_mut()).map(|((stream, (_, b)), value)| {
        move || {
            let mut next = unsafe { stream.alloc(LEN) }?;
            bench.cudarc_add(&mut next, value, b).map(|()| *value = next)
        }
    });
    row(
        "Tensor op: allocate the output, launch, drop the input",
        LAUNCHES,
        [
            Some(&mut repeat(LAUNCHES, step, sync)),
            Some(&mut repeat(LAUNCHES, raw_step, raw_sync)),
            their_step
                .map(|step| repeat(LAUNCHES, step, their_sync))
                .as_mut()
                .map(|work| work as _),
        ],
    )?;

    const STEPS: usize = 200;
    let step = || {
        bench.add(stream, &mut unsafe { stream.alloc(16 << 20) }?, &a, &b, N)?;
        sync()
    };
    let their_step = their_inputs.map(|(stream, (a, b))| {
        move || {
            bench.cudarc_add(&mut unsafe { stream.alloc(16 << 20) }?, a, b)?;
            their_sync()
        }
    });
    row(
        "Step: allocate 64 MiB, launch, drop, sync (raw: launch and sync)",
        STEPS,
        [
            Some(&mut repeat(STEPS, step, || Ok(()))),
            Some(&mut repeat(
                STEPS,
                || raw.add(raw_stream, on_raw, N).and_then(|()| raw_sync()),
                || Ok(()),
            )),
            their_step.map(|step| repeat(STEPS, step, || Ok(()))).as_mut().map(|work| work as _),
        ],
    )?;

    let (graph, ()) = bench
        .ctx
        .capture(|stream| (0..100).try_for_each(|_| bench.add(stream, &mut out, &a, &b, N)))?;
    let raw_graph =
        raw.capture(raw_stream, || (0..100).try_for_each(|_| raw.add(raw_stream, on_raw, N)))?;
    row(
        "Graph replay, per kernel of 100",
        STEPS * 100,
        [
            Some(&mut repeat(STEPS, || Ok(graph.launch(stream)?), sync)),
            Some(&mut repeat(
                STEPS,
                || check(unsafe { (raw.table.hipGraphLaunch)(raw_graph as _, raw_stream as _) }),
                raw_sync,
            )),
            None,
        ],
    )?;
    threads(bench)
}

/// The first row again, finely enough to tell half a percent, and layer by layer. Rounds are short, so
/// that the machine changes little within one, and each gives a ratio. A second raw one shows the noise.
pub(crate) fn overhead(bench: &Bench) -> Result<()> {
    const ROUNDS: usize = 1001;
    const LAUNCHES: usize = 150;
    /// The wait is not counted, as it would hide some of the difference.
    fn timer(
        stream: &HipStream,
        mut launch: impl FnMut() -> Result<()>,
    ) -> impl FnMut() -> Result<Duration> {
        move || {
            let taken = time(|| (0..LAUNCHES).try_for_each(|_| launch()))?;
            Ok(stream.synchronize().map(|()| taken)?)
        }
    }

    let Bench { ctx, stream, raw, .. } = bench;
    let ([mut out, a, b], [mut declared, ..]) = (buffers(stream)?, buffers(stream)?);
    let (handle, on_raw) = (stream.hip_stream() as Handle, bench.raw_buffers()?);
    let table = raw.through(ctx.runtime().table());
    let bind_and_launch = || {
        check(unsafe { (table.table.hipSetDevice)(ctx.ordinal() as _) })?;
        table.add(handle, on_raw, N)
    };
    let submit = || {
        let accesses = [declared.write_access(), a.read_access(), b.read_access()];
        stream.submit(&accesses, |_| Ok(table.add(handle, on_raw, N)))?
    };
    let names = [
        "Raw",
        "Raw again",
        "Raw, on NVIDIA by `cuLaunchKernelEx`",
        "Bind the device, and launch through HIP's table",
        "`submit` that",
        "The builder",
    ];
    let times = rounds(
        ROUNDS,
        [
            &mut timer(stream, || raw.add(handle, on_raw, N)),
            &mut timer(stream, || raw.add(handle, on_raw, N)),
            &mut timer(stream, || raw.add_ex(handle, on_raw, N)),
            &mut timer(stream, bind_and_launch),
            &mut timer(stream, submit),
            &mut timer(stream, || Ok(bench.add(stream, &mut out, &a, &b, N)?)),
        ],
    )?;
    println!("\n| {ROUNDS} rounds of {LAUNCHES} launches | Each | Over raw |\n|---|---|---|");
    for (name, own) in names.iter().zip(&times) {
        let (ratio, error) = median(own.iter().zip(&times[0]).map(|(own, raw)| own / raw));
        let each = spell(median(own.iter().copied()).0 / LAUNCHES as f64);
        println!("| {name} | {each} | {ratio:.3} ± {error:.3} |");
    }
    Ok(())
}

/// Runs `work` on a thread for each state.
fn in_parallel<T: Send>(
    bench: &Bench,
    states: &mut [T],
    work: impl Fn(&mut T) -> Result<()> + Sync,
) -> Result<()> {
    let (ctx, work) = (&bench.ctx, &work);
    thread::scope(|scope| {
        let threads: Vec<_> = states
            .iter_mut()
            .map(|state| {
                scope.spawn(move || {
                    ctx.bind_to_thread().map_err(Into::into).and_then(|()| work(state))
                })
            })
            .collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread panicked"))
    })
}

fn threads(bench: &Bench) -> Result<()> {
    let ours = |_| -> Result<_> {
        bench
            .ctx
            .new_stream()
            .map_err(Into::into)
            .and_then(|stream| Ok((buffers(&stream)?, stream)))
    };
    let mut ours = (0..8).map(ours).collect::<Result<Vec<_>>>()?;
    let mut raws = (0..8)
        .map(|_| Ok((bench.raw_buffers()?, bench.raw.stream()?)))
        .collect::<Result<Vec<_>>>()?;
    row(
        "Eight threads launching on their own streams",
        8 * LAUNCHES,
        [
            Some(&mut || {
                in_parallel(bench, &mut ours, |([out, a, b], stream)| {
                    repeat(
                        LAUNCHES,
                        || Ok(bench.add(stream, out, a, b, N)?),
                        || Ok(stream.synchronize()?),
                    )()
                })
            }),
            Some(&mut || {
                in_parallel(bench, &mut raws, |(buffers, stream)| {
                    repeat(
                        LAUNCHES,
                        || bench.raw.add(*stream, *buffers, N),
                        || bench.raw.sync(*stream),
                    )()
                })
            }),
            None,
        ],
    )
}
