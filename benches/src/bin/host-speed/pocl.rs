//! Just enough OpenCL to run two kernels on its first CPU device. Nothing is ever released.

#![allow(non_snake_case, dead_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};

pub(crate) type Handle = *mut c_void;

hip_loader::function_table! {
    struct Table;
    absent: Default::default();
    fn clGetPlatformIDs(room: u32, out: *mut Handle, count: *mut u32) -> i32;
    fn clGetDeviceIDs(platform: Handle, kind: u64, room: u32, out: *mut Handle, count: *mut u32) -> i32;
    fn clCreateContext(properties: Handle, count: u32, devices: *const Handle, notify: Handle, data: Handle, code: *mut i32) -> Handle;
    fn clCreateCommandQueue(context: Handle, device: Handle, properties: u64, code: *mut i32) -> Handle;
    fn clCreateProgramWithSource(context: Handle, count: u32, texts: *const *const u8, sizes: *const usize, code: *mut i32) -> Handle;
    fn clBuildProgram(program: Handle, count: u32, devices: Handle, options: *const c_char, notify: Handle, data: Handle) -> i32;
    fn clCreateKernel(program: Handle, name: *const c_char, code: *mut i32) -> Handle;
    fn clCreateBuffer(context: Handle, flags: u64, size: usize, host: *const f32, code: *mut i32) -> Handle;
    fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32;
    fn clEnqueueNDRangeKernel(
        queue: Handle, kernel: Handle, dimensions: u32, offset: Handle, global: *const usize, local: *const usize,
        waits: u32, list: Handle, event: Handle
    ) -> i32;
    fn clFinish(queue: Handle) -> i32;
}

const DEVICE_TYPE_CPU: u64 = 2;
const MEM_COPY_HOST_PTR: u64 = 32;

pub(crate) struct Pocl {
    cl: Table,
    context: Handle,
    queue: Handle,
    program: Handle,
}

fn check(code: i32) -> Result<()> {
    ensure!(code == 0, "OpenCL failed with code {code}");
    Ok(())
}

fn make(call: impl FnOnce(*mut i32) -> Handle) -> Result<Handle> {
    let mut code = 0;
    let handle = call(&mut code);
    check(code).map(|()| handle)
}

impl Pocl {
    pub(crate) fn open() -> Result<Self> {
        let source = include_str!("pocl.cl");
        unsafe {
            let file =
                hip_loader::Search::new("OpenCL", &[1], "install pocl-opencl-icd").find(Ok)?;
            let (cl, mut platform, mut device) =
                (Table::from_symbols(|name| file.symbol(name)), null_mut(), null_mut());
            check((cl.clGetPlatformIDs)(1, &mut platform, null_mut()))?;
            check((cl.clGetDeviceIDs)(platform, DEVICE_TYPE_CPU, 1, &mut device, null_mut()))?;
            let context = make(|code| {
                (cl.clCreateContext)(null_mut(), 1, &device, null_mut(), null_mut(), code)
            })?;
            let queue = make(|code| (cl.clCreateCommandQueue)(context, device, 0, code))?;
            let program = make(|code| {
                (cl.clCreateProgramWithSource)(context, 1, &source.as_ptr(), &source.len(), code)
            })?;
            check((cl.clBuildProgram)(program, 0, null_mut(), null(), null_mut(), null_mut()))?;
            Ok(Self { cl, context, queue, program })
        }
    }

    pub(crate) fn buffer(&self, values: &[f32]) -> Result<Handle> {
        make(|code| unsafe {
            (self.cl.clCreateBuffer)(
                self.context,
                MEM_COPY_HOST_PTR,
                size_of_val(values),
                values.as_ptr(),
                code,
            )
        })
    }

    pub(crate) fn kernel(
        &self,
        name: &CStr,
        buffers: &[Handle],
        scalars: &[i32],
    ) -> Result<Handle> {
        let kernel =
            make(|code| unsafe { (self.cl.clCreateKernel)(self.program, name.as_ptr(), code) })?;
        let buffers =
            buffers.iter().map(|buffer| (size_of_val(buffer), std::ptr::from_ref(buffer).cast()));
        let scalars =
            scalars.iter().map(|scalar| (size_of_val(scalar), std::ptr::from_ref(scalar).cast()));
        for (index, (size, value)) in (0..).zip(buffers.chain(scalars)) {
            check(unsafe { (self.cl.clSetKernelArg)(kernel, index, size, value) })?;
        }
        Ok(kernel)
    }

    pub(crate) fn run(&self, kernel: Handle, global: [usize; 2], local: [usize; 2]) -> Result<()> {
        unsafe {
            check((self.cl.clEnqueueNDRangeKernel)(
                self.queue,
                kernel,
                2,
                null_mut(),
                global.as_ptr(),
                local.as_ptr(),
                0,
                null_mut(),
                null_mut(),
            ))?;
            check((self.cl.clFinish)(self.queue))
        }
    }
}
