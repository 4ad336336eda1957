//! Memory shared with other processes and other APIs.

use std::ffi::c_void;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use hip_sys::{
    hipExternalMemory_t, hipExternalMemoryBufferDesc, hipExternalMemoryHandleDesc,
    hipExternalMemoryHandleType, hipIpcMemHandle_t,
};

use super::{Disposal, HipSlice, Memory, Resource, whole_elements};
use crate::device::{Device, Release};
use crate::error::{HipError, Refused, Result};
use crate::result::{external_memory, memory};
use crate::sync::Shared;
use crate::{DeviceRepr, HipContext, HipStream};

/// A buffer's name, by which another process on this machine can open it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IpcHandle {
    raw: [u8; 64],
    size: u64,
}

impl IpcHandle {
    /// The handle as bytes to send: the runtime's 64, then the buffer's size in little-endian order.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.raw[..], &self.size.to_le_bytes()].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts =
            bytes.split_first_chunk().and_then(|(raw, size)| Some((*raw, size.try_into().ok()?)));
        let (raw, size) = parts.ok_or_else(|| {
            HipError::invalid(format!("an IPC handle has 72 bytes, and this has {}", bytes.len()))
        })?;
        Ok(Self { raw, size: u64::from_le_bytes(size) })
    }
}

impl<T: DeviceRepr> HipSlice<T> {
    /// Names the buffer for another process. Only buffers of the default allocator have such a name.
    pub fn ipc_handle(&self) -> Result<IpcHandle> {
        if !self.memory.disposal.is_counted() {
            return Err(HipError::invalid(
                "only a buffer that owns its allocation has an IPC handle",
            ));
        }
        // SAFETY: the address starts a live allocation.
        let raw = unsafe {
            memory::ipc_handle(self.memory.device.bind()?, self.memory.access(false).ptr())
        }?;
        Ok(IpcHandle { raw: bytemuck::cast(raw.reserved), size: self.num_bytes() as u64 })
    }
}

impl HipStream {
    /// Opens another process's buffer.
    ///
    /// # Safety
    ///
    /// The handle must be of a buffer that stays alive until this one is dropped and the context
    /// synchronised. Nothing orders the two processes' uses, so they must keep them from conflicting.
    pub unsafe fn open_ipc<T: DeviceRepr>(
        self: &Arc<Self>,
        handle: &IpcHandle,
    ) -> Result<HipSlice<T>> {
        let size = handle.size as usize;
        let len = whole_elements::<T>(size)?;
        let raw = hipIpcMemHandle_t { reserved: bytemuck::cast(handle.raw) };
        // SAFETY: the caller vouches for the handle.
        let ptr = unsafe { memory::ipc_open(self.device().make_room()?, raw) }?;
        let address = ptr.expose_provenance();
        // SAFETY: the resource is the mapping's only owner, and its uses are done by then.
        let close = Release::stalling(0, move |runtime| unsafe {
            memory::ipc_close(runtime, address as *mut c_void)
        });
        let resource = Resource::new(self.device(), ptr, size, Disposal::Other, Some(close));
        Ok(HipSlice::new(Memory::new(resource, Some(self)), 0, len))
    }
}

/// Memory that another API, such as Vulkan, exported. Map it to get a buffer.
pub struct ExternalMemory {
    import: Import,
    size: usize,
    context: Arc<HipContext>,
}

