//! The element types, and which of them can be multiplied into which.

use half::{bf16, f16};
use hip_core::DeviceRepr;
use hipblaslt_sys::hipDataType;
use num_complex::{Complex32, Complex64};
use rocblas_sys::rocblas_datatype;
pub(crate) use sealed::{Kind, Sealed};

use crate::fnuz::{F8E4M3Fnuz, F8E5M2Fnuz};

mod sealed {
    /// An element type, as a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Kind {
        F16,
        Bf16,
        F32,
        F64,
        C32,
        C64,
        I8,
        I32,
        E4M3,
        E5M2,
        E4M3Fnuz,
        E5M2Fnuz,
    }

    pub trait Sealed {
        const KIND: Kind;

        /// The value, in the one type that holds every element exactly.
        fn to_number(self) -> num_complex::Complex64;
    }

    pub trait Multiplies<B, Out> {}
}

use sealed::Multiplies;

/// The two families of 8-bit floats. The same bits mean different numbers in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Float8Encoding {
    /// The Open Compute Project's, which the `float8` crate has: NVIDIA from Ada on, MI350, RDNA 4.
    Ocp,
    /// MI300's: [`F8E4M3Fnuz`] and [`F8E5M2Fnuz`].
    Fnuz,
}

impl Kind {
    pub(crate) const COUNT: usize = Self::E5M2Fnuz as usize + 1;

    #[inline]
    pub(crate) fn size(self) -> usize {
        match self {
            Self::I8 | Self::E4M3 | Self::E5M2 | Self::E4M3Fnuz | Self::E5M2Fnuz => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// The type that products of this one are summed in.
    #[inline]
    pub(crate) fn accumulator(self) -> Self {
        match self {
            Self::F64 | Self::C32 | Self::C64 => self,
            Self::I8 | Self::I32 => Self::I32,
            _ => Self::F32,
        }
    }

    /// The type of a complex number's two parts, and otherwise this one.
    #[inline]
    pub(crate) fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            _ => self,
        }
    }

    #[inline]
    pub(crate) fn float8_encoding(self) -> Option<Float8Encoding> {
        match self {
            Self::E4M3 | Self::E5M2 => Some(Float8Encoding::Ocp),
            Self::E4M3Fnuz | Self::E5M2Fnuz => Some(Float8Encoding::Fnuz),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn for_rocblas(self) -> rocblas_datatype {
        match self {
            Self::F16 => rocblas_datatype::rocblas_datatype_f16_r,
            Self::Bf16 => rocblas_datatype::rocblas_datatype_bf16_r,
            Self::F32 => rocblas_datatype::rocblas_datatype_f32_r,
            Self::F64 => rocblas_datatype::rocblas_datatype_f64_r,
            Self::C32 => rocblas_datatype::rocblas_datatype_f32_c,
            Self::C64 => rocblas_datatype::rocblas_datatype_f64_c,
            Self::I8 => rocblas_datatype::rocblas_datatype_i8_r,
            Self::I32 => rocblas_datatype::rocblas_datatype_i32_r,
            _ => rocblas_datatype::rocblas_datatype_invalid,
        }
    }

    /// The inverse of [`for_rocblas`](Self::for_rocblas), for the tables that stand in for AMD's.
    #[cfg(any(feature = "nvidia", feature = "host"))]
    #[inline]
    pub(crate) fn from_rocblas(
        number: rocblas_datatype,
    ) -> Result<Self, rocblas_sys::rocblas_status> {
        use Kind::{Bf16, C32, C64, F16, F32, F64, I8, I32};
        let mut kinds = [F32, Bf16, F16, F64, C32, C64, I8, I32].into_iter();
        let found = kinds.find(|kind| kind.for_rocblas() == number);
        found.ok_or(rocblas_sys::rocblas_status::rocblas_status_not_implemented)
    }

    /// hipBLASLt's number for the type, which is CUDA's too wherever CUDA has the type.
    #[inline]
    pub(crate) fn for_lt(self) -> hipDataType {
        match self {
            Self::F16 => hipDataType::HIP_R_16F,
            Self::Bf16 => hipDataType::HIP_R_16BF,
            Self::F32 => hipDataType::HIP_R_32F,
            Self::F64 => hipDataType::HIP_R_64F,
            Self::C32 => hipDataType::HIP_C_32F,
            Self::C64 => hipDataType::HIP_C_64F,
            Self::I8 => hipDataType::HIP_R_8I,
            Self::I32 => hipDataType::HIP_R_32I,
            Self::E4M3 => hipDataType::HIP_R_8F_E4M3,
            Self::E5M2 => hipDataType::HIP_R_8F_E5M2,
            Self::E4M3Fnuz => hipDataType::HIP_R_8F_E4M3_FNUZ,
            Self::E5M2Fnuz => hipDataType::HIP_R_8F_E5M2_FNUZ,
        }
    }
}

/// A type that some call of this crate takes in a buffer. Sealed.
pub trait Element: DeviceRepr + Sealed {}

/// `f16`, `bf16`, `f32`, `f64`, `Complex<f32>` or `Complex<f64>`, which every call takes.
pub trait Float: GemmInput<Self> {
    /// The type that arithmetic on it is done in: `f32` for the 16-bit types, otherwise itself.
    type Wide: Element;
    /// The type of its norm: the parts' type for a complex number, otherwise itself.
    type Real: Element;
}

/// The four types of the original BLAS: a [`Float`] that is not of 16 bits.
pub trait ClassicFloat: Float {}

/// A type whose matrices [`gemm`](crate::HipBlas::gemm) multiplies into a matrix of `Out`.
///
/// That is each [`Float`] into itself, `f16` and `bf16` into `f32`, and `i8` into `i32`.
pub trait GemmInput<Out>: MatmulInput<Self, Out> {}

/// A type whose matrices [`matmul`](crate::HipBlas::matmul) multiplies by a matrix of `B` into one of
/// `Out`.
///
/// That is each [`GemmInput`]; and two `i8`, or two 8-bit floats of one [`Float8Encoding`], into
/// `f16`, `bf16` or `f32`.
#[diagnostic::on_unimplemented(
    message = "matrices of `{Self}` and `{B}` cannot be multiplied into one of `{Out}`"
)]
pub trait MatmulInput<B, Out>: Element + Multiplies<B, Out> {}

