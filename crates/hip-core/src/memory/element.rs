//! Which types can live in device memory.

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
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an element of a device buffer",
    note = "an element is a number, an array, or a `#[repr(C)]` struct that derives `bytemuck::Pod`"
)]
pub trait DeviceRepr: bytemuck::Pod + Send + Sync {}

#[diagnostic::do_not_recommend]
impl<T: bytemuck::Pod + Send + Sync> DeviceRepr for T {}

/// A type for which all zeros is a value. Every [`DeviceRepr`] type is one.
pub trait ValidAsZeroBits: bytemuck::Zeroable {}

impl<T: bytemuck::Zeroable> ValidAsZeroBits for T {}
