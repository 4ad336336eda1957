use std::sync::Arc;

use hip_core::raw::RawPtr;
use hip_core::sys::{hipFunction_t, hipStream_t};
use hip_core::{HipContext, HipError, HipModule, HipSlice, HipStream, HipView, Runtime, result};
use hip_launch::prelude::*;

const SOURCE: &str = r#"
// `shape` holds the rows, the columns, and the two strides of `x`.
extern "C" __global__ void add_strided(float* y, const float* x, const float* bias, const unsigned* shape) {
    unsigned i = threadIdx.x, row = i / shape[1], column = i % shape[1];
    if (row < shape[0]) y[i] = x[row * shape[2] + column * shape[3]] + (bias ? bias[column] : 0);
}
extern "C" __global__ void relu(float* y, const float* x, unsigned n) {
    if (threadIdx.x < n) y[threadIdx.x] = fmaxf(x[threadIdx.x], 0);
}
extern "C" __global__ void matmul(float* y, const float* a, const float* b, unsigned m, unsigned k, unsigned n) {
    unsigned row = threadIdx.x / n, column = threadIdx.x % n;
    if (row >= m) return;
    float sum = 0;
    for (unsigned i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + column];
    y[threadIdx.x] = sum;
}"#;

const ONE_BLOCK: LaunchConfig = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (64, 1, 1), shared_mem_bytes: 0 };

#[derive(Debug, PartialEq)]
enum Error {
    Shape,
    Device(HipError),
}

impl From<HipError> for Error {
    fn from(error: HipError) -> Self {
        Self::Device(error)
    }
}

/// Holds one stream for life.
#[derive(Clone)]
struct Device {
    stream: Arc<HipStream>,
    module: Arc<HipModule>,
}

#[derive(Clone)]
struct Tensor {
    storage: Arc<HipSlice<f32>>,
    offset: usize,
    dims: [u32; 2],
    strides: [u32; 2],
    device: Device,
}

/// What a C library's launcher looks like: addresses, sizes and a raw stream.
///
/// # Safety
///
/// The addresses must be of matrices of these sizes, and the handles live.
unsafe fn launch_matmul(
    runtime: &Runtime,
    kernel: hipFunction_t,
    mut addresses: [u64; 3],
    mut sizes: [u32; 3],
    stream: hipStream_t,
) -> Result<(), HipError> {
    let addresses = addresses.iter_mut().map(|address| std::ptr::from_mut(address).cast());
    let mut params: Vec<_> = addresses.chain(sizes.iter_mut().map(|size| std::ptr::from_mut(size).cast())).collect();
    unsafe { result::launch::kernel(runtime, kernel, (1, 1, 1), (64, 1, 1), 0, stream, &mut params) }
}

impl Device {
    fn tensor(&self, storage: HipSlice<f32>, dims: [u32; 2]) -> Tensor {
        Tensor { storage: Arc::new(storage), offset: 0, dims, strides: [dims[1], 1], device: self.clone() }
    }

    fn upload(&self, values: &[f32], dims: [u32; 2]) -> Result<Tensor, Error> {
        Ok(self.tensor(self.stream.clone_htod(values)?, dims))
    }
}

impl Tensor {
    fn len(&self) -> u32 {
        self.dims[0] * self.dims[1]
    }

