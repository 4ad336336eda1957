//! Memory shared with other processes.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, Weak};

use hip_sys::hipIpcMemHandle_t;

use super::{BufferMemory, DevicePtr, DeviceRepr, HipSlice, whole_elements};
use crate::error::{HipError, Result};
use crate::resource::{Kind, Release, Resource};
use crate::result::memory;
use crate::stream::HipStream;
use crate::sync::{Mutex, Rank, Shared};

/// A buffer's name, by which another process on this machine can open it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IpcHandle {
    raw: [u8; 64],
    size: u64,
    /// Where the buffer starts in the allocation that `raw` names.
    offset: u64,
}

/// Another process's allocation, opened in this one. Several of its buffers may lie in it.
type Mapping = Shared<*mut c_void>;

/// The open mappings, by the address of their device and the runtime's handle. Not every runtime
/// can open one allocation twice.
type Mappings = BTreeMap<(usize, [u8; 64]), Weak<Mapping>>;
static MAPPINGS: Mutex<Mappings> = Mutex::new(Rank::Leaf, BTreeMap::new());

impl IpcHandle {
    /// The handle as bytes to send: the runtime's 64, and then the buffer's size as a little-endian
    /// `u64`. For a buffer that does not start the runtime's allocation, its offset follows likewise.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&self.raw[..], &self.size.to_le_bytes()].concat();
        if self.offset > 0 {
            bytes.extend(self.offset.to_le_bytes());
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    ///
    /// There must be 72 or 80 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parse = || {
            let (&raw, rest) = bytes.split_first_chunk()?;
            let (&size, rest) = rest.split_first_chunk()?;
            let offset = if rest.is_empty() { [0; 8] } else { rest.try_into().ok()? };
            Some(Self { raw, size: u64::from_le_bytes(size), offset: u64::from_le_bytes(offset) })
        };
        parse().ok_or_else(|| {
            let len = bytes.len();
            HipError::invalid(format!("an IPC handle has 72 bytes or 80, and this has {len}"))
        })
    }
}

impl<T: DeviceRepr> HipSlice<T> {
    /// Names the buffer for another process. A buffer above 1 MiB may share the runtime's allocation
    /// with others, all of which that process then maps.
    ///
    /// # Errors
    ///
    /// Only whole buffers of the default allocator have such a name.
    #[doc(alias = "hipIpcGetMemHandle")]
    pub fn ipc_handle(&self) -> Result<IpcHandle> {
        self.memory.check_whole("has no IPC handle")?;
        let resource = self.memory.resource();
        if !resource.kind.is_own_allocation() || self.read_access().ptr() != resource.ptr() {
            return Err(HipError::invalid(
                "only a buffer that owns its allocation has an IPC handle",
            ));
        }
        let (start, offset) = self.context().state.allocator.locate(resource);
        // SAFETY: the address starts a live allocation.
        let raw = unsafe { memory::ipc_handle(resource.device.bind()?, start) }?;
        let raw = bytemuck::cast(raw.reserved);
        Ok(IpcHandle { raw, size: self.num_bytes() as u64, offset: offset as u64 })
    }
}

impl HipStream {
    /// Opens another process's buffer.
    ///
    /// # Safety
    ///
    /// The handle must be of a buffer that stays alive until this one is dropped and the context
    /// synchronised. Nothing orders the two processes' uses, so they must keep them from conflicting.
    #[doc(alias = "hipIpcOpenMemHandle")]
    pub unsafe fn open_ipc<T: DeviceRepr>(
        self: &Arc<Self>,
        handle: &IpcHandle,
    ) -> Result<HipSlice<T>> {
        let size = handle.size as usize;
        let len = whole_elements::<T>(size)?;
        let offset = handle.offset as usize;
        if !offset.is_multiple_of(align_of::<T>())
            || offset.saturating_add(size) > isize::MAX as usize
        {
            return Err(HipError::invalid(format!(
                "the IPC handle is damaged: no buffer has {size} bytes at offset {offset}"
            )));
        }
        let retired = self.context().state.retired;
        retired.make_room(0)?;
        let key = (std::ptr::from_ref(self.device()).addr(), handle.raw);
        let open = MAPPINGS.lock().get(&key).and_then(Weak::upgrade);
        let mapping = match open {
            Some(mapping) => mapping,
            None => {
                let raw = hipIpcMemHandle_t { reserved: bytemuck::cast(handle.raw) };
                // SAFETY: the caller vouches for the handle.
                let open = || unsafe { memory::ipc_open(self.device().runtime, raw) };
                let mapping = Arc::new(Shared(self.context().retry_out_of_memory(open)?));
                MAPPINGS.lock().insert(key, Arc::downgrade(&mapping));
                mapping
            }
        };
        let ptr = mapping.get().wrapping_byte_add(offset);
        let close = Release::stalling(0, move |runtime| {
            let Some(last) = Arc::into_inner(mapping) else { return Ok(()) };
            MAPPINGS.lock().retain(|_, mapping| mapping.strong_count() > 0);
            // SAFETY: every buffer in the mapping is gone, and its uses are done.
            unsafe { memory::ipc_close(runtime, last.get()) }
        });
        let disposal = retired.disposal(close);
        let resource = Resource::memory(self.device(), ptr, size, Kind::OtherMemory, disposal);
        Ok(HipSlice::new(BufferMemory::new(resource, self), 0, len))
    }
}
