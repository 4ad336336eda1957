//! Releases that must wait: for work to finish, for the device to be idle, or for a capture to end.

use std::mem::{self, ManuallyDrop};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Activity, Device, Point};
use crate::Runtime;
use crate::error::Result;
use crate::sync::lock;

/// Past either bound, the next call that makes a resource waits for the list to empty.
const MAX_ENTRIES: usize = 256;
const MAX_BYTES: usize = 256 << 20;

type Run = Box<dyn FnOnce(&Runtime) -> Result<()> + Send + Sync>;

/// How to give a handle back. If that is never tried, what the closure owns is leaked with it.
pub(crate) struct Release {
    run: ManuallyDrop<Run>,
    /// The memory that it frees, if the call waits for the whole device.
    stalling_bytes: Option<usize>,
}

impl Release {
    pub(crate) fn quick(run: impl FnOnce(&Runtime) -> Result<()> + Send + Sync + 'static) -> Self {
        Self { run: ManuallyDrop::new(Box::new(run)), stalling_bytes: None }
    }

    pub(crate) fn stalling(
        bytes: usize,
        run: impl FnOnce(&Runtime) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { stalling_bytes: Some(bytes), ..Self::quick(run) }
    }

    /// Drops the closure unrun, as the handle has been given back some other way.
    pub(crate) fn cancel(self) {
        drop(ManuallyDrop::into_inner(self.run));
    }
}

/// How long a collection may take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Patience {
    /// Does only what cannot block.
    None,
    /// May stall on the device's other work.
    Stall,
    /// Waits for each entry.
    Wait,
    /// Waits for each entry, and frees during a capture too: memory has run out.
    Desperate,
}

struct Entry {
    after: Vec<Point>,
    release: Release,
}

#[derive(Default)]
pub(super) struct Retired {
    entries: Mutex<Vec<Entry>>,
    /// How many entries are listed or being looked at.
    len: AtomicUsize,
}

impl Device {
    /// Runs `release` some time after `after` has passed. This makes no runtime call.
    pub(crate) fn retire(&self, after: Vec<Point>, release: Release) {
        self.retired.len.fetch_add(1, Relaxed);
        lock(&self.retired.entries).push(Entry { after, release });
    }

    /// Runs a quick release now, or later if the thread may not call the runtime.
    pub(crate) fn release_soon(&self, release: Release) {
        if Activity::Callback.is_ongoing() {
            return self.retire(Vec::new(), release);
        }
        self.run(release);
    }

    fn run(&self, release: Release) {
        // A release that failed is not tried again, as it may have taken effect.
        self.report(self.visit(|runtime| ManuallyDrop::into_inner(release.run)(runtime)));
    }

    /// Keeps the list bounded. Every call that makes a resource starts here.
    pub(crate) fn make_room(&self) -> Result<&'static Runtime> {
        Activity::check_not_nested()?;
        let is_full = {
            let entries = lock(&self.retired.entries);
            let bytes = entries.iter().filter_map(|entry| entry.release.stalling_bytes);
            entries.len() > MAX_ENTRIES || bytes.sum::<usize>() > MAX_BYTES
        };
        self.collect(if is_full { Patience::Wait } else { Patience::None });
        self.bind()
    }

    /// Runs the releases that are due. Failures are deferred.
    #[inline]
    pub(crate) fn collect(&self, patience: Patience) {
        // A release can retire more.
        while self.retired.len.load(Relaxed) > 0 && self.collect_once(patience) {}
    }

    fn collect_once(&self, patience: Patience) -> bool {
        let entries = mem::take(&mut *lock(&self.retired.entries));
        let may_stall = entries.iter().any(|entry| entry.release.stalling_bytes.is_some())
            && (patience > Patience::None || self.now().iter().all(Point::is_known_complete));
        let no_captures = may_stall.then(|| self.captures.try_exclude()).flatten();
        let may_stall = no_captures.is_some() || patience == Patience::Desperate;
        let has_passed = |point: &Point| {
            let passed = match patience {
                Patience::None | Patience::Stall => point.poll(),
                Patience::Wait | Patience::Desperate => point.wait().map(|()| true),
            };
            self.report(passed).unwrap_or(false)
        };
        let (due, kept): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
            (may_stall || entry.release.stalling_bytes.is_none())
                && entry.after.iter().all(has_passed)
        });
        lock(&self.retired.entries).extend(kept);
        let count = due.len();
        due.into_iter().for_each(|entry| self.run(entry.release));
        self.retired.len.fetch_sub(count, Relaxed);
        count > 0
    }
}
