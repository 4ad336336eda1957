//! Small helpers for sharing state between threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`. Users' closures may panic under our locks, but never leave our state half-changed.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A runtime handle, or other C data with pointers in it, that any thread may pass to the runtime.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shared<T: Copy>(pub(crate) T);

// SAFETY: HIP's handles belong to no thread, and using a raw pointer takes `unsafe` of its own.
unsafe impl<T: Copy> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Copy> Sync for Shared<T> {}

impl<T: Copy> Shared<T> {
    /// A method, so that a closure captures the wrapper and not its field.
    #[inline]
    pub(crate) fn get(self) -> T {
        self.0
    }
}
