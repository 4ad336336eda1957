//! The driver with nothing between: AMD's own functions, or CUDA's where they have HIP's signatures.

use std::ffi::c_void;
use std::mem::transmute;

use anyhow::{Result, ensure};
use hip_core::sys::*;
use hip_core::{HipFunction, Platform};

const CUDA_NAMES: &[(&str, &str)] = &[
    ("hipModuleLaunchKernel", "cuLaunchKernel"),
    ("hipStreamCreateWithFlags", "cuStreamCreate"),
    ("hipStreamSynchronize", "cuStreamSynchronize"),
    ("hipStreamDestroy", "cuStreamDestroy_v2"),
    ("hipGraphDestroy", "cuGraphDestroy"),
    ("hipGraphExecDestroy", "cuGraphExecDestroy"),
    ("hipStreamWaitEvent", "cuStreamWaitEvent"),
    ("hipStreamBeginCapture", "cuStreamBeginCapture_v2"),
    ("hipStreamEndCapture", "cuStreamEndCapture"),
    ("hipGraphInstantiateWithFlags", "cuGraphInstantiateWithFlags"),
    ("hipGraphLaunch", "cuGraphLaunch"),
    ("hipEventCreateWithFlags", "cuEventCreate"),
    ("hipEventRecord", "cuEventRecord"),
    ("hipMalloc", "cuMemAlloc_v2"),
    ("hipMallocAsync", "cuMemAllocAsync"),
    ("hipFreeAsync", "cuMemFreeAsync"),
    ("hipHostMalloc", "cuMemHostAlloc"),
    ("hipMemcpyHtoDAsync", "cuMemcpyHtoDAsync_v2"),
    ("hipMemcpyDtoHAsync", "cuMemcpyDtoHAsync_v2"),
];

/// A handle or an address, which can cross threads.
pub(crate) type Handle = usize;

/// A `CUlaunchConfig` with no attributes.
#[repr(C)]
struct Config {
    grid_block_and_shared: [u32; 7],
    stream: Handle,
    attributes: [usize; 2],
}

type LaunchEx = unsafe extern "C" fn(&Config, Handle, *mut *mut c_void, usize) -> hipError_t;

pub(crate) struct Raw {
    pub(crate) table: Table,
    /// NVIDIA's other way to launch, which hip-nvidia takes.
    launch_ex: Option<LaunchEx>,
    function: Handle,
}

pub(crate) fn check(code: hipError_t) -> Result<()> {
    ensure!(code == hipError_t::hipSuccess, "a raw call failed with code {}", code.0);
    Ok(())
}

/// The handle that `call` writes.
pub(crate) fn make<T>(call: impl FnOnce(*mut *mut T) -> hipError_t) -> Result<Handle> {
    let mut handle = std::ptr::null_mut();
    check(call(&mut handle)).map(|()| handle as Handle)
}

impl Raw {
    pub(crate) fn new(add: &HipFunction) -> Result<Self> {
        let (mut table, mut launch_ex) = (*add.context().runtime().table(), None);
        if add.context().platform() == Platform::Nvidia {
            let cuda = unsafe { hip_loader::Search::new("cuda", &[1], "").find(Ok) }?;
            table = unsafe {
                Table::from_symbols(|name| {
                    cuda.symbol(CUDA_NAMES.iter().find(|pair| pair.0 == name)?.1)
                })
            };
            launch_ex = cuda
                .symbol("cuLaunchKernelEx")
                .map(|it| unsafe { transmute::<*const c_void, LaunchEx>(it) });
        }
        Ok(Self { table, launch_ex, function: add.hip_function() as Handle })
    }

    /// The same calls, through another table of the same device.
    pub(crate) fn through(&self, table: &Table) -> Self {
        Self { table: *table, ..*self }
    }

    pub(crate) fn stream(&self) -> Result<Handle> {
        make(|out| unsafe { (self.table.hipStreamCreateWithFlags)(out, hipStreamNonBlocking) })
    }

    pub(crate) fn device(&self, size: usize) -> Result<Handle> {
        make(|out| unsafe { (self.table.hipMalloc)(out, size) })
    }

    pub(crate) fn pinned(&self, size: usize) -> Result<Handle> {
        let address = make(|out| unsafe { (self.table.hipHostMalloc)(out, size, 0) })?;
        unsafe { (address as *mut u8).write_bytes(0, size) };
        Ok(address)
    }

    pub(crate) fn sync(&self, stream: Handle) -> Result<()> {
        check(unsafe { (self.table.hipStreamSynchronize)(stream as _) })
    }

    /// A launchable graph of what `body` enqueues on `stream`.
    pub(crate) fn capture(
        &self,
        stream: Handle,
        body: impl FnOnce() -> Result<()>,
    ) -> Result<Handle> {
        let mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
        check(unsafe { (self.table.hipStreamBeginCapture)(stream as _, mode) })?;
        body()?;
        let graph = make(|out| unsafe { (self.table.hipStreamEndCapture)(stream as _, out) })?;
        let launchable =
            make(|out| unsafe { (self.table.hipGraphInstantiateWithFlags)(out, graph as _, 0) })?;
        check(unsafe { (self.table.hipGraphDestroy)(graph as _) }).map(|()| launchable)
    }

    pub(crate) fn upload(
        &self,
        stream: Handle,
        dst: Handle,
        src: Handle,
        size: usize,
    ) -> Result<()> {
        check(unsafe { (self.table.hipMemcpyHtoDAsync)(dst as _, src as _, size, stream as _) })
    }

    pub(crate) fn download(
        &self,
        stream: Handle,
        dst: Handle,
        src: Handle,
        size: usize,
    ) -> Result<()> {
        check(unsafe { (self.table.hipMemcpyDtoHAsync)(dst as _, src as _, size, stream as _) })
    }

    /// [`add`](Self::add), by `cuLaunchKernelEx` where there is that.
    pub(crate) fn add_ex(
        &self,
        stream: Handle,
        mut buffers: [Handle; 3],
        mut n: u32,
    ) -> Result<()> {
        let Some(launch) = self.launch_ex else { return self.add(stream, buffers, n) };
        let grid_block_and_shared = [n.div_ceil(1024), 1, 1, 1024, 1, 1, 0];
        let config = Config { grid_block_and_shared, stream, attributes: [0; 2] };
        let [out, a, b] = buffers.each_mut().map(|address| std::ptr::from_mut(address).cast());
        let mut params = [out, a, b, (&raw mut n).cast()];
        check(unsafe { launch(&config, self.function, params.as_mut_ptr(), 0) })
    }

    /// Launches `add` as `LaunchConfig::for_num_elems(n)` does.
    pub(crate) fn add(&self, stream: Handle, mut buffers: [Handle; 3], mut n: u32) -> Result<()> {
        let ([out, a, b], blocks) = (
            buffers.each_mut().map(|address| std::ptr::from_mut(address).cast::<c_void>()),
            n.div_ceil(1024),
        );
        let mut params = [out, a, b, (&raw mut n).cast()];
        check(unsafe {
            (self.table.hipModuleLaunchKernel)(
                self.function as _,
                blocks,
                1,
                1,
                1024,
                1,
                1,
                0,
                stream as _,
                params.as_mut_ptr(),
                std::ptr::null_mut(),
            )
        })
    }
}
