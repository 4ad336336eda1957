//! Launches, with no checks. `params` must point at one value for each of the kernel's parameters.

use std::ffi::c_void;

use hip_sys::{hipFunction_t, hipStream_t};

calls!(unsafe {
    /// Launches a kernel.
    fn kernel(
        function: hipFunction_t, grid: (u32, u32, u32), block: (u32, u32, u32), shared_bytes: u32,
        stream: hipStream_t, params: &mut [*mut c_void]
    ) = hipModuleLaunchKernel(
        function, grid.0, grid.1, grid.2, block.0, block.1, block.2, shared_bytes, stream,
        params.as_mut_ptr(), std::ptr::null_mut()
    );
    /// Launches a kernel whose blocks all run at once.
    fn cooperative_kernel(
        function: hipFunction_t, grid: (u32, u32, u32), block: (u32, u32, u32), shared_bytes: u32,
        stream: hipStream_t, params: &mut [*mut c_void]
    ) = hipModuleLaunchCooperativeKernel(
        function, grid.0, grid.1, grid.2, block.0, block.1, block.2, shared_bytes, stream, params.as_mut_ptr()
    );
});
