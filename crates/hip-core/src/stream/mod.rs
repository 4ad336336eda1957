//! Streams, and the one door through which work enters them.

mod callback;
mod lane;
mod submit;

use std::fmt;
use std::sync::Arc;

use hip_sys::hipStream_t;
pub(crate) use lane::{Lane, ThreadLanes};
pub use submit::Access;

use crate::device::{Activity, Device, Patience, Point, Queue, Timeline};
use crate::error::{HipError, Result};
use crate::{HipContext, result};

/// A queue of work on a device.
///
/// Work on one stream runs in order. Work on different streams runs in parallel, except that uses of
/// the same memory are ordered as they were submitted: there is no event to place by hand.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let (first, second) = (ctx.new_stream()?, ctx.new_stream()?);
/// let mut buffer = first.alloc_zeros::<u32>(4)?;
/// second.fill(&mut buffer, 7)?; // after the zeroing
/// assert_eq!(first.clone_dtoh(&buffer)?, [7; 4]); // after the fill
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipStream {
    pub(crate) lane: Arc<Lane>,
    context: Arc<HipContext>,
}

impl HipContext {
    pub(crate) fn stream_on(self: &Arc<Self>, lane: Arc<Lane>) -> Arc<HipStream> {
        Arc::new(HipStream { lane, context: Arc::clone(self) })
    }

    /// The device's main stream. It is a stream like any other, not HIP's null stream.
    pub fn default_stream(self: &Arc<Self>) -> Arc<HipStream> {
        self.stream_on(Arc::clone(&self.default_lane))
    }

    /// The calling thread's own stream. Sent to another thread, the handle still means this one.
    pub fn per_thread_stream(self: &Arc<Self>) -> Result<Arc<HipStream>> {
        Ok(self.stream_on(self.thread_lanes.for_this_thread(self.device)?))
    }

    /// Makes a stream.
    pub fn new_stream(self: &Arc<Self>) -> Result<Arc<HipStream>> {
        self.new_stream_with_priority(0)
    }

    /// Makes a stream with a priority, clamped to the device's range. Lower numbers run first.
    pub fn new_stream_with_priority(self: &Arc<Self>, priority: i32) -> Result<Arc<HipStream>> {
        Ok(self.stream_on(Lane::create(self.device, priority)?))
    }

    /// The least and the greatest stream priority.
    pub fn stream_priority_range(&self) -> Result<(i32, i32)> {
        result::device::stream_priority_range(self.device.bind()?)
    }

    /// Wraps a stream that other code owns, or the null stream. Dropping the last handle waits for
    /// the stream, after which its owner may destroy it.
    ///
    /// # Safety
    ///
    /// `raw` must be a stream of this device. It must stay alive, and out of any capture, while the
    /// handle or a buffer, event or future that holds it is alive. The last of those must not be
    /// dropped in a stream callback or in the closure of [`HipStream::submit`].
    pub unsafe fn borrow_stream(self: &Arc<Self>, raw: hipStream_t) -> Result<Arc<HipStream>> {
        if raw == hip_sys::hipStreamPerThread {
            return Err(HipError::invalid(
                "hipStreamPerThread is another stream on each thread; use `per_thread_stream()`",
            ));
        }
        // SAFETY: the caller keeps the stream alive past the lane's drop.
        let queue = unsafe { Queue::borrow(self.device, raw) };
        Ok(self.stream_on(Lane::new(Timeline::new(queue), None)))
    }
}

impl HipStream {
    /// The stream's device.
    #[inline]
    pub fn context(&self) -> &Arc<HipContext> {
        &self.context
    }

    /// The raw handle. Work enqueued on it is ordered only if it goes through [`submit`](Self::submit).
    #[inline]
    pub fn hip_stream(&self) -> hipStream_t {
        self.lane.timeline.driver().handle()
    }

    #[inline]
    pub(crate) fn device(&self) -> &'static Device {
        self.context.device
    }

    /// The stream's priority.
    pub fn priority(&self) -> Result<i32> {
        // SAFETY: the lane keeps the stream alive.
        unsafe { result::stream::priority(self.device().bind()?, self.hip_stream()) }
    }

    /// Makes a stream whose work starts after this one's work so far. Within a capture, the new
    /// stream is captured too.
    pub fn fork(&self) -> Result<Arc<Self>> {
        if let Some(capture) = self.capture() {
            return capture.fork(self);
        }
        let fork = self.context.new_stream()?;
        fork.join(self)?;
        Ok(fork)
    }

    /// Makes this stream's later work wait for `other`'s work so far.
    pub fn join(&self, other: &Self) -> Result<()> {
        self.check_can_follow(other)?;
        self.follow(&other.checkpoint(false)?)
    }

    /// The present end of the stream, past any raw work that was enqueued uncounted.
    pub(crate) fn checkpoint(&self, record: bool) -> Result<Point> {
        self.enqueue(&[], record, |_| Ok(()))?;
        Ok(self.lane.timeline.now())
    }

    pub(crate) fn check_can_follow(&self, other: &Self) -> Result<()> {
        if self.capture().map(Arc::as_ptr) != other.capture().map(Arc::as_ptr) {
            return Err(HipError::uncapturable(
                "a wait between a captured stream and one outside its capture",
                "make the other stream with `fork`, or wait before the capture",
            ));
        }
        if !self.device().shares_runtime_with(other.device()) {
            return Err(HipError::invalid(format!(
                "{self:?} cannot wait for {other:?}, of another runtime; synchronise that instead"
            )));
        }
        Ok(())
    }

    pub(crate) fn follow(&self, point: &Point) -> Result<()> {
        Activity::check_not_nested()?;
        let _recording = self.capture().map(|capture| capture.lock()).transpose()?;
        self.lane.timeline.follow(point)
    }

    /// Blocks until the stream's work is done. It also reports a callback's panic, and any error
    /// that [`HipContext::check_err`] would.
    pub fn synchronize(&self) -> Result<()> {
        self.refuse_capture("synchronising", "do it after the replay")?;
        self.device().bind()?;
        self.drain()?;
        self.device().collect(Patience::None);
        self.lane.callback_failure.take()?;
        self.device().take_deferred()
    }

    /// Blocks until the stream's work is done. Its device must be current.
    pub(crate) fn drain(&self) -> Result<()> {
        let end = self.lane.timeline.now();
        // SAFETY: the lane keeps the stream alive.
        unsafe { result::stream::synchronize(self.device().runtime, self.hip_stream()) }?;
        end.note_complete();
        Ok(())
    }

    /// Whether the stream's work is done.
    pub fn is_complete(&self) -> Result<bool> {
        self.refuse_capture("a query", "do it after the replay")?;
        let end = self.lane.timeline.now();
        // SAFETY: the lane keeps the stream alive.
        let is_done = unsafe { result::stream::query(self.device().bind()?, self.hip_stream()) }?;
        if is_done {
            end.note_complete();
        }
        Ok(is_done)
    }
}

impl PartialEq for HipStream {
    fn eq(&self, other: &Self) -> bool {
        self.context == other.context && self.hip_stream() == other.hip_stream()
    }
}

impl Eq for HipStream {}

impl fmt::Debug for HipStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipStream({:p} of {:?})", self.hip_stream(), self.context)
    }
}
