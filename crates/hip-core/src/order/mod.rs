//! Orders work across streams. This module makes no FFI call, so it is tested as a model.
//!
//! Each stream has a [`Timeline`] that counts its submissions. Each allocation has [`Uses`], a short
//! list of `(byte range, timeline, count, read or write)`. A submission waits for the conflicting
//! entries of other timelines that it has not waited past, and then adds its own.
//!
//! Invariants:
//! - An entry goes only when it is known complete, or when a later use that is ordered after it
//!   covers it.
//! - A submission's entries are added before its work is enqueued, so that no failure or panic leaves
//!   work untracked. A conflicting submission waits until then. Only graphs and variables, which are
//!   written through shared references, can bring two to conflict both ways; the newer stream's then
//!   starts again.
//!
//! Lock order: `turn`s by rising id (the second only to see it free), one use list, one `ring`.

#[cfg(test)]
mod tests;
mod timeline;
mod uses;

pub(crate) use timeline::{Point, Timeline};
pub(crate) use uses::{Claim, Uses};

/// What the two modules above are built on. The tests build them again on loom's types.
mod primitives {
    pub(super) use std::sync::Mutex;
    pub(super) use std::sync::atomic::{AtomicBool, AtomicU64};

    pub(super) use crate::sync::lock;

    /// A launch takes one of these for each buffer, almost always for nanoseconds. Unlocking it is a
    /// plain store, where a sleeping mutex needs a second atomic exchange.
    pub(super) type ListMutex<T> = spin::mutex::SpinMutex<T, spin::relax::Yield>;

    #[inline]
    pub(super) fn lock_list<T>(list: &ListMutex<T>) -> spin::mutex::SpinMutexGuard<'_, T> {
        list.lock()
    }
}

/// The calls that ordering needs of one stream.
pub(crate) trait Driver {
    type Event;
    type Error;

    fn new_event(&self) -> Result<Self::Event, Self::Error>;
    /// Records an event of this driver's making.
    fn record(&self, event: &Self::Event) -> Result<(), Self::Error>;
    /// Makes this stream wait for another's event.
    fn wait(&self, event: &Self::Event) -> Result<(), Self::Error>;
    fn query(&self, event: &Self::Event) -> Result<bool, Self::Error>;
    fn synchronize(&self, event: &Self::Event) -> Result<(), Self::Error>;
    /// Takes an error that has no caller to return to.
    fn report(&self, error: Self::Error);
}
