//! A device buffer's share of its memory, and where that goes when the buffer is dropped.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::resource::Resource;
use crate::stream::{HipStream, Lease};

pub(crate) struct BufferMemory {
    resource: ManuallyDrop<Arc<Resource>>,
    /// The stream that it was allocated on.
    stream: Arc<HipStream>,
    /// Present if a capture allocated it.
    lease: Option<Arc<Lease>>,
}

impl BufferMemory {
    #[inline]
    pub(crate) fn new(resource: impl Into<Arc<Resource>>, stream: &Arc<HipStream>) -> Self {
        Self::with_lease(resource.into(), stream, None)
    }

    #[inline]
    pub(super) fn with_lease(
        resource: Arc<Resource>,
        stream: &Arc<HipStream>,
        lease: Option<Arc<Lease>>,
    ) -> Self {
        let stream = Arc::clone(stream);
        stream.buffer_count.fetch_add(1, Relaxed);
        Self { resource: ManuallyDrop::new(resource), stream, lease }
    }

    #[inline]
    pub(crate) fn resource(&self) -> &Arc<Resource> {
        &self.resource
    }

    #[inline]
    pub(crate) fn stream(&self) -> &Arc<HipStream> {
        &self.stream
    }

    /// Gives the allocation up without freeing it, unless a graph shares it.
    pub(super) fn disown(&mut self) -> bool {
        self.resource.disown()
    }
}

impl Clone for BufferMemory {
    fn clone(&self) -> Self {
        Self::with_lease(Arc::clone(&self.resource), &self.stream, self.lease.clone())
    }
}

impl Drop for BufferMemory {
    #[inline]
    fn drop(&mut self) {
        self.stream.buffer_count.fetch_sub(1, Relaxed);
        // SAFETY: the field is not used again.
        let resource = unsafe { ManuallyDrop::take(&mut self.resource) };
        self.stream.context().state.allocator.recycle(&self.stream.state.free_list, resource);
    }
}
