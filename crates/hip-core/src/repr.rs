//! Which types can live in device memory, and which can be passed to a kernel.

use crate::Access;

/// A type that a buffer can hold: fixed layout, no padding, and every bit pattern valid.
///
/// That is every [`bytemuck::Pod`] type: integers, floats, arrays, `half`'s `f16` and `bf16`, and a
/// `#[repr(C)]` struct that derives it.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     mass: f32,
/// }
/// let stream = hip_core::HipContext::new(0)?.default_stream();
/// assert_eq!(stream.alloc_zeros::<Particle>(10)?.num_bytes(), 160);
/// # Ok::<(), hip_core::HipError>(())
/// ```
///
/// A kernel could write any byte to a `bool`, so it is no element:
///
/// ```compile_fail,E0277
/// # let stream = hip_core::HipContext::new(0).unwrap().default_stream();
/// stream.alloc_zeros::<bool>(1);
/// ```
///
/// Nor is a tuple, whose layout is unspecified:
///
/// ```compile_fail,E0277
/// # let stream = hip_core::HipContext::new(0).unwrap().default_stream();
/// stream.alloc_zeros::<(u8, u32)>(1);
/// ```
pub trait DeviceRepr: bytemuck::Pod + Send + Sync {}

impl<T: bytemuck::Pod + Send + Sync> DeviceRepr for T {}

/// A type for which all zeros is a value. Every [`DeviceRepr`] type is one.
pub trait ValidAsZeroBits: bytemuck::Zeroable {}

impl<T: bytemuck::Zeroable> ValidAsZeroBits for T {}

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

/// The `float4` crate's one-byte types, wrapped so that buffers can hold them.
#[cfg(feature = "float4")]
pub mod float4 {
    macro_rules! elements {
        ($($name:ident),*) => {$(
            #[doc = concat!("[`float4::", stringify!($name), "`] as a buffer element.")]
            #[derive(Debug, Clone, Copy)]
            #[repr(transparent)]
            pub struct $name(pub float4::$name);

            // SAFETY: the inner type is a transparent `u8` that any bits are valid for.
            unsafe impl bytemuck::Zeroable for $name {}
            // SAFETY: as above.
            unsafe impl bytemuck::Pod for $name {}

            impl From<float4::$name> for $name {
                fn from(value: float4::$name) -> Self {
                    Self(value)
                }
            }

            impl From<$name> for float4::$name {
                fn from(element: $name) -> Self {
                    element.0
                }
            }
        )*};
    }

    elements!(F4E2M1, F4E2M1x2, E8M0);
}
