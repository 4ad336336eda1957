//! Keeps the host's borrows of pinned and unified memory apart from the device's uses.
//!
//! Copies and launches borrow a buffer, so the host need only wait for the pending ones. A graph can
//! replay at any time, so it leaves a claim on the memory.

use std::slice;
use std::sync::{Arc, MutexGuard};

use super::Resource;
use crate::DeviceRepr;
use crate::device::{Activity, Point};
use crate::error::{ErrorKind, HipError, Result};
use crate::sync::lock;

/// How many readers and writers there are.
#[derive(Default)]
pub(crate) struct Users([usize; 2]);

impl Users {
    fn conflict_with(&self, writes: bool) -> bool {
        self.0[1] > 0 || writes && self.0[0] > 0
    }
}

#[derive(Default)]
pub(crate) struct HostClaims {
    graphs: Users,
    host: Users,
}

/// A graph's standing use of memory that the host can borrow.
pub(crate) struct GraphClaim {
    resource: Arc<Resource>,
    writes: bool,
}

impl GraphClaim {
    pub(crate) fn new(resource: &Arc<Resource>, writes: bool) -> Option<Self> {
        lock(resource.host_claims.as_ref()?).graphs.0[usize::from(writes)] += 1;
        Some(Self { resource: Arc::clone(resource), writes })
    }

    /// Keeps the host from starting a borrow, while a replay is submitted.
    pub(crate) fn exclude_host(&self) -> Result<MutexGuard<'_, HostClaims>> {
        let claims = self.resource.claims();
        if claims.host.conflict_with(self.writes) {
            let message =
                "the host is using memory of this graph; replay it once `with_slice` has returned";
            return Err(HipError::new(ErrorKind::InUse, message));
        }
        Ok(claims)
    }
}

impl Drop for GraphClaim {
    fn drop(&mut self) {
        self.resource.claims().graphs.0[usize::from(self.writes)] -= 1;
    }
}

/// A borrow by the host, during which no conflicting replay starts.
struct Visit<'a>(&'a Resource, bool);

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.0.claims().host.0[usize::from(self.1)] -= 1;
    }
}

impl Resource {
    fn claims(&self) -> MutexGuard<'_, HostClaims> {
        lock(self.host_claims.as_ref().expect("the memory is visible to the host"))
    }

    /// Waits for the pending uses that the host's read or write conflicts with.
    fn await_device(&self, writes: bool) -> Result<()> {
        Activity::check_not_nested()?;
        self.uses.blockers(writes).iter().try_for_each(Point::wait)
    }

    /// Prepares a borrow of unknown length, which no graph may conflict with.
    pub(super) fn lend(&self, writes: bool) -> Result<()> {
        Activity::check_not_nested()?;
        if self.claims().graphs.conflict_with(writes) {
            let message = "a graph could replay over this memory while it is borrowed; use \
                           `with_slice` or `with_mut_slice`, or drop the graph";
            return Err(HipError::new(ErrorKind::InUse, message));
        }
        self.await_device(writes)
    }

    /// Runs `borrow` while no conflicting use is pending or can start.
    pub(super) fn lend_to<R>(&self, writes: bool, borrow: impl FnOnce() -> R) -> Result<R> {
        Activity::check_not_nested()?;
        self.claims().host.0[usize::from(writes)] += 1;
        let _visit = Visit(self, writes);
        self.await_device(writes)?;
        Ok(borrow())
    }

    /// # Safety
    ///
    /// The memory must hold `len` initialised elements, which nothing writes during the borrow.
    pub(super) unsafe fn elements<T: DeviceRepr>(&self, len: usize) -> &[T] {
        // SAFETY: passed on to the caller.
        unsafe { slice::from_raw_parts(self.first_element(), len) }
    }

    /// # Safety
    ///
    /// The memory must hold `len` initialised elements, which nothing else uses during the borrow.
    #[allow(clippy::mut_from_ref)]
    pub(super) unsafe fn elements_mut<T: DeviceRepr>(&self, len: usize) -> &mut [T] {
        // SAFETY: passed on to the caller.
        unsafe { slice::from_raw_parts_mut(self.first_element(), len) }
    }

    fn first_element<T>(&self) -> *mut T {
        match self.size {
            0 => std::ptr::dangling_mut(),
            _ => std::ptr::with_exposed_provenance_mut(self.host_address),
        }
    }
}

/// The host's ways into a buffer that has `memory` and `len()`, and that starts out initialised.
macro_rules! host_methods {
    () => {
        /// The elements, after waiting for pending writes. Fails if a graph writes them.
        pub fn as_slice(&self) -> Result<&[T]> {
            self.memory.lend(false)?;
            // SAFETY: no write is pending, no graph writes, and a new write needs `&mut self`.
            Ok(unsafe { self.memory.elements(self.len()) })
        }

        /// The elements, after waiting for every pending use. Fails if a graph uses them.
        pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
            self.memory.lend(true)?;
            // SAFETY: no use is pending, no graph has one, and a new one needs `self`.
            Ok(unsafe { self.memory.elements_mut(self.len()) })
        }

        /// Reads the elements, after waiting for pending writes. Graphs may use them, but a replay
        /// that would write them fails until `read` returns.
        pub fn with_slice<R>(&self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
            // SAFETY: no write is pending, replays are held off, and a new write needs `&mut self`.
            self.memory.lend_to(false, || read(unsafe { self.memory.elements(self.len()) }))
        }

        /// Changes the elements, after waiting for every pending use. Graphs may use them, but their
        /// replays fail until `write` returns.
        pub fn with_mut_slice<R>(&mut self, write: impl FnOnce(&mut [T]) -> R) -> Result<R> {
            // SAFETY: no use is pending, replays are held off, and a new use needs `self`.
            self.memory.lend_to(true, || write(unsafe { self.memory.elements_mut(self.len()) }))
        }
    };
}

pub(super) use host_methods;
