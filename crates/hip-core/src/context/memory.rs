//! A context's view of its allocator.

use super::HipContext;
use crate::allocator::MemoryStats;
use crate::device::Activity;
use crate::error::Result;
use crate::resource::Urgency;

impl HipContext {
    /// Runs `call` with the device current. If it fails with [`OutOfMemory`](crate::ErrorKind::OutOfMemory),
    /// this gives the cached memory back and runs it again. It is for calls that allocate behind the
    /// scenes, such as a library's, and that have no effect when they fail.
    pub fn retry_out_of_memory<T>(&self, call: impl Fn() -> Result<T>) -> Result<T> {
        self.state.allocator.retry_out_of_memory(|_| call())
    }

    /// How much device memory is live, and how much is cached.
    pub fn memory_stats(&self) -> MemoryStats {
        self.state.allocator.stats()
    }

    /// Gives all cached memory back to the runtime, after waiting for its last uses. While a
    /// collective is pending it frees nothing, as that could deadlock.
    ///
    /// # Errors
    ///
    /// It fails within a capture, and reports what [`check_err`](Self::check_err) would.
    #[doc(alias = "empty_cache")]
    pub fn trim(&self) -> Result<()> {
        Activity::check_not_capturing("trimming")?;
        self.device.bind()?;
        self.state.allocator.clear();
        self.state.retired.collect(Urgency::Wait);
        self.check_err()
    }

    /// Bounds the cache: an allocation that finds no block, while more than `bytes` are cached, first
    /// empties it. The default is a quarter of the device's memory.
    pub fn set_cache_limit(&self, bytes: usize) {
        self.state.allocator.set_limit(bytes);
    }
}
