//! Memory that another API exported.

use std::ffi::c_void;

use hip_sys::{hipExternalMemory_t, hipExternalMemoryBufferDesc, hipExternalMemoryHandleDesc};

calls!(unsafe {
    /// Imports memory. A file descriptor stays the caller's to close.
    ///
    /// # Safety
    ///
    /// The description must name an export of this device, of that size.
    fn import(description: &hipExternalMemoryHandleDesc) -> (memory: hipExternalMemory_t) =
        hipImportExternalMemory(&mut memory, description);
    /// Maps a range, which [`memory::free`](super::memory::free) releases.
    ///
    /// # Safety
    ///
    /// The import must be live, and the range within it.
    fn map_buffer(memory: hipExternalMemory_t, range: &hipExternalMemoryBufferDesc) -> (ptr: *mut c_void) =
        hipExternalMemoryGetMappedBuffer(&mut ptr, memory, range);
    /// Ends an import.
    ///
    /// # Safety
    ///
    /// The import must be live, with its mappings freed, and must not be used again.
    fn destroy(memory: hipExternalMemory_t) = hipDestroyExternalMemory(memory);
});
