//! The CUDA driver's functions. Where a type has HIP's layout and values, HIP's name stands for it.

#![allow(non_snake_case, dead_code)]

use std::ffi::{c_char, c_int, c_uchar, c_uint, c_ulonglong, c_ushort, c_void};

use hip_sys::*;

/// A `CUresult`.
pub(crate) type Code = c_uint;
pub(crate) type Context = *mut c_void;
pub(crate) type Ptr = *mut c_void;
pub(crate) type ConstPtr = *const c_void;

/// A `CUlaunchConfig`.
#[repr(C)]
pub(crate) struct LaunchConfig {
    pub(crate) grid: [c_uint; 3],
    pub(crate) block: [c_uint; 3],
    pub(crate) shared_bytes: c_uint,
    pub(crate) stream: hipStream_t,
    pub(crate) attributes: ConstPtr,
    pub(crate) attribute_count: c_uint,
}

/// One side of a `CUDA_MEMCPY2D`.
#[repr(C)]
pub(crate) struct Side {
    x: usize,
    y: usize,
    memory_type: c_uint,
    host: ConstPtr,
    device: ConstPtr,
    array: Ptr,
    pitch: usize,
}

impl Side {
    /// Memory of any kind, which the driver tells by its address.
    pub(crate) fn unified(device: ConstPtr, pitch: usize) -> Self {
        const UNIFIED: c_uint = 4;
        Self {
            x: 0,
            y: 0,
            memory_type: UNIFIED,
            host: std::ptr::null(),
            device,
            array: std::ptr::null_mut(),
            pitch,
        }
    }
}

