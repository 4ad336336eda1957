//! Stream capture and graphs.

use hip_sys::{
    hipGraph_t, hipGraphExec_t, hipGraphExecUpdateResult, hipGraphNode_t, hipStream_t,
    hipStreamCaptureMode, hipStreamCaptureStatus,
};

use crate::error::Result;
use crate::runtime::{Runtime, enter_runtime};

calls!(unsafe {
    /// Starts recording a stream's work instead of running it.
    ///
    /// # Safety
    ///
    /// The stream must be live. Other users of it must expect their work to be captured.
    fn begin_capture(stream: hipStream_t, mode: hipStreamCaptureMode) = hipStreamBeginCapture(stream, mode);
    /// Ends a capture. Call it once, whether it succeeds or not.
    ///
    /// # Safety
    ///
    /// The stream must be live, and must be the one that began the capture.
    fn end_capture(stream: hipStream_t) -> (graph: hipGraph_t) = hipStreamEndCapture(stream, &mut graph);
    /// Whether a stream is capturing.
    ///
    /// # Safety
    ///
    /// The stream must be live.
    fn capture_status(stream: hipStream_t) -> (status: hipStreamCaptureStatus) =
        hipStreamIsCapturing(stream, &mut status);
    /// Destroys a graph.
    ///
    /// # Safety
    ///
    /// The graph must be live, and must not be used again.
    fn destroy(graph: hipGraph_t) = hipGraphDestroy(graph);
    /// Makes a graph launchable.
    ///
    /// # Safety
    ///
    /// The graph, and the modules of its kernels, must be live.
    fn instantiate(graph: hipGraph_t) -> (exec: hipGraphExec_t) = hipGraphInstantiateWithFlags(&mut exec, graph, 0);
    /// Destroys a launchable graph.
    ///
    /// # Safety
    ///
    /// The graph must be live, and must not be used again.
    fn exec_destroy(exec: hipGraphExec_t) = hipGraphExecDestroy(exec);
    /// Takes the parameters of a graph of the same shape.
    ///
    /// # Safety
    ///
    /// Both graphs must be live. After a failure the first may be half updated, and must not be
    /// launched.
    fn exec_update(exec: hipGraphExec_t, graph: hipGraph_t) -> (node: hipGraphNode_t, outcome: hipGraphExecUpdateResult) =
        hipGraphExecUpdate(exec, graph, &mut node, &mut outcome);
    /// Does the first launch's set-up ahead of time.
    ///
    /// # Safety
    ///
    /// Both handles must be live, and of the current device.
    fn upload(exec: hipGraphExec_t, stream: hipStream_t) = hipGraphUpload(exec, stream);
    /// Replays a graph.
    ///
    /// # Safety
    ///
    /// Both handles must be live, and of the current device. All that the graph uses must be live, and
    /// free of conflicting use until the replay is done.
    fn launch(exec: hipGraphExec_t, stream: hipStream_t) = hipGraphLaunch(exec, stream);
});

/// Sets the calling thread's capture mode, and gives the one before.
///
/// Calls `hipThreadExchangeStreamCaptureMode`.
#[inline]
pub fn exchange_capture_mode(
    runtime: &Runtime,
    mut mode: hipStreamCaptureMode,
) -> Result<hipStreamCaptureMode> {
    let _in_runtime = enter_runtime()?;
    // SAFETY: the mode is writable.
    let code = unsafe { (runtime.table().hipThreadExchangeStreamCaptureMode)(&mut mode) };
    runtime.check("hipThreadExchangeStreamCaptureMode", code).map(|()| mode)
}
