//! Host memory that the device copies directly, and so without the caller waiting.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use hip_sys::{
    hipHostMallocMapped, hipHostMallocPortable, hipHostMallocWriteCombined, hipHostRegisterMapped,
    hipHostRegisterPortable,
};

use super::cache::size_class;
use super::host_access::host_methods;
use super::traits::sealed::{Host, HostSide};
use super::{Disposal, HostSlice, Memory, Resource, size_of_elements};
use crate::device::{Device, Release};
use crate::error::{ErrorKind, HipError, Refused, Result};
use crate::result::memory;
use crate::{Access, ArgValue, DeviceRepr, HipContext, KernelArg, KernelArgMut};

const ALLOCATION_FLAGS: u32 = hipHostMallocPortable | hipHostMallocMapped;

/// Page-locked host memory. Copies to and from it return at once, and the host's next look at it
/// waits for them. Kernels can take it too.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let stream = ctx.default_stream();
/// let mut pinned = ctx.alloc_pinned::<u32>(3)?;
/// stream.memcpy_dtoh(&stream.clone_htod(&[1, 2, 3])?, &mut pinned)?;
/// assert_eq!(pinned.as_slice()?, [1, 2, 3]);
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct PinnedHostSlice<T> {
    memory: Memory,
    len: usize,
    /// The capacity of the `Vec` that this was registered from.
    capacity: Option<usize>,
    context: Arc<HipContext>,
    element: PhantomData<T>,
}

impl Resource {
    /// Takes over memory from `hipHostMalloc`.
    pub(super) fn pinned(
        device: &'static Device,
        ptr: *mut c_void,
        size: usize,
        disposal: Disposal,
    ) -> Result<Self> {
        let address = ptr.expose_provenance();
        // SAFETY: the resource is the allocation's only owner, and its uses are done by then.
        let free = move |runtime: &_| unsafe { memory::free_host(runtime, address as *mut c_void) };
        let mut resource =
            Self::new(device, ptr, size, disposal, Some(Release::stalling(size, free)));
        // SAFETY: the allocation is live.
        resource.address =
            unsafe { memory::host_device_pointer(device.runtime, ptr) }?.expose_provenance();
        Ok(resource.visible_at(ptr))
    }
}

impl Device {
    /// Allocates zeroed pinned memory.
    fn alloc_pinned(
        &'static self,
        size: usize,
        flags: u32,
        disposal: Disposal,
    ) -> Result<Resource> {
        if size == 0 {
            return Ok(Resource::empty(self).visible_at(std::ptr::null_mut()));
        }
        self.make_room()?;
        let ptr = self.obtain(size, |runtime| memory::malloc_host(runtime, size, flags))?;
        // SAFETY: the allocation has `size` bytes, and no other user yet.
        unsafe { ptr.write_bytes(0, size) };
        Resource::pinned(self, ptr, size, disposal)
    }
}

impl HipContext {
    /// Allocates `len` zeroed elements of pinned memory.
    pub fn alloc_pinned<T: DeviceRepr>(self: &Arc<Self>, len: usize) -> Result<PinnedHostSlice<T>> {
        let resource = self.device.alloc_pinned(
            size_of_elements::<T>(len)?,
            ALLOCATION_FLAGS,
            Disposal::Other,
        )?;
        Ok(self.pinned_slice(resource, len))
    }

    /// Allocates zeroed pinned memory that bypasses the CPU's cache. Uploads from it can be faster,
    /// and the host's reads of it are many times slower.
    pub fn alloc_pinned_write_combined<T: DeviceRepr>(
        self: &Arc<Self>,
        len: usize,
    ) -> Result<PinnedHostSlice<T>> {
        let flags = ALLOCATION_FLAGS | hipHostMallocWriteCombined;
        let resource =
            self.device.alloc_pinned(size_of_elements::<T>(len)?, flags, Disposal::Other)?;
        Ok(self.pinned_slice(resource, len))
    }

    /// Pinned memory that may hold an earlier download, and that is kept for the next.
    pub(crate) fn recycled_pinned<T: DeviceRepr>(
        self: &Arc<Self>,
        len: usize,
    ) -> Result<PinnedHostSlice<T>> {
        let (device, (class, size)) = (self.device, size_class(size_of_elements::<T>(len)?));
        device.bind()?;
        if let Some(block) = device.cache.pinned.take_idle(class) {
            return Ok(self.pinned_slice(block, len));
        }
        device.cache.bound_pinned();
        Ok(self.pinned_slice(
            device.alloc_pinned(size, ALLOCATION_FLAGS, Disposal::CachedPinned(class))?,
            len,
        ))
    }

