use std::sync::Mutex;

use crate::prelude::*;

#[test]
fn events_follow_their_stream() -> Outcome {
    let ctx = Fixture::new();
    let (stream, never) = (ctx.new_stream()?, ctx.new_event(None)?);
    assert!(never.is_complete()?);
    let start = stream.record_event(Some(EventFlags::TIMING))?;
    let gate = hold(&stream)?;
    let end = stream.record_event(Some(EventFlags::TIMING | EventFlags::BLOCKING_SYNC))?;
    assert!(!end.is_complete()? && !stream.is_complete()?);
    drop(gate);
    assert!(start.elapsed_ms(&end)? >= 0.0 && end.is_complete()?);
    assert_fails(
        start.elapsed_ms(&stream.record_event(None)?),
        ErrorKind::InvalidInput,
        &["TIMING"],
    );
    assert_fails(
        start.elapsed_ms(&ctx.new_event(Some(EventFlags::TIMING))?),
        ErrorKind::InvalidInput,
        &["recorded"],
    );
    Ok(())
}

#[test]
fn fork_join_and_wait_order_work_that_shares_no_memory() -> Outcome {
    let ctx = Fixture::new();
    let (first, joined, waiting) = (ctx.new_stream()?, ctx.new_stream()?, ctx.new_stream()?);
    let gate = hold(&first)?;
    let forked = first.fork()?;
    joined.join(&first)?;
    waiting.wait(&first.record_event(None)?)?;
    let ends = [&forked, &joined, &waiting].map(|stream| stream.record_event(None).unwrap());
    assert!(!within(std::time::Duration::from_millis(20), || ends
        .iter()
        .any(|end| end.is_complete().unwrap())));
    drop(gate);
    ends.iter().try_for_each(HipEvent::synchronize)
}

#[test]
fn an_event_and_a_buffer_outlive_their_stream() -> Outcome {
    let ctx = Fixture::new();
    let mut buffer = ctx.default_stream().alloc_zeros::<u8>(3)?;
    let event = {
        let temporary = ctx.new_stream()?;
        temporary.fill(&mut buffer, 2)?;
        temporary.record_event(None)?
    };
    ctx.synchronize()?;
    event.synchronize()?;
    drop(event);
    ctx.synchronize()?;
    assert_eq!(Vec::try_from(buffer)?, [2; 3]);
    Ok(())
}

#[test]
fn each_thread_has_one_real_stream() -> Outcome {
    let ctx = Fixture::new();
    let (own, context) = (ctx.per_thread_stream()?, Arc::clone(&ctx));
    let theirs = thread::spawn(move || context.per_thread_stream()).join().unwrap()?;
    assert!(own == ctx.per_thread_stream()? && own != theirs && own != ctx.default_stream());
    assert_eq!(own.clone_dtoh(&theirs.clone_htod(&[1u8])?)?, [1]);
    Ok(())
}

#[test]
fn priorities_are_clamped_and_kept() -> Outcome {
    let ctx = Fixture::new();
    let (_, greatest) = ctx.stream_priority_range()?;
    assert_eq!(ctx.new_stream_with_priority(-1000)?.priority()?, greatest);
    Ok(())
}

#[test]
fn one_stream_makes_no_event_call() -> Outcome {
    let ctx = needs!(host);
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let mut value = stream.clone_htod(&[1u32; 64])?;
    for round in 0..100 {
        let mut next = stream.alloc_zeros(64 + round * 10)?;
        mix.run(&stream, &mut next, &value, 0)?;
        value = next;
    }
    assert_eq!(stream.clone_dtoh(&value.slice(..64))?, [1; 64]);
    assert_eq!(ctx.device().calls("hipEvent") + ctx.device().calls("hipStreamWaitEvent"), 0);
    Ok(())
}

#[test]
fn disjoint_halves_run_in_parallel() -> Outcome {
    let ctx = Fixture::new();
    let (slow, fast) = (ctx.new_stream()?, ctx.new_stream()?);
    let mut buffer = fast.alloc_zeros::<u32>(128)?;
    ctx.synchronize()?;
    let (gate, (mut front, mut back)) = (hold(&slow)?, buffer.split_at_mut(64));
    slow.fill(&mut front, 1)?;
    fast.fill(&mut back, 2)?;
    assert_eq!(fast.clone_dtoh(&back)?, [2; 64]);
    assert!(!slow.is_complete()?);
    drop(gate);
    assert_eq!(fast.clone_dtoh(&buffer.slice(63..65))?, [1, 2]);
    Ok(())
}

#[test]
fn a_kernel_waits_for_its_own_upload_and_not_the_next() -> Outcome {
    let ctx = needs!(host);
    let (upload, compute, pinned) =
        (ctx.new_stream()?, ctx.new_stream()?, ctx.alloc_pinned::<u32>(8)?);
    let first = upload.clone_htod(&pinned)?;
    let gate = ctx.device().hold(upload.hip_stream());
    let _second = upload.clone_htod(&pinned)?;
    compute.clone_dtod(&first)?;
    assert!(eventually(|| compute.is_complete().unwrap()));
    gate.open();
    Ok(())
}

#[test]
fn a_submission_cannot_call_back_in() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let buffer = stream.alloc_zeros::<u8>(1)?;
    assert_fails(
        stream.submit(&[], |_| stream.clone_dtoh(&buffer)),
        ErrorKind::InvalidInput,
        &["raw calls"],
    );
    stream.submit(&[], move |_| {
        drop(buffer);
        Ok(())
    })
}

#[test]
fn callbacks_run_in_stream_order() -> Outcome {
    let ctx = Fixture::new();
    let (stream, seen) = (ctx.new_stream()?, Arc::new(Mutex::new(Vec::new())));
    for (number, seen) in (0..20).zip(std::iter::repeat(seen.clone())) {
        stream.add_callback(move || seen.lock().unwrap().push(number))?;
    }
    stream.synchronize()?;
    assert_eq!(*seen.lock().unwrap(), Vec::from_iter(0..20));
    Ok(())
}

#[test]
fn a_callbacks_panic_is_reported_once() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    stream.add_callback(|| panic!("the first"))?;
    stream.add_callback(|| panic!("the second"))?;
    assert_fails(stream.synchronize(), ErrorKind::CallbackPanic, &["the first"]);
    stream.synchronize()
}

#[test]
fn a_callback_can_drop_anything_and_call_nothing() -> Outcome {
    let ctx = Fixture::new();
    let (stream, (sender, receiver)) = (ctx.new_stream()?, std::sync::mpsc::channel());
    let pooled = ctx.new_mem_pool()?.alloc_zeros::<u8>(&stream, 8)?;
    let handles = (
        ctx.alloc_pinned::<u8>(8)?,
        stream.alloc_zeros::<u8>(8)?,
        pooled,
        ctx.new_event(None)?,
        Mix::load(&ctx)?,
    );
    let inner = ctx.new_stream()?;
    stream.add_callback(move || {
        drop(handles);
        sender.send(inner.synchronize()).unwrap();
    })?;
    stream.synchronize()?;
    assert_fails(receiver.recv().unwrap(), ErrorKind::InvalidInput, &["callback"]);
    ctx.synchronize()
}