    fn view(&self) -> HipView<'_, f32> {
        self.storage.slice(self.offset..)
    }

    fn transpose(&self) -> Self {
        let ([rows, columns], [down, across]) = (self.dims, self.strides);
        Self { dims: [columns, rows], strides: [across, down], ..self.clone() }
    }

    fn rows_from(&self, first: u32) -> Self {
        let offset = self.offset + (first * self.strides[0]) as usize;
        Self { offset, dims: [self.dims[0] - first, self.dims[1]], ..self.clone() }
    }

    /// A contiguous copy, with `bias` added to each row.
    fn add(&self, bias: Option<&Self>) -> Result<Self, Error> {
        let Device { stream, module } = &self.device;
        let shape = stream.clone_htod(&[self.dims, self.strides].concat())?;
        let mut sum = unsafe { stream.alloc::<f32>(self.len() as usize) }?;
        let (kernel, own, bias) = (module.load_function("add_strided")?, self.view(), bias.map(Self::view));
        let mut launch = stream.launch_builder(&kernel);
        launch.arg(&mut sum).arg(&own).arg(bias.as_ref()).arg(&shape);
        unsafe { launch.launch(ONE_BLOCK) }?;
        Ok(self.device.tensor(sum, self.dims))
    }

    fn deep_copy(&self) -> Self {
        Self { storage: Arc::new((*self.storage).clone()), ..self.clone() }
    }

    fn relu_in_place(&self) -> Result<(), Error> {
        let Device { stream, module } = &self.device;
        let (kernel, view, len) = (module.load_function("relu")?, self.view(), self.len());
        Ok(unsafe { stream.launch_builder(&kernel).arg(Writes(&view)).arg(&view).arg(&len).launch(ONE_BLOCK) }?)
    }

    fn matmul(&self, other: &Self) -> Result<Self, Error> {
        let ([m, k], [other_k, n]) = (self.dims, other.dims);
        if k != other_k {
            return Err(Error::Shape);
        }
        let Device { stream, module } = &self.device;
        let (left, right) = (self.add(None)?, other.add(None)?);
        let mut product = stream.alloc_zeros::<f32>((m * n) as usize)?;
        {
            use hip_core::raw::RawPtrMut;
            let (y, _y) = product.device_ptr_mut(stream)?;
            let (a, _a) = left.storage.device_ptr(stream)?;
            let (b, _b) = right.storage.device_ptr(stream)?;
            let (runtime, kernel) = (stream.context().runtime(), module.load_function("matmul")?.hip_function());
            unsafe { launch_matmul(runtime, kernel, [y, a, b], [m, k, n], stream.hip_stream()) }?;
        }
        Ok(self.device.tensor(product, [m, n]))
    }

    fn to_vec(&self) -> Result<Vec<f32>, Error> {
        Ok(self.device.stream.clone_dtoh(&self.view())?)
    }
}

fn forward(input: &Tensor, weights: &Tensor, bias: &Tensor) -> Result<Tensor, Error> {
    let hidden = input.deep_copy().rows_from(1).matmul(&weights.transpose())?.add(Some(bias))?;
    hidden.relu_in_place()?;
    hidden.matmul(weights)
}

fn main() -> Result<(), Error> {
    let ctx = HipContext::new(0)?;
    let device = Device { stream: ctx.new_stream()?, module: ctx.compile(SOURCE)? };
    let weights = device.upload(&[1.0, 0.0, -1.0, 2.0, 1.0, 0.0], [2, 3])?;
    let bias = device.upload(&[0.5, -1.0], [1, 2])?;
    let mut input = device.upload(&[9.0, 9.0, 9.0, 1.0, 2.0, 3.0, 3.0, 2.0, 1.0], [3, 3])?;
    assert_eq!(forward(&input, &weights, &bias)?.to_vec()?, [6.0, 3.0, 0.0, 16.5, 7.0, -2.5]);

    assert_eq!(device.stream.capture(|| input.matmul(&weights).map(drop)).err(), Some(Error::Shape));
    let (graph, output) = device.stream.capture(|| forward(&input, &weights, &bias))?;
    for round in 0..3 {
        let values: Vec<_> = (0..9).map(|index| ((index * 7 + round * 5) % 11) as f32 - 4.0).collect();
        device.stream.memcpy_htod(&values, Arc::get_mut(&mut input.storage).unwrap())?;
        graph.launch(&device.stream)?;
        assert_eq!(output.to_vec()?, forward(&input, &weights, &bias)?.to_vec()?);
    }
    Ok(())
}
