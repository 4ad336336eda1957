use hip_core::{ErrorKind, EventFlags, HipContext, HipError, HipSlice};

fn main() -> Result<(), HipError> {
    let ctx = HipContext::new(0)?;
    let stream = ctx.default_stream();
    let side = stream.fork()?;
    let start = stream.record_event(Some(EventFlags::TIMING))?;

    let mut buffer: HipSlice<u32> = stream.alloc_zeros(4)?;
    let (mut front, mut back) = buffer.split_at_mut(2);
    stream.memcpy_htod(&[1, 2], &mut front)?;
    side.fill(&mut back, 3)?;

    let (graph, copy) = ctx.capture(|stream| stream.clone_dtod(&buffer.slice(1..)))?;
    graph.launch(&side)?;
    let mut pinned = ctx.alloc_pinned::<u32>(3)?;
    stream.memcpy_dtoh(&copy, &mut pinned)?;
    assert_eq!(pinned.as_slice()?, [2, 3, 3]);

    let end = stream.record_event(Some(EventFlags::TIMING))?;
    assert!(start.elapsed_ms(&end)? >= 0.0);
    let error = stream.memcpy_htod(&vec![0; 5], &mut buffer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    ctx.synchronize()
}
