//! Where device buffers come from, and how they change hands.

use std::ffi::c_void;
use std::sync::Arc;

use super::cache::size_class;
use super::{DevicePtr, Disposal, HipSlice, Memory, Resource, size_of_elements};
use crate::error::{ErrorKind, HipError, Refused, Result};
use crate::{DeviceRepr, HipStream, result};

impl HipStream {
    /// Allocates `len` elements and leaves them as they are.
    ///
    /// # Safety
    ///
    /// The contents are unspecified, so each element must be written before it is read.
    #[inline]
    pub unsafe fn alloc<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<HipSlice<T>> {
        let size = size_of_elements::<T>(len)?;
        if size == 0 || self.device().cache.is_bypassed || self.capture().is_some() {
            return Ok(HipSlice::new(self.alloc_unusually(size)?, 0, len));
        }
        Ok(HipSlice::new(Memory::new(self.cached_block(size)?, Some(self)), 0, len))
    }

    #[inline]
    fn cached_block(&self, size: usize) -> Result<Arc<Resource>> {
        let (class, size) = size_class(size);
        match self.lane.shelf.take_latest(class) {
            Some(block) => Ok(block),
            None => self.device().find_block(class, size),
        }
    }

    #[inline(never)]
    fn alloc_unusually(self: &Arc<Self>, size: usize) -> Result<Memory> {
        let device = self.device();
        let block = match self.capture() {
            _ if size == 0 => Arc::new(Resource::empty(device)),
            None => {
                // SAFETY: the lane keeps the stream alive.
                return self.alloc_pooled(size, (), |raw| unsafe {
                    result::memory::malloc_async(device.runtime, size, raw)
                });
            }
            Some(capture) if device.cache.is_bypassed => capture.reuse(size).map_or_else(
                || {
                    let ptr =
                        device.obtain(size, |runtime| result::memory::malloc(runtime, size))?;
                    Ok::<_, HipError>(Arc::new(Resource::owning(
                        device,
                        ptr,
                        size,
                        Disposal::Plain,
                        (),
                    )))
                },
                Ok,
            )?,
            Some(capture) => {
                capture.reuse(size_class(size).1).map_or_else(|| self.cached_block(size), Ok)?
            }
        };
        Ok(Memory::new(block, Some(self)))
    }

    /// Allocates with a stream-ordered call, which counts as a write.
    pub(super) fn alloc_pooled(
        self: &Arc<Self>,
        size: usize,
        pool: impl Send + Sync + 'static,
        allocate: impl Fn(hip_sys::hipStream_t) -> Result<*mut c_void>,
    ) -> Result<Memory> {
        let device = self.device();
        device.make_room()?;
        let ptr = device.obtain(size, |_| self.submit(&[], &allocate))?;
        let memory =
            Memory::new(Resource::owning(device, ptr, size, Disposal::Pooled, pool), Some(self));
        self.submit(&[memory.access(true)], |_| Ok(()))?;
        Ok(memory)
    }

    /// Allocates `len` zeroed elements.
    pub fn alloc_zeros<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<HipSlice<T>> {
        // SAFETY: the next line writes every element.
        let mut buffer = unsafe { self.alloc(len) }?;
        self.memset_zeros(&mut buffer)?;
        Ok(buffer)
    }

    /// Takes over an allocation, such as one from [`HipSlice::leak`]. Dropping the buffer frees it.
    /// On an error it stays the caller's.
    ///
    /// # Safety
    ///
    /// `ptr` must start an allocation of this device that `hipFree` releases, with room for `len`
    /// elements. Pending work on it must be ordered before this stream's next, and nothing else may
    /// use or free it afterwards.
    pub unsafe fn upgrade_device_ptr<T: DeviceRepr>(
        self: &Arc<Self>,
        ptr: *mut c_void,
        len: usize,
    ) -> Result<HipSlice<T>> {
        self.wrap(ptr, len, |size| Resource::owning(self.device(), ptr, size, Disposal::Plain, ()))
    }

