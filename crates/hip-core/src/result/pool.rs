//! The runtime's stream-ordered memory pools.

use std::ffi::c_void;

use hip_sys::{hipMemPool_t, hipMemPoolAttr, hipMemPoolProps, hipStream_t};

calls! {
    /// A device's default pool.
    fn default(ordinal: i32) -> (pool: hipMemPool_t) = hipDeviceGetDefaultMemPool(&mut pool, ordinal);
}

calls!(unsafe {
    /// Makes a pool.
    ///
    /// # Safety
    ///
    /// Any pointer in the properties must be valid.
    fn create(properties: &hipMemPoolProps) -> (pool: hipMemPool_t) = hipMemPoolCreate(&mut pool, properties);
    /// Destroys a pool.
    ///
    /// # Safety
    ///
    /// The pool must be live, must not be a default one, and must not be used again.
    fn destroy(pool: hipMemPool_t) = hipMemPoolDestroy(pool);
    /// Reads an attribute into `value`: an `i32` for the reuse switches, and otherwise a `u64`.
    ///
    /// # Safety
    ///
    /// The pool must be live, and `value` must have room for the attribute's type.
    fn attribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: *mut c_void) =
        hipMemPoolGetAttribute(pool, attribute, value);
    /// Sets an attribute from `value`: an `i32` for the reuse switches, and otherwise a `u64`.
    ///
    /// # Safety
    ///
    /// The pool must be live, and `value` must point at the attribute's type.
    fn set_attribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: *mut c_void) =
        hipMemPoolSetAttribute(pool, attribute, value);
    /// Says which devices may use the pool's memory.
    ///
    /// # Safety
    ///
    /// The pool must be live. No pending work may need an access that this takes away.
    fn set_access(pool: hipMemPool_t, access: &[hip_sys::hipMemAccessDesc]) =
        hipMemPoolSetAccess(pool, access.as_ptr(), access.len());
    /// Returns unused memory until at most `keep` bytes are left.
    ///
    /// # Safety
    ///
    /// The pool must be live.
    fn trim_to(pool: hipMemPool_t, keep: usize) = hipMemPoolTrimTo(pool, keep);
    /// Allocates in stream order.
    ///
    /// # Safety
    ///
    /// The pool and the stream must be live. The memory may be used only in that stream's order.
    fn malloc_async(pool: hipMemPool_t, size: usize, stream: hipStream_t) -> (ptr: *mut c_void) =
        hipMallocFromPoolAsync(&mut ptr, size, pool, stream);
});
