//! Raw streams and events with an owner, and the ordering logic's driver over them.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use hip_sys::{hipEvent_t, hipEventDisableTiming, hipStream_t, hipStreamNonBlocking};

use super::{Device, Release};
use crate::error::{HipError, Result};
use crate::order::{self, Driver};
use crate::result;
use crate::sync::{Shared, lock};

pub(crate) type Timeline = order::Timeline<Queue>;
pub(crate) type Point = order::Point<Queue>;
pub(crate) type Uses = order::Uses<Queue>;

pub(crate) struct RawEvent {
    device: &'static Device,
    handle: Shared<hipEvent_t>,
}

impl RawEvent {
    /// `device` must be current.
    pub(crate) fn new(device: &'static Device, flags: u32) -> Result<Self> {
        Ok(Self { device, handle: Shared(result::event::create(device.runtime, flags)?) })
    }

    pub(crate) fn handle(&self) -> hipEvent_t {
        self.handle.get()
    }
}

impl Drop for RawEvent {
    fn drop(&mut self) {
        let handle = self.handle;
        // SAFETY: this is the event's only owner.
        let destroy = move |runtime: &_| unsafe { result::event::destroy(runtime, handle.get()) };
        self.device.release_soon(Release::quick(destroy));
    }
}

/// A stream with no work pending by the time that it is dropped.
struct RawStream {
    device: &'static Device,
    handle: Shared<hipStream_t>,
    is_owned: bool,
    is_closed: AtomicBool,
}

impl Drop for RawStream {
    fn drop(&mut self) {
        self.close();
    }
}

impl RawStream {
    /// No marker may be left.
    fn close(&self) {
        let handle = self.handle;
        if !self.is_closed.swap(true, Relaxed) && self.is_owned {
            // SAFETY: this is the stream's only owner, and each event recorded on it held this.
            let destroy =
                move |runtime: &_| unsafe { result::stream::destroy(runtime, handle.get()) };
            self.device.release_soon(Release::quick(destroy));
        }
    }
}

/// An event of a timeline. The runtime reads its stream when it is queried, so it holds that.
pub(crate) struct Marker {
    event: RawEvent,
    stream: Arc<RawStream>,
}

pub(crate) struct Queue {
    stream: Arc<RawStream>,
    /// While this is a fork within a capture, the capture's first stream.
    origin: Mutex<Option<Arc<Timeline>>>,
}

impl Queue {
    pub(crate) fn create(device: &'static Device, priority: i32) -> Result<Self> {
        let handle = result::stream::create(device.bind()?, hipStreamNonBlocking, priority)?;
        Ok(Self::new(RawStream {
            device,
            handle: Shared(handle),
            is_owned: true,
            is_closed: false.into(),
        }))
    }

    /// # Safety
    ///
    /// `handle` must be a stream of `device` that lives until its timeline is closed.
    pub(crate) unsafe fn borrow(device: &'static Device, handle: hipStream_t) -> Self {
        Self::new(RawStream {
            device,
            handle: Shared(handle),
            is_owned: false,
            is_closed: false.into(),
        })
    }

    fn new(stream: RawStream) -> Self {
        Self { stream: Arc::new(stream), origin: Mutex::default() }
    }

    #[inline]
    pub(crate) fn device(&self) -> &'static Device {
        self.stream.device
    }

    #[inline]
    pub(crate) fn handle(&self) -> hipStream_t {
        self.stream.handle.get()
    }

    pub(crate) fn is_owned(&self) -> bool {
        self.stream.is_owned
    }

    pub(crate) fn set_origin(&self, origin: Option<Arc<Timeline>>) {
        *lock(&self.origin) = origin;
    }

    pub(super) fn is_closed(&self) -> bool {
        self.stream.is_closed.load(Relaxed)
    }
}

impl Timeline {
    /// Gives up a stream whose work is done and that takes no more. Use lists may name the timeline for
    /// long after, but find it complete and so never reach the stream.
    pub(crate) fn close(&self) {
        self.settle();
        let stream = &self.driver().stream;
        // Another thread may still be looking at a marker, which has passed.
        while Arc::strong_count(stream) > 1 {
            std::thread::yield_now();
        }
        stream.close();
    }
}

impl Driver for Queue {
    type Event = Marker;
    type Error = HipError;

    fn new_event(&self) -> Result<Marker> {
        let event = self.device().visit(|_| RawEvent::new(self.device(), hipEventDisableTiming))?;
        Ok(Marker { event, stream: Arc::clone(&self.stream) })
    }

    fn record(&self, marker: &Marker) -> Result<()> {
        // SAFETY: the marker keeps its event and this stream alive.
        self.device().visit(|runtime| unsafe {
            result::event::record(runtime, marker.event.handle(), self.handle())
        })
    }

    fn wait(&self, marker: &Marker) -> Result<()> {
        let origin = lock(&self.origin).clone();
        match origin.as_ref().map(|origin| origin.driver()) {
            // AMD's runtime never ends a capture in which two forks have waited for each other.
            Some(origin) if !Arc::ptr_eq(&origin.stream, &marker.stream) => {
                let relay = origin.new_event()?;
                origin.wait(marker)?;
                origin.record(&relay)?;
                self.wait(&relay)
            }
            // SAFETY: both handles are live, and submissions refuse memory of another runtime.
            _ => self.device().visit(|runtime| unsafe {
                result::stream::wait_event(runtime, self.handle(), marker.event.handle())
            }),
        }
    }

    fn query(&self, marker: &Marker) -> Result<bool> {
        // SAFETY: the marker keeps its event and stream alive.
        self.device()
            .visit(|runtime| unsafe { result::event::query(runtime, marker.event.handle()) })
    }

    fn synchronize(&self, marker: &Marker) -> Result<()> {
        // SAFETY: the marker keeps its event and stream alive.
        self.device()
            .visit(|runtime| unsafe { result::event::synchronize(runtime, marker.event.handle()) })
    }

    fn report(&self, error: HipError) {
        self.device().defer(error);
    }
}
