//! The runtime's stream-ordered memory pools.

use std::ffi::c_void;

use hip_sys::{hipMemPool_t, hipMemPoolAttr, hipMemPoolProps, hipStream_t};

calls! {
    /// A device's default pool.
    fn default(ordinal: i32) -> (pool: hipMemPool_t) = hipDeviceGetDefaultMemPool(&mut pool, ordinal);
}

calls!(unsafe {
    /// Makes a pool.
    fn create(properties: &hipMemPoolProps) -> (pool: hipMemPool_t) = hipMemPoolCreate(&mut pool, properties);
    /// Destroys a pool.
    fn destroy(pool: hipMemPool_t) = hipMemPoolDestroy(pool);
    /// Reads an attribute into `value`: an `i32` for the reuse switches, and otherwise a `u64`.
    fn attribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: *mut c_void) =
        hipMemPoolGetAttribute(pool, attribute, value);
    /// Sets an attribute from `value`: an `i32` for the reuse switches, and otherwise a `u64`.
    fn set_attribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: *mut c_void) =
        hipMemPoolSetAttribute(pool, attribute, value);
    /// Says which devices may use the pool's memory.
    fn set_access(pool: hipMemPool_t, access: &[hip_sys::hipMemAccessDesc]) =
        hipMemPoolSetAccess(pool, access.as_ptr(), access.len());
    /// Returns unused memory until at most `keep` bytes are left.
    fn trim_to(pool: hipMemPool_t, keep: usize) = hipMemPoolTrimTo(pool, keep);
    /// Allocates in stream order.
    fn malloc_async(pool: hipMemPool_t, size: usize, stream: hipStream_t) -> (ptr: *mut c_void) =
        hipMallocFromPoolAsync(&mut ptr, size, pool, stream);
});
