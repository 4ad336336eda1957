use pollster::block_on;

use crate::prelude::*;
use crate::rigs::is_pending;

#[test]
fn streams_events_and_downloads_can_be_awaited() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    let mut buffer = stream.alloc_zeros::<u16>(3)?;
    assert_eq!(block_on(stream.clone_dtoh_async(&buffer))?, [0; 3]);
    let (before, gate) = (stream.completion(), hold(&stream)?);
    stream.fill(&mut buffer, 4)?;
    let (mut event, mut all, mut download) = (
        stream.record_event(None)?.completion(),
        stream.completion(),
        stream.clone_dtoh_async(&buffer),
    );
    stream.fill(&mut buffer, 5)?;
    block_on(before)?;
    block_on(ctx.new_event(None)?.completion())?;
    assert!(is_pending(&mut event) && is_pending(&mut all) && is_pending(&mut download));
    drop((gate, buffer));
    assert_eq!(block_on(download)?, [4; 3]);
    block_on(event).and(block_on(all))
}

#[test]
fn tokio_tasks_share_a_device() -> Outcome {
    let ctx = Fixture::new();
    let streams = [ctx.new_stream()?, ctx.new_stream()?];
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap().block_on(async {
        let task = |(number, stream): (u32, Arc<HipStream>)| async move {
            assert_eq!(
                stream.clone_dtoh_async(&stream.clone_htod(&[number; 9])?).await?,
                [number; 9]
            );
            stream.completion().await
        };
        let tasks: tokio::task::JoinSet<_> =
            (0..50).zip(streams.iter().cycle().cloned()).map(task).collect();
        tasks.join_all().await.into_iter().collect()
    })
}

#[test]
fn a_future_can_be_dropped_or_forgotten_in_flight() -> Outcome {
    // What is forgotten keeps its device open for good, so this has a process of its own.
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let stream = HipContext::new(0)?.new_stream()?;
    let buffer = stream.clone_htod(&[1u8; 100])?;
    let zeros = stream.alloc_zeros::<u8>(100)?;
    let gate = hold(&stream)?;
    let [mut dropped, mut forgotten, kept] = [(); 3].map(|()| stream.clone_dtoh_async(&buffer));
    assert!(is_pending(&mut dropped) && is_pending(&mut forgotten));
    std::mem::forget(forgotten);
    drop((dropped, buffer));
    let next = stream.clone_dtoh_async(&zeros);
    drop(gate);
    assert_eq!((block_on(next)?, block_on(kept)?), (vec![0; 100], vec![1; 100]));
    stream.context().trim()
}

#[test]
fn a_future_reports_a_callbacks_panic() -> Outcome {
    let ctx = Fixture::new();
    let stream = ctx.new_stream()?;
    stream.add_callback(|| panic!("in order"))?;
    assert_fails(block_on(stream.completion()), ErrorKind::CallbackPanic, &["in order"]);
    Ok(())
}

#[test]
fn a_fault_resolves_futures_that_are_waiting() -> Outcome {
    let ctx = needs!(host);
    let stream = ctx.new_stream()?;
    let (gate, mut future) = (ctx.device().hold(stream.hip_stream()), stream.completion());
    assert!(is_pending(&mut future));
    ctx.device().inject_fault();
    assert_fails(block_on(future), ErrorKind::DeviceFault, &["injected"]);
    gate.open();
    ctx.abandon();
    Ok(())
}

/// How often each thread of the watcher's name has gone to sleep.
fn watcher_sleeps() -> Vec<String> {
    let statuses = std::fs::read_dir("/proc/self/task")
        .unwrap()
        .filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
    let sleeps = |status: String| {
        status
            .lines()
            .find(|line| line.starts_with("voluntary_ctxt"))
            .unwrap_or_default()
            .to_owned()
    };
    statuses.filter(|status| status.contains("hip-rs-watcher")).map(sleeps).collect()
}

#[test]
fn ten_thousand_futures_use_one_thread_that_sleeps_afterwards() -> Outcome {
    let ctx = needs!(host);
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let stream = ctx.new_stream()?;
    let gate = ctx.device().hold(stream.hip_stream());
    let mut futures: Vec<_> = (0..10_000).map(|_| stream.completion()).collect();
    assert_eq!(watcher_sleeps().len(), 0);
    assert!(futures.iter_mut().all(is_pending));
    assert!(eventually(|| watcher_sleeps().len() == 1));
    gate.open();
    futures.into_iter().try_for_each(block_on)?;
    assert!(eventually(|| {
        let before = watcher_sleeps();
        !within(std::time::Duration::from_millis(50), || watcher_sleeps() != before)
    }));
    Ok(())
}

#[test]
fn the_watcher_sleeps_between_polls_where_blocking_waits_sleep() -> Outcome {
    if child_input().is_none() {
        passes(&mut child(test_name!(), ""));
        return Ok(());
    }
    let ctx = HipContext::new(0)?;
    ctx.set_blocking_synchronize()?;
    let stream = ctx.new_stream()?;
    let (gate, mut future) = (hold(&stream)?, stream.completion());
    assert!(is_pending(&mut future));
    // A thread that spins never gives up its core of its own accord.
    let sleeps = || watcher_sleeps().concat().split_whitespace().last()?.parse::<u32>().ok();
    assert!(eventually(|| sleeps() > Some(100)));
    drop(gate);
    block_on(future)
}
