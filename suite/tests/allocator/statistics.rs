use crate::prelude::*;

#[test]
fn requested_bytes_leave_out_the_rounding_which_is_small_for_large_blocks() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let size = 64 * MIB + 1;
    let large = allocate(&stream, size)?;
    let stats = ctx.memory_stats();
    assert_eq!((stats.live_allocations, stats.requested_bytes), (1, size));
    assert!(stats.live_bytes >= size && stats.live_bytes + stats.cached_bytes < size + size / 100);
    drop((large, allocate(&stream, 1000)?));
    let _reused = allocate(&stream, 900)?;
    let stats = ctx.memory_stats();
    assert_eq!((stats.live_allocations, stats.live_bytes, stats.requested_bytes), (1, 1024, 900));
    Ok(())
}

#[test]
fn the_peak_is_exact_over_streams_and_resets() -> Outcome {
    let ctx = Fixture::new();
    let streams = [ctx.new_stream()?, ctx.new_stream()?, ctx.new_stream()?];
    let mut random = fastrand::Rng::with_seed(1);
    let mut live: Vec<HipSlice<u8>> = Vec::new();
    let mut peak = 0;
    ctx.reset_peak_live_bytes();
    for _ in 0..3000 {
        let live_bytes = |live: &[HipSlice<u8>]| live.iter().map(HipSlice::len).sum::<usize>();
        match random.u8(..100) {
            0 => {
                ctx.reset_peak_live_bytes();
                peak = 0;
            }
            1 => assert_eq!(ctx.memory_stats().live_bytes, live_bytes(&live)),
            _ if live.len() > random.usize(..12) => {
                drop(live.swap_remove(random.usize(..live.len())))
            }
            _ => {
                // None of these is rounded.
                let size = [256, 1024, 4096, MIB, 2 * MIB][random.usize(..5)];
                live.push(allocate(&streams[random.usize(..3)], size)?);
            }
        }
        peak = peak.max(live_bytes(&live));
        assert_eq!(ctx.peak_live_bytes(), peak);
    }
    drop(live);
    ctx.trim()?;
    assert_eq!((ctx.memory_stats(), ctx.peak_live_bytes()), (MemoryStats::default(), peak));
    Ok(())
}

#[test]
fn trim_keeps_only_what_shares_a_segment_with_a_live_buffer() -> Outcome {
    let ctx = needs!(host);
    let stream = ctx.default_stream();
    drop((allocate(&stream, 8 * MIB)?, allocate(&stream, 16 * MIB)?, allocate(&stream, 100)?));
    let kept = allocate(&stream, 6 * MIB)?;
    ctx.trim()?;
    assert_eq!((ctx.memory_stats().cached_bytes, taken(&ctx)?), (2 * MIB, 8 * MIB));
    drop(kept);
    ctx.trim()?;
    assert_eq!((ctx.memory_stats(), taken(&ctx)?), (MemoryStats::default(), 0));
    Ok(())
}
