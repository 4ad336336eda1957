//! The default allocator, through the public API.

// Each unsafe call is on memory that is made beside it, and nothing reads what was not written.
#![allow(clippy::undocumented_unsafe_blocks)]

mod out_of_memory;
mod ownership;
mod reuse;
mod statistics;

mod prelude {
    pub(crate) use std::sync::Arc;
    pub(crate) use std::thread;

    pub(crate) use hip_core::*;
    pub(crate) use hip_suite::*;

    pub(crate) const MIB: usize = 1 << 20;

    pub(crate) fn allocate(stream: &Arc<HipStream>, bytes: usize) -> Outcome<HipSlice<u8>> {
        unsafe { stream.alloc(bytes) }
    }

    pub(crate) fn allocate_many(
        stream: &Arc<HipStream>,
        count: usize,
        bytes: usize,
    ) -> Outcome<Vec<HipSlice<u8>>> {
        (0..count).map(|_| allocate(stream, bytes)).collect()
    }

    pub(crate) fn address<T: DeviceRepr>(buffer: &HipSlice<T>) -> usize {
        buffer.read_access().ptr().addr()
    }

    /// The bytes that a test device has handed out.
    pub(crate) fn taken(ctx: &HipContext) -> Outcome<usize> {
        ctx.mem_get_info().map(|(free, total)| total - free)
    }

    /// Whether both ends of the buffer hold `byte`.
    pub(crate) fn ends_hold(buffer: &HipSlice<u8>, byte: u8) -> Outcome<bool> {
        let ends = [buffer.slice(..1), buffer.slice(buffer.len() - 1..)];
        ends.iter().try_fold(true, |all, end| Ok(all && buffer.stream().clone_dtoh(end)? == [byte]))
    }
}
