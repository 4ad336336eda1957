//! Errors that had no caller to return to, such as a failure in a drop or a callback's panic.
//!
//! Each is logged when it happens. The first of each stream, and the first of the device, are also
//! kept for a synchronisation or a future to return.

use std::sync::{Arc, Weak};

use crate::error::{HipError, Result};
use crate::sync::{Rank, SpinMutex};

/// How many errors wait at most. Further ones reach only the log.
const MAX_KEPT: usize = 64;

/// Names a stream as the one to report an error. Once the stream is gone, any other does.
#[derive(Default)]
pub(crate) struct Reporter(Arc<()>);

/// A [`Reporter`]'s name, which does not keep it alive.
pub(crate) struct ReporterName(Weak<()>);

pub(crate) struct DeferredErrors(SpinMutex<Vec<Deferred>>);

struct Deferred {
    error: HipError,
    /// Dangling for an error of the whole device.
    reporter: Weak<()>,
}

impl Reporter {
    pub(crate) fn name(&self) -> ReporterName {
        ReporterName(Arc::downgrade(&self.0))
    }
}

impl DeferredErrors {
    pub(super) fn new() -> Self {
        Self(SpinMutex::new(Rank::Leaf, Vec::new()))
    }

    /// Logs an error of one stream or of the device, and keeps it unless one of theirs is waiting.
    pub(crate) fn add(&self, stream: Option<ReporterName>, error: HipError) {
        log::error!("{error}");
        let reporter = stream.map_or_else(Weak::new, |name| name.0);
        let mut kept = self.0.lock();
        if kept.len() < MAX_KEPT && !kept.iter().any(|other| other.reporter.ptr_eq(&reporter)) {
            kept.push(Deferred { error, reporter });
        }
    }

    /// Takes the oldest error, whichever stream it is of.
    pub(crate) fn take_any(&self) -> Result<()> {
        self.take(|_| true)
    }

    /// Takes the oldest error that is not another live stream's to report.
    pub(crate) fn take_for(&self, stream: &Reporter) -> Result<()> {
        self.take(|reporter| {
            reporter.strong_count() == 0 || reporter.as_ptr() == Arc::as_ptr(&stream.0)
        })
    }

    fn take(&self, is_wanted: impl Fn(&Weak<()>) -> bool) -> Result<()> {
        let mut kept = self.0.lock();
        let found = kept.iter().position(|deferred| is_wanted(&deferred.reporter));
        found.map_or(Ok(()), |index| Err(kept.remove(index).error))
    }

    /// Forgets the errors of an earlier context's streams. The log has had them.
    pub(crate) fn forget_those_of_streams(&self) {
        self.0.lock().retain(|deferred| deferred.reporter.ptr_eq(&Weak::new()));
    }
}
