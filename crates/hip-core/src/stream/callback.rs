//! Closures that run in stream order.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::HipStream;
use crate::device::{Activity, Device, ReporterName};
use crate::error::{Result, catch_panic};
use crate::result;
use crate::sync::{Mutex, Rank};

/// The callbacks that have yet to run. The runtime gets only a key, so a callback has one taker
/// even if a runtime both enqueues it and returns an error.
static WAITING: Mutex<BTreeMap<usize, Callback>> = Mutex::new(Rank::Leaf, BTreeMap::new());

struct Callback {
    closure: Box<dyn FnOnce() + Send>,
    device: &'static Device,
    stream: ReporterName,
}

impl HipStream {
    /// Runs `closure` on another thread once the stream's work so far is done. Later work waits for it.
    ///
    /// The closure may drop buffers and other handles, but any call on the device returns an error
    /// there. A panic is caught and logged, and the next synchronisation or future of the stream, or
    /// synchronisation of the context, reports it. After a device fault the closure may never run.
    ///
    /// # Errors
    ///
    /// A callback cannot be captured.
    #[doc(alias = "hipLaunchHostFunc", alias = "hipStreamAddCallback")]
    pub fn add_callback(&self, closure: impl FnOnce() + Send + 'static) -> Result<()> {
        static NEXT_KEY: AtomicUsize = AtomicUsize::new(1);

        self.refuse_capture("a callback, which runs only once,", "add it after each replay")?;
        let device = self.device();
        let key = NEXT_KEY.fetch_add(1, Relaxed);
        let stream = self.target().reporter.name();
        WAITING.lock().insert(key, Callback { closure: Box::new(closure), device, stream });
        // SAFETY: `run` takes any key, and catches whatever its closure does.
        let enqueued = self.submit(&[], |raw| unsafe {
            let key = std::ptr::without_provenance_mut(key);
            result::stream::launch_host_function(device.runtime, raw, run, key)
        });
        enqueued.inspect_err(|_| drop(take(key)))
    }
}

fn take(key: usize) -> Option<Callback> {
    WAITING.lock().remove(&key)
}

extern "C" fn run(key: *mut c_void) {
    let _nested = Activity::Callback.begin();
    if let Some(Callback { closure, device, stream }) = take(key.addr())
        && let Err(error) = catch_panic("a stream callback", closure)
    {
        device.deferred.add(Some(stream), error);
    }
}
