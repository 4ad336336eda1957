//! The one state of each device, which all its contexts share. It lives as long as the process.

mod gate;
mod queue;
mod retire;
mod thread;

use std::collections::HashSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

pub(crate) use gate::CaptureGate;
use hip_sys::hipDeviceProp_t;
pub(crate) use queue::{Point, Queue, RawEvent, Timeline, Uses};
pub(crate) use retire::{Patience, Release};
pub(crate) use thread::Activity;

use crate::error::{HipError, Result};
use crate::memory::{Cache, Stager};
use crate::sync::{Shared, lock};
use crate::{HipContext, LaunchLimits, Runtime, result};

pub(crate) struct Device {
    pub(crate) runtime: &'static Runtime,
    pub(crate) ordinal: i32,
    pub(crate) properties: Shared<hipDeviceProp_t>,
    pub(crate) limits: LaunchLimits,
    pub(crate) context: Mutex<Weak<HipContext>>,
    pub(crate) cache: Cache,
    pub(crate) stager: Stager,
    /// Keeps calls that stall the whole device out of its captures.
    pub(crate) captures: CaptureGate,
    /// The devices whose memory this one's kernels may use.
    pub(crate) peers: Mutex<HashSet<i32>>,
    /// How many streams can take work.
    pub(crate) lanes: AtomicUsize,
    timelines: Mutex<Vec<Weak<Timeline>>>,
    retired: retire::Retired,
    /// The first failure that had no caller to return to.
    deferred: Mutex<Option<HipError>>,
}

impl Device {
    pub(crate) fn open(runtime: &'static Runtime, ordinal: i32) -> Result<Self> {
        let properties = result::device::properties(runtime, ordinal)?;
        Ok(Self {
            runtime,
            ordinal,
            limits: LaunchLimits::of(&properties),
            context: Mutex::default(),
            cache: Cache::new(properties.totalGlobalMem, runtime.checks_memory(ordinal as usize)),
            stager: Stager::new(properties.integrated != 0)?,
            properties: Shared(properties),
            captures: CaptureGate::default(),
            peers: Mutex::default(),
            lanes: AtomicUsize::new(0),
            timelines: Mutex::default(),
            retired: retire::Retired::default(),
            deferred: Mutex::default(),
        })
    }

    /// Makes this the thread's current device, and leaves it so.
    #[inline]
    pub(crate) fn bind(&self) -> Result<&'static Runtime> {
        Activity::check_not_nested()?;
        result::device::set(self.runtime, self.ordinal)?;
        Ok(self.runtime)
    }

    /// Runs `calls` with this device current, and then restores the one before.
    pub(crate) fn visit<T>(&self, calls: impl FnOnce(&'static Runtime) -> Result<T>) -> Result<T> {
        // A failure to select must not cost the call, which is often a release.
        let previous = self.insist(|| result::device::get(self.runtime))?;
        self.insist(|| result::device::set(self.runtime, self.ordinal))?;
        let outcome = calls(self.runtime);
        if previous != self.ordinal {
            self.report(self.insist(|| result::device::set(self.runtime, previous)));
        }
        outcome
    }

    /// Gives a call a second try. The first failure is still reported.
    pub(crate) fn insist<T>(&self, call: impl Fn() -> Result<T>) -> Result<T> {
        call().or_else(|error| {
            self.defer(error);
            call()
        })
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }

    pub(crate) fn shares_runtime_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.runtime, other.runtime)
    }

    pub(crate) fn register(&self, timeline: &Arc<Timeline>) {
        let mut timelines = lock(&self.timelines);
        timelines.retain(|timeline| timeline.strong_count() > 0);

        timelines.push(Arc::downgrade(timeline));
    }

    /// Every stream that may have work pending.
    pub(crate) fn timelines(&self) -> Vec<Arc<Timeline>> {
        let mut all: Vec<_> = lock(&self.timelines).iter().filter_map(Weak::upgrade).collect();
        all.retain(|timeline| !timeline.driver().is_closed());
        all
    }

    pub(crate) fn has_several_streams(&self) -> bool {
        self.lanes.load(Relaxed) > 1
    }

    /// The end of all that has been submitted to the device.
    pub(crate) fn now(&self) -> Vec<Point> {
        self.timelines().iter().map(Timeline::now).collect()
    }

    /// Blocks until the device is idle. During a capture, which a device-wide wait would break, it
    /// waits only for work that came through this library.
    pub(crate) fn drain(&self) -> Result<()> {
        let points = self.now();
        let Some(_no_captures) = self.runtime.captures.try_exclude() else {
            return points.iter().try_for_each(Point::wait);
        };
        self.visit(result::device::synchronize)?;
        points.iter().for_each(Point::note_complete);
        Ok(())
    }

    /// Keeps an error for the next synchronisation, unless one is waiting already.
    pub(crate) fn defer(&self, error: HipError) {
        lock(&self.deferred).get_or_insert(error);
    }

    /// Defers the error of some clean-up.
    pub(crate) fn report<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.defer(error.context("an earlier clean-up failed"))).ok()
    }

    pub(crate) fn take_deferred(&self) -> Result<()> {
        lock(&self.deferred).take().map_or(Ok(()), Err)
    }
}
