//! Declared accesses, and the function that orders them.

use std::ffi::c_void;
use std::fmt;
use std::ops::Range;

use hip_sys::hipStream_t;

use super::HipStream;
use crate::device::{Activity, Queue, Uses};
use crate::error::{HipError, Result};
use crate::memory::Memory;
use crate::order::Claim;
use crate::sync::lock;

/// A read or a write of some memory, declared to [`HipStream::submit`]. It borrows the memory.
///
/// It comes from [`DevicePtr::read_access`](crate::DevicePtr::read_access),
/// [`DevicePtrMut::write_access`](crate::DevicePtrMut::write_access) and their like.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) offset: usize,
    pub(crate) size: usize,
    pub(crate) writes: bool,
}

impl<'a> Access<'a> {
    /// The address of the first byte, as the device sees it.
    #[inline]
    pub fn ptr(&self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.memory.address + self.offset)
    }

    /// The number of bytes.
    pub fn num_bytes(&self) -> usize {
        self.size
    }

    #[inline]
    pub(crate) fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.size
    }

    #[inline]
    pub(crate) fn claim_on<'u>(&self, uses: &'u Uses) -> Claim<'u, Queue> {
        Claim { uses, range: self.range(), writes: self.writes }
    }

    /// A write of the same bytes, for a holder of a shared reference.
    #[inline]
    pub(crate) fn into_shared_write(self) -> Result<Self> {
        if self.memory.host_claims.is_some() {
            return Err(HipError::invalid(
                "the host can borrow pinned and unified memory, so a write to it needs `&mut`",
            ));
        }
        Ok(Self { writes: true, ..self })
    }

    /// The first `size` bytes, which must be there.
    pub(crate) fn first(self, size: usize) -> Self {
        Self { size, ..self }
    }
}

impl fmt::Debug for Access<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.writes { "write" } else { "read" };
        let (runtime, ordinal) = (self.memory.device.runtime, self.memory.device.ordinal);
        write!(f, "{verb} of {} bytes on {} device {ordinal}", self.size, runtime.platform())
    }
}

impl HipStream {
    /// Enqueues raw work, in order with every other use of the memory that it declares.
    ///
    /// The stream first waits for conflicting uses on other streams. Then `work` runs, with the device
    /// current, and gets the raw stream to pass to rocBLAS, a C launcher or [`result`](crate::result).
    /// The accesses count even if `work` fails or panics. Within a capture, the work joins the graph.
    ///
    /// `work` must not call this library's safe types, which return an error there.
    ///
    /// ```
    /// use hip_core::{DevicePtrMut, HipContext, result};
    ///
    /// let ctx = HipContext::new(0)?;
    /// let stream = ctx.default_stream();
    /// let mut buffer = stream.alloc_zeros::<u8>(4)?;
    /// let bytes = buffer.write_access();
    /// // SAFETY: the call writes only the four bytes declared.
    /// stream.submit(&[bytes], |raw| unsafe {
    ///     result::memory::memset_d8_async(ctx.runtime(), bytes.ptr(), 9, 4, raw)
    /// })?;
    /// assert_eq!(ctx.new_stream()?.clone_dtoh(&buffer)?, [9; 4]);
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    #[inline]
    pub fn submit<T>(
        &self,
        accesses: &[Access<'_>],
        work: impl FnOnce(hipStream_t) -> Result<T>,
    ) -> Result<T> {
        self.enqueue(accesses, false, work)
    }

    /// [`submit`](Self::submit), followed by an event if `record` is set.
    #[inline]
    pub(crate) fn enqueue<T>(
        &self,
        accesses: &[Access<'_>],
        record: bool,
        work: impl FnOnce(hipStream_t) -> Result<T>,
    ) -> Result<T> {
        let device = self.device();
        if let Some(alien) =
            accesses.iter().find(|it| !device.shares_runtime_with(it.memory.device))
        {
            return Err(self.alien(alien));
        }
        device.bind()?;
        let _nested = Activity::Submission.begin();
        let timeline = &self.lane.timeline;
        let work = || work(timeline.driver().handle());
        match self.capture() {
            None => timeline.submit(
                accesses.iter().map(|it| it.claim_on(&it.memory.uses)),
                record,
                work,
            ),
            Some(capture) => capture.submit(timeline, accesses, record, work),
        }
    }

    #[cold]
    fn alien(&self, access: &Access<'_>) -> HipError {
        HipError::invalid(format!(
            "{self:?} cannot do a {access:?}, which is of another runtime; copy through the host"
        ))
    }

    /// Whether a kernel on this stream can use the memory: it is on this device, on the host, or on a
    /// peer whose access is enabled.
    #[inline]
    pub fn can_reach(&self, access: &Access<'_>) -> bool {
        let (own, other) = (self.device(), access.memory.device);
        own.is(other)
            || own.shares_runtime_with(other)
                && (access.memory.host_claims.is_some()
                    || lock(&own.peers).contains(&other.ordinal))
    }
}
