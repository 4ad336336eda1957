//! Copies, and a pipeline of them.

use anyhow::Result;
use hip_benches::{medians, time};
use hip_core::Staging;
use hip_core::sys::hipEventDisableTiming;

use crate::raw::{Handle, check, make};
use crate::{Bench, print_row, row};

const SIZE: usize = 256 << 20;

pub(crate) fn run(bench: &Bench) -> Result<()> {
    let (Bench { stream, raw, ctx, .. }, raw_stream) = (bench, bench.raw.stream()?);
    let [mut host, mut raw_host, mut their_host] = [(); 3].map(|()| vec![1u8; SIZE]);
    let (mut device, raw_device) = (stream.alloc_zeros::<u8>(SIZE)?, raw.device(SIZE)?);
    let mut theirs = bench
        .cudarc
        .as_ref()
        .map(|(stream, _)| stream.alloc_zeros::<u8>(SIZE).map(|device| (stream, device)))
        .transpose()?;
    let raw_upload =
        |src| raw.upload(raw_stream, raw_device, src, SIZE).and_then(|()| raw.sync(raw_stream));
    let raw_download =
        |dst| raw.download(raw_stream, dst, raw_device, SIZE).and_then(|()| raw.sync(raw_stream));

    row(
        "Upload 256 MiB from a `Vec`",
        1,
        [
            Some(&mut || {
                Ok(stream.memcpy_htod(&host, &mut device).and_then(|()| stream.synchronize())?)
            }),
            Some(&mut || raw_upload(raw_host.as_ptr() as Handle)),
            theirs
                .as_mut()
                .map(|(stream, device)| {
                    || {
                        Ok(stream
                            .memcpy_htod(&their_host, device)
                            .and_then(|()| stream.synchronize())?)
                    }
                })
                .as_mut()
                .map(|work| work as _),
        ],
    )?;
    row(
        "Download 256 MiB into a `Vec`",
        1,
        [
            Some(&mut || Ok(stream.memcpy_dtoh(&device, &mut host)?)),
            Some(&mut || raw_download(raw_host.as_mut_ptr() as Handle)),
            theirs
                .as_ref()
                .map(|(stream, device)| {
                    || {
                        Ok(stream
                            .memcpy_dtoh(device, &mut their_host)
                            .and_then(|()| stream.synchronize())?)
                    }
                })
                .as_mut()
                .map(|work| work as _),
        ],
    )?;
    row(
        "`clone_dtoh` of 256 MiB, and dropping the `Vec`",
        1,
        [
            Some(&mut || Ok(stream.clone_dtoh(&device).map(drop)?)),
            None,
            theirs
                .as_ref()
                .map(|(stream, device)| || Ok(stream.clone_dtoh(device).map(drop)?))
                .as_mut()
                .map(|work| work as _),
        ],
    )?;

    let (mut pinned, raw_pinned) = (ctx.alloc_pinned::<u8>(SIZE)?, raw.pinned(SIZE)?);
    row(
        "Upload 256 MiB, pinned",
        1,
        [
            Some(&mut || {
                Ok(stream.memcpy_htod(&pinned, &mut device).and_then(|()| stream.synchronize())?)
            }),
            Some(&mut || raw_upload(raw_pinned)),
            None,
        ],
    )?;
    row(
        "Download 256 MiB, pinned",
        1,
        [
            Some(&mut || {
                Ok(stream.memcpy_dtoh(&device, &mut pinned).and_then(|()| stream.synchronize())?)
            }),
            Some(&mut || raw_download(raw_pinned)),
            None,
        ],
    )?;
    pipeline(bench)
}

fn pipeline(bench: &Bench) -> Result<()> {
    const BATCHES: usize = 32;
    const LEN: usize = 2 << 20;
    let (Bench { ctx, raw, .. }, size) = (bench, 4 * LEN);
    let [upload, compute, download] = [ctx.new_stream()?, ctx.new_stream()?, ctx.new_stream()?];
    let (source, mut sink) = (ctx.alloc_pinned::<f32>(LEN)?, ctx.alloc_pinned::<f32>(LEN)?);
    let slot = || {
        compute
            .alloc_zeros::<f32>(LEN)
            .and_then(|input| Ok((input, compute.alloc_zeros::<f32>(LEN)?)))
    };
    let mut slots = [slot()?, slot()?];
    let mut ours = || {
        for batch in 0..BATCHES {
            let (input, output) = &mut slots[batch % 2];
            upload.memcpy_htod(&source, input)?;
            bench.add(&compute, output, input, input, LEN as u32)?;
            download.memcpy_dtoh(output, &mut sink)?;
        }
        Ok(download.synchronize()?)
    };

    let ([up, work, down], source, sink) =
        ([raw.stream()?, raw.stream()?, raw.stream()?], raw.pinned(size)?, raw.pinned(size)?);
    let event =
        || make(|out| unsafe { (raw.table.hipEventCreateWithFlags)(out, hipEventDisableTiming) });
    let slot = || -> Result<_> {
        Ok([raw.device(size)?, raw.device(size)?, event()?, event()?, event()?])
    };
    let slots = [slot()?, slot()?];
    let record = |event: Handle, stream: Handle| {
        check(unsafe { (raw.table.hipEventRecord)(event as _, stream as _) })
    };
    let wait = |stream: Handle, event: Handle| {
        check(unsafe { (raw.table.hipStreamWaitEvent)(stream as _, event as _, 0) })
    };
    let mut by_hand = || {
        for batch in 0..BATCHES {
            let [input, output, uploaded, computed, downloaded] = slots[batch % 2];
            wait(up, computed)?;
            raw.upload(up, input, source, size).and(record(uploaded, up))?;
            wait(work, uploaded).and(wait(work, downloaded))?;
            raw.add(work, [output, input, input], LEN as u32).and(record(computed, work))?;
            wait(down, computed)?;
            raw.download(down, sink, output, size).and(record(downloaded, down))?;
        }
        raw.sync(down)
    };
    row(
        "Double-buffered upload, kernel, download, per 8 MiB (raw: events by hand)",
        BATCHES,
        [Some(&mut ours), Some(&mut by_hand), None],
    )
}

/// The default copy of a `Vec` against the same call with staging off, which stands in the raw column.
pub(crate) fn sweep_sizes(Bench { ctx, stream, .. }: &Bench) -> Result<()> {
    for size in [4, 4 << 10, 1 << 20, 16 << 20, 32 << 20, 48 << 20, 128 << 20] {
        let sides = std::cell::RefCell::new((vec![1u8; size], stream.alloc_zeros::<u8>(size)?));
        let count = ((16 << 20) / size).clamp(2, 500);
        for is_upload in [true, false] {
            let copy = |staging| {
                let (host, device) = &mut *sides.borrow_mut();
                ctx.set_staging(staging);
                let mut once = |_| {
                    if is_upload {
                        stream.memcpy_htod(host, device).and(stream.synchronize())
                    } else {
                        stream.memcpy_dtoh(device, host)
                    }
                };
                time(|| Ok((0..count).try_for_each(&mut once)?))
            };
            let [staged, plain] =
                medians([&mut || copy(Staging::Auto), &mut || copy(Staging::Never)])?
                    .map(|time| time / count as f64);
            print_row(
                &format!(
                    "{} {size} bytes (raw: staging off)",
                    if is_upload { "Upload" } else { "Download" }
                ),
                [staged, plain, 0.0],
            );
        }
    }
    ctx.set_staging(Staging::Auto);
    Ok(())
}
