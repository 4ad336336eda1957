//! Memory that another API exported.

use std::ffi::c_void;

use hip_sys::{hipExternalMemory_t, hipExternalMemoryBufferDesc, hipExternalMemoryHandleDesc};

calls!(unsafe {
    /// Imports memory. A file descriptor stays the caller's to close.
    fn import(description: &hipExternalMemoryHandleDesc) -> (memory: hipExternalMemory_t) =
        hipImportExternalMemory(&mut memory, description);
    /// Maps a range, which [`memory::free`](super::memory::free) releases.
    fn map_buffer(memory: hipExternalMemory_t, range: &hipExternalMemoryBufferDesc) -> (ptr: *mut c_void) =
        hipExternalMemoryGetMappedBuffer(&mut ptr, memory, range);
    /// Ends an import.
    fn destroy(memory: hipExternalMemory_t) = hipDestroyExternalMemory(memory);
});