struct Import(&'static Device, Shared<hipExternalMemory_t>);

impl Drop for Import {
    fn drop(&mut self) {
        let Self(device, handle) = *self;
        // SAFETY: this is the import's only owner, and its mapping held it until that was freed.
        let destroy = move |runtime: &_| unsafe { external_memory::destroy(runtime, handle.get()) };
        device.retire(Vec::new(), Release::stalling(0, destroy));
    }
}

impl HipContext {
    /// Imports `size` bytes by an opaque file descriptor, which stays the caller's to close.
    ///
    /// # Safety
    ///
    /// The descriptor must be an export of that size from this device. Nothing orders the exporter's
    /// uses against this library's, so the caller must keep them from conflicting.
    #[cfg(unix)]
    pub unsafe fn import_external_memory(
        self: &Arc<Self>,
        fd: impl std::os::fd::AsFd,
        size: usize,
    ) -> Result<ExternalMemory> {
        let type_ = hipExternalMemoryHandleType::hipExternalMemoryHandleTypeOpaqueFd;
        let mut description = hipExternalMemoryHandleDesc { type_, ..Default::default() };
        description.handle.fd = std::os::fd::AsRawFd::as_raw_fd(&fd.as_fd());
        // SAFETY: passed on to the caller.
        unsafe { self.import(description, size) }
    }

    /// Imports `size` bytes by an opaque Win32 handle, which stays the caller's to close.
    ///
    /// # Safety
    ///
    /// The handle must be an export of that size from this device. Nothing orders the exporter's
    /// uses against this library's, so the caller must keep them from conflicting.
    #[cfg(windows)]
    pub unsafe fn import_external_memory(
        self: &Arc<Self>,
        handle: impl std::os::windows::io::AsHandle,
        size: usize,
    ) -> Result<ExternalMemory> {
        let type_ = hipExternalMemoryHandleType::hipExternalMemoryHandleTypeOpaqueWin32;
        let mut description = hipExternalMemoryHandleDesc { type_, ..Default::default() };
        description.handle.win32.handle =
            std::os::windows::io::AsRawHandle::as_raw_handle(&handle.as_handle());
        // SAFETY: passed on to the caller.
        unsafe { self.import(description, size) }
    }

    /// # Safety
    ///
    /// `description` must name an export of `size` bytes.
    unsafe fn import(
        self: &Arc<Self>,
        description: hipExternalMemoryHandleDesc,
        size: usize,
    ) -> Result<ExternalMemory> {
        let description = hipExternalMemoryHandleDesc { size: size as u64, ..description };
        // SAFETY: passed on to the caller.
        let handle = unsafe { external_memory::import(self.device.make_room()?, &description) };
        let handle = handle
            .map_err(|error| error.context("the handle could not be imported as device memory"))?;
        Ok(ExternalMemory {
            import: Import(self.device, Shared(handle)),
            size,
            context: Arc::clone(self),
        })
    }
}

impl ExternalMemory {
    /// The size in bytes.
    pub fn num_bytes(&self) -> usize {
        self.size
    }

    /// The raw handle.
    pub fn hip_external_memory(&self) -> hipExternalMemory_t {
        self.import.1.get()
    }

    /// Maps all the memory as a buffer, which then owns the import. Slice that for several parts.
    pub fn map_all<T: DeviceRepr>(self) -> Result<HipSlice<T>, Refused<Self>> {
        let size = self.size;
        self.map_range(0..size)
    }

    /// Maps a range of bytes as a buffer, which then owns the import. On failure the error has it.
    pub fn map_range<T: DeviceRepr>(
        self,
        bytes: Range<usize>,
    ) -> Result<HipSlice<T>, Refused<Self>> {
        let (ptr, len) = match self.map::<T>(&bytes) {
            Ok(mapped) => mapped,
            Err(error) => return Err(Refused::new(error, self)),
        };
        let Self { import, context, .. } = self;
        let resource = Resource::owning(context.device, ptr, bytes.len(), Disposal::Other, import);
        Ok(HipSlice::new(Memory::new(resource, Some(&context.default_stream())), 0, len))
    }

    /// The mapping's address, and its length in elements.
    fn map<T>(&self, bytes: &Range<usize>) -> Result<(*mut c_void, usize)> {
        let Self { import, size, context } = self;
        if bytes.is_empty() || bytes.end > *size || !bytes.start.is_multiple_of(align_of::<T>()) {
            return Err(HipError::invalid(format!(
                "{bytes:?} is no aligned, non-empty range of {size} bytes"
            )));
        }
        let len = whole_elements::<T>(bytes.len())?;
        let range = hipExternalMemoryBufferDesc {
            offset: bytes.start as u64,
            size: bytes.len() as u64,
            ..Default::default()
        };
        // SAFETY: the import is live, and the range is within it.
        let ptr =
            unsafe { external_memory::map_buffer(context.device.bind()?, import.1.get(), &range) }?;
        Ok((ptr, len))
    }
}

impl fmt::Debug for ExternalMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ExternalMemory({} bytes of {:?})", self.size, self.context)
    }
}