#[repr(C)]
pub(crate) struct Memcpy2d {
    pub(crate) src: Side,
    pub(crate) dst: Side,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

hip_loader::function_table! {
    pub(crate) struct Table;
    absent: hipError_t::hipErrorNotSupported.0;
    fn cuInit(flags: c_uint) -> Code;
    fn cuDriverGetVersion(out: *mut c_int) -> Code;
    fn cuGetErrorString(code: Code, out: *mut *const c_char) -> Code;
    fn cuProfilerStart() -> Code;
    fn cuProfilerStop() -> Code;

    fn cuDeviceGetCount(out: *mut c_int) -> Code;
    fn cuDeviceGetName(out: *mut c_char, room: c_int, device: c_int) -> Code;
    fn cuDeviceGetPCIBusId(out: *mut c_char, room: c_int, device: c_int) -> Code;
    fn cuDeviceGetUuid_v2(out: *mut hipUUID, device: c_int) -> Code;
    fn cuDeviceTotalMem_v2(out: *mut usize, device: c_int) -> Code;
    fn cuDeviceGetAttribute(out: *mut c_int, attribute: c_int, device: c_int) -> Code;
    fn cuDeviceCanAccessPeer(out: *mut c_int, device: c_int, peer: c_int) -> Code;
    fn cuDevicePrimaryCtxRetain(out: *mut Context, device: c_int) -> Code;
    fn cuDevicePrimaryCtxGetState(device: c_int, flags: *mut c_uint, is_active: *mut c_int) -> Code;
    fn cuDevicePrimaryCtxReset_v2(device: c_int) -> Code;
    fn cuDevicePrimaryCtxSetFlags_v2(device: c_int, flags: c_uint) -> Code;
    fn cuCtxSetCurrent(context: Context) -> Code;
    fn cuCtxGetCurrent(out: *mut Context) -> Code;
    fn cuCtxGetDevice(out: *mut c_int) -> Code;
    fn cuCtxSynchronize() -> Code;
    fn cuCtxGetFlags(out: *mut c_uint) -> Code;
    fn cuCtxGetLimit(out: *mut usize, limit: hipLimit_t) -> Code;
    fn cuCtxSetLimit(limit: hipLimit_t, value: usize) -> Code;
    fn cuCtxGetCacheConfig(out: *mut hipFuncCache_t) -> Code;
    fn cuCtxSetCacheConfig(config: hipFuncCache_t) -> Code;
    fn cuCtxGetStreamPriorityRange(least: *mut c_int, greatest: *mut c_int) -> Code;
    fn cuCtxEnablePeerAccess(peer: Context, flags: c_uint) -> Code;
    fn cuCtxDisablePeerAccess(peer: Context) -> Code;

    fn cuStreamCreateWithPriority(out: *mut hipStream_t, flags: c_uint, priority: c_int) -> Code;
    fn cuStreamDestroy_v2(stream: hipStream_t) -> Code;
    fn cuStreamSynchronize(stream: hipStream_t) -> Code;
    fn cuStreamQuery(stream: hipStream_t) -> Code;
    fn cuStreamGetPriority(stream: hipStream_t, out: *mut c_int) -> Code;
    fn cuStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> Code;
    fn cuLaunchHostFunc(stream: hipStream_t, function: hipHostFn_t, data: Ptr) -> Code;
    fn cuEventCreate(out: *mut hipEvent_t, flags: c_uint) -> Code;
    fn cuEventDestroy_v2(event: hipEvent_t) -> Code;
    fn cuEventRecord(event: hipEvent_t, stream: hipStream_t) -> Code;
    fn cuEventRecordWithFlags(event: hipEvent_t, stream: hipStream_t, flags: c_uint) -> Code;
    fn cuEventQuery(event: hipEvent_t) -> Code;
    fn cuEventSynchronize(event: hipEvent_t) -> Code;
    fn cuEventElapsedTime(out: *mut f32, start: hipEvent_t, end: hipEvent_t) -> Code;

    fn cuMemGetInfo_v2(free: *mut usize, total: *mut usize) -> Code;
    fn cuMemAlloc_v2(out: *mut Ptr, size: usize) -> Code;
    fn cuMemAllocManaged(out: *mut Ptr, size: usize, flags: c_uint) -> Code;
    fn cuMemFree_v2(ptr: Ptr) -> Code;
    fn cuMemHostAlloc(out: *mut Ptr, size: usize, flags: c_uint) -> Code;
    fn cuMemFreeHost(ptr: Ptr) -> Code;
    fn cuMemHostRegister_v2(ptr: Ptr, size: usize, flags: c_uint) -> Code;
    fn cuMemHostUnregister(ptr: Ptr) -> Code;
    fn cuMemHostGetDevicePointer_v2(out: *mut Ptr, host: Ptr, flags: c_uint) -> Code;
    fn cuPointerGetAttributes(count: c_uint, attributes: *const c_int, out: *const Ptr, ptr: ConstPtr) -> Code;
    fn cuMemAdvise(ptr: ConstPtr, size: usize, advice: hipMemoryAdvise, device: c_int) -> Code;
    fn cuMemPrefetchAsync(ptr: ConstPtr, size: usize, device: c_int, stream: hipStream_t) -> Code;
    fn cuStreamAttachMemAsync(stream: hipStream_t, ptr: Ptr, size: usize, flags: c_uint) -> Code;
    fn cuMemcpy(dst: Ptr, src: ConstPtr, size: usize) -> Code;
    fn cuMemcpyAsync(dst: Ptr, src: ConstPtr, size: usize, stream: hipStream_t) -> Code;
    fn cuMemcpyHtoDAsync_v2(dst: Ptr, src: ConstPtr, size: usize, stream: hipStream_t) -> Code;
    fn cuMemcpyDtoHAsync_v2(dst: Ptr, src: ConstPtr, size: usize, stream: hipStream_t) -> Code;
    fn cuMemcpy2DAsync_v2(copy: *const Memcpy2d, stream: hipStream_t) -> Code;
    fn cuMemcpyPeerAsync(dst: Ptr, to: Context, src: ConstPtr, from: Context, size: usize, stream: hipStream_t) -> Code;
    fn cuMemsetD8_v2(dst: Ptr, value: c_uchar, count: usize) -> Code;
    fn cuMemsetD8Async(dst: Ptr, value: c_uchar, count: usize, stream: hipStream_t) -> Code;
    fn cuMemsetD16Async(dst: Ptr, value: c_ushort, count: usize, stream: hipStream_t) -> Code;
    fn cuMemsetD32Async(dst: Ptr, value: c_int, count: usize, stream: hipStream_t) -> Code;

    fn cuDeviceGetDefaultMemPool(out: *mut hipMemPool_t, device: c_int) -> Code;
    fn cuMemPoolCreate(out: *mut hipMemPool_t, properties: *const hipMemPoolProps) -> Code;
    fn cuMemPoolDestroy(pool: hipMemPool_t) -> Code;
    fn cuMemPoolGetAttribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: Ptr) -> Code;
    fn cuMemPoolSetAttribute(pool: hipMemPool_t, attribute: hipMemPoolAttr, value: Ptr) -> Code;
    fn cuMemPoolSetAccess(pool: hipMemPool_t, grants: *const hipMemAccessDesc, count: usize) -> Code;
    fn cuMemPoolTrimTo(pool: hipMemPool_t, keep: usize) -> Code;
    fn cuMemAllocAsync(out: *mut Ptr, size: usize, stream: hipStream_t) -> Code;
    fn cuMemAllocFromPoolAsync(out: *mut Ptr, size: usize, pool: hipMemPool_t, stream: hipStream_t) -> Code;
    fn cuMemFreeAsync(ptr: Ptr, stream: hipStream_t) -> Code;