    /// Pins a `Vec` where it is. If that fails, the error has the `Vec`.
    pub fn register<T: DeviceRepr>(
        self: &Arc<Self>,
        vec: Vec<T>,
    ) -> Result<PinnedHostSlice<T>, Refused<Vec<T>>> {
        let (device, mut vec) = (self.device, ManuallyDrop::new(vec));
        let (ptr, len, capacity) = (vec.as_mut_ptr().cast::<c_void>(), vec.len(), vec.capacity());
        let (size, mapped) =
            match size_of_elements::<T>(len).and_then(|size| Ok((size, device.pin(ptr, size)?))) {
                Ok(pinned) => pinned,
                Err(error) => return Err(Refused::new(error, ManuallyDrop::into_inner(vec))),
            };
        let address = ptr.expose_provenance();
        // SAFETY: the resource owns the registration and the `Vec`'s parts, whose uses are done by then.
        let release = Release::stalling(size, move |runtime| unsafe {
            if size > 0 {
                memory::unregister_host(runtime, address as *mut c_void)?;
            }
            drop(Vec::from_raw_parts(address as *mut T, len, capacity));
            Ok(())
        });
        let resource = Resource::new(device, mapped, size, Disposal::Other, Some(release));
        Ok(PinnedHostSlice {
            capacity: Some(capacity),
            ..self.pinned_slice(resource.visible_at(ptr), len)
        })
    }

    fn pinned_slice<T>(
        self: &Arc<Self>,
        resource: impl Into<Arc<Resource>>,
        len: usize,
    ) -> PinnedHostSlice<T> {
        let (memory, context) = (Memory::new(resource, None), Arc::clone(self));
        PinnedHostSlice { memory, len, capacity: None, context, element: PhantomData }
    }
}

impl Device {
    /// Registers memory that the caller owns, and gives its address on the device.
    fn pin(&self, ptr: *mut c_void, size: usize) -> Result<*mut c_void> {
        if size == 0 {
            return Ok(std::ptr::null_mut());
        }
        let runtime = self.make_room()?;
        // SAFETY: the caller owns these bytes, and keeps them until they are unregistered.
        unsafe {
            memory::register_host(
                runtime,
                ptr,
                size,
                hipHostRegisterPortable | hipHostRegisterMapped,
            )?;
            memory::host_device_pointer(runtime, ptr).inspect_err(|_| {
                self.report(memory::unregister_host(runtime, ptr));
            })
        }
    }
}

impl<T: DeviceRepr> PinnedHostSlice<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The number of bytes.
    pub fn num_bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that pinned the memory. Every device of its platform can use it.
    pub fn context(&self) -> &Arc<HipContext> {
        &self.context
    }

    /// The device's address of the memory, and a read to declare to [`submit`](crate::HipStream::submit).
    pub fn read_access(&self) -> Access<'_> {
        self.memory.access(false).first(self.num_bytes())
    }

    /// The device's address of the memory, and a write to declare to [`submit`](crate::HipStream::submit).
    pub fn write_access(&mut self) -> Access<'_> {
        self.memory.access(true).first(self.num_bytes())
    }

    host_methods!();

    /// The elements as a `Vec`, after waiting for every use. A registered `Vec` is unpinned and comes
    /// back itself, which can wait for the whole device; other memory is copied.
    pub fn into_vec(mut self) -> Result<Vec<T>, Refused<Self>> {
        let taken = match self.capacity {
            Some(capacity) => self.unpin(capacity),
            None => self
                .with_slice(|elements| {
                    let mut vec = super::copy::zeroed_vec(elements.len())?;
                    vec.copy_from_slice(elements);
                    Ok(vec)
                })
                .and_then(|copied| copied),
        };
        taken.map_err(|error| Refused::new(error, self))
    }

    fn unpin(&mut self, capacity: usize) -> Result<Vec<T>> {
        if !self.memory.is_unique() {
            return Err(HipError::new(
                ErrorKind::InUse,
                "a graph uses the memory; drop the graph first",
            ));
        }
        self.memory.lend(true)?;
        let ptr = self.memory.access(true).host_ptr();
        if self.len > 0 {
            // SAFETY: this is the only share of the registration, and no use is pending.
            unsafe { memory::unregister_host(self.context.device.bind()?, ptr) }?;
        }
        self.memory.disown();
        // SAFETY: these are the `Vec`'s own parts, which the resource no longer frees.
        Ok(unsafe { Vec::from_raw_parts(ptr.cast(), self.len, capacity) })
    }
}

impl<T: DeviceRepr> Host<T> for PinnedHostSlice<T> {
    fn source(&self) -> HostSide<'_, &[u8]> {
        HostSide::Tracked(self.read_access())
    }

    fn destination(&mut self) -> HostSide<'_, &mut [u8]> {
        HostSide::Tracked(self.write_access())
    }
}

impl<T: DeviceRepr> HostSlice<T> for PinnedHostSlice<T> {
    fn len(&self) -> usize {
        self.len
    }
}

impl<T: DeviceRepr> KernelArg for PinnedHostSlice<T> {
    fn as_arg(&self) -> ArgValue<'_> {
        ArgValue::Memory(self.read_access())
    }
}

impl<T: DeviceRepr> KernelArgMut for PinnedHostSlice<T> {
    fn as_arg_mut(&mut self) -> ArgValue<'_> {
        ArgValue::Memory(self.write_access())
    }
}

impl<T> fmt::Debug for PinnedHostSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "PinnedHostSlice([{}; {}] of {:?})",
            std::any::type_name::<T>(),
            self.len,
            self.context
        )
    }
}
