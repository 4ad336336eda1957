//! A library's handle with its workspace, and the one way in which its calls reach a stream.

use std::ffi::c_void;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hip_core::ext::ContextExt;
use hip_core::sys::hipStream_t;
use hip_core::{Access, DevicePtr, ErrorKind, HipError, HipSlice, HipStream, Result, Tracked};
use smallvec::SmallVec;

use crate::lock;

/// A raw handle that any thread may use, so that a struct which holds it is `Send` and `Sync`.
#[derive(Debug)]
pub struct Shared<T>(*mut T);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<T> {}

// SAFETY: whoever called `new` vouched for this.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: as above. Using the handle takes `unsafe`, which must see to any locking.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// # Safety
    ///
    /// The library must let any thread use and destroy the handle, one thread at a time.
    pub unsafe fn new(handle: *mut T) -> Self {
        Self(handle)
    }

    /// The raw handle.
    #[inline]
    pub fn get(&self) -> *mut T {
        self.0
    }
}

/// A library's raw handles, and the settings that they were last given. It must own no buffer, stream
/// or context, which could then never close.
pub trait Session: Send + 'static {
    /// The bytes of device memory that each call needs as its workspace.
    fn workspace_size(&self) -> usize;

    /// About the bytes of device memory that the library keeps for the handles. They bound how many
    /// dropped handles can be waiting to be closed.
    fn held_bytes(&self) -> usize;

    /// Gives the library its workspace, unless that is empty. This is called once, with the device
    /// current and no capture under way.
    ///
    /// # Safety
    ///
    /// The memory must be declared to every submission that uses the session.
    unsafe fn set_workspace(&mut self, address: *mut c_void, size: usize) -> Result<()>;

    /// Destroys the handles. Their work is done, the device is current, and no capture is under way.
    fn close(self) -> Result<()>;
}

/// A [`Session`] and its workspace.
///
/// Each call writes both, so the calls of one handle run one after another, on whichever streams they
/// are. It can be dropped at any time: the session is closed once its work is done and no graph holds
/// one of its calls.
pub struct Handle<S> {
    /// Locked inside a submission, with no other lock taken under it. A session must survive a panic,
    /// by counting its settings as unknown while it changes them.
    session: Tracked<Mutex<S>>,
    workspace: HipSlice<u8>,
}

impl<S: Session> Handle<S> {
    /// Opens a session on the stream's device, and allocates its workspace, whose bytes are undefined.
    ///
    /// Libraries use the null stream or wait for the device when they make a handle, so `open` runs
    /// while no capture is under way. If it runs out of memory, the cache is freed and it runs again.
    /// `what` names the action for errors, as in `making a BLAS handle`.
    ///
    /// # Errors
    ///
    /// That of `open`; `Capture` within a capture; `OutOfMemory`.
    pub fn open(stream: &Arc<HipStream>, what: &str, open: impl Fn() -> Result<S>) -> Result<Self> {
        let context = stream.context();
        let session = context.retry_out_of_memory(|| context.outside_captures(what, &open))?;
        let (size, held) = (session.workspace_size(), session.held_bytes());
        let close = |it: Mutex<S>| it.into_inner().unwrap_or_else(PoisonError::into_inner).close();
        let session = context.track_holding(held, Mutex::new(session), close);
        // SAFETY: only the library uses it, which writes what it reads.
        let handle = Self { session, workspace: unsafe { stream.alloc(size) }? };
        if size > 0 {
            // SAFETY: `submit` declares it.
            let set =
                || unsafe { lock(&handle.session).set_workspace(handle.workspace().ptr(), size) };
            context.outside_captures(what, set)?;
        }
        Ok(handle)
    }

    /// The workspace. Every [`submit`](Self::submit) declares it as written.
    #[inline]
    pub fn workspace(&self) -> Access<'_> {
        self.workspace.read_access()
    }

    /// Locks the session for calls that enqueue nothing. `work` must make only raw calls.
    pub fn with_session<T>(&self, work: impl FnOnce(&mut S) -> T) -> T {
        work(&mut lock(&self.session))
    }

    /// Runs `work` as [`HipStream::submit`] does, with the session locked. It declares the handle and
    /// its workspace beside `accesses`.
    ///
    /// # Errors
    ///
    /// Those of [`HipStream::submit`] and of `work`. A library reports a faulted device as a failure of
    /// its own, so the device's fault is then returned in its place.
    #[inline(always)]
    pub fn submit<'a, T>(
        &'a self,
        stream: &HipStream,
        accesses: impl IntoIterator<Item = Access<'a>>,
        work: impl FnOnce(&mut S, hipStream_t) -> Result<T>,
    ) -> Result<T> {
        let accesses = accesses.into_iter();
        let mut all = SmallVec::<[Access<'a>; 8]>::with_capacity(accesses.size_hint().0 + 2);
        all.push(self.session.write_access().overwriting());
        if !self.workspace.is_empty() {
            all.push(self.workspace.shared_write_access()?.overwriting());
        }
        accesses.for_each(|access| all.push(access));
        let outcome = stream.submit(&all, move |raw| work(&mut lock(&self.session), raw));
        outcome.map_err(|error| fault_behind(error, stream))
    }
}

#[cold]
fn fault_behind(error: HipError, stream: &HipStream) -> HipError {
    match error.library_status().map(|_| stream.is_complete()) {
        Some(Err(fault)) if fault.kind() == ErrorKind::DeviceFault => fault,
        _ => error,
    }
}

impl<S> fmt::Debug for Handle<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle(with a workspace of {} bytes)", self.workspace.len())
    }
}
