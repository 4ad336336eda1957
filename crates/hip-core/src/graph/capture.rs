//! A capture under way.
//!
//! Captured work is ordered by the usual logic, but on shadow use lists, so that its waits become the
//! graph's edges and nothing outside sees it. The real lists are marked at each replay.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard};

use hip_sys::{hipGraph_t, hipStreamCaptureMode};

use crate::device::{Activity, Device, Queue, Timeline, Uses};
use crate::error::{ErrorKind, HipError, Result};
use crate::memory::{GraphClaim, Memory, Resource};
use crate::stream::Lane;
use crate::sync::{Shared, lock};
use crate::{Access, HipContext, HipStream, result};

pub(crate) struct Capture {
    is_active: AtomicBool,
    /// Held across each captured submission.
    recording: Mutex<Recording>,
    /// Temporaries that were dropped, for later ones to reuse. A leaf lock.
    free: Mutex<Vec<Arc<Resource>>>,
}

#[derive(Default)]
pub(crate) struct Recording {
    /// The origin, then its forks.
    streams: Vec<Arc<Timeline>>,
    /// By the resource's address, which is also the order that their locks are taken in.
    touched: BTreeMap<usize, (Touched, Uses)>,
}

/// A resource that a graph keeps alive, with the hulls of the bytes that it reads and writes.
pub(super) struct Touched {
    memory: Memory,
    hulls: [Option<Range<usize>>; 2],
    pub(super) claim: Option<GraphClaim>,
}

impl Touched {
    fn add(&mut self, access: &Access<'_>) {
        let (hull, new) = (&mut self.hulls[usize::from(access.writes)], access.range());
        let is_first = hull.is_none();
        *hull = Some(
            hull.take().map_or(new.clone(), |old| old.start.min(new.start)..old.end.max(new.end)),
        );
        if is_first {
            self.claim = GraphClaim::new(self.memory.shared(), self.hulls[1].is_some());
        }
    }

    pub(super) fn accesses(&self) -> impl Iterator<Item = Access<'_>> + Clone {
        self.hulls.iter().zip([false, true]).filter_map(|(hull, writes)| {
            hull.as_ref().map(|hull| Access {
                memory: &self.memory,
                offset: hull.start,
                size: hull.len(),
                writes,
            })
        })
    }
}

/// A finished capture.
pub(super) struct Captured {
    pub(super) graph: RawGraph,
    pub(super) touched: Vec<Touched>,
}

pub(super) struct RawGraph(&'static Device, pub(super) Shared<hipGraph_t>);

impl Drop for RawGraph {
    fn drop(&mut self) {
        let Self(device, handle) = *self;
        // SAFETY: this is the graph's only owner.
        let destroy = move |runtime: &_| unsafe { result::graph::destroy(runtime, handle.get()) };
        device.release_soon(crate::device::Release::quick(destroy));
    }
}

/// Ends a capture exactly once, also when its closure panics.
struct Ending<'a>(Option<&'a Capture>);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        drop(self.0.map(Capture::end));
    }
}

impl Capture {
    /// Runs `body` on a private, capturing stream.
    pub(super) fn run<T>(
        context: &Arc<HipContext>,
        body: impl FnOnce(&Arc<HipStream>) -> Result<T>,
    ) -> Result<(Captured, T)> {
        Activity::check_not_capturing("starting a capture")?;
        let device = context.device;
        device.make_room()?;
        let _admitted = (device.runtime.captures.admit(), device.captures.admit());
        let origin = Timeline::new(Queue::create(device, 0)?);
        // In relaxed mode no other thread's allocation, copy or wait disturbs the capture.
        let mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
        // SAFETY: the stream is new, and `Ending` ends the capture.
        unsafe { result::graph::begin_capture(device.runtime, origin.driver().handle(), mode) }?;
        let capture = Arc::new(Self {
            is_active: AtomicBool::new(true),
            recording: Mutex::new(Recording {
                streams: vec![Arc::clone(&origin)],
                ..Recording::default()
            }),
            free: Mutex::default(),
        });
        let mut ending = Ending(Some(&capture));
        let stream = context.stream_on(Lane::new(origin, Some(Arc::clone(&capture))));
        let value = {
            let _capturing = Activity::Capture.begin();
            body(&stream)?
        };
        ending.0 = None;
        Ok((capture.end()?, value))
    }

