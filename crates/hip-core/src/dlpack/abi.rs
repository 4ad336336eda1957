//! DLPack's C structures, under their own names. They are the same in every version 1.x.

use std::ffi::c_void;

use crate::memory::DeviceRepr;

/// The version of the structure that follows it. Another major version has another layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct DLPackVersion {
    pub major: u32,
    pub minor: u32,
}

/// Where a tensor is. Python's `__dlpack_device__` gives the two fields as a tuple.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct DLDevice {
    /// 1 for a CPU, 2 for CUDA, 10 for ROCm, and so on.
    pub device_type: i32,
    /// The device's ordinal.
    pub device_id: i32,
}

/// An element's type. [`Element::DTYPE`] gives that of a Rust type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct DLDataType {
    /// 0 for signed integers, 1 for unsigned, 2 for floats, 4 for bfloat, and so on.
    pub code: u8,
    /// The size of a lane.
    pub bits: u8,
    /// 1, unless an element is a vector.
    pub lanes: u16,
}

/// A tensor's memory and layout.
#[derive(Debug)]
#[repr(C)]
pub struct DLTensor {
    /// The first element is `byte_offset` past this.
    pub data: *mut c_void,
    /// Where `data` is.
    pub device: DLDevice,
    /// The length of `shape` and of `strides`.
    pub ndim: i32,
    /// The elements' type.
    pub dtype: DLDataType,
    /// The number of elements along each axis.
    pub shape: *mut i64,
    /// The step along each axis, in elements. Null means packed rows.
    pub strides: *mut i64,
    /// See `data`.
    pub byte_offset: u64,
}

/// A tensor with the means to let go of it: what a `dltensor_versioned` capsule points at.
#[derive(Debug)]
#[repr(C)]
pub struct DLManagedTensorVersioned {
    /// The producer's version.
    pub version: DLPackVersion,
    /// The producer's own.
    pub manager_ctx: *mut c_void,
    /// What the consumer calls, once, when it is done with the tensor.
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    /// Bit 0 means that the tensor must not be written.
    pub flags: u64,
    /// The tensor.
    pub dl_tensor: DLTensor,
}

/// The first version with 8-bit floats.
pub(super) const VERSION: DLPackVersion = DLPackVersion { major: 1, minor: 1 };
pub(super) const READ_ONLY: u64 = 1;

mod sealed {
    pub trait Sealed {}
}

/// A type that DLPack has a code for: integers, floats, `half`'s two, and with the `float8` feature
/// that crate's.
pub trait Element: DeviceRepr + sealed::Sealed {
    /// Compare a tensor's `dtype` with this to learn which type to import it as.
    const DTYPE: DLDataType;
}

macro_rules! elements {
    ($code:literal: $($type:ty),*) => {$(
        impl sealed::Sealed for $type {}

        impl Element for $type {
            const DTYPE: DLDataType =
                DLDataType { code: $code, bits: 8 * size_of::<Self>() as u8, lanes: 1 };
        }
    )*};
}

elements!(0: i8, i16, i32, i64);
elements!(1: u8, u16, u32, u64);
elements!(2: half::f16, f32, f64);
elements!(4: half::bf16);
#[cfg(feature = "float8")]
elements!(10: float8::F8E4M3);
#[cfg(feature = "float8")]
elements!(12: float8::F8E5M2);
