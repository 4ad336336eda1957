//! Takes a tensor from another framework.

use std::any::type_name;
use std::ptr::NonNull;
use std::slice;
use std::sync::Arc;

use super::abi::{DLManagedTensorVersioned, Element, READ_ONLY, VERSION};
use super::{Tensor, device, extent, packed_strides};
use crate::error::{ErrorKind, HipError, Result};
use crate::stream::HipStream;

/// A producer's tensor, which the drop lets go of.
struct Held(NonNull<DLManagedTensorVersioned>);

// SAFETY: the caller of `import` lets any thread call the deleter.
unsafe impl Send for Held {}
// SAFETY: it has no method.
unsafe impl Sync for Held {}

impl Drop for Held {
    fn drop(&mut self) {
        let managed = self.0.as_ptr();
        // SAFETY: every major version keeps the deleter in this place, and only this calls it.
        unsafe { (*managed).deleter.inspect(|delete| delete(managed)) };
    }
}

impl<T: Element> Tensor<T> {
    /// Takes over a producer's tensor, whose pending work `stream` was made to wait for.
    ///
    /// Its deleter is called once the buffer and every graph that touched it are gone and their work
    /// is done, which is seen at a later synchronisation. If this fails, it is called at once.
    ///
    /// # Errors
    ///
    /// If the tensor is of another major version, device or element type, is misaligned or has a
    /// negative stride, and within a capture.
    ///
    /// # Safety
    ///
    /// `managed` must be a valid tensor whose deleter is the caller's to call, from any thread. The
    /// producer must have been given [`stream_argument`](super::stream_argument) of `stream`. Its
    /// later uses must not conflict with this program's, and a read-only tensor must not be written.
    #[doc(alias = "from_dlpack")]
    pub unsafe fn import(
        stream: &Arc<HipStream>,
        managed: NonNull<DLManagedTensorVersioned>,
    ) -> Result<Self> {
        let held = Held(managed);
        // SAFETY: every major version starts with this field.
        let major = unsafe { (*managed.as_ptr()).version.major };
        if major != VERSION.major {
            let message = format!("the tensor is of DLPack {major}; ask for max_version=(1, 1)");
            return Err(HipError::new(ErrorKind::Unsupported, message));
        }
        // SAFETY: the tensor is valid, and of this layout.
        let DLManagedTensorVersioned { flags, dl_tensor: tensor, .. } = unsafe { managed.as_ref() };
        let is_read_only = flags & READ_ONLY != 0;

        let ctx = stream.context();
        let own_device = device(ctx)?;
        if tensor.device != own_device {
            return Err(HipError::invalid(format!(
                "the tensor is on {:?}, but {ctx:?} is {own_device:?}; move it there first",
                tensor.device
            )));
        }
        if tensor.dtype != T::DTYPE {
            return Err(HipError::invalid(format!(
                "the tensor's elements are {:?}, but {} is {:?}",
                tensor.dtype,
                type_name::<T>(),
                T::DTYPE
            )));
        }
        // SAFETY: a valid tensor's shape has `ndim` numbers, as have its strides unless null.
        let (shape, strides) =
            unsafe { (numbers(tensor.shape, tensor.ndim), numbers(tensor.strides, tensor.ndim)) };
        let shape = shape.and_then(non_negative);
        let shape = shape.ok_or_else(|| HipError::invalid("the tensor's shape is damaged"))?;
        let strides = match strides {
            None => packed_strides(&shape),
            Some(strides) => non_negative(strides).ok_or_else(|| {
                HipError::invalid(format!(
                    "the tensor's strides {strides:?} go backwards; make it contiguous first"
                ))
            })?,
        };

        let len = extent(&shape, &strides)?;
        let size = len.checked_mul(size_of::<T>());
        let size = size.ok_or_else(|| HipError::invalid("the tensor is larger than memory"))?;
        let ptr = tensor.data.wrapping_byte_add(tensor.byte_offset as usize);
        // SAFETY: `held` keeps these bytes alive, and is dropped second. The caller vouches for the
        // order of their uses.
        let buffer = unsafe {
            let admission = ctx.runtime().admit_memory(ctx.ordinal(), ptr, size);
            stream.adopt_device_ptr(ptr, len, (admission, held))
        }?;
        Ok(Self { buffer: Arc::new(buffer), shape, strides, is_read_only })
    }
}

/// # Safety
///
/// `first` must be null, or point at `count` numbers that last for `'a`.
unsafe fn numbers<'a>(first: *const i64, count: i32) -> Option<&'a [i64]> {
    match usize::try_from(count).ok()? {
        0 => Some(&[]),
        // SAFETY: passed on to the caller.
        count => (!first.is_null()).then(|| unsafe { slice::from_raw_parts(first, count) }),
    }
}

fn non_negative(numbers: &[i64]) -> Option<Vec<usize>> {
    numbers.iter().map(|&number| number.try_into().ok()).collect()
}
