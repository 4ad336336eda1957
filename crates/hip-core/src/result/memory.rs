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
    fn free(ptr: *mut c_void) = hipFree(ptr);
    /// Frees pinned memory, after waiting for the whole device.
    fn free_host(ptr: *mut c_void) = hipHostFree(ptr);
    /// Allocates from the default pool, in stream order.
    fn malloc_async(size: usize, stream: hipStream_t) -> (ptr: *mut c_void) = hipMallocAsync(&mut ptr, size, stream);
    /// Frees in stream order.
    fn free_async(ptr: *mut c_void, stream: hipStream_t) = hipFreeAsync(ptr, stream);
    /// Pins host memory.
    fn register_host(ptr: *mut c_void, size: usize, flags: u32) = hipHostRegister(ptr, size, flags);
    /// Unpins host memory.
    fn unregister_host(ptr: *mut c_void) = hipHostUnregister(ptr);
    /// The address by which kernels reach pinned memory.
    fn host_device_pointer(host: *mut c_void) -> (ptr: *mut c_void) = hipHostGetDevicePointer(&mut ptr, host, 0);
    /// What kind of memory an address is in.
    fn pointer_attributes(ptr: *const c_void) -> (found: hipPointerAttribute_t) =
        hipPointerGetAttributes(&mut found, ptr);
    /// Copies on the null stream. This fails any capture under way.
    fn memcpy(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind) = hipMemcpy(dst, src, size, kind);
    /// Copies in stream order.
    fn memcpy_async(dst: *mut c_void, src: *const c_void, size: usize, kind: hipMemcpyKind, stream: hipStream_t) =
        hipMemcpyAsync(dst, src, size, kind, stream);
    /// Copies between two devices, in stream order.
    fn memcpy_peer_async(
        dst: *mut c_void, dst_device: i32, src: *const c_void, src_device: i32, size: usize, stream: hipStream_t
    ) = hipMemcpyPeerAsync(dst, dst_device, src, src_device, size, stream);
    /// Copies `height` rows of `width` bytes, in stream order.
    fn memcpy_2d_async(
        dst: *mut c_void, dst_pitch: usize, src: *const c_void, src_pitch: usize, width: usize, height: usize,
        kind: hipMemcpyKind, stream: hipStream_t
    ) = hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, stream);
    /// Sets bytes, on the null stream.
    fn memset(dst: *mut c_void, value: u8, count: usize) = hipMemsetD8(dst, value, count);
    /// Sets bytes, in stream order.
    fn memset_d8_async(dst: *mut c_void, value: u8, count: usize, stream: hipStream_t) =
        hipMemsetAsync(dst, value.into(), count, stream);
    /// Sets aligned 16-bit words, in stream order.
    fn memset_d16_async(dst: *mut c_void, value: u16, count: usize, stream: hipStream_t) =
        hipMemsetD16Async(dst, value, count, stream);
    /// Sets aligned 32-bit words, in stream order.
    fn memset_d32_async(dst: *mut c_void, value: u32, count: usize, stream: hipStream_t) =
        hipMemsetD32Async(dst, value.cast_signed(), count, stream);
    /// Says how managed memory will be used. Device -1 is the host.
    fn advise(ptr: *const c_void, size: usize, advice: hipMemoryAdvise, device: i32) =
        hipMemAdvise(ptr, size, advice, device);
    /// Moves managed memory, in stream order. Device -1 is the host.
    fn prefetch_async(ptr: *const c_void, size: usize, device: i32, stream: hipStream_t) =
        hipMemPrefetchAsync(ptr, size, device, stream);
    /// Says who may use a managed allocation.
    fn attach_async(ptr: *mut c_void, flags: u32, stream: hipStream_t) = hipStreamAttachMemAsync(stream, ptr, 0, flags);
    /// Names an allocation for another process.
    fn ipc_handle(ptr: *mut c_void) -> (handle: hipIpcMemHandle_t) = hipIpcGetMemHandle(&mut handle, ptr);
    /// Maps another process's allocation.
    fn ipc_open(handle: hipIpcMemHandle_t) -> (ptr: *mut c_void) =
        hipIpcOpenMemHandle(&mut ptr, handle, hip_sys::hipIpcMemLazyEnablePeerAccess);
    /// Unmaps another process's allocation.
    fn ipc_close(ptr: *mut c_void) = hipIpcCloseMemHandle(ptr);
});
