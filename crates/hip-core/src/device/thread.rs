//! What the calling thread is in the middle of, which decides what it may do.

use std::cell::Cell;

use crate::error::{ErrorKind, HipError, Result};

thread_local!(static CURRENT: Cell<u8> = const { Cell::new(0) });

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    /// A stream callback, in which a runtime call can deadlock.
    Callback = 1,
    /// A submission, which holds its stream's lock.
    Submission = 2,
    /// A capture's closure.
    Capture = 4,
}

/// Ends an [`Activity`].
pub(crate) struct Ongoing(u8);

impl Activity {
    #[inline]
    pub(crate) fn begin(self) -> Ongoing {
        Ongoing(CURRENT.replace(CURRENT.get() | self as u8))
    }

    #[inline]
    pub(crate) fn is_ongoing(self) -> bool {
        CURRENT.get() & self as u8 != 0
    }

    /// Whether the thread must neither submit nor wait.
    #[inline]
    pub(crate) fn is_nested() -> bool {
        CURRENT.get() & (Self::Callback as u8 | Self::Submission as u8) != 0
    }

    #[inline]
    pub(crate) fn check_not_nested() -> Result<()> {
        if Self::is_nested() { Err(Self::nested()) } else { Ok(()) }
    }

    #[cold]
    fn nested() -> HipError {
        HipError::invalid(if Self::Callback.is_ongoing() {
            "a stream callback cannot use the device; send the work to another thread"
        } else {
            "the closure of `submit` can only make raw calls; move this call before or after it"
        })
    }

    pub(crate) fn check_not_capturing(what: &str) -> Result<()> {
        if Self::Capture.is_ongoing() {
            let message = format!("{what} is not possible inside a capture; do it before or after");
            return Err(HipError::new(ErrorKind::Capture, message));
        }
        Ok(())
    }
}

impl Drop for Ongoing {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}