    #[inline]
    pub(crate) fn is_active(&self) -> bool {
        self.is_active.load(Acquire)
    }

    pub(crate) fn lock(&self) -> Result<MutexGuard<'_, Recording>> {
        let recording = lock(&self.recording);
        if !self.is_active() {
            let message =
                "the capture ended during this call; finish all its work within its closure";
            return Err(HipError::new(ErrorKind::Capture, message));
        }
        Ok(recording)
    }

    /// Joins the forks and ends the capture. The streams are ordinary ones afterwards.
    fn end(&self) -> Result<Captured> {
        let mut recording = lock(&self.recording);
        let Recording { streams, touched } = std::mem::take(&mut *recording);
        let (origin, forks) = streams.split_first().expect("a capture has an origin");
        let device = origin.driver().device();
        let join = |fork: &Arc<Timeline>| {
            fork.submit(std::iter::empty(), false, || Ok(()))?;
            origin.follow(&fork.now())
        };
        let joined = forks
            .iter()
            .map(|fork| join(fork).inspect_err(|_| drop(join(fork))))
            .fold(Ok(()), Result::and);
        // SAFETY: the stream is alive, and `Ending` lets this run once.
        let end =
            |runtime| unsafe { result::graph::end_capture(runtime, origin.driver().handle()) };
        let graph = device.visit(end).map(|graph| RawGraph(device, Shared(graph)));
        for stream in &streams {
            stream.driver().set_origin(None);
            stream.settle();
            device.register(stream);
        }
        self.is_active.store(false, Release);
        drop(recording);
        lock(&self.free).clear();
        let touched = touched.into_values().map(|(touched, _)| touched).collect();
        Ok(Captured { graph: joined.and(graph)?, touched })
    }

    pub(crate) fn fork(self: &Arc<Self>, parent: &HipStream) -> Result<Arc<HipStream>> {
        let fork = Timeline::new(Queue::create(parent.device(), 0)?);
        let start = parent.checkpoint(false)?;
        let mut recording = self.lock()?;
        fork.driver().set_origin(Some(Arc::clone(&recording.streams[0])));
        // Waiting for a captured event is what draws a stream into the capture.
        fork.follow(&start)?;
        recording.streams.push(Arc::clone(&fork));
        Ok(parent.context().stream_on(Lane::new(fork, Some(Arc::clone(self)))))
    }

    pub(crate) fn submit<T>(
        &self,
        timeline: &Arc<Timeline>,
        accesses: &[Access<'_>],
        record: bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let device = timeline.driver().device();
        if accesses.iter().any(|it| !it.memory.device.is(device) && it.memory.host_claims.is_none())
        {
            return Err(HipError::uncapturable(
                "a use of another device's memory",
                "copy it over before the capture",
            ));
        }
        let mut recording = self.lock()?;
        let key = |access: &Access<'_>| Arc::as_ptr(access.memory.shared()).addr();
        for access in accesses {
            let new = || {
                (
                    Touched { memory: access.memory.clone(), hulls: [None, None], claim: None },
                    Uses::new(),
                )
            };
            recording.touched.entry(key(access)).or_insert_with(new).0.add(access);
        }
        timeline.submit(
            accesses.iter().map(|it| it.claim_on(&recording.touched[&key(it)].1)),
            record,
            work,
        )
    }

    /// Takes a temporary that was allocated within this capture and has been dropped.
    pub(crate) fn recycle(&self, block: Arc<Resource>) {
        let mut free = lock(&self.free);
        // The other share is the recording's. Any further one is another graph's, which needs the data.
        if Arc::strong_count(&block) == 2 && self.is_active() {
            free.push(block);
        }
    }

    /// A dropped temporary's block of exactly this size.
    pub(crate) fn reuse(&self, size: usize) -> Option<Arc<Resource>> {
        let mut free = lock(&self.free);
        let index = free.iter().rposition(|block| block.size == size)?;
        Some(free.remove(index))
    }
}
