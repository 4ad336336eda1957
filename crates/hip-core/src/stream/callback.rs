//! Closures that run in stream order.

use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::HipStream;
use super::lane::CallbackFailure;
use crate::device::Activity;
use crate::error::{ErrorKind, HipError, Result};
use crate::result;

struct Callback {
    closure: Box<dyn FnOnce() + Send>,
    failure: Arc<CallbackFailure>,
}

impl HipStream {
    /// Runs `closure` on another thread once the stream's work so far is done. Later work waits for it.
    ///
    /// The closure may drop buffers and other handles, but any call on the device returns an error
    /// there. A panic is caught, and the stream's next synchronisation reports it. After a device
    /// fault the closure may never run.
    pub fn add_callback(&self, closure: impl FnOnce() + Send + 'static) -> Result<()> {
        self.refuse_capture("a callback, which runs only once,", "add it after each replay")?;
        let failure = Arc::clone(&self.lane.callback_failure);
        let data = Box::into_raw(Box::new(Callback { closure: Box::new(closure), failure }));
        // SAFETY: `run` takes this box, and catches whatever its closure does.
        let enqueued = self.submit(&[], |raw| unsafe {
            result::stream::launch_host_function(self.device().runtime, raw, run, data.cast())
        });
        if enqueued.is_err() {
            // SAFETY: the runtime did not take the box.
            drop(unsafe { Box::from_raw(data) });
        }
        enqueued
    }
}

/// # Safety
///
/// `data` must be a boxed [`Callback`], which this takes.
unsafe extern "C" fn run(data: *mut c_void) {
    let _nested = Activity::Callback.begin();
    // SAFETY: passed on to the caller.
    let Callback { closure, failure } = *unsafe { Box::from_raw(data.cast::<Callback>()) };
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(closure)) {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        let message = format!("a stream callback panicked: {text}");
        failure.set(HipError::new(ErrorKind::CallbackPanic, message));
        // The payload's own drop can panic too.
        std::mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}
