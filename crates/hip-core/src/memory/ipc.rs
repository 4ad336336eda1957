//! Memory shared with other processes.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::sync::Arc;

use hip_sys::hipIpcMemHandle_t;

use super::{BufferMemory, DevicePtr, DeviceRepr, HipSlice, whole_elements};
use crate::error::{HipError, Result};
use crate::resource::{Kind, Release, Resource};
use crate::result::memory;
use crate::stream::HipStream;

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
        let resource = self.memory.resource();
        if !resource.kind.is_own_allocation() || self.read_access().ptr() != resource.ptr() {
            return Err(HipError::invalid(
                "only a buffer that owns its allocation has an IPC handle",
            ));
        }
        // SAFETY: the address starts a live allocation.
        let raw = unsafe { memory::ipc_handle(resource.device.bind()?, resource.ptr()) }?;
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
        let ptr = unsafe { memory::ipc_open(self.context().state.retired.make_room(0)?, raw) }?;
        let address = ptr.expose_provenance();
        // SAFETY: the resource is the mapping's only owner, and its uses are done by then.
        let close = Release::stalling(0, move |runtime| unsafe {
            memory::ipc_close(runtime, address as *mut c_void)
        });
        let disposal = self.context().state.retired.disposal(close);
        let resource = Resource::memory(self.device(), ptr, size, Kind::OtherMemory, disposal);
        Ok(HipSlice::new(BufferMemory::new(resource, self), 0, len))
    }
}