    /// Wraps device memory that other code owns. Dropping the buffer frees nothing; it makes this
    /// stream wait for the buffer's uses on other streams.
    ///
    /// # Safety
    ///
    /// `ptr` must point at `len` elements that this device can use. Pending work on them must be
    /// ordered before this stream's next. The owner may use or free them again only in this stream's
    /// order, after the buffer and every graph that touched it have been dropped outside a callback.
    pub unsafe fn borrow_device_ptr<T: DeviceRepr>(
        self: &Arc<Self>,
        ptr: *mut c_void,
        len: usize,
    ) -> Result<HipSlice<T>> {
        self.wrap(ptr, len, |size| Resource::new(self.device(), ptr, size, Disposal::Foreign, None))
    }

    /// Wraps device memory that `owner` keeps alive, such as another framework's tensor. The owner
    /// is dropped once the buffer and every graph that touched it are gone, and their work is done.
    ///
    /// # Errors
    ///
    /// A null or misaligned pointer is refused, and so is a call within a capture. The owner is
    /// then dropped at once.
    ///
    /// # Safety
    ///
    /// `ptr` must point at `len` elements that this device can use for as long as `owner` lives.
    /// Pending work on them must be ordered before this stream's next. Nothing orders other code's
    /// later uses against this buffer's, so the caller must keep them from conflicting.
    pub unsafe fn adopt_device_ptr<T: DeviceRepr>(
        self: &Arc<Self>,
        ptr: *mut c_void,
        len: usize,
        owner: impl Send + Sync + 'static,
    ) -> Result<HipSlice<T>> {
        self.wrap(ptr, len, |size| {
            let release = crate::device::Release::stalling(size, move |_| {
                drop(owner);
                Ok(())
            });
            Resource::new(self.device(), ptr, size, Disposal::Other, Some(release))
        })
    }

    fn wrap<T: DeviceRepr>(
        self: &Arc<Self>,
        ptr: *mut c_void,
        len: usize,
        resource: impl FnOnce(usize) -> Resource,
    ) -> Result<HipSlice<T>> {
        self.refuse_capture("taking in a raw pointer", "wrap it before the capture")?;
        let size = size_of_elements::<T>(len)?;
        if ptr.is_null() && len > 0
            || !ptr.cast::<T>().is_aligned()
            || ptr.addr().checked_add(size).is_none()
        {
            let element = std::any::type_name::<T>();
            return Err(HipError::invalid(format!(
                "{ptr:p} cannot be the start of {len} aligned {element}s"
            )));
        }
        let mut memory = Memory::new(
            if ptr.is_null() { Resource::empty(self.device()) } else { resource(size) },
            Some(self),
        );
        // The owner's pending work counts as a write on this stream.
        if let Err(error) = self.submit(&[memory.access(true)], |_| Ok(())) {
            memory.disown();
            return Err(error);
        }
        Ok(HipSlice::new(memory, 0, len))
    }
}

impl<T: DeviceRepr> HipSlice<T> {
    /// Copies the buffer, on its own stream.
    pub fn try_clone(&self) -> Result<Self> {
        self.stream().clone_dtod(self)
    }

    /// Gives up the allocation, for `hipFree` or [`HipStream::upgrade_device_ptr`]. The buffer's
    /// stream first waits for every use. Memory that a graph shares, or that is not ours, is refused.
    pub fn leak(mut self) -> Result<*mut c_void, Refused<Self>> {
        let whole = self.memory.access(true);
        let ptr = self.read_access().ptr();
        let left = if !self.memory.disposal.is_counted() && !ptr.is_null() {
            Err(HipError::invalid("only a buffer that owns its allocation can be leaked"))
        } else {
            self.stream().submit(&[whole], |_| Ok(()))
        };
        match left {
            Ok(()) if self.memory.disown() => Ok(ptr),
            Ok(()) => {
                let error = HipError::new(
                    ErrorKind::InUse,
                    "a graph uses the buffer; drop the graph first",
                );
                Err(Refused::new(error, self))
            }
            Err(error) => Err(Refused::new(error, self)),
        }
    }
}

/// Panics if the copy fails; [`HipSlice::try_clone`] does not.
impl<T: DeviceRepr> Clone for HipSlice<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        self.try_clone().expect("cloning a device buffer")
    }
}

impl<T: DeviceRepr> TryFrom<HipSlice<T>> for Vec<T> {
    type Error = HipError;

    fn try_from(buffer: HipSlice<T>) -> Result<Self> {
        buffer.stream().clone_dtoh(&buffer)
    }
}
