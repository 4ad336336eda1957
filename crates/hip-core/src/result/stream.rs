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
    fn destroy(stream: hipStream_t) = hipStreamDestroy(stream);
    /// Blocks until the stream's work is done.
    fn synchronize(stream: hipStream_t) = hipStreamSynchronize(stream);
    /// Makes the stream's later work wait for the event's latest record.
    fn wait_event(stream: hipStream_t, event: hipEvent_t) = hipStreamWaitEvent(stream, event, 0);
    /// The stream's priority.
    fn priority(stream: hipStream_t) -> (priority: i32) = hipStreamGetPriority(stream, &mut priority);
    /// Runs `function(data)` in stream order, on another thread. It must not call HIP.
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
