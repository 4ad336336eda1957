//! Futures, for any executor. None guards borrowed memory, so dropping or forgetting one is safe.

mod watcher;

use std::fmt;
use std::future::Future;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use watcher::{Key, Watch};

use crate::error::{HipError, Result};
use crate::sync::lock;
use crate::{DevicePtr, DeviceRepr, HipEvent, HipStream, PinnedHostSlice};

/// Resolves when some work is done, or with the error if the device faults first.
///
/// ```
/// # async fn run() -> Result<(), hip_core::HipError> {
/// let stream = hip_core::HipContext::new(0)?.default_stream();
/// let zeros = stream.alloc_zeros::<u8>(3)?;
/// stream.completion().await?;
/// assert_eq!(stream.clone_dtoh_async(&zeros).await?, [0; 3]);
/// # Ok(())
/// # }
/// # pollster::block_on(run()).unwrap();
/// ```
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion(Result<Option<Pending>>);

struct Pending {
    watch: Arc<Watch>,
    key: Key,
    is_watched: bool,
    stream: Arc<HipStream>,
}

impl HipEvent {
    /// A future for the event's latest record.
    pub fn completion(&self) -> Completion {
        Completion(self.0.observable().map(|latest| {
            let record = latest.as_ref()?;
            let watch = Arc::new(Watch { event: Arc::clone(&self.0), state: Mutex::default() });
            let (stream, count) = record.point.key();
            let key = (stream, count, Arc::as_ptr(&watch).addr());
            Some(Pending { watch, key, is_watched: false, stream: Arc::clone(&record.stream) })
        }))
    }
}

impl HipStream {
    /// A future for the stream's work so far. It reports a callback's panic, as
    /// [`synchronize`](Self::synchronize) does.
    pub fn completion(&self) -> Completion {
        self.record_event(None)
            .map_or_else(|error| Completion(Err(error)), |event| event.completion())
    }

    /// Starts downloading `src` into pinned memory that the future owns, and so borrows nothing.
    pub fn clone_dtoh_async<T: DeviceRepr, Src: DevicePtr<T>>(&self, src: &Src) -> Download<T> {
        let start = || {
            self.refuse_capture("an awaited download", "copy into a `PinnedHostSlice`")?;
            let mut pinned = self.context().recycled_pinned(src.len())?;
            self.memcpy_dtoh(src, &mut pinned)?;
            Ok(pinned)
        };
        match start() {
            Ok(pinned) => Download { done: self.completion(), pinned: Some(pinned) },
            Err(error) => Download { done: Completion(Err(error)), pinned: None },
        }
    }
}

impl Future for Completion {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        let Some(pending) = self.get_mut().0.as_mut().map_err(|error| error.clone())? else {
            return Poll::Ready(Ok(()));
        };
        let waker = context.waker().clone();
        let (outcome, _replaced) = {
            let mut state = lock(&pending.watch.state);
            (state.outcome.clone(), state.waker.replace(waker))
        };
        if outcome.is_none() && !pending.is_watched {
            watcher::add(pending.key, &pending.watch)?;
            pending.is_watched = true;
        }
        match outcome {
            Some(outcome) => {
                Poll::Ready(outcome.and_then(|()| pending.stream.lane.callback_failure.take()))
            }
            None => Poll::Pending,
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if self.is_watched {
            watcher::remove(&self.key);
        }
    }
}

/// Resolves to a buffer's elements, once they have reached the host.
#[must_use = "a future does nothing unless it is awaited"]
pub struct Download<T> {
    done: Completion,
    pinned: Option<PinnedHostSlice<T>>,
}

impl<T> Unpin for Download<T> {}

impl<T: DeviceRepr> Future for Download<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        ready!(Pin::new(&mut self.done).poll(context))?;
        let pinned = self
            .pinned
            .take()
            .ok_or_else(|| HipError::invalid("the download was already taken"))?;
        Poll::Ready(Ok(pinned.into_vec()?))
    }
}

impl fmt::Debug for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Download<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Download").field("into", &self.pinned).finish_non_exhaustive()
    }
}
