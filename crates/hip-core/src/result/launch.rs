//! Launches, with no checks. `params` must point at one value for each of the kernel's parameters.

use std::ffi::c_void;

use hip_sys::{hipFunction_t, hipStream_t};

/// HIP's `HIP_LAUNCH_PARAM_` markers.
const BUFFER_POINTER: *mut c_void = std::ptr::without_provenance_mut(1);
const BUFFER_SIZE: *mut c_void = std::ptr::without_provenance_mut(2);
const END: *mut c_void = std::ptr::without_provenance_mut(3);

calls!(unsafe {
    /// Launches a kernel.
    ///
    /// # Safety
    ///
    /// The function and the stream must be live, and of the current device. `params` must point at a
    /// value for each parameter. The kernel must stay within memory that is live, and free of
    /// conflicting use until it is done.
    fn kernel(
        function: hipFunction_t, grid: (u32, u32, u32), block: (u32, u32, u32), shared_bytes: u32,
        stream: hipStream_t, params: &mut [*mut c_void]
    ) = hipModuleLaunchKernel(
        function, grid.0, grid.1, grid.2, block.0, block.1, block.2, shared_bytes, stream,
        params.as_mut_ptr(), std::ptr::null_mut()
    );
    /// Launches a kernel with `size` bytes of arguments, packed as it expects them.
    ///
    /// # Safety
    ///
    /// The function and the stream must be live, and of the current device. `arguments` must hold all
    /// that the kernel declares, whatever `size` says. The kernel must stay within memory that is
    /// live, and free of conflicting use until it is done.
    fn packed_kernel(
        function: hipFunction_t, grid: (u32, u32, u32), block: (u32, u32, u32), shared_bytes: u32,
        stream: hipStream_t, arguments: *const c_void, size: usize
    ) = hipModuleLaunchKernel(
        function, grid.0, grid.1, grid.2, block.0, block.1, block.2, shared_bytes, stream, std::ptr::null_mut(),
        [BUFFER_POINTER, arguments.cast_mut(), BUFFER_SIZE, (&raw const size).cast_mut().cast(), END].as_mut_ptr()
    );
    /// Launches a kernel whose blocks all run at once.
    ///
    /// # Safety
    ///
    /// The function and the stream must be live, and of the current device. `params` must point at a
    /// value for each parameter. The kernel must stay within memory that is live, and free of
    /// conflicting use until it is done.
    fn cooperative_kernel(
        function: hipFunction_t, grid: (u32, u32, u32), block: (u32, u32, u32), shared_bytes: u32,
        stream: hipStream_t, params: &mut [*mut c_void]
    ) = hipModuleLaunchCooperativeKernel(
        function, grid.0, grid.1, grid.2, block.0, block.1, block.2, shared_bytes, stream, params.as_mut_ptr()
    );
});
