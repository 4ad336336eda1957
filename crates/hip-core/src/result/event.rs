//! Events. An event may be queried or waited for only while the stream of its latest record lives.

use hip_sys::{hipEvent_t, hipStream_t};

use crate::error::HipError;
use crate::runtime::{Runtime, enter_runtime};

calls! {
    /// Makes an event on the current device.
    fn create(flags: u32) -> (event: hipEvent_t) = hipEventCreateWithFlags(&mut event, flags);
}

calls!(unsafe {
    /// Destroys an event. Waits that are already enqueued still hold.
    ///
    /// # Safety
    ///
    /// The event must be live, and must not be used again.
    fn destroy(event: hipEvent_t) = hipEventDestroy(event);
    /// Places the event after the stream's work so far.
    ///
    /// # Safety
    ///
    /// Both handles must be live, and of the current device.
    fn record(event: hipEvent_t, stream: hipStream_t) = hipEventRecord(event, stream);
    /// Records the event. Within a capture, `hipEventRecordExternal` has each replay record it.
    ///
    /// # Safety
    ///
    /// Both handles must be live, and of the current device. A graph that records the event needs it
    /// for as long as it replays.
    fn record_with_flags(event: hipEvent_t, stream: hipStream_t, flags: u32) = hipEventRecordWithFlags(event, stream, flags);
    /// Blocks until the event has passed.
    ///
    /// # Safety
    ///
    /// The event, and the stream of its latest record, must be live.
    fn synchronize(event: hipEvent_t) = hipEventSynchronize(event);
    /// The milliseconds between two timed events that have passed.
    ///
    /// # Safety
    ///
    /// Both events, and the streams of their latest records, must be live.
    fn elapsed(start: hipEvent_t, end: hipEvent_t) -> (ms: f32) = hipEventElapsedTime(&mut ms, start, end);
});

/// Whether the event has passed.
///
/// # Safety
///
/// The event, and the stream of its latest record, must be live and come from `runtime`.
pub unsafe fn query(runtime: &Runtime, event: hipEvent_t) -> Result<bool, HipError> {
    let _in_runtime = enter_runtime()?;
    // SAFETY: passed on to the caller.
    super::is_ready(runtime, "hipEventQuery", unsafe { (runtime.table().hipEventQuery)(event) })
}
