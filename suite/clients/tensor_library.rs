use std::sync::Arc;

use hip_core::{ArgValue, CompileOptions, DevicePtr, DeviceRepr, HipContext, HipError, HipSlice};
use hip_core::{HipStream, KernelArg, KernelArgMut};
use hip_launch::prelude::*;

const SOURCE: &str = "template <class T> __global__ void scale(T* y, const T* x, T a, int n) {
    if (threadIdx.x < n) y[threadIdx.x] = a * x[threadIdx.x] + BIAS;
}";

struct Tensor<T>(HipSlice<T>);

impl<T: DeviceRepr> KernelArg for Tensor<T> {
    fn as_arg(&self) -> ArgValue<'_> {
        ArgValue::Memory(self.0.read_access())
    }
}

impl<T: DeviceRepr> KernelArgMut for Tensor<T> {
    fn as_arg_mut(&mut self) -> ArgValue<'_> {
        self.0.as_arg_mut()
    }
}

async fn fetch<T: DeviceRepr>(stream: &Arc<HipStream>, from: &impl DevicePtr<T>) -> Result<Vec<T>, HipError> {
    stream.clone_dtoh_async(from).await
}

fn main() -> Result<(), HipError> {
    let ctx = HipContext::new(0)?;
    let stream = ctx.per_thread_stream()?;
    let options = CompileOptions::new().define("BIAS", 1).name_expression("scale<int>");
    let module = ctx.compile_with(SOURCE, &options)?;
    let function = module.load_function("scale<int>")?;
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (32, 1, 1), shared_mem_bytes: 0 };

    let mut x = Tensor(stream.clone_htod(&[1, 2])?);
    let mut y = Tensor(unsafe { stream.alloc::<i32>(2) }?);
    let mut launch = stream.launch_builder(&function);
    launch.arg(&mut y).arg(&x);
    for scalar in &[10, 2] {
        launch.arg(scalar);
    }
    unsafe { launch.launch(config) }?;

    let typed = Kernel::<(Out<i32>, In<i32>, i32, i32)>::load(&module, "scale<int>")?;
    unsafe { typed.launch(&stream, config, (&mut x.0, &y.0.as_view(), 2, 2)) }?;
    assert_eq!(pollster::block_on(fetch(&stream, &x.0))?, [23, 43]);
    Ok(())
}
