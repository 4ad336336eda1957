//! Allocation, copies and fills. Sizes are in bytes.

use std::ffi::c_void;

use hip_sys::{
    hipIpcMemHandle_t, hipMemcpyKind, hipMemoryAdvise, hipPointerAttribute_t, hipStream_t,
};

calls! {
    /// The current device's free and total memory.
    fn info() -> (free: usize, total: usize) = hipMemGetInfo(&mut free, &mut total);
    /// Allocates on the current device.
    fn malloc(size: usize) -> (ptr: *mut c_void) = hipMalloc(&mut ptr, size);
    /// Allocates pinned host memory.
    fn malloc_host(size: usize, flags: u32) -> (ptr: *mut c_void) = hipHostMalloc(&mut ptr, size, flags);
    /// Allocates memory that both the host and the device can address.
    fn malloc_managed(size: usize, flags: u32) -> (ptr: *mut c_void) = hipMallocManaged(&mut ptr, size, flags);
}

calls!(unsafe {
    /// Frees device or managed memory, after waiting for the whole device.
    ///
    /// # Safety
    ///
    /// `ptr` must start a live allocation of device or managed memory, which is not used again.
    fn free(ptr: *mut c_void) = hipFree(ptr);
    /// Frees pinned memory, after waiting for the whole device.
    ///
    /// # Safety
    ///
    /// `ptr` must start a live pinned allocation, which is not used again.
    fn free_host(ptr: *mut c_void) = hipHostFree(ptr);
    /// Allocates from the default pool, in stream order.
    ///
    /// # Safety
    ///
    /// The stream must be live. The memory may be used only in that stream's order.
    fn malloc_async(size: usize, stream: hipStream_t) -> (ptr: *mut c_void) = hipMallocAsync(&mut ptr, size, stream);
    /// Frees in stream order.
    ///
    /// # Safety
    ///
    /// `ptr` must start a live allocation. The stream must be live and come after every use of it; on
    /// AMD it must be the allocating one.
    fn free_async(ptr: *mut c_void, stream: hipStream_t) = hipFreeAsync(ptr, stream);
    /// Pins host memory.
    ///
    /// # Safety
    ///
    /// The bytes must stay allocated until they are unregistered.
    fn register_host(ptr: *mut c_void, size: usize, flags: u32) = hipHostRegister(ptr, size, flags);
    /// Unpins host memory.
    ///
    /// # Safety
    ///
    /// `ptr` must start a registration that no pending work uses.
    fn unregister_host(ptr: *mut c_void) = hipHostUnregister(ptr);
    /// The address by which kernels reach pinned memory.
    ///
    /// # Safety
    ///
    /// `host` must be in live pinned memory.
    fn host_device_pointer(host: *mut c_void) -> (ptr: *mut c_void) = hipHostGetDevicePointer(&mut ptr, host, 0);
    /// What kind of memory an address is in.
    ///
    /// # Safety
    ///
    /// Any address will do, if no other thread is freeing it.
    fn pointer_attributes(ptr: *const c_void) -> (found: hipPointerAttribute_t) =
        hipPointerGetAttributes(&mut found, ptr);
    /// Copies on the null stream. This fails any capture under way.
    ///
    /// # Safety
    ///
    /// Both sides must hold `size` bytes of the kind stated, be apart, and be free of conflicting use.
    fn memcpy(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind) = hipMemcpy(dst, src, size, kind);
    /// Copies in stream order.
    ///
    /// # Safety
    ///
    /// The stream must be live. Both sides must hold `size` bytes of the kind stated, be apart, and
    /// stay live and free of conflicting use until the copy is done.
    fn memcpy_async(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind, stream: hipStream_t) =
        hipMemcpyAsync(dst, src, size, kind, stream);
    /// Copies between two devices, in stream order.
    ///
    /// # Safety
    ///
    /// As for [`memcpy_async`], with each side on the device stated. The stream must not be capturing.
    fn memcpy_peer_async(
        dst: *mut c_void, dst_device: i32, src: *const c_void, src_device: i32, size: usize, stream: hipStream_t
    ) = hipMemcpyPeerAsync(dst, dst_device, src, src_device, size, stream);
    /// Copies `height` rows of `width` bytes, in stream order.
    ///
    /// # Safety
    ///
    /// As for [`memcpy_async`], with each side holding `height` rows at its pitch. Pageable memory too
    /// must stay until the copy is done.
    fn memcpy_2d_async(
        dst: *mut c_void, dst_pitch: usize, src: *const c_void, src_pitch: usize, width: usize, height: usize,
        kind: hipMemcpyKind, stream: hipStream_t
    ) = hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, stream);
    /// Sets bytes, on the null stream.
    ///
    /// # Safety
    ///
    /// `dst` must hold `count` bytes that are free of conflicting use.
    fn memset(dst: *mut c_void, value: u8, count: usize) = hipMemsetD8(dst, value, count);
    /// Sets bytes, in stream order.
    ///
    /// # Safety
    ///
    /// The stream must be live. `dst` must hold `count` aligned bytes, which stay live and free of
    /// conflicting use until the fill is done.
    fn memset_d8_async(dst: *mut c_void, value: u8, count: usize, stream: hipStream_t) =
        hipMemsetAsync(dst, value.into(), count, stream);
    /// Sets aligned 16-bit words, in stream order.
    ///
    /// # Safety
    ///
    /// The stream must be live. `dst` must hold `count` aligned words, which stay live and free of
    /// conflicting use until the fill is done.
    fn memset_d16_async(dst: *mut c_void, value: u16, count: usize, stream: hipStream_t) =
        hipMemsetD16Async(dst, value, count, stream);
    /// Sets aligned 32-bit words, in stream order.
    ///
    /// # Safety
    ///
    /// The stream must be live. `dst` must hold `count` aligned words, which stay live and free of
    /// conflicting use until the fill is done.
    fn memset_d32_async(dst: *mut c_void, value: u32, count: usize, stream: hipStream_t) =
        hipMemsetD32Async(dst, value.cast_signed(), count, stream);
    /// Says how managed memory will be used. Device -1 is the host.
    ///
    /// # Safety
    ///
    /// The range must be within a live managed allocation.
    fn advise(ptr: *const c_void, size: usize, advice: hipMemoryAdvise, device: i32) =
        hipMemAdvise(ptr, size, advice, device);
    /// Moves managed memory, in stream order. Device -1 is the host.
    ///
    /// # Safety
    ///
    /// The stream must be live, and the range within a managed allocation that lives until the move is
    /// done.
    fn prefetch_async(ptr: *const c_void, size: usize, device: i32, stream: hipStream_t) =
        hipMemPrefetchAsync(ptr, size, device, stream);
    /// Says who may use a managed allocation.
    ///
    /// # Safety
    ///
    /// The stream must be live, and `ptr` must start a managed allocation. Nothing that the flags
    /// leave out may use it.
    fn attach_async(ptr: *mut c_void, flags: u32, stream: hipStream_t) = hipStreamAttachMemAsync(stream, ptr, 0, flags);
    /// Names an allocation for another process.
    ///
    /// # Safety
    ///
    /// `ptr` must start a live allocation of the current device.
    fn ipc_handle(ptr: *mut c_void) -> (handle: hipIpcMemHandle_t) = hipIpcGetMemHandle(&mut handle, ptr);
    /// Maps another process's allocation.
    ///
    /// # Safety
    ///
    /// The handle must be of an allocation that another process keeps until this one has closed it.
    fn ipc_open(handle: hipIpcMemHandle_t) -> (ptr: *mut c_void) =
        hipIpcOpenMemHandle(&mut ptr, handle, hip_sys::hipIpcMemLazyEnablePeerAccess);
    /// Unmaps another process's allocation.
    ///
    /// # Safety
    ///
    /// `ptr` must start an open mapping, which is not used again.
    fn ipc_close(ptr: *mut c_void) = hipIpcCloseMemHandle(ptr);
});
