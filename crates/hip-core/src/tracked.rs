//! Other libraries' objects, ordered and released as buffers are.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::context::HipContext;
use crate::device::Release;
use crate::error::Result;
use crate::memory::{Disposal, Memory, Resource};
use crate::stream::Access;

/// An object of another library, such as a BLAS handle or an FFT plan, that work on streams uses.
///
/// Declare it to [`submit`](crate::HipStream::submit) in each call. Its uses are then ordered, a
/// graph that captured one keeps it alive, and it is released only when they are all done. Dropping
/// it never waits.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let plan = ctx.track(7, |plan| Ok(println!("destroying plan {plan}")));
/// ctx.default_stream().submit(&[plan.write_access()], |_raw| Ok(println!("running {}", *plan)))?;
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct Tracked<T> {
    /// Before the resource, whose release needs the only share of it.
    value: Arc<T>,
    resource: Memory,
    context: Arc<HipContext>,
}

impl HipContext {
    /// Tracks `value`. Once it has been dropped, no graph holds it and its uses are done, `release`
    /// gets it, on any thread, with this device current. An error from that is reported by the next
    /// synchronisation.
    ///
    /// Neither argument may own a buffer, a stream or the context, which would then never close.
    /// Keep a workspace beside the object instead, and declare both.
    pub fn track<T: Send + Sync + 'static>(
        self: &Arc<Self>,
        value: T,
        release: impl FnOnce(T) -> Result<()> + Send + Sync + 'static,
    ) -> Tracked<T> {
        let value = Arc::new(value);
        let last_share = Arc::clone(&value);
        let release =
            Release::stalling(0, move |_| Arc::into_inner(last_share).map_or(Ok(()), release));
        let resource =
            Resource::new(self.device, std::ptr::null_mut(), 1, Disposal::Other, Some(release));
        Tracked { value, resource: Memory::new(resource, None), context: Arc::clone(self) }
    }
}

impl<T> Tracked<T> {
    /// The object's device.
    pub fn context(&self) -> &Arc<HipContext> {
        &self.context
    }

    /// A use that may run beside other reads.
    #[inline]
    pub fn read_access(&self) -> Access<'_> {
        self.resource.access(false)
    }

    /// A use that runs after all earlier ones, on whichever streams they are.
    ///
    /// This orders the device's work. Guard the object's state on the host with a lock of your own,
    /// since a captured call and an ordinary one can be submitted at the same time.
    #[inline]
    pub fn write_access(&self) -> Access<'_> {
        self.resource.access(true)
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Tracked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tracked({:?} of {:?})", self.value, self.context)
    }
}
