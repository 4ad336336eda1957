//! Finding kernels and launching them, with a note of which are [pending](crate::pending).

use std::ffi::{CStr, c_char, c_uint};

use hip_platform::{Failure, Outcome, entries};
use hip_sys::*;

use crate::cuda::{LaunchConfig, Ptr};
use crate::driver::enter;
use crate::pending::{GRAPH, Kernel, PENDING};
use crate::properties::SHARED_MEMORY_OPT_IN;

/// A launch's `extra` list as CUDA takes it: with HIP's keys, but ended by 0 and not 3.
///
/// # Safety
///
/// `extra` must be readable as far as its keys say.
#[cold]
unsafe fn packed_arguments(extra: *const Ptr) -> Outcome<[Ptr; 5]> {
    const BUFFER_POINTER: usize = 1;
    const BUFFER_SIZE: usize = 2;
    const HIP_END: usize = 3;
    // SAFETY: each key is read only after the one before has shown that the list goes on.
    unsafe {
        let key = |index| extra.add(index).read().addr();
        if key(0) != BUFFER_POINTER || key(2) != BUFFER_SIZE || key(4) != HIP_END {
            return Err(Failure::invalid(
                "`extra` lists the buffer, its size and the end, in that order",
            ));
        }
        let mut list = extra.cast::<[Ptr; 5]>().read();
        list[4] = std::ptr::null_mut();
        Ok(list)
    }
}

entries! {
    fill with enter, |cuda|;

    fn hipModuleGetFunction(out: *mut hipFunction_t, module: hipModule_t, name: *const c_char) {
        cuda.check((cuda.cuModuleGetFunction)(out, module, name))?;
        let name = CStr::from_ptr(name).to_string_lossy().into_owned();
        let kernel = Kernel { name, module: module.addr(), device: cuda.current().unwrap_or(0) };
        PENDING.function_loaded((*out).addr(), kernel);

        // HIP gives a launch all the shared memory that there is, where CUDA wants to be asked first.
        let (mut fixed, most) = (0, cuda.own_attribute(SHARED_MEMORY_OPT_IN)?);
        let attribute = hipFunction_attribute::HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
        cuda.check((cuda.cuFuncGetAttribute)(&mut fixed, attribute, *out))?;
        let attribute = hipFuncAttribute::hipFuncAttributeMaxDynamicSharedMemorySize;
        cuda.check((cuda.cuFuncSetAttribute)((*out).cast(), attribute, most - fixed))
    }
    fn hipModuleUnload(module: hipModule_t) {
        cuda.check((cuda.cuModuleUnload)(module)).map(|()| PENDING.module_unloaded(module.addr()))
    }
    fn hipModuleLaunchKernel(
        function: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared: c_uint, stream: hipStream_t, params: *mut Ptr, extra: *mut Ptr
    ) {
        let mut packed;
        let extra = if extra.is_null() {
            extra
        } else {
            packed = packed_arguments(extra)?;
            packed.as_mut_ptr()
        };
        let config = LaunchConfig {
            grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes: shared, stream,
            attributes: std::ptr::null(), attribute_count: 0,
        };
        // This takes the host up to 2% less time than `cuLaunchKernel` does.
        cuda.check((cuda.cuLaunchKernelEx)(&config, function, params, extra))
            .map(|()| cuda.launched(stream, function.addr()))
    }
    fn hipModuleLaunchCooperativeKernel(
        function: hipFunction_t, gx: c_uint, gy: c_uint, gz: c_uint, bx: c_uint, by: c_uint, bz: c_uint,
        shared: c_uint, stream: hipStream_t, params: *mut Ptr
    ) {
        let launch = cuda.cuLaunchCooperativeKernel;
        cuda.check(launch(function, gx, gy, gz, bx, by, bz, shared, stream, params))
            .map(|()| cuda.launched(stream, function.addr()))
    }
    fn hipGraphLaunch(exec: hipGraphExec_t, stream: hipStream_t) {
        cuda.check((cuda.cuGraphLaunch)(exec, stream)).map(|()| cuda.launched(stream, GRAPH))
    }
    fn hipDeviceSynchronize() {
        cuda.check((cuda.cuCtxSynchronize)())
            .map(|()| PENDING.device_finished(cuda.current().unwrap_or(0)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn translated(list: &[usize]) -> Result<[usize; 5], hipError_t> {
        let list = Vec::from_iter(list.iter().map(|&word| std::ptr::without_provenance_mut(word)));
        // SAFETY: each list goes on for as long as its keys say.
        let packed = unsafe { packed_arguments(list.as_ptr()) };
        packed.map(|list| list.map(|word| word.addr())).map_err(|failure| failure.code())
    }

    #[test]
    fn a_packed_list_gets_cudas_end_and_any_other_is_refused() {
        assert_eq!(translated(&[1, 100, 2, 200, 3]), Ok([1, 100, 2, 200, 0]));
        for list in [&[3][..], &[1, 100, 3], &[2, 200, 1, 100, 3], &[1, 100, 2, 200, 0]] {
            assert_eq!(translated(list), Err(hipError_t::hipErrorInvalidValue));
        }
    }
}
