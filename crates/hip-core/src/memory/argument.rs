//! Which types can be passed to a kernel.

use crate::stream::Access;

/// What a kernel gets for one parameter.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum ArgValue<'a> {
    /// A number or a struct, as its bytes.
    Bytes(&'a [u8]),
    /// The address of some memory, whose use is tracked.
    Memory(Access<'a>),
    /// A null pointer.
    Null,
}

/// A type that a kernel can take by `&`: a plain value, or a buffer that it only reads.
///
/// A type of your own joins in by handing on one of its fields:
///
/// ```
/// use hip_core::{ArgValue, HipSlice, KernelArg};
///
/// struct Tensor {
///     data: HipSlice<f32>,
/// }
///
/// impl KernelArg for Tensor {
///     fn as_arg(&self) -> ArgValue<'_> {
///         self.data.as_arg()
///     }
/// }
/// ```
pub trait KernelArg {
    /// The argument.
    fn as_arg(&self) -> ArgValue<'_>;
}

/// A type that a kernel can take by `&mut`: a buffer that it may write.
pub trait KernelArgMut {
    /// The argument.
    fn as_arg_mut(&mut self) -> ArgValue<'_>;
}

impl<T: bytemuck::NoUninit> KernelArg for T {
    #[inline]
    fn as_arg(&self) -> ArgValue<'_> {
        ArgValue::Bytes(bytemuck::bytes_of(self))
    }
}

/// A null pointer, as a kernel argument.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct NullPtr;

impl KernelArg for NullPtr {
    #[inline]
    fn as_arg(&self) -> ArgValue<'_> {
        ArgValue::Null
    }
}
