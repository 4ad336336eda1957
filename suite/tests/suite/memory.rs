use crate::prelude::*;

#[test]
fn sizes_that_overflow_or_do_not_fit_are_errors() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    assert_fails(stream.alloc_zeros::<u64>(usize::MAX / 8 + 2), ErrorKind::OutOfMemory, &["u64"]);
    assert_fails(stream.alloc_zeros::<u8>(1 << 50), ErrorKind::OutOfMemory, &["bytes"]);
    assert_fails(ctx.alloc_pinned::<u64>(usize::MAX), ErrorKind::OutOfMemory, &[]);
    assert_fails(stream.alloc_zeros::<[u8; 0]>(1), ErrorKind::InvalidInput, &["size above 0"]);
    assert_fails(ctx.alloc_pinned::<()>(1), ErrorKind::InvalidInput, &["size above 0"]);
    assert_eq!(Vec::try_from(stream.alloc_zeros::<u8>(1)?)?, [0]);
    Ok(())
}

#[test]
fn empty_buffers_work_everywhere() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut empty = stream.clone_htod(&[0u32; 0])?;
    stream.fill(&mut empty, 1)?;
    assert_eq!(Vec::try_from(empty.try_clone()?)?, []);
    assert_eq!(ctx.alloc_pinned::<u32>(0)?.as_mut_slice()?, []);
    assert_eq!(ctx.alloc_unified::<u32>(0)?.as_slice()?, []);
    assert_eq!(ctx.register(Vec::<u32>::with_capacity(9))?.into_vec()?.capacity(), 9);
    assert_eq!(pollster::block_on(stream.clone_dtoh_async(&empty))?, []);
    assert!(empty.leak()?.is_null());
    Ok(())
}

#[test]
fn fills_take_any_element_at_any_offset() -> Outcome {
    fn check<T: DeviceRepr + PartialEq + std::fmt::Debug>(
        stream: &Arc<HipStream>,
        value: T,
    ) -> Outcome {
        for range in [1..2, 1..36, 3..10, 0..37] {
            let mut buffer = stream.alloc_zeros::<T>(37)?;
            stream.fill(&mut buffer.slice_mut(range.clone()), value)?;
            let mut expected = vec![T::zeroed(); 37];
            expected[range].fill(value);
            assert_eq!(Vec::try_from(buffer)?, expected);
        }
        Ok(())
    }
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    check(&stream, 7u8)?;
    check(&stream, half::bf16::PI)?;
    check(&stream, -1.5f32)?;
    check(&stream, std::f64::consts::E)?;
    check(&stream, [1u8, 2, 3])?;
    check(&stream, [9u16, 8, 7])?;
    check(&stream, float8::F8E4M3::from_f32(1.5))
}

#[test]
fn four_bit_floats_round_trip() -> Outcome {
    let ctx = Fixture::new();
    let element = hip_core::float4::F4E2M1(::float4::F4E2M1::from_f64(1.5));
    assert_eq!(Vec::try_from(ctx.default_stream().clone_htod(&[element])?)?[0].0.to_f64(), 1.5);
    Ok(())
}

#[test]
fn views_are_checked_as_slices_are() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut buffer = stream.clone_htod(&[0u16, 1, 2, 3, 4])?;
    assert_eq!(stream.clone_dtoh(&buffer.slice(1..).slice(1..=2))?, [2, 3]);
    assert_eq!(stream.clone_dtoh(&buffer.split_at(2).1)?, [2, 3, 4]);
    assert_eq!(
        (buffer.slice(5..).len(), buffer.as_view().num_bytes(), buffer.ordinal()),
        (0, 10, ctx.ordinal())
    );
    #[allow(clippy::reversed_empty_ranges)]
    let refused = [buffer.try_slice(..=usize::MAX), buffer.try_slice(..6), buffer.try_slice(3..2)];
    assert!(refused.iter().all(Option::is_none));
    assert!(
        buffer.try_split_at(6).is_none()
            && buffer.try_split_at_mut(6).is_none()
            && buffer.try_slice_mut(6..).is_none()
    );
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| buffer.slice(..6).len())).is_err()
    );
    Ok(())
}

#[test]
fn transmuting_checks_size_and_alignment_and_loses_nothing() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut bytes = stream.clone_htod(&[1u8, 0, 2, 0, 3])?;
    assert_eq!(stream.clone_dtoh(&bytes.slice(..4).transmute::<u16>()?)?, [1, 2]);
    assert_fails(bytes.slice(1..).transmute::<u16>(), ErrorKind::InvalidInput, &["multiple of 2"]);
    assert_fails(bytes.transmute_mut::<u16>(), ErrorKind::InvalidInput, &["5 bytes"]);
    let bytes = bytes.transmute_into::<u32>().unwrap_err().into_inner();
    assert_eq!(Vec::try_from(bytes.transmute_into::<[u8; 5]>()?)?, [[1, 0, 2, 0, 3]]);
    Ok(())
}

