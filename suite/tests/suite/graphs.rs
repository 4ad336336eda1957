use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::prelude::*;

#[test]
fn nothing_runs_until_a_replay_and_inputs_can_change() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let (mut input, mut output) = (stream.clone_htod(&[1u32; 8])?, stream.alloc_zeros::<u32>(8)?);
    let (graph, status) =
        ctx.capture(|stream| mix.run(stream, &mut output, &input, 0).and(stream.capture_status()))?;
    assert_eq!((status, stream.capture_status()?), (CaptureStatus::Active, CaptureStatus::None));
    assert_eq!(stream.clone_dtoh(&output)?, [0; 8]);
    graph.launch(&stream)?;
    stream.fill(&mut input, 10)?;
    graph.launch(&*ctx.new_stream()?)?;
    assert_eq!(stream.clone_dtoh(&output)?, [13; 8]);
    Ok(())
}

#[test]
fn a_chain_of_temporaries_needs_two_blocks() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let input = stream.clone_htod(&[1u32; 64])?;
    let (graph, output) = ctx.capture(|stream| {
        (0..100).try_fold(stream.clone_dtod(&input)?, |value, key| {
            let mut next = stream.alloc_zeros(64)?;
            mix.run(stream, &mut next, &value, key).map(|()| next)
        })
    })?;
    assert_eq!(ctx.memory_stats().live_allocations, 3);
    graph.launch(&stream)?;
    assert_eq!(Vec::try_from(output)?, [(0..100).fold(1, |value, key| value ^ key); 64]);
    Ok(())
}

#[test]
fn a_graph_keeps_its_buffers_and_module_alive() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let mut output = stream.alloc_zeros::<u32>(64)?;
    let (mix, input) = (Mix::load(&ctx)?, stream.clone_htod(&[7u32; 64])?);
    let (graph, ()) = ctx.capture(|stream| mix.run(stream, &mut output, &input, 0))?;
    drop((mix, input));
    let _would_reuse_it = stream.alloc_zeros::<u32>(64)?;
    ctx.trim()?;
    graph.launch(&stream)?;
    drop(graph);
    assert_eq!(Vec::try_from(output)?, [7; 64]);
    Ok(())
}

#[test]
fn forks_are_ordered_by_their_data_and_joined_at_the_end() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let [mut a, mut b, mut c] = [1u32, 2, 3].map(|value| stream.clone_htod(&[value; 8]).unwrap());
    let (graph, ()) = ctx.capture(|origin| {
        let (left, right, _idle) = (origin.fork()?, origin.fork()?, origin.fork()?);
        mix.run(&left, &mut a, &b, 0)?;
        mix.run(&right, &mut b, &a, 0)?;
        mix.run(&left, &mut a, &b, 0)?;
        origin.wait(&right.record_event(None)?)?;
        origin.join(&left)?;
        mix.run(&left.fork()?, &mut c, &a, 0)
    })?;
    graph.launch(&stream)?;
    assert_eq!([a, b, c].map(|buffer| Vec::try_from(buffer).unwrap()[0]), [26, 11, 35]);
    Ok(())
}

#[test]
fn fills_rectangles_and_foreign_calls_are_captured() -> Outcome {
    let ctx = Fixture::new();
    let (graph, (doubles, bytes)) = ctx.capture(|stream| {
        let (mut doubles, mut bytes) =
            (stream.alloc_zeros::<f64>(5)?, stream.alloc_zeros::<u8>(4)?);
        stream.fill(&mut doubles, 0.1)?;
        let mut front = bytes.slice_mut(..3);
        let access = front.write_access();
        stream.submit(&[access], |raw| unsafe {
            result::memory::memset_d8_async(ctx.runtime(), access.ptr(), 6, 3, raw)
        })?;
        let mut column = stream.alloc_zeros::<u8>(4)?;
        stream.memcpy_2d_dtod(&bytes, &mut column, Copy2d::new(1, 2).src_pitch(2).dst_pitch(3))?;
        Ok((doubles, column))
    })?;
    graph.launch(&ctx.default_stream())?;
    assert_eq!((Vec::try_from(doubles)?, Vec::try_from(bytes)?), (vec![0.1; 5], vec![6, 0, 0, 6]));
    Ok(())
}

#[test]
fn the_host_and_a_graph_never_share_pinned_memory() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.default_stream();
    let (mut input, mut output) = (ctx.alloc_pinned::<u32>(2)?, ctx.alloc_pinned::<u32>(2)?);
    let (graph, ()) =
        ctx.capture(|stream| stream.memcpy_dtoh(&stream.clone_htod(&input)?, &mut output))?;
    assert_fails(output.as_slice(), ErrorKind::InUse, &["with_slice"]);
    assert_fails(input.as_mut_slice(), ErrorKind::InUse, &[]);
    input.with_mut_slice(|values| values.fill(5))?;
    graph.launch(&stream)?;
    assert_eq!(output.with_slice(<[u32]>::to_vec)?, input.as_slice()?);
    assert_fails(output.with_slice(|_| graph.launch(&stream))?, ErrorKind::InUse, &["host"]);
    drop(graph);
    assert_eq!(output.as_slice()?, [5, 5]);
    Ok(())
}

