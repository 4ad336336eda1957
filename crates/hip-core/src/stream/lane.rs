//! The state of one real stream, which any number of `HipStream` handles can share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, ThreadId};

use crate::device::{Activity, Device, Queue, Release, Timeline};
use crate::error::{HipError, Result};
use crate::graph::Capture;
use crate::memory::Shelf;
use crate::result;
use crate::sync::lock;

pub(crate) struct Lane {
    pub(crate) timeline: Arc<Timeline>,
    /// The free blocks that were allocated on this stream.
    pub(crate) shelf: Arc<Shelf>,
    /// The capture that this stream was made for. Once that has ended, it is an ordinary stream.
    pub(crate) capture: Option<Arc<Capture>>,
    pub(crate) callback_failure: Arc<CallbackFailure>,
}

/// The first panic of a stream's callbacks. If the stream goes first, its device reports it.
pub(crate) struct CallbackFailure(&'static Device, Mutex<Option<HipError>>);

impl CallbackFailure {
    pub(crate) fn set(&self, error: HipError) {
        lock(&self.1).get_or_insert(error);
    }

    pub(crate) fn take(&self) -> Result<()> {
        lock(&self.1).take().map_or(Ok(()), Err)
    }
}

impl Drop for CallbackFailure {
    fn drop(&mut self) {
        self.take().unwrap_or_else(|error| self.0.defer(error));
    }
}

impl Lane {
    pub(crate) fn create(device: &'static Device, priority: i32) -> Result<Arc<Self>> {
        device.make_room()?;
        Ok(Self::new(Timeline::new(Queue::create(device, priority)?), None))
    }

    pub(crate) fn new(timeline: Arc<Timeline>, capture: Option<Arc<Capture>>) -> Arc<Self> {
        let device = timeline.driver().device();
        // A capturing stream must not be waited for, so its capture registers it at the end.
        if capture.is_none() {
            device.register(&timeline);
        }
        device.lanes.fetch_add(1, Relaxed);
        let callback_failure = Arc::new(CallbackFailure(device, Mutex::default()));
        Arc::new(Self { timeline, shelf: device.cache.new_shelf(), capture, callback_failure })
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        let queue = self.timeline.driver();
        let device = queue.device();
        device.lanes.fetch_sub(1, Relaxed);
        device.cache.adopt(&self.shelf);
        if !queue.is_owned() && !Activity::is_nested() {
            // The owner may destroy the stream next, so nothing may need it afterwards.
            // SAFETY: a borrowed stream lives until this drop returns.
            let wait = |runtime| unsafe { result::stream::synchronize(runtime, queue.handle()) };
            device.report(device.insist(|| device.visit(wait)));
            self.timeline.close();
        } else if self.capture.as_ref().is_none_or(|capture| !capture.is_active()) {
            let timeline = Arc::clone(&self.timeline);
            let close = move |_: &_| {
                timeline.close();
                Ok(())
            };
            device.retire(vec![self.timeline.now()], Release::quick(close));
        }
    }
}

/// A context's stream for each thread that has asked for one.
#[derive(Default)]
pub(crate) struct ThreadLanes(Mutex<HashMap<ThreadId, Arc<Lane>>>);

/// Takes a thread's stream off the list when the thread ends.
struct Departure(Weak<ThreadLanes>, ThreadId);

thread_local!(static DEPARTURES: RefCell<Vec<Departure>> = const { RefCell::new(Vec::new()) });

impl ThreadLanes {
    pub(crate) fn for_this_thread(self: &Arc<Self>, device: &'static Device) -> Result<Arc<Lane>> {
        let id = thread::current().id();
        if let Some(lane) = lock(&self.0).get(&id) {
            return Ok(Arc::clone(lane));
        }
        let lane = Lane::create(device, 0)?;
        // In a thread-local's destructor the list may be gone, and the stream is then not kept.
        let _ = DEPARTURES.try_with(|departures| {
            let mut departures = departures.borrow_mut();
            departures.retain(|departure| departure.0.strong_count() > 0);
            departures.push(Departure(Arc::downgrade(self), id));
            lock(&self.0).insert(id, Arc::clone(&lane));
        });
        Ok(lane)
    }
}

impl Drop for Departure {
    fn drop(&mut self) {
        if let Some(lanes) = self.0.upgrade() {
            lock(&lanes.0).remove(&self.1);
        }
    }
}
