//! Exchanges tensors with PyTorch, JAX, CuPy and numpy, with no copy. Needs the `dlpack` feature.
//!
//! A [`Tensor`] is a buffer with a shape. [`Tensor::export`] and [`Tensor::import`] give and take
//! the pointer inside Python's `dltensor_versioned` capsule, which any binding can wrap.
//!
//! DLPack orders pending work by one rule: the consumer names its stream, and the producer makes
//! that stream wait. So pass the `stream` argument of your `__dlpack__` to `export`, and pass
//! [`stream_argument`] to the other side's `__dlpack__` before you `import`. Nothing orders the two
//! sides after that: to hand the tensor back, exchange it again.
//!
//! ```
//! use hip_core::dlpack::{Tensor, stream_argument};
//!
//! let ctx = hip_core::HipContext::new(0)?;
//! let (producer, consumer) = (ctx.new_stream()?, ctx.new_stream()?);
//! let ours = Tensor::new(producer.clone_htod(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, &[2, 3])?;
//! // SAFETY: the consumer's stream is alive, and `ours` is not used while `theirs` is.
//! let theirs = unsafe {
//!     let managed = ours.export(stream_argument(&consumer)?)?;
//!     Tensor::<f32>::import(&consumer, managed)?
//! };
//! assert_eq!((theirs.shape(), theirs.strides()), (&[2, 3][..], &[3, 1][..]));
//! assert_eq!(consumer.clone_dtoh(&theirs.buffer().slice(3..))?, [4.0, 5.0, 6.0]);
//! # Ok::<(), hip_core::HipError>(())
//! ```

mod abi;
mod export;
mod import;

use std::sync::Arc;

pub use abi::{DLDataType, DLDevice, DLManagedTensorVersioned, DLPackVersion, DLTensor, Element};

use crate::context::HipContext;
use crate::error::{HipError, Result};
use crate::memory::HipSlice;
use crate::runtime::dlpack::CPU;
use crate::stream::HipStream;

/// A buffer with a shape and strides, counted in elements from the buffer's first.
#[derive(Debug, Clone)]
pub struct Tensor<T: Element> {
    buffer: Arc<HipSlice<T>>,
    shape: Vec<usize>,
    strides: Vec<usize>,
    is_read_only: bool,
}

impl<T: Element> Tensor<T> {
    /// A tensor of packed rows. Pass an `Arc` to keep the buffer too.
    ///
    /// # Errors
    ///
    /// If the buffer is too short for the shape.
    pub fn new(buffer: impl Into<Arc<HipSlice<T>>>, shape: &[usize]) -> Result<Self> {
        Self::with_strides(buffer, shape, &packed_strides(shape))
    }

    /// A tensor with any strides.
    ///
    /// # Errors
    ///
    /// If there is not one stride for each axis, or an element would lie outside the buffer.
    pub fn with_strides(
        buffer: impl Into<Arc<HipSlice<T>>>,
        shape: &[usize],
        strides: &[usize],
    ) -> Result<Self> {
        let buffer = buffer.into();
        let (needed, len) = (extent(shape, strides)?, buffer.len());
        if needed > len {
            return Err(HipError::invalid(format!(
                "shape {shape:?} with strides {strides:?} needs {needed} elements, \
                 but the buffer has {len}"
            )));
        }
        Ok(Self { buffer, shape: shape.to_vec(), strides: strides.to_vec(), is_read_only: false })
    }

    /// Marks the tensor as one that no consumer may write.
    #[must_use]
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Whether the tensor must not be written, as its producer or [`read_only`](Self::read_only) said.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// The number of elements along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The step along each axis.
    pub fn strides(&self) -> &[usize] {
        &self.strides
    }

    /// Whether the elements are the buffer's first, in row-major order with no gaps.
    pub fn is_contiguous(&self) -> bool {
        let mut axes = self.shape.iter().zip(&self.strides).zip(packed_strides(&self.shape));
        self.shape.contains(&0)
            || axes.all(|((&len, &stride), packed)| len == 1 || stride == packed)
    }

    /// The memory from the first element on, with any gaps that the strides leave.
    pub fn buffer(&self) -> &HipSlice<T> {
        &self.buffer
    }

    /// The same, to write. It is `None` if the tensor is read-only, or while a clone or a consumer
    /// shares the buffer; then [`shared_write_access`](crate::DevicePtr::shared_write_access) serves.
    pub fn buffer_mut(&mut self) -> Option<&mut HipSlice<T>> {
        Arc::get_mut(&mut self.buffer).filter(|_| !self.is_read_only)
    }
}

/// The answer to Python's `__dlpack_device__` for buffers of this context. The host is a CPU.
///
/// # Errors
///
/// `Unsupported` on Vulkan.
pub fn device(ctx: &HipContext) -> Result<DLDevice> {
    let device_type = ctx.runtime().dlpack_device_type()?;
    let device_id = if device_type == CPU { 0 } else { ctx.ordinal() as i32 };
    Ok(DLDevice { device_type, device_id })
}

/// The `stream` to pass to a producer's `__dlpack__`, before [`Tensor::import`] on this stream.
///
/// # Errors
///
/// `Unsupported` on Vulkan.
pub fn stream_argument(stream: &HipStream) -> Result<Option<isize>> {
    let has_streams = device(stream.context())?.device_type != CPU;
    // The null stream is 1 on CUDA and 0 on ROCm, and `None` on both.
    let handle = stream.hip_stream().expose_provenance() as isize;
    Ok((has_streams && handle != 0).then_some(handle))
}

fn packed_strides(shape: &[usize]) -> Vec<usize> {
    let mut strides = vec![1usize; shape.len()];
    for axis in (1..shape.len()).rev() {
        // If this saturates, `extent` refuses it.
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis].max(1));
    }
    strides
}

/// The number of elements from the first to the last. It also checks that DLPack's `i64`s hold all.
fn extent(shape: &[usize], strides: &[usize]) -> Result<usize> {
    let refuse = |why| HipError::invalid(format!("shape {shape:?} and strides {strides:?} {why}"));
    if shape.len() != strides.len() {
        return Err(refuse("differ in length"));
    }
    if shape.iter().chain(strides).any(|&number| i64::try_from(number).is_err()) {
        return Err(refuse("are too large"));
    }
    if shape.contains(&0) {
        return Ok(0);
    }
    let add_axis =
        |sum: usize, (len, stride): (&usize, &usize)| sum.checked_add(stride.checked_mul(len - 1)?);
    shape.iter().zip(strides).try_fold(1, add_axis).ok_or_else(|| refuse("are too large"))
}
