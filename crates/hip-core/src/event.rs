//! Events: places in a stream that can be waited for and timed.

use std::fmt;
use std::ops::BitOr;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use hip_sys::{hipEvent_t, hipEventBlockingSync, hipEventDisableTiming};

use crate::device::{Activity, Point, RawEvent};
use crate::error::{HipError, Result};
use crate::{HipContext, HipStream, Runtime, result};

/// What an event can do. Combine flags with `|`; `None` stands for [`EventFlags::default`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EventFlags(u8);

impl EventFlags {
    /// The event notes the time, for [`HipEvent::elapsed_ms`], and costs more to record.
    pub const TIMING: Self = Self(1);
    /// A thread that waits for the event sleeps instead of spinning.
    pub const BLOCKING_SYNC: Self = Self(2);

    /// Whether every flag of `other` is set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for EventFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A place in a stream. An event that was never recorded counts as complete.
///
/// ```
/// use hip_core::{EventFlags, HipContext};
///
/// let stream = HipContext::new(0)?.default_stream();
/// let start = stream.record_event(Some(EventFlags::TIMING))?;
/// let _zeros = stream.alloc_zeros::<f32>(1 << 20)?;
/// let end = stream.record_event(Some(EventFlags::TIMING))?;
/// println!("{} ms", start.elapsed_ms(&end)?);
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipEvent(pub(crate) Arc<Event>);

pub(crate) struct Event {
    raw: RawEvent,
    flags: EventFlags,
    /// Read-locked across each runtime call, which may look at the recording stream.
    latest: RwLock<Option<Record>>,
    context: Arc<HipContext>,
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) point: Point,
    pub(crate) stream: Arc<HipStream>,
    /// The record is only an edge of a graph, and the raw event knows nothing of it.
    is_captured: bool,
}

impl HipContext {
    /// Makes an event.
    pub fn new_event(self: &Arc<Self>, flags: Option<EventFlags>) -> Result<HipEvent> {
        let flags = flags.unwrap_or_default();
        let timing = if flags.contains(EventFlags::TIMING) { 0 } else { hipEventDisableTiming };
        let waiting =
            if flags.contains(EventFlags::BLOCKING_SYNC) { hipEventBlockingSync } else { 0 };
        self.device.bind()?;
        let raw = RawEvent::new(self.device, timing | waiting)?;
        Ok(HipEvent(Arc::new(Event {
            raw,
            flags,
            latest: RwLock::default(),
            context: Arc::clone(self),
        })))
    }
}

impl HipStream {
    /// Makes an event and records it here.
    pub fn record_event(&self, flags: Option<EventFlags>) -> Result<HipEvent> {
        let event = self.context().new_event(flags)?;
        event.record(self)?;
        Ok(event)
    }

    /// Makes this stream's later work wait for the event's latest record.
    pub fn wait(&self, event: &HipEvent) -> Result<()> {
        let latest = event.0.latest()?;
        let Some(record) = &*latest else {
            return Ok(());
        };
        self.check_can_follow(&record.stream)?;
        if record.is_captured {
            return self.follow(&record.point);
        }
        // SAFETY: the event and its recording stream are alive, and of this runtime.
        self.submit(&[], |raw| unsafe {
            result::stream::wait_event(self.device().runtime, raw, event.hip_event())
        })
    }
}

impl Event {
    fn latest(&self) -> Result<RwLockReadGuard<'_, Option<Record>>> {
        Activity::check_not_nested()?;
        Ok(self.latest.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The latest record, if the host can wait for it.
    pub(crate) fn observable(&self) -> Result<RwLockReadGuard<'_, Option<Record>>> {
        let latest = self.latest()?;
        if latest.as_ref().is_some_and(|record| record.is_captured) {
            let remedy = "record an event after the replay";
            return Err(HipError::uncapturable("the host's wait for an event", remedy));
        }
        Ok(latest)
    }

    fn observe(
        &self,
        has_passed: impl FnOnce(&Runtime, hipEvent_t) -> Result<bool>,
    ) -> Result<bool> {
        let latest = self.observable()?;
        let Some(record) = &*latest else {
            return Ok(true);
        };
        let passed = has_passed(self.context.device.bind()?, self.raw.handle())?;
        if passed {
            record.point.note_complete();
        }
        Ok(passed)
    }

    pub(crate) fn is_complete(&self) -> Result<bool> {
        // SAFETY: `observe` keeps the event and its recording stream alive.
        self.observe(|runtime, raw| unsafe { result::event::query(runtime, raw) })
    }
}

impl HipEvent {
    /// The event's device.
    pub fn context(&self) -> &Arc<HipContext> {
        &self.0.context
    }

    /// The raw handle.
    pub fn hip_event(&self) -> hipEvent_t {
        self.0.raw.handle()
    }

    /// Places the event after `stream`'s work so far, in place of any earlier record.
    pub fn record(&self, stream: &HipStream) -> Result<()> {
        if stream.context() != self.context() {
            let message =
                format!("an event of {:?} cannot be recorded on {stream:?}", self.context());
            return Err(HipError::invalid(message));
        }
        Activity::check_not_nested()?;
        let mut latest = self.0.latest.write().unwrap_or_else(PoisonError::into_inner);
        let is_captured = stream.capture().is_some();
        let point = if is_captured {
            stream.checkpoint(true)?
        } else {
            stream.submit(&[], |raw| {
                // SAFETY: both handles are alive, and of the current device.
                unsafe { result::event::record(stream.device().runtime, self.hip_event(), raw) }?;
                Ok(stream.lane.timeline.now())
            })?
        };
        *latest = Some(Record {
            point,
            stream: stream.context().stream_on(Arc::clone(&stream.lane)),
            is_captured,
        });
        Ok(())
    }

    /// Blocks until the event has passed.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: `observe` keeps the event and its recording stream alive.
        let wait = |runtime: &_, raw| unsafe { result::event::synchronize(runtime, raw) };
        self.0.observe(|runtime, raw| wait(runtime, raw).map(|()| true)).map(drop)
    }

    /// Whether the event has passed.
    pub fn is_complete(&self) -> Result<bool> {
        self.0.is_complete()
    }

    /// The milliseconds from this event to `end`, after waiting for both. Both need
    /// [`EventFlags::TIMING`].
    pub fn elapsed_ms(&self, end: &Self) -> Result<f32> {
        if self.context() != end.context() {
            return Err(HipError::invalid(
                "only events of one device can be timed against each other",
            ));
        }
        let mut events = vec![self, end];
        events.sort_by_key(|event| event.hip_event());
        events.dedup_by_key(|event| event.hip_event());
        events.iter().try_for_each(|event| event.synchronize())?;
        let records: Vec<_> =
            events.iter().map(|event| event.0.observable()).collect::<Result<_>>()?;
        if !events.iter().all(|event| event.0.flags.contains(EventFlags::TIMING)) {
            return Err(HipError::invalid(
                "an event notes the time only if made with `EventFlags::TIMING`",
            ));
        }
        if records.iter().any(|record| record.is_none()) {
            return Err(HipError::invalid("an event must be recorded before it is timed"));
        }
        // SAFETY: `records` keeps both recording streams alive.
        unsafe {
            result::event::elapsed(self.context().device.bind()?, self.hip_event(), end.hip_event())
        }
    }
}

impl fmt::Debug for HipEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipEvent({:p} of {:?})", self.hip_event(), self.context())
    }
}
