//! Graphs: work that is captured once and replayed cheaply.

mod capture;

use std::fmt;
use std::sync::Arc;

pub(crate) use capture::Capture;
use capture::{Captured, Touched};
use hip_sys::{hipGraphExec_t, hipStreamCaptureStatus};

use crate::device::{Activity, Release};
use crate::error::{HipError, Result};
use crate::memory::{Disposal, Memory, Resource};
use crate::sync::Shared;
use crate::{Access, HipContext, HipStream, result};

/// Captured work. It keeps alive every buffer and module that it touches, and each replay is ordered
/// against all other uses of those.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let stream = ctx.default_stream();
/// let mut input = stream.alloc_zeros::<u32>(2)?;
/// let (graph, output) = ctx.capture(|stream| stream.clone_dtod(&input))?;
/// for round in 1..4 {
///     stream.fill(&mut input, round)?;
///     graph.launch(&stream)?;
///     assert_eq!(stream.clone_dtoh(&output)?, [round; 2]);
/// }
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipGraph {
    handle: Shared<hipGraphExec_t>,
    /// Each replay writes this, so replays never overlap and the handle outlives them.
    exec: Memory,
    touched: Vec<Touched>,
    context: Arc<HipContext>,
}

/// Whether a stream is being captured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CaptureStatus {
    /// Its work runs.
    None,
    /// Its work goes into a graph.
    Active,
    /// A raw call broke its capture, which will fail.
    Invalidated,
}

impl HipContext {
    /// Runs `body` on a stream whose work goes into a graph instead of running, and gives that graph
    /// with the closure's value.
    ///
    /// Launches, fills, copies of device and pinned memory, allocations, forks and
    /// [`submit`](HipStream::submit) are captured. What could not be replayed, such as a copy from a
    /// slice or a synchronisation, is an error. Other streams carry on as usual. A buffer that the
    /// closure returns has its contents after the first replay.
    pub fn capture<T>(
        self: &Arc<Self>,
        body: impl FnOnce(&Arc<HipStream>) -> Result<T>,
    ) -> Result<(HipGraph, T)> {
        let (captured, value) = Capture::run(self, body)?;
        Ok((HipGraph::instantiate(self, captured)?, value))
    }
}

impl HipGraph {
    fn instantiate(context: &Arc<HipContext>, captured: Captured) -> Result<Self> {
        let Captured { graph, touched } = captured;
        // SAFETY: the graph is live, and `touched` keeps alive all that it refers to.
        let handle =
            Shared(unsafe { result::graph::instantiate(context.device.bind()?, graph.1.get()) }?);
        let destroy = Release::stalling(0, move |runtime| {
            let _source = graph;
            // SAFETY: the resource is the handle's only owner, and its replays are done by then.
            unsafe { result::graph::exec_destroy(runtime, handle.get()) }
        });
        let exec =
            Resource::new(context.device, std::ptr::null_mut(), 1, Disposal::Other, Some(destroy));
        Ok(Self { handle, exec: Memory::new(exec, None), touched, context: Arc::clone(context) })
    }

    /// The graph's device.
    pub fn context(&self) -> &Arc<HipContext> {
        &self.context
    }

    /// The raw handle, which [`update`](Self::update) may replace.
    pub fn hip_graph_exec(&self) -> hipGraphExec_t {
        self.handle.get()
    }

    /// Replays the graph, on any stream of its device.
    pub fn launch(&self, stream: &HipStream) -> Result<()> {
        self.check(stream)?;
        let claims = self.touched.iter().filter_map(|touched| touched.claim.as_ref());
        let _host_excluded: Vec<_> =
            claims.map(|claim| claim.exclude_host()).collect::<Result<_>>()?;
        let mut accesses =
            smallvec::SmallVec::<[Access<'_>; 16]>::from_elem(self.exec.access(true), 1);
        accesses.extend(self.touched.iter().flat_map(Touched::accesses));
        // SAFETY: the graph keeps alive all that it touches, and all that is declared.
        stream.submit(&accesses, |raw| unsafe {
            result::graph::launch(self.context.runtime(), self.handle.get(), raw)
        })
    }

    /// Does the first replay's set-up now, so that the replay itself starts promptly.
    pub fn upload(&self, stream: &HipStream) -> Result<()> {
        self.check(stream)?;
        // SAFETY: both handles are live, and nothing runs.
        stream.submit(&[self.exec.access(true)], |raw| unsafe {
            result::graph::upload(self.context.runtime(), self.handle.get(), raw)
        })
    }

    fn check(&self, stream: &HipStream) -> Result<()> {
        Activity::check_not_nested()?;
        stream.refuse_capture("another graph", "call the code that it was captured from")?;
        if stream.context() != self.context() {
            return Err(HipError::invalid(format!("{self:?} cannot run on {stream:?}")));
        }
        Ok(())
    }

    /// Replaces the graph's work with a new capture, of any shape. Replays that are pending keep the
    /// old work, and so does the graph if this fails.
    pub fn update<T>(&mut self, body: impl FnOnce(&Arc<HipStream>) -> Result<T>) -> Result<T> {
        // `hipGraphExecUpdate` patches node by node, so a refusal half way would leave neither graph.
        let value;
        (*self, value) = self.context.capture(body)?;
        Ok(value)
    }
}

impl HipStream {
    /// The capture that this stream's work goes into, if any.
    #[inline]
    pub(crate) fn capture(&self) -> Option<&Arc<Capture>> {
        self.lane.capture.as_ref().filter(|capture| capture.is_active())
    }

    #[inline]
    pub(crate) fn refuse_capture(&self, what: &str, remedy: &str) -> Result<()> {
        if self.capture().is_some() { Err(HipError::uncapturable(what, remedy)) } else { Ok(()) }
    }

    /// Whether the stream's work goes into a graph. This makes no runtime call.
    #[inline]
    pub fn is_capturing(&self) -> bool {
        self.capture().is_some()
    }

    /// What the runtime says of the stream's capture.
    pub fn capture_status(&self) -> Result<CaptureStatus> {
        // SAFETY: the lane keeps the stream alive.
        Ok(
            match unsafe {
                result::graph::capture_status(self.device().bind()?, self.hip_stream())
            }? {
                hipStreamCaptureStatus::hipStreamCaptureStatusNone => CaptureStatus::None,
                hipStreamCaptureStatus::hipStreamCaptureStatusActive => CaptureStatus::Active,
                _ => CaptureStatus::Invalidated,
            },
        )
    }
}

impl fmt::Debug for HipGraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipGraph({:p} of {:?})", self.handle.get(), self.context)
    }
}
