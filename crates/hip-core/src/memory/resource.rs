//! What stands behind a buffer, and what happens when its last holder lets go.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::host_access::HostClaims;
use crate::device::{Activity, Device, Release, Uses};
use crate::{Access, HipStream, result};

/// Anything whose uses are tracked: an allocation, a module or a graph.
pub(crate) struct Resource {
    pub(crate) device: &'static Device,
    /// Where kernels find the first byte.
    pub(crate) address: usize,
    pub(crate) size: usize,
    pub(crate) uses: Uses,
    pub(crate) disposal: Disposal,
    /// Runs once every use is done.
    pub(crate) release: Option<Release>,
    /// Present for memory that the host can borrow.
    pub(crate) host_claims: Option<Mutex<HostClaims>>,
    /// Where the host finds the first byte, if it can.
    pub(crate) host_address: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Disposal {
    /// A device block of this size class, which goes back to the cache.
    Cached(usize),
    /// A pinned block of this size class, which goes back to the cache.
    CachedPinned(usize),
    /// An allocation of the exact size, which only `hipFree` releases.
    Plain,
    /// An allocation that is freed in stream order.
    Pooled,
    /// Someone else's memory. Its stream waits for its uses, for the owner to order against.
    Foreign,
    /// Launches are tracked only once a variable is handed out, and may write any of them.
    Module,
    /// Anything else, which only its release frees.
    Other,
}

impl Disposal {
    /// Whether this is device memory of ours, which the statistics count.
    pub(super) fn is_counted(self) -> bool {
        matches!(self, Self::Cached(_) | Self::Plain | Self::Pooled)
    }
}

impl Resource {
    pub(crate) fn new(
        device: &'static Device,
        ptr: *mut c_void,
        size: usize,
        disposal: Disposal,
        release: Option<Release>,
    ) -> Self {
        if disposal.is_counted() {
            device.cache.count_in(size);
        }
        let uses = if disposal == Disposal::Module { Uses::dormant() } else { Uses::new() };
        let address = ptr.expose_provenance();
        Self { device, address, size, uses, disposal, release, host_claims: None, host_address: 0 }
    }

    /// Stands for no bytes at all, without the runtime.
    pub(crate) fn empty(device: &'static Device) -> Self {
        Self::new(device, std::ptr::null_mut(), 0, Disposal::Other, None)
    }

    /// Takes over memory that `hipFree` releases. `source` is kept until then.
    pub(crate) fn owning(
        device: &'static Device,
        ptr: *mut c_void,
        size: usize,
        disposal: Disposal,
        source: impl Send + Sync + 'static,
    ) -> Self {
        let address = ptr.expose_provenance();
        let free = move |runtime: &_| {
            let _source = source;
            // SAFETY: the resource is the allocation's only owner, and its uses are done by then.
            unsafe { result::memory::free(runtime, address as *mut c_void) }
        };
        Self::new(device, ptr, size, disposal, Some(Release::stalling(size, free)))
    }

    /// Marks the memory as the host's to borrow, at `ptr`.
    pub(crate) fn visible_at(mut self, ptr: *mut c_void) -> Self {
        self.host_claims = Some(Mutex::default());
        self.host_address = ptr.expose_provenance();
        self
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if self.disposal.is_counted() {
            self.device.cache.count_out(self.size);
        }
        if let Some(release) = self.release.take() {
            let after =
                if self.uses.is_dormant() { self.device.now() } else { self.uses.blockers(true) };
            self.device.retire(after, release);
        }
    }
}

/// A share in a [`Resource`]. Buffers have one, and each graph that touches them another.
#[derive(Clone)]
pub(crate) struct Memory {
    resource: ManuallyDrop<Arc<Resource>>,
    /// The stream that it was allocated on, if any.
    stream: Option<Arc<HipStream>>,
}

impl Memory {
    #[inline]
    pub(crate) fn new(resource: impl Into<Arc<Resource>>, stream: Option<&Arc<HipStream>>) -> Self {
        Self { resource: ManuallyDrop::new(resource.into()), stream: stream.cloned() }
    }

    pub(crate) fn shared(&self) -> &Arc<Resource> {
        &self.resource
    }

    #[inline]
    pub(crate) fn stream(&self) -> &Arc<HipStream> {
        self.stream.as_ref().expect("device buffers have a stream")
    }

    /// An access to all the bytes.
    #[inline]
    pub(crate) fn access(&self, writes: bool) -> Access<'_> {
        Access { memory: self, offset: 0, size: self.size, writes }
    }

    pub(super) fn is_unique(&self) -> bool {
        Arc::strong_count(&self.resource) == 1
    }

    /// Gives the allocation up without freeing it, unless a graph shares it.
    pub(super) fn disown(&mut self) -> bool {
        let Some(resource) = Arc::get_mut(&mut self.resource) else {
            return false;
        };
        if resource.disposal.is_counted() {
            resource.device.cache.count_out(resource.size);
        }
        resource.disposal = Disposal::Other;
        if let Some(release) = resource.release.take() {
            release.cancel();
        }
        true
    }

    /// Joins the uses into the allocating stream, the only one on which AMD's pools free safely.
    #[cold]
    fn end_in_stream_order(&mut self) {
        let stream = Arc::clone(self.stream());
        if Activity::is_nested() || stream.capture().is_some() {
            return;
        }
        let (device, whole, frees) =
            (self.device, self.access(true), self.disposal == Disposal::Pooled);
        let mut was_freed = false;
        let free = |runtime| {
            stream.submit(&[whole], |raw| {
                if frees {
                    // SAFETY: this is the last share, and the stream has waited for every use.
                    unsafe { result::memory::free_async(runtime, whole.ptr(), raw) }?;
                    was_freed = true;
                }
                Ok(())
            })
        };
        device.report(device.visit(free));
        if was_freed {
            self.disown();
        }
    }
}

impl Deref for Memory {
    type Target = Resource;

    #[inline]
    fn deref(&self) -> &Resource {
        &self.resource
    }
}

impl Drop for Memory {
    #[inline]
    fn drop(&mut self) {
        // Should two last holders race here, neither recycles, and the resource's own drop frees it.
        let is_last = self.is_unique();
        if is_last && matches!(self.disposal, Disposal::Pooled | Disposal::Foreign) {
            self.end_in_stream_order();
        }
        // SAFETY: the field is not used again.
        let resource = unsafe { ManuallyDrop::take(&mut self.resource) };
        let device = resource.device;
        match (resource.disposal, self.stream.as_deref()) {
            (Disposal::Cached(class), Some(stream)) if is_last => {
                stream.lane.shelf.put(class, resource)
            }
            (Disposal::CachedPinned(class), _) if is_last => {
                device.cache.pinned.put(class, resource)
            }
            (Disposal::Cached(_) | Disposal::Plain, Some(stream)) => {
                if let Some(capture) = stream.capture() {
                    capture.recycle(resource);
                }
            }
            _ => {}
        }
    }
}
