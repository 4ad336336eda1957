//! Where device buffers come from, and how they change hands.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use super::{BufferMemory, DevicePtr, DeviceRepr, HipSlice, size_of_elements};
use crate::error::{ErrorKind, HipError, Refused, Result};
use crate::resource::{Kind, Release, Resource};
use crate::result;
use crate::stream::{Access, HipStream, Leased};

impl HipStream {
    /// Allocates `len` elements and leaves them as they are.
    ///
    /// # Safety
    ///
    /// The contents are unspecified, so each element must be written before it is read.
    #[inline]
    pub unsafe fn alloc<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<HipSlice<T>> {
        let size = size_of_elements::<T>(len)?;
        let allocator = self.context().state.allocator;
        if size == 0 || allocator.is_bypassed || self.is_capturing() {
            return self.alloc_unusually(size, len);
        }
        let block = allocator.allocate(&self.state.free_list, size)?;
        Ok(HipSlice::new(BufferMemory::new(block, self), 0, len))
    }

    #[inline(never)]
    fn alloc_unusually<T: DeviceRepr>(
        self: &Arc<Self>,
        size: usize,
        len: usize,
    ) -> Result<HipSlice<T>> {
        let device = self.device();
        let memory = match self.target().active_capture() {
            _ if size == 0 => BufferMemory::new(Resource::empty(device), self),
            Some(capture) => {
                let Leased { block, offset, lease } =
                    capture.scratch.allocate(&self.state.free_list, size)?;
                return Ok(HipSlice::new(
                    BufferMemory::with_lease(block, self, Some(lease)),
                    offset,
                    len,
                ));
            }
            // SAFETY: `alloc_pooled` passes this handle's stream.
            None => self.alloc_pooled(size, None, (), |raw| unsafe {
                result::memory::malloc_async(device.runtime, size, raw)
            })?,
        };
        Ok(HipSlice::new(memory, 0, len))
    }

    /// A buffer of no elements, which makes no runtime call. A kernel gets a null pointer for it.
    pub fn null<T: DeviceRepr>(self: &Arc<Self>) -> Result<HipSlice<T>> {
        self.alloc_unusually(size_of_elements::<T>(0)?, 0)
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
        let allocator = self.context().state.allocator;
        // SAFETY: passed on to the caller.
        self.wrap(ptr, len, |size| unsafe { allocator.own(ptr, size, Kind::Plain) })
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
        self.wrap(ptr, len, |size| {
            Resource::memory(self.device(), ptr, size, Kind::OtherMemory, self.borrowed_disposal())
        })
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
            let release = Release::foreign(size, move || {
                drop(owner);
                Ok(())
            });
            let disposal = self.context().state.retired.disposal(release);
            Resource::memory(self.device(), ptr, size, Kind::OtherMemory, disposal)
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
        self.context().state.retired.make_room(0)?;
        let resource = if ptr.is_null() { Resource::empty(self.device()) } else { resource(size) };
        let mut memory = BufferMemory::new(resource, self);
        // The owner's pending work counts as a write on this stream.
        if let Err(error) =
            self.submit(&[Access::of_start(memory.resource(), size, true)], |_| Ok(()))
        {
            memory.disown();
            return Err(error);
        }
        Ok(HipSlice::new(memory, 0, len))
    }
}

impl<T: DeviceRepr> HipSlice<T> {
    /// Copies the buffer, on its own stream. On a thread that is capturing, the copy joins the capture.
    pub fn try_clone(&self) -> Result<Self> {
        self.stream().or_capturing().clone_dtod(self)
    }

    /// Gives up the allocation, for `hipFree` or [`HipStream::upgrade_device_ptr`]. The buffer's
    /// stream first waits for every use. Memory that a graph shares, or that is not ours, is refused.
    pub fn leak(mut self) -> Result<*mut c_void, Refused<Self>> {
        let resource = self.memory.resource();
        let whole = Access::of_start(resource, resource.size, true);
        let ptr = self.read_access().ptr();
        let left = if !resource.kind.is_own_allocation() && !ptr.is_null() {
            Err(HipError::invalid("only a buffer that owns its allocation can be leaked"))
        } else {
            let stream = self.stream();
            let remedy = "leak it before or after the capture";
            stream
                .refuse_capture("leaking a buffer", remedy)
                .and_then(|()| stream.submit(&[whole], |_| Ok(())))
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
