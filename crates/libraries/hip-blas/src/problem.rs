//! A matrix product that has passed its checks, in the form that both libraries take.

use std::ffi::c_void;

use half::f16;
use hip_core::Access;
use num_complex::Complex64;
use rocblas_sys::rocblas_operation;

use crate::check::{Buffer, Layout};
use crate::element::Kind;

/// What is done to a matrix before it is multiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "cublasOperation_t", alias = "rocblas_operation")]
pub enum Operation {
    /// Nothing.
    N,
    /// It is transposed.
    T,
    /// It is transposed and conjugated. For a real type that is the same as `T`.
    C,
}

/// A function that is applied to each element of a product, after its bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activation {
    /// `max(x, 0)`.
    Relu,
    /// GELU in its `tanh` form, which is what both vendors fuse.
    Gelu,
}

impl Operation {
    /// The operation that gives the transpose of what this one does. It must not be `C`.
    #[inline]
    pub(crate) fn transposed(self) -> Self {
        debug_assert!(self != Self::C);
        if self == Self::N { Self::T } else { Self::N }
    }

    /// How matrices are stored if this operation turns them into `layout`.
    #[inline]
    pub(crate) fn stored(self, layout: Layout) -> Layout {
        if self == Self::N { layout } else { layout.transposed() }
    }

    /// The number in rocBLAS, and in hipBLASLt too.
    #[inline]
    pub(crate) fn for_rocblas(self, kind: Kind) -> rocblas_operation {
        match (self, kind) {
            (Self::N, _) => rocblas_operation::rocblas_operation_none,
            (Self::C, Kind::C32 | Kind::C64) => {
                rocblas_operation::rocblas_operation_conjugate_transpose
            }
            _ => rocblas_operation::rocblas_operation_transpose,
        }
    }
}

/// `c = alpha · op(a) · op(b) + beta · c`, where `op(a)` is `m` by `k`, and `op(b)` is `k` by `n`.
///
/// The libraries are called on the strength of these invariants: `m`, `n` and `batch` are above 0;
/// each operand's elements lie in its buffer; `c` is declared as written, and overlaps nowhere; and
/// the types are those of a [`MatmulInput`](crate::MatmulInput).
#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    pub(crate) m: i32,
    pub(crate) n: i32,
    /// It is 0 if `alpha` is, since BLAS then reads neither input.
    pub(crate) k: i32,
    pub(crate) batch: i32,
    pub(crate) alpha: Complex64,
    pub(crate) beta: Complex64,
    pub(crate) a: Operand<'a>,
    pub(crate) b: Operand<'a>,
    pub(crate) c: Operand<'a>,
}

impl<'a> Product<'a> {
    /// The access to declare for `c`.
    #[inline(always)]
    pub(crate) fn output_access(&self) -> Access<'a> {
        let [m, n, _, batch] = self.sizes();
        if self.beta == Complex64::ZERO {
            self.c.buffer.setting(m * n * batch)
        } else {
            self.c.buffer.access
        }
    }
}

/// A batch of column-major matrices.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub(crate) buffer: Buffer<'a>,
    pub(crate) operation: Operation,
    pub(crate) ld: i32,
    pub(crate) stride: i64,
}

impl<'a> Operand<'a> {
    /// Matrices that have been checked against `buffer`.
    #[inline]
    pub(crate) fn new(buffer: Buffer<'a>, operation: Operation, ld: i32, layout: &Layout) -> Self {
        // Only a stride that is never used can be too large to convert.
        let is_used = layout.batch > 1 && !layout.is_empty();
        Self { buffer, operation, ld, stride: if is_used { layout.batch_stride as i64 } else { 0 } }
    }

    /// The transposes of the same matrices.
    #[inline]
    pub(crate) fn transposed(self) -> Self {
        Self { operation: self.operation.transposed(), ..self }
    }

    /// Where the elements lie once the operation is applied, which gives matrices of this size.
    #[inline]
    pub(crate) fn layout(&self, rows: i32, cols: i32, batch: i32) -> Layout {
        let ld = self.ld as usize;
        let (row_stride, col_stride) =
            if self.operation == Operation::N { (1, ld) } else { (ld, 1) };
        let [rows, cols, batch] = [rows, cols, batch].map(|size| size as usize);
        Layout { rows, cols, batch, row_stride, col_stride, batch_stride: self.stride as usize }
    }
}

/// Factors that are applied to a [`Product`]'s sums, and what follows: a bias, and an activation.
/// Each vector has been checked against the size of `c`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Epilogue<'a> {
    /// Of `f32`: that of the product's `a`, and that of its `b`.
    pub(crate) scales: [Option<Broadcast<'a>>; 2],
    /// Of the output's type.
    pub(crate) bias: Option<Broadcast<'a>>,
    pub(crate) activation: Option<Activation>,
}

/// A vector that is spread over a matrix.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Broadcast<'a> {
    pub(crate) buffer: Buffer<'a>,
    pub(crate) one_for: Spread,
}

/// Which elements of a matrix share one value of a [`Broadcast`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spread {
    All,
    EachRow,
    EachColumn,
}

impl<'a> Epilogue<'a> {
    #[inline]
    pub(crate) fn vectors(&self) -> impl Iterator<Item = &Broadcast<'a>> {
        self.scales.iter().chain([&self.bias]).flatten()
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self { scales: [None, None], bias: None, activation: None })
    }
}

/// A number in the type that a library reads it as.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct HostScalar([u8; 16]);

impl HostScalar {
    /// `kind` is that of an accumulator.
    #[inline(always)]
    pub(crate) fn new(value: Complex64, kind: Kind) -> Self {
        Self(match kind {
            Kind::F64 | Kind::C64 => bytemuck::cast([value.re, value.im]),
            Kind::I32 => bytemuck::cast([value.re as i32, 0, 0, 0]),
            Kind::F16 => bytemuck::cast([f16::from_f64(value.re); 8]),
            _ => bytemuck::cast([value.re as f32, value.im as f32, 0.0, 0.0]),
        })
    }

    /// A product's `alpha` or `beta`. cuBLAS tells by the bits whether it is 0, and so would multiply
    /// NaN by -0.0.
    #[inline(always)]
    pub(crate) fn factor(value: Complex64, kind: Kind) -> Self {
        let is_zero = match kind {
            Kind::F64 | Kind::C64 => value == Complex64::ZERO,
            Kind::F16 => f16::from_f64(value.re) == f16::ZERO,
            _ => value.re as f32 == 0.0 && value.im as f32 == 0.0,
        };
        if is_zero { Self([0; 16]) } else { Self::new(value, kind) }
    }

    /// A real number of this kind, as often as it fits in 64 bits.
    #[cfg(feature = "nvidia")]
    pub(crate) fn repeated(&self, kind: Kind) -> u64 {
        u64::from_ne_bytes(std::array::from_fn(|byte| self.0[byte & (kind.size() - 1)]))
    }

    #[inline]
    pub(crate) fn ptr(&self) -> *const c_void {
        self.0.as_ptr().cast()
    }
}
