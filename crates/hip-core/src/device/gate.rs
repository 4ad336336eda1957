//! Keeps captures apart from the calls that would break them.

use std::sync::{Condvar, Mutex, PoisonError};

use crate::sync::lock;

/// Any number of captures may be under way, or any number of disturbing calls, but never both.
#[derive(Default)]
pub(crate) struct CaptureGate {
    /// Positive while captures are under way, and negative during disturbing calls.
    holders: Mutex<isize>,
    emptied: Condvar,
}

pub(crate) struct GateGuard<'a>(&'a CaptureGate, isize);

impl CaptureGate {
    /// Admits a capture, once the disturbing calls under way have returned.
    pub(crate) fn admit(&self) -> GateGuard<'_> {
        let waited = self.emptied.wait_while(lock(&self.holders), |holders| *holders < 0);
        *waited.unwrap_or_else(PoisonError::into_inner) += 1;
        GateGuard(self, 1)
    }

    /// Holds captures off, unless one is under way. It never waits, as a capture may be waiting for
    /// the caller.
    pub(crate) fn try_exclude(&self) -> Option<GateGuard<'_>> {
        let mut holders = lock(&self.holders);
        (*holders <= 0).then(|| {
            *holders -= 1;
            GateGuard(self, -1)
        })
    }
}

impl Drop for GateGuard<'_> {
    fn drop(&mut self) {
        *lock(&self.0.holders) -= self.1;
        self.0.emptied.notify_all();
    }
}