#[test]
fn a_leaked_buffer_can_be_taken_back() -> Outcome {
    let ctx = Fixture::new();
    let (stream, other) = (ctx.default_stream(), ctx.new_stream()?);
    let mut buffer = stream.alloc_zeros::<u32>(3)?;
    other.fill(&mut buffer, 4)?;
    let (graph, _) = ctx.capture(|stream| stream.clone_dtod(&buffer).map(drop))?;
    let refused = buffer.leak().unwrap_err();
    assert_eq!(refused.error().kind(), ErrorKind::InUse);
    drop(graph);
    let ptr = refused.into_inner().leak()?;
    assert_eq!(ctx.memory_stats().live_allocations, 0);
    assert_fails(
        unsafe { stream.upgrade_device_ptr::<u32>(ptr.wrapping_byte_add(1), 1) },
        ErrorKind::InvalidInput,
        &["aligned"],
    );
    assert!(unsafe { stream.borrow_device_ptr::<u32>(ptr, 3) }?.leak().is_err());
    assert_eq!(Vec::try_from(unsafe { stream.upgrade_device_ptr::<u32>(ptr, 3) }?)?, [4; 3]);
    Ok(())
}

#[test]
fn the_cache_reuses_blocks_and_can_be_trimmed() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let first = stream.alloc_zeros::<u8>(1000)?;
    let address = first.read_access().ptr();
    let stats = ctx.memory_stats();
    assert_eq!((stats.live_allocations, stats.live_bytes, stats.cached_bytes), (1, 1024, 0));
    drop(first);
    assert_eq!(ctx.memory_stats().cached_bytes, 1024);
    assert_eq!(stream.alloc_zeros::<u8>(1001)?.read_access().ptr(), address);
    stream.synchronize()?;
    assert_eq!(ctx.new_stream()?.alloc_zeros::<u8>(1002)?.read_access().ptr(), address);
    ctx.trim()?;
    assert_eq!(ctx.memory_stats(), MemoryStats::default());
    Ok(())
}

#[test]
fn the_cache_stays_bounded_under_ever_changing_sizes() -> Outcome {
    let ctx = needs!(host);
    ctx.set_cache_limit(1 << 20);
    for size in (1..4000).map(|step| step * 257) {
        drop(unsafe { ctx.default_stream().alloc::<u8>(size) }?);
        let (free, total) = ctx.mem_get_info()?;
        assert!(
            total - free <= (1 << 20) + size * 5 / 4 + 256,
            "{} bytes held at {size}",
            total - free
        );
    }
    Ok(())
}

#[test]
fn out_of_memory_empties_the_cache_and_is_survivable() -> Outcome {
    let ctx = needs!(host, |builder| builder.memory_limit(1 << 20));
    let stream = ctx.default_stream();
    ctx.set_cache_limit(usize::MAX);
    drop(stream.alloc_zeros::<u8>(600 << 10)?);
    let kept = stream.clone_htod(&vec![3u8; 800 << 10])?;
    assert_fails(kept.try_clone(), ErrorKind::OutOfMemory, &["hipMalloc", "917504"]);
    assert!(Vec::try_from(kept)?.iter().all(|&byte| byte == 3));
    Ok(())
}

#[test]
fn dropping_never_waits_and_retired_memory_stays_bounded() -> Outcome {
    let ctx = needs!(host);
    let stream = ctx.new_stream()?;
    let (mut pinned, mix) = (ctx.alloc_pinned::<u32>(4)?, Mix::load(&ctx)?);
    let gate = ctx.device().hold(stream.hip_stream());
    let (mut buffer, other) = (stream.alloc_zeros::<u32>(4)?, stream.alloc_zeros(4)?);
    mix.run(&stream, &mut buffer, &other, 1)?;
    stream.memcpy_dtoh(&buffer, &mut pinned)?;
    drop((buffer, other, pinned, mix, stream));
    assert_eq!(
        ctx.device().calls("hipFree")
            + ctx.device().calls("hipHostFree")
            + ctx.device().calls("hipModuleUnload"),
        0
    );
    gate.open();
    for _ in 0..2000 {
        ctx.default_stream().clone_htod(&ctx.alloc_pinned::<u8>(1)?)?;
        assert!(ctx.device().live_handles() < 300);
    }
    Ok(())
}

#[test]
fn a_pool_counts_its_bytes_and_outlives_its_handle() -> Outcome {
    let ctx = Fixture::new();
    let (stream, other) = (ctx.new_stream()?, ctx.new_stream()?);
    let pool = supported!(ctx.new_mem_pool());
    assert_eq!(pool.release_threshold()?, u64::MAX);
    let mut buffer = pool.alloc_zeros::<u32>(&stream, 1024)?;
    other.fill(&mut buffer, 6)?;
    assert!(pool.stats()?.used_bytes >= 4096 && pool.stats()?.peak_reserved_bytes >= 4096);
    pool.trim_to(0)?;
    drop(pool);
    assert_eq!(other.clone_dtoh(&buffer)?, [6; 1024]);
    drop(buffer);
    ctx.synchronize()
}

#[test]
fn a_null_from_the_pool_is_an_error() -> Outcome {
    /// # Safety
    ///
    /// `out` must be writable.
    unsafe extern "C" fn lie(
        out: *mut *mut std::ffi::c_void,
        _: usize,
        _: hipMemPool_t,
        _: hipStream_t,
    ) -> hipError_t {
        unsafe { *out = std::ptr::null_mut() };
        hipError_t::hipSuccess
    }
    let host = needs!(host);
    let mut table = *host.runtime().table();
    table.hipMallocFromPoolAsync = lie;
    let ctx = HipContext::on_runtime(
        unsafe { Runtime::from_table(Platform::Host, Box::leak(Box::new(table))) },
        host.ordinal(),
    )?;
    assert_fails(
        ctx.new_mem_pool()?.alloc_zeros::<u8>(&ctx.default_stream(), 8),
        ErrorKind::OutOfMemory,
        &["no memory"],
    );
    Ok(())
}