macro_rules! elements {
    ($($type:ty: $kind:ident, $to_number:expr;)*) => {$(
        impl Element for $type {}

        impl Sealed for $type {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn to_number(self) -> Complex64 {
                $to_number(self).into()
            }
        }
    )*};
}

elements! {
    f16: F16, f16::to_f64;
    bf16: Bf16, |x: bf16| f64::from(x.to_f32());
    f32: F32, f64::from;
    f64: F64, f64::from;
    Complex32: C32, |z: Complex32| Complex64::new(z.re.into(), z.im.into());
    Complex64: C64, Complex64::from;
    i8: I8, f64::from;
    i32: I32, f64::from;
    F8E4M3Fnuz: E4M3Fnuz, |x: F8E4M3Fnuz| f64::from(x.to_f32());
    F8E5M2Fnuz: E5M2Fnuz, |x: F8E5M2Fnuz| f64::from(x.to_f32());
}

#[cfg(feature = "float8")]
elements! {
    float8::F8E4M3: E4M3, |x: float8::F8E4M3| x.to_f64();
    float8::F8E5M2: E5M2, |x: float8::F8E5M2| x.to_f64();
}

macro_rules! floats {
    ($($type:ty: $wide:ty, $real:ty;)*) => {$(
        impl Float for $type {
            type Wide = $wide;
            type Real = $real;
        }

        gemm_inputs!($type => $type);
    )*};
}

macro_rules! gemm_inputs {
    ($($input:ty => $out:ty),*) => {$(
        impl GemmInput<$out> for $input {}

        matmul_inputs!($input, $input => $out);
    )*};
}

macro_rules! matmul_inputs {
    ($a:ty, $b:ty => $($out:ty),*) => {$(
        impl Multiplies<$b, $out> for $a {}
        impl MatmulInput<$b, $out> for $a {}
    )*};
}

macro_rules! float8_inputs {
    ($e4m3:ty, $e5m2:ty) => {
        matmul_inputs!($e4m3, $e4m3 => f16, bf16, f32);
        matmul_inputs!($e4m3, $e5m2 => f16, bf16, f32);
        matmul_inputs!($e5m2, $e4m3 => f16, bf16, f32);
        matmul_inputs!($e5m2, $e5m2 => f16, bf16, f32);
    };
}

floats! {
    f16: f32, f16;
    bf16: f32, bf16;
    f32: f32, f32;
    f64: f64, f64;
    Complex32: Complex32, f32;
    Complex64: Complex64, f64;
}
gemm_inputs!(f16 => f32, bf16 => f32, i8 => i32);
matmul_inputs!(i8, i8 => f16, bf16, f32);
float8_inputs!(F8E4M3Fnuz, F8E5M2Fnuz);
#[cfg(feature = "float8")]
float8_inputs!(float8::F8E4M3, float8::F8E5M2);

impl ClassicFloat for f32 {}
impl ClassicFloat for f64 {}
impl ClassicFloat for Complex32 {}
impl ClassicFloat for Complex64 {}
