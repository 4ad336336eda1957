//! Memory that both the host and the device address, and that moves between them.

use std::sync::Arc;

use hip_sys::{hipMemAttachGlobal, hipMemAttachHost, hipMemAttachSingle, hipMemoryAdvise};

use super::host_access::host_methods;
use super::slice::Span;
use super::{Disposal, Memory, Resource, size_of_elements};
use crate::error::{HipError, Result};
use crate::result::memory;
use crate::{DeviceRepr, HipContext, HipStream};

/// Managed memory: a device buffer that the host can also borrow as a slice.
///
/// ```
/// let ctx = hip_core::HipContext::new(0)?;
/// let mut shared = ctx.alloc_unified::<i32>(2)?;
/// ctx.default_stream().fill(&mut shared, 5)?;
/// shared.as_mut_slice()?[0] += 1;
/// assert_eq!(shared.as_slice()?, [6, 5]);
/// # Ok::<(), hip_core::HipError>(())
/// ```
pub struct HipUnifiedSlice<T> {
    pub(super) memory: Memory,
    pub(super) span: Span<T>,
}

/// A place for managed memory to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// The host's memory.
    Host,
    /// The memory of the device with this ordinal.
    Device(usize),
}

/// A hint on how managed memory will be used. It never changes a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Advice {
    /// Whether the memory is seldom written, so that each reader may keep a copy.
    ReadMostly(bool),
    /// Where the memory should stay, if anywhere.
    PreferredLocation(Option<Location>),
    /// This place will use the memory, so it should stay mapped there.
    AccessedBy(Location),
    /// Takes back [`AccessedBy`](Self::AccessedBy).
    NotAccessedBy(Location),
}

/// Who may use managed memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attachment {
    /// Every stream, as at allocation.
    Global,
    /// Only the host.
    Host,
    /// Only the attaching stream, and the host.
    Single,
}

impl HipContext {
    /// Allocates `len` zeroed elements of managed memory.
    pub fn alloc_unified<T: DeviceRepr>(
        self: &Arc<Self>,
        len: usize,
    ) -> Result<HipUnifiedSlice<T>> {
        let (device, size) = (self.device, size_of_elements::<T>(len)?);
        let resource = if size == 0 {
            Resource::empty(device).visible_at(std::ptr::null_mut())
        } else {
            device.make_room()?;
            let ptr = device.obtain(size, |runtime| {
                memory::malloc_managed(runtime, size, hipMemAttachGlobal)
            })?;
            // SAFETY: the host can write the new allocation, which has `size` bytes.
            unsafe { ptr.write_bytes(0, size) };
            Resource::owning(device, ptr, size, Disposal::Other, ()).visible_at(ptr)
        };
        let memory = Memory::new(resource, Some(&self.default_stream()));
        Ok(HipUnifiedSlice { memory, span: Span::new(0, len) })
    }
}

impl<T: DeviceRepr> HipUnifiedSlice<T> {
    host_methods!();

    /// Gives the runtime a hint.
    pub fn advise(&self, advice: Advice) -> Result<()> {
        use hipMemoryAdvise as A;
        let own = Location::Device(self.ordinal());
        let (advice, location) = match advice {
            Advice::ReadMostly(true) => (A::hipMemAdviseSetReadMostly, own),
            Advice::ReadMostly(false) => (A::hipMemAdviseUnsetReadMostly, own),
            Advice::PreferredLocation(Some(place)) => (A::hipMemAdviseSetPreferredLocation, place),
            Advice::PreferredLocation(None) => (A::hipMemAdviseUnsetPreferredLocation, own),
            Advice::AccessedBy(place) => (A::hipMemAdviseSetAccessedBy, place),
            Advice::NotAccessedBy(place) => (A::hipMemAdviseUnsetAccessedBy, place),
        };
        let (all, place) = (self.memory.access(false), self.number(location)?);
        if all.size == 0 {
            return Ok(());
        }
        // SAFETY: the range is one live managed allocation.
        unsafe { memory::advise(self.memory.device.bind()?, all.ptr(), all.size, advice, place) }
    }

    /// Moves the memory ahead of its use, in `stream`'s order.
    pub fn prefetch(&self, to: Location, stream: &HipStream) -> Result<()> {
        stream.refuse_capture("a prefetch", "do it before the replay")?;
        let (all, place) = (self.memory.access(false), self.number(to)?);
        if all.size == 0 {
            return Ok(());
        }
        let runtime = stream.device().runtime;
        // SAFETY: the range is one live managed allocation, and is declared.
        stream.submit(&[all], |raw| unsafe {
            memory::prefetch_async(runtime, all.ptr(), all.size, place, raw)
        })
    }

    /// Limits who may use the memory, in `stream`'s order. AMD's runtime only checks the arguments.
    ///
    /// # Safety
    ///
    /// Until the next attachment, no stream that this one leaves out may use the memory.
    pub unsafe fn attach(&mut self, attachment: Attachment, stream: &HipStream) -> Result<()> {
        stream.refuse_capture("attaching memory", "do it before the replay")?;
        let flags = match attachment {
            Attachment::Global => hipMemAttachGlobal,
            Attachment::Host => hipMemAttachHost,
            Attachment::Single => hipMemAttachSingle,
        };
        let (all, runtime) = (self.memory.access(true), stream.device().runtime);
        if all.size == 0 {
            return Ok(());
        }
        // SAFETY: the allocation is live and declared, and the caller vouches for its later users.
        stream.submit(&[all], |raw| unsafe { memory::attach_async(runtime, all.ptr(), flags, raw) })
    }

    /// The runtime's number for a place.
    fn number(&self, location: Location) -> Result<i32> {
        match location {
            Location::Host => Ok(-1),
            Location::Device(ordinal) if ordinal < self.memory.device.runtime.device_count()? => {
                Ok(ordinal as i32)
            }
            Location::Device(ordinal) => {
                Err(HipError::invalid(format!("there is no device {ordinal}")))
            }
        }
    }
}
