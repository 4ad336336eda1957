//! What a long-running program makes and drops stays bounded.

use std::sync::mpsc;
use std::time::Duration;

use crate::prelude::*;
use crate::rigs::*;

#[test]
fn pinned_buffers_are_freed_beside_a_capture_that_never_ends() -> Outcome {
    let ctx = needs!(host);
    let (context, (end, wait_for_end)) = (Arc::clone(&ctx), mpsc::channel::<()>());
    let capturing = thread::spawn(move || context.capture(|_| Ok(wait_for_end.recv())).map(drop));
    assert!(eventually(|| ctx.device().calls("hipStreamBeginCapture") == 1));
    for _ in 0..50 {
        drop(ctx.alloc_pinned::<u8>(16 << 20)?);
        assert!(ctx.device().live_handles() < 24, "more than 256 MiB and a few buffers are held");
    }
    drop(end);
    joined(capturing)
}

#[test]
fn events_that_callbacks_drop_are_destroyed() -> Outcome {
    let ctx = needs!(host);
    let (stream, (dropped, wait_for_drop)) = (ctx.new_stream()?, mpsc::channel());
    for _ in 0..400 {
        let (event, dropped) = (ctx.new_event(None)?, dropped.clone());
        stream.add_callback(move || {
            drop(event);
            dropped.send(()).unwrap();
        })?;
        wait_for_drop.recv().unwrap();
        assert!(ctx.device().live_handles() < 10);
    }
    Ok(())
}

/// Keeps each of many results, and asserts that the streams which made them did not all stay.
fn results_share_streams(
    make: impl Fn(&Arc<HipContext>, u32) -> Outcome<HipSlice<u32>>,
) -> Outcome {
    let ctx = needs!(host);
    let results = (0..400).map(|number| make(&ctx, number)).collect::<Outcome<Vec<_>>>()?;
    for (mut result, number) in results.into_iter().zip(0..).collect::<Vec<_>>() {
        let held = ctx.device().calls("hipStreamCreate") - ctx.device().calls("hipStreamDestroy");
        assert!(held < 50, "{held} streams are held");
        let stream = result.stream().clone();
        stream.fill(&mut result.slice_mut(1..), 0)?;
        assert_eq!(stream.clone_dtoh(&result)?, [number, 0]);
    }
    Ok(())
}

#[test]
fn results_that_outlive_their_streams_do_not_each_keep_one() -> Outcome {
    results_share_streams(|ctx, number| {
        let stream = ctx.new_stream()?;
        stream.clone_htod(&[number; 2]).and_then(|result| stream.synchronize().map(|()| result))
    })
}

#[test]
fn results_that_outlive_their_threads_do_not_each_keep_a_stream() -> Outcome {
    results_share_streams(|ctx, number| {
        let ctx = Arc::clone(ctx);
        let work = move || {
            let stream = ctx.per_thread_stream()?;
            stream.clone_htod(&[number; 2]).and_then(|result| stream.synchronize().map(|()| result))
        };
        thread::spawn(work).join().unwrap()
    })
}

#[test]
fn outputs_of_graphs_do_not_each_keep_a_stream() -> Outcome {
    results_share_streams(|ctx, number| {
        let (graph, output) = ctx.capture(|stream| {
            let mut output = stream.alloc_zeros(2)?;
            stream.fill(&mut output, number).map(|()| output)
        })?;
        graph.launch(&ctx.default_stream()).map(|()| output)
    })
}

#[test]
fn streams_that_a_program_holds_are_never_shared() -> Outcome {
    let ctx = Fixture::new();
    let held_again =
        |_| ctx.new_stream()?.alloc_zeros::<u8>(1).map(|buffer| (buffer.stream().clone(), buffer));
    let held = (0..50).map(held_again).collect::<Outcome<Vec<_>>>()?;
    ctx.synchronize()?;
    let new = ctx.new_stream()?;
    assert!(held.iter().all(|(stream, _)| *stream != new));
    assert_eq!(
        held.iter()
            .map(|(stream, _)| stream.hip_stream())
            .collect::<std::collections::HashSet<_>>()
            .len(),
        50
    );
    Ok(())
}

#[test]
fn a_fork_for_each_node_uses_few_streams() -> Outcome {
    let ctx = Fixture::new();
    let (stream, mix) = (ctx.default_stream(), Mix::load(&ctx)?);
    let (ones, mut value) = (stream.clone_htod(&[1u32; 8])?, stream.alloc_zeros::<u32>(8)?);
    let mut raw_streams = std::collections::HashSet::new();
    let (graph, ()) = ctx.capture(|origin| {
        (0..20).try_for_each(|_| {
            let fork = origin.fork()?;
            raw_streams.insert(fork.hip_stream());
            mix.run(&fork, &mut value, &ones, 0).and(origin.join(&fork))
        })
    })?;
    graph.launch(&stream)?;
    assert_eq!((raw_streams.len(), Vec::try_from(value)?), (1, vec![(3u32.pow(20) - 1) / 2; 8]));
    Ok(())
}

#[test]
fn the_hosts_queue_is_bounded() -> Outcome {
    let ctx = needs!(host);
    let stream = ctx.new_stream()?;
    let mut buffer = stream.alloc_zeros::<u8>(1 << 20)?;
    let gate = ctx.device().hold(stream.hip_stream());
    let data = vec![1; 1 << 20];
    let uploads =
        thread::spawn(move || (0..200).try_for_each(|_| stream.memcpy_htod(&data, &mut buffer)));
    assert!(eventually(|| ctx.device().calls("hipMemcpy") > 120));
    assert!(!within(Duration::from_millis(200), || ctx.device().calls("hipMemcpy") > 130));
    gate.open();
    joined(uploads)
}

#[test]
fn a_page_that_nobody_uses_is_not_waited_for() -> Outcome {
    const PAGE: usize = 64;
    let ctx = Fixture::new();
    let (busy, other) = (ctx.new_stream()?, ctx.new_stream()?);
    let pages = if is_slow() { 40 } else { 200 };
    for is_in_graph in [false, true] {
        let mut cache = other.alloc_zeros::<u32>(2 * pages * PAGE)?;
        let mut fill_even_pages = |stream: &Arc<HipStream>| {
            (0..pages).try_for_each(|page| {
                stream.fill(&mut cache.slice_mut(2 * page * PAGE..).slice_mut(..PAGE), 1)
            })
        };
        let graph = is_in_graph.then(|| ctx.capture(&mut fill_even_pages)).transpose()?;
        graph.iter().try_for_each(|(graph, ())| graph.upload(&busy))?;
        ctx.synchronize()?;
        let gate = hold(&busy)?;
        graph.as_ref().map_or_else(|| fill_even_pages(&busy), |(graph, ())| graph.launch(&busy))?;
        for page in 0..pages {
            other.fill(&mut cache.slice_mut((2 * page + 1) * PAGE..).slice_mut(..PAGE), 2)?;
        }
        assert!(eventually(|| other.is_complete().unwrap()), "in a graph: {is_in_graph}");
        drop(gate);
        assert!(
            other
                .clone_dtoh(&cache)?
                .chunks(PAGE)
                .zip([1, 2].iter().cycle())
                .all(|(page, &value)| page == [value; PAGE])
        );
    }
    Ok(())
}
