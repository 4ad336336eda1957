use std::ffi::{c_int, c_uint, c_ulonglong, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::Duration;

use hip_core::sys::*;

use crate::prelude::*;

#[test]
fn whatever_one_malloc_could_give_is_given() -> Outcome {
    for memory in [64 * MIB + 1, 70 * MIB + 12_345, 520 << 10] {
        let ctx = needs!(host, |builder| builder.memory_limit(memory));
        let stream = ctx.default_stream();
        drop((stream.alloc_zeros::<u8>(1000)?, allocate(&stream, memory / 3)?));
        assert_eq!(allocate(&stream, memory)?.len(), memory);
        assert_fails(allocate(&stream, memory + 1), ErrorKind::OutOfMemory, &[]);
    }
    Ok(())
}

#[test]
fn sixty_four_equal_buffers_fill_98_percent_in_a_capture_too() -> Outcome {
    for memory in [100 * MIB, 333 * MIB, 1100 * MIB] {
        let ctx = needs!(host, |builder| builder.memory_limit(memory));
        let fill = |stream: &Arc<HipStream>| allocate_many(stream, 64, memory / 100 * 98 / 64);
        drop(fill(&ctx.default_stream())?);
        ctx.trim()?;
        drop(allocate_many(&ctx.default_stream(), 90, memory / 100)?);
        drop(ctx.capture(fill)?);
    }
    Ok(())
}

#[test]
fn the_error_says_what_was_asked_for_and_what_is_live_cached_and_free() -> Outcome {
    let ctx = needs!(host, |builder| builder.memory_limit(20 * MIB));
    let stream = ctx.default_stream();
    drop(allocate(&stream, 16 * MIB)?);
    let _kept = allocate(&stream, 10 * MIB)?;
    let parts =
        ["7000001 bytes", "10485760 bytes live", "6291456 cached", "4194304 of 20971520 free"];
    assert_fails(allocate(&stream, 7_000_001), ErrorKind::OutOfMemory, &parts);
    Ok(())
}

#[test]
fn a_small_buffer_fits_in_the_gap_of_a_segment_when_nothing_else_is_free() -> Outcome {
    let ctx = needs!(host, |builder| builder.memory_limit(16 * MIB));
    let stream = ctx.default_stream();
    drop(allocate(&stream, 16 * MIB)?);
    let _kept = allocate(&stream, 10 * MIB)?;
    assert_eq!(Vec::try_from(stream.clone_htod(&[1, 2, 3])?)?, [1, 2, 3]);
    Ok(())
}

#[test]
fn four_threads_with_91_percent_live_never_run_out() -> Outcome {
    const MEMORY: usize = 64 * MIB;
    let ctx = needs!(host, |builder| builder.memory_limit(MEMORY));
    let work = |seed| -> Outcome {
        let stream = ctx.new_stream()?;
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..400 {
            let mut buffer = allocate(&stream, random.usize(256..=MEMORY * 91 / 400))?;
            stream.memset_zeros(&mut buffer.slice_mut(..256))?;
            if random.u8(..8) == 0 {
                ctx.trim()?;
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|seed| scope.spawn(move || work(seed)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// The host's table, with the calls that take memory on a GPU failing while under 1 MiB is free.
fn table_that_needs_memory(host: &Table) -> Table {
    let mut table = *host;
    macro_rules! need_memory {
        ($($name:ident($($argument:ident: $type:ty),*);)*) => {$({
            /// # Safety
            ///
            /// As for the entry of this name.
            #[allow(non_snake_case)]
            unsafe extern "C" fn $name($($argument: $type),*) -> hipError_t {
                let host = hip_host::load().unwrap();
                let (mut free, mut total) = (0, 0);
                let _ = unsafe { (host.hipMemGetInfo)(&mut free, &mut total) };
                if free < MIB { hipError_t::hipErrorOutOfMemory } else { unsafe { (host.$name)($($argument),*) } }
            }
            table.$name = $name;
        })*};
    }
    need_memory! {
        hipStreamCreateWithPriority(out: *mut hipStream_t, flags: c_uint, priority: c_int);
        hipModuleLoadData(out: *mut hipModule_t, image: *const c_void);
        hipGraphInstantiateWithFlags(out: *mut hipGraphExec_t, graph: hipGraph_t, flags: c_ulonglong);
        hipModuleLaunchKernel(
            kernel: hipFunction_t, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint,
            x: c_uint, y: c_uint, z: c_uint, shared: c_uint,
            stream: hipStream_t, params: *mut *mut c_void, extra: *mut *mut c_void
        );
    }
    table
}

#[test]
fn other_calls_get_the_cached_memory_when_they_need_it() -> Outcome {
    let host = needs!(host, |builder| builder.memory_limit(16 * MIB));
    let table = Box::leak(Box::new(table_that_needs_memory(host.runtime().table())));
    let runtime = unsafe { Runtime::from_table(Platform::Host, table) };
    let ctx = HipContext::on_runtime(runtime, host.ordinal())?;
    let stream = ctx.default_stream();
    let (mut dst, src) = (stream.alloc_zeros::<u32>(4)?, stream.alloc_zeros::<u32>(4)?);
    let fill_cache = || allocate(&stream, 15 * MIB + MIB / 2).map(drop);

    fill_cache()?;
    let mix = Mix::load(&ctx)?;
    assert_eq!(ctx.memory_stats().cached_bytes, 0);
    fill_cache()?;
    mix.run(&stream, &mut dst, &src, 1)?;
    fill_cache()?;
    ctx.new_stream()?;
    fill_cache()?;
    ctx.capture(|stream| stream.memset_zeros(&mut dst))?;
    ctx.capture(|stream| stream.memset_zeros(&mut dst).and_then(|()| fill_cache()))?;

    let _live = allocate(&stream, 15 * MIB + MIB / 2)?;
    assert_fails(ctx.new_stream(), ErrorKind::OutOfMemory, &["live", "0 cached", "free"]);
    Ok(())
}

#[test]
fn trim_frees_while_another_thread_captures() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut kept = stream.alloc_zeros::<u8>(256)?;
    drop(stream.alloc_zeros::<u8>(32 * MIB)?);
    let (has_begun, begun) = mpsc::channel();
    let (has_trimmed, trimmed) = mpsc::channel();
    let (graph, ()) = thread::scope(|scope| {
        let ctx = &ctx;
        scope.spawn(move || {
            begun.recv().unwrap();
            ctx.trim().unwrap();
            has_trimmed.send(ctx.memory_stats()).unwrap();
        });
        ctx.capture(|stream| {
            has_begun.send(()).unwrap();
            let stats = trimmed.recv().unwrap();
            assert_eq!((stats.cached_bytes, stats.pending_free_bytes), (0, 0));
            assert!(ctx.platform() != Platform::Host || taken(ctx)? < MIB);
            stream.fill(&mut kept, 5)
        })
    })?;
    graph.launch(&stream)?;
    assert!(ends_hold(&kept, 5)?);
    Ok(())
}

#[test]
fn a_pending_collective_is_waited_for_a_while_and_then_named() -> Outcome {
    let host = needs!(host, |builder| builder.memory_limit(16 * MIB));
    // A collective holds off the frees of its whole runtime, which the other tests share.
    let runtime = unsafe { Runtime::from_table(Platform::Host, host.runtime().table()) };
    let ctx = HipContext::on_runtime(runtime, host.ordinal())?;
    let (stream, rank) = (ctx.default_stream(), ctx.new_stream()?);
    drop(allocate(&stream, 10 * MIB)?);
    let communicator = ctx.track((), |()| Ok(()));
    communicator.hold_off_frees();
    let gate = hold(&rank)?;
    submit_together(&[(&rank, &[communicator.write_access()])], |_| Ok(()))?;
    assert_fails(allocate(&stream, 12 * MIB), ErrorKind::OutOfMemory, &["collective is pending"]);
    assert_eq!(ctx.memory_stats().cached_bytes, 10 * MIB);

    let is_open = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(20));
            is_open.store(true, Relaxed);
            drop(gate);
        });
        allocate(&stream, 12 * MIB)?;
        assert!(is_open.load(Relaxed));
        Ok(())
    })
}