    fn cuIpcGetMemHandle(out: *mut hipIpcMemHandle_t, ptr: Ptr) -> Code;
    fn cuIpcOpenMemHandle_v2(out: *mut Ptr, handle: hipIpcMemHandle_t, flags: c_uint) -> Code;
    fn cuMemGetAddressRange_v2(base: *mut Ptr, size: *mut usize, ptr: Ptr) -> Code;
    fn cuIpcCloseMemHandle(ptr: Ptr) -> Code;
    fn cuImportExternalMemory(out: *mut hipExternalMemory_t, description: *const hipExternalMemoryHandleDesc) -> Code;
    fn cuExternalMemoryGetMappedBuffer(out: *mut Ptr, memory: hipExternalMemory_t, range: *const hipExternalMemoryBufferDesc) -> Code;
    fn cuDestroyExternalMemory(memory: hipExternalMemory_t) -> Code;

    fn cuModuleLoadData(out: *mut hipModule_t, image: ConstPtr) -> Code;
    fn cuModuleUnload(module: hipModule_t) -> Code;
    fn cuModuleGetFunction(out: *mut hipFunction_t, module: hipModule_t, name: *const c_char) -> Code;
    fn cuModuleGetGlobal_v2(out: *mut Ptr, size: *mut usize, module: hipModule_t, name: *const c_char) -> Code;
    fn cuFuncGetAttribute(out: *mut c_int, attribute: hipFunction_attribute, function: hipFunction_t) -> Code;
    fn cuFuncSetAttribute(function: ConstPtr, attribute: hipFuncAttribute, value: c_int) -> Code;
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(out: *mut c_int, function: hipFunction_t, block: c_int, shared: usize) -> Code;
    fn cuOccupancyMaxPotentialBlockSize(
        grid: *mut c_int, block: *mut c_int, function: hipFunction_t, shared_by_block: ConstPtr, shared: usize, limit: c_int
    ) -> Code;
    fn cuLaunchKernelEx(config: *const LaunchConfig, function: hipFunction_t, params: *mut Ptr, extra: *mut Ptr) -> Code;
    fn cuLaunchCooperativeKernel(
        function: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint, shared: c_uint,
        stream: hipStream_t, params: *mut Ptr
    ) -> Code;

    fn cuStreamBeginCapture_v2(stream: hipStream_t, mode: hipStreamCaptureMode) -> Code;
    fn cuStreamEndCapture(stream: hipStream_t, out: *mut hipGraph_t) -> Code;
    fn cuStreamIsCapturing(stream: hipStream_t, out: *mut hipStreamCaptureStatus) -> Code;
    fn cuThreadExchangeStreamCaptureMode(mode: *mut hipStreamCaptureMode) -> Code;
    fn cuGraphDestroy(graph: hipGraph_t) -> Code;
    fn cuGraphInstantiateWithFlags(out: *mut hipGraphExec_t, graph: hipGraph_t, flags: c_ulonglong) -> Code;
    fn cuGraphExecUpdate(exec: hipGraphExec_t, graph: hipGraph_t, node: *mut hipGraphNode_t, outcome: *mut hipGraphExecUpdateResult) -> Code;
    fn cuGraphExecDestroy(exec: hipGraphExec_t) -> Code;
    fn cuGraphUpload(exec: hipGraphExec_t, stream: hipStream_t) -> Code;
    fn cuGraphLaunch(exec: hipGraphExec_t, stream: hipStream_t) -> Code;
}
