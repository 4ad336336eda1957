use crate::prelude::*;

#[test]
fn pinned_memory_starts_zeroed() -> Outcome {
    let ctx = Fixture::new();
    for _ in 0..3 {
        for mut pinned in [ctx.alloc_pinned::<u8>(5000)?, ctx.alloc_pinned_write_combined(5000)?] {
            assert_eq!(pinned.as_slice()?, [0; 5000]);
            pinned.as_mut_slice()?.fill(9);
        }
        ctx.synchronize()?;
    }
    Ok(())
}

#[test]
fn pinned_copies_return_at_once_and_the_host_waits_for_them() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    let (mut from, mut to, mut buffer) = (
        ctx.alloc_pinned::<u32>(64)?,
        ctx.alloc_pinned::<u32>(64)?,
        stream.alloc_zeros::<u32>(64)?,
    );
    from.as_mut_slice()?.fill(3);
    let gate = hold(&stream)?;
    stream.memcpy_htod(&from, &mut buffer)?;
    stream.memcpy_dtoh(&buffer, &mut to)?;
    assert_eq!(from.as_slice()?, [3; 64]);
    assert!(!stream.is_complete()?);
    drop(gate);
    from.as_mut_slice()?.fill(4);
    assert_eq!(to.into_vec()?, [3; 64]);
    Ok(())
}

#[test]
fn threads_that_upload_one_pinned_buffer_are_all_waited_for() -> Outcome {
    let ctx = Fixture::new();
    let mut pinned = ctx.alloc_pinned::<u32>(4096)?;
    let streams = (0..4).map(|_| ctx.new_stream()).collect::<Outcome<Vec<_>>>()?;
    for round in 1..if is_slow() { 3 } else { 30 } {
        let copies = thread::scope(|scope| {
            let threads: Vec<_> =
                streams.iter().map(|stream| scope.spawn(|| stream.clone_htod(&pinned))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect::<Outcome<Vec<_>>>()
        })?;
        pinned.as_mut_slice()?.fill(round);
        for copy in copies {
            assert!(Vec::try_from(copy)?.iter().all(|&value| value == round - 1));
        }
    }
    Ok(())
}

#[test]
fn a_registered_vec_comes_back_itself() -> Outcome {
    let ctx = Fixture::new();
    let (stream, vec) = (ctx.default_stream(), vec![0u64; 10_000]);
    let address = vec.as_ptr();
    let mut registered = supported!(ctx.register(vec));
    stream.memcpy_dtoh(&stream.clone_htod(&[8u64; 3])?, &mut registered)?;
    let vec = registered.into_vec()?;
    assert_eq!((vec.as_ptr(), &vec[..4]), (address, &[8, 8, 8, 0][..]));
    assert_eq!(Vec::try_from(stream.clone_htod(&ctx.register(vec)?)?)?[2], 8);
    Ok(())
}

#[test]
fn kernels_take_pinned_and_unified_memory() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.new_stream()?, Mix::load(&ctx)?);
    let (mut pinned, mut unified) =
        (ctx.alloc_pinned::<u32>(3)?, supported!(ctx.alloc_unified::<u32>(3)));
    assert_eq!(unified.as_slice()?, [0; 3]);
    unified.as_mut_slice()?.copy_from_slice(&[1, 2, 3]);
    unsafe {
        stream
            .launch_builder(&mix.0)
            .arg(&mut pinned)
            .arg(&unified)
            .arg(&0u32)
            .arg(&3u32)
            .launch(row(1, 64))
    }?;
    unsafe {
        stream
            .launch_builder(&mix.0)
            .arg(&mut unified)
            .arg(&pinned)
            .arg(&0u32)
            .arg(&3u32)
            .launch(row(1, 64))
    }?;
    assert_eq!((unified.as_slice()?, pinned.as_slice()?), (&[4, 8, 12][..], &[1, 2, 3][..]));
    Ok(())
}

#[test]
fn hints_leave_unified_memory_unchanged() -> Outcome {
    let ctx = Fixture::new();
    let (stream, here) = (ctx.new_stream()?, Location::Device(ctx.ordinal()));
    let mut unified = supported!(ctx.alloc_unified::<u8>(4096));
    unified.as_mut_slice()?.fill(5);
    let advice = [
        Advice::ReadMostly(true),
        Advice::ReadMostly(false),
        Advice::PreferredLocation(Some(here)),
        Advice::PreferredLocation(None),
        Advice::AccessedBy(here),
    ];
    advice.into_iter().try_for_each(|advice| unified.advise(advice))?;
    unified.prefetch(here, &stream)?;
    unsafe { unified.attach(Attachment::Single, &stream) }?;
    assert_eq!(stream.clone_dtoh(&unified)?, [5; 4096]);
    unified.prefetch(Location::Host, &stream)?;
    assert_fails(
        unified.prefetch(Location::Device(1 << 32), &stream),
        ErrorKind::InvalidInput,
        &["no device"],
    );
    assert_eq!(unified.as_mut_slice()?, [5; 4096]);
    Ok(())
}
