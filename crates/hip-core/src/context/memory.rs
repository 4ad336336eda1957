//! A context's view of its allocator.

use super::HipContext;
use crate::allocator::MemoryStats;
use crate::device::Activity;
use crate::error::Result;

impl HipContext {
    /// Runs `call` with the device current. If it fails with [`OutOfMemory`](crate::ErrorKind::OutOfMemory),
    /// this gives the cached memory back and runs it again. It is for calls that allocate behind the
    /// scenes, such as a library's, and that have no effect when they fail.
    pub fn retry_out_of_memory<T>(&self, call: impl Fn() -> Result<T>) -> Result<T> {
        self.state.allocator.retry_out_of_memory(|_| call())
    }

    /// How much device memory is live, cached, and waiting to be freed.
    pub fn memory_stats(&self) -> MemoryStats {
        self.state.allocator.stats()
    }

    /// The most that [`MemoryStats::live_bytes`] has been since the last reset, or since the
    /// process started.
    #[doc(alias = "max_memory_allocated")]
    pub fn peak_live_bytes(&self) -> usize {
        self.state.allocator.peak_live_bytes()
    }

    /// Starts [`peak_live_bytes`](Self::peak_live_bytes) again from what is live now.
    #[doc(alias = "reset_peak_memory_stats")]
    pub fn reset_peak_live_bytes(&self) {
        self.state.allocator.reset_peak();
    }

    /// Gives cached memory back to the runtime, after waiting for its last uses. Only the free bytes
    /// that share an allocation with a live buffer stay. While a collective is pending it frees
    /// nothing, as that could deadlock, and the memory counts as waiting to be freed.
    ///
    /// # Errors
    ///
    /// It fails within a capture, and reports what [`check_err`](Self::check_err) would.
    #[doc(alias = "empty_cache")]
    pub fn trim(&self) -> Result<()> {
        Activity::check_not_capturing("trimming")?;
        self.device.bind()?;
        self.state.allocator.trim();
        self.check_err()
    }

    /// Bounds the cache: an allocation that finds no block, while more than `bytes` could be
    /// given back, first empties it. The default is a quarter of the device's memory.
    ///
    /// An allocation of up to 1 MiB never waits for that. If the device is busy, the memory is freed
    /// by a later allocation or synchronisation.
    pub fn set_cache_limit(&self, bytes: usize) {
        self.state.allocator.set_limit(bytes);
    }
}
