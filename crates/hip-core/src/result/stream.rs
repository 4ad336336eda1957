//! Streams.

use std::ffi::c_void;

use hip_sys::{hipEvent_t, hipStream_t};

use crate::error::HipError;
use crate::runtime::{Runtime, enter_runtime};

calls! {
    /// Makes a stream on the current device.
    fn create(flags: u32, priority: i32) -> (stream: hipStream_t) =
        hipStreamCreateWithPriority(&mut stream, flags, priority);
}

calls!(unsafe {
    /// Destroys a stream, which on AMD waits for its work. Its events must not be queried afterwards.
    ///
    /// # Safety
    ///
    /// The stream must be live. Neither it nor an event last recorded on it may be used again.
    fn destroy(stream: hipStream_t) = hipStreamDestroy(stream);
    /// Blocks until the stream's work is done.
    ///
    /// # Safety
    ///
    /// The stream must be live.
    fn synchronize(stream: hipStream_t) = hipStreamSynchronize(stream);
    /// Makes the stream's later work wait for the event's latest record.
    ///
    /// # Safety
    ///
    /// The stream, the event and the stream of the event's latest record must be live.
    fn wait_event(stream: hipStream_t, event: hipEvent_t) = hipStreamWaitEvent(stream, event, 0);
    /// The stream's priority.
    ///
    /// # Safety
    ///
    /// The stream must be live.
    fn priority(stream: hipStream_t) -> (priority: i32) = hipStreamGetPriority(stream, &mut priority);
    /// Runs `function(data)` in stream order, on another thread. It must not call HIP.
    ///
    /// # Safety
    ///
    /// The stream must be live. `function(data)` must be sound on any thread, once for each replay if
    /// it is captured, and must not unwind.
    fn launch_host_function(stream: hipStream_t, function: unsafe extern "C" fn(*mut c_void), data: *mut c_void) =
        hipLaunchHostFunc(stream, Some(function), data);
});

/// Whether the stream's work is done.
///
/// # Safety
///
/// The stream must be live and come from `runtime`.
pub unsafe fn query(runtime: &Runtime, stream: hipStream_t) -> Result<bool, HipError> {
    let _in_runtime = enter_runtime()?;
    // SAFETY: passed on to the caller.
    super::is_ready(runtime, "hipStreamQuery", unsafe { (runtime.table().hipStreamQuery)(stream) })
}