#[test]
fn what_cannot_be_replayed_is_refused_and_the_capture_goes_on() -> Outcome {
    let ctx = Fixture::new();
    let (outside, pool) = (ctx.default_stream(), ctx.new_mem_pool()?);
    let (mut buffer, event) = (outside.alloc_zeros::<u8>(2)?, outside.record_event(None)?);
    let (inner, ()) = ctx.capture(|stream| stream.fill(&mut buffer, 9))?;
    let (graph, ()) = ctx.capture(|stream| {
        let refusals = [
            (stream.memcpy_htod(&[1], &mut buffer), "borrowed host memory"),
            (stream.clone_dtoh(&buffer).map(drop), "PinnedHostSlice"),
            (stream.synchronize(), "synchronising"),
            (stream.is_complete().map(drop), "query"),
            (ctx.synchronize(), "synchronising the device"),
            (stream.wait(&event), "outside"),
            (stream.join(&outside), "outside"),
            (outside.join(stream), "outside"),
            (stream.record_event(None)?.synchronize(), "event"),
            (pollster::block_on(stream.completion()), "event"),
            (stream.add_callback(|| ()), "callback"),
            (pool.alloc_zeros::<u8>(stream, 1).map(drop), "pool"),
            (inner.launch(stream), "another graph"),
            (ctx.capture(|_| Ok(())).map(drop), "inside a capture"),
        ];
        refusals
            .into_iter()
            .for_each(|(outcome, why)| assert_fails(outcome, ErrorKind::Capture, &[why]));
        stream.fill(&mut buffer, 1)
    })?;
    graph.launch(&outside)?;
    assert_eq!(Vec::try_from(buffer)?, [1, 1]);
    Ok(())
}

#[test]
fn an_error_or_a_panic_in_the_closure_leaves_the_device_usable() -> Outcome {
    let ctx = Fixture::new();
    let mut buffer = ctx.default_stream().alloc_zeros::<u8>(2)?;
    let failed = ctx.capture(|stream| {
        stream.fork()?.fill(&mut buffer, 1).and(Err::<(), _>(HipError::new(ErrorKind::Io, "mine")))
    });
    assert_fails(failed, ErrorKind::Io, &["mine"]);
    let panicking = || {
        ctx.capture(|stream| stream.fork()?.fill(&mut buffer, 2).map(|()| panic!("mine")))
            .map(|(_, ())| ())
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panicking)).is_err());
    ctx.synchronize()?;
    let (empty, ()) = ctx.capture(|_| Ok(()))?;
    empty.launch(&ctx.default_stream())?;
    assert_eq!(Vec::try_from(buffer)?, [0, 0]);
    Ok(())
}

#[test]
fn an_update_replaces_the_work_unless_it_fails() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let (zeros, mut output) = (stream.alloc_zeros::<u32>(4)?, stream.alloc_zeros::<u32>(4)?);
    let (mut graph, ()) = ctx.capture(|stream| mix.run(stream, &mut output, &zeros, 1))?;
    graph.launch(&stream)?;
    graph.update(|stream| mix.run(stream, &mut output, &zeros, 2))?;
    assert!(graph.update(|stream| stream.synchronize()).is_err());
    graph.launch(&stream)?;
    assert_eq!(Vec::try_from(output)?, [5; 4]);
    Ok(())
}

#[test]
fn other_threads_carry_on_during_captures() -> Outcome {
    let ctx = Fixture::new();
    let (context, mix, is_done) = (Arc::clone(&ctx), Mix::load(&ctx)?, AtomicBool::new(false));
    let errand = |round: usize| {
        let (stream, mut pinned) = (context.new_stream()?, context.alloc_pinned::<u32>(8)?);
        let mut buffer = stream.alloc_zeros::<u32>(8 << (round % 12))?;
        mix.run(&stream, &mut buffer, &context.default_stream().clone_htod(&[3; 8])?, 0)?;
        stream.memcpy_dtoh(&buffer.slice(..8), &mut pinned)?;
        assert_eq!((pinned.as_slice()?, stream.clone_dtoh(&buffer)?[0]), (&[3; 8][..], 3));
        drop((pinned, buffer, Mix::load(&context)?));
        stream.synchronize().and(context.synchronize()).and(context.trim())
    };
    thread::scope(|scope| {
        let busy =
            scope.spawn(|| (0..).take_while(|_| !is_done.load(Relaxed)).try_for_each(errand));
        let captures = (0..if is_slow() { 3 } else { 20 }).try_for_each(|round| {
            let (graph, output) = context.capture(|stream| {
                let mut output = stream.alloc_zeros::<u32>(8)?;
                // One whole errand is certain to fall within the capture.
                scope.spawn(move || errand(round)).join().unwrap()?;
                mix.run(stream, &mut output, &stream.alloc_zeros(8)?, round as u32).map(|()| output)
            })?;
            graph.launch(&context.default_stream())?;
            assert_eq!(Vec::try_from(output)?, [round as u32; 8]);
            Ok(())
        });
        is_done.store(true, Relaxed);
        busy.join().unwrap().and(captures)
    })
}

#[test]
fn the_host_enforces_amds_rules_of_capture() -> Outcome {
    let ctx = needs!(host);
    let broken = ctx.capture(|stream| {
        assert_fails(result::device::synchronize(ctx.runtime()), ErrorKind::Capture, &[]);
        assert_eq!(stream.capture_status()?, CaptureStatus::Invalidated);
        Ok(())
    });
    assert_fails(broken, ErrorKind::Capture, &["hipErrorStreamCaptureInvalidated"]);
    Ok(())
}
