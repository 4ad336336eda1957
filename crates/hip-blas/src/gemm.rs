//! BLAS's product of matrices, alone or in a batch.

use hip_core::{DevicePtr, DevicePtrMut, ErrorKind, HipStream, Result};
use num_complex::Complex64;
use rocblas_sys::rocblas_gemm_algo;

use crate::backend::call;
use crate::check::{Buffer, Layout, invalid, non_negative};
use crate::element::{Element, GemmInput, Kind};
use crate::handle::HipBlas;
use crate::problem::{Epilogue, HostScalar, Operand, Operation, Product};

/// The arguments of [`HipBlas::gemm`]. `T` is the output's type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GemmConfig<T> {
    /// What is done to `a`.
    pub transa: Operation,
    /// What is done to `b`.
    pub transb: Operation,
    /// The rows of `op(a)` and of `c`.
    pub m: i32,
    /// The columns of `op(b)` and of `c`.
    pub n: i32,
    /// The columns of `op(a)`, and the rows of `op(b)`.
    pub k: i32,
    /// The factor of the product. If it is 0, `a` and `b` are not read.
    pub alpha: T,
    /// The distance between the columns of `a` as it is stored, in elements.
    pub lda: i32,
    /// The same for `b`.
    pub ldb: i32,
    /// The factor of what `c` held. If it is 0, `c` is not read, and may hold NaN.
    pub beta: T,
    /// The distance between the columns of `c`.
    pub ldc: i32,
}

/// The arguments of [`HipBlas::gemm_strided_batched`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StridedBatchedConfig<T> {
    /// Each product's arguments.
    pub gemm: GemmConfig<T>,
    /// The number of products.
    #[doc(alias = "batch_count")]
    pub batch_size: i32,
    /// The distance between the matrices of `a`, in elements. With 0, all products use the first.
    pub stride_a: i64,
    /// The same for `b`.
    pub stride_b: i64,
    /// The distance between the matrices of `c`. They may interleave, but not overlap.
    pub stride_c: i64,
}

/// A matrix argument as BLAS describes it.
pub(crate) struct ColumnMajor<'a> {
    pub(crate) buffer: Buffer<'a>,
    pub(crate) operation: Operation,
    pub(crate) ld: i32,
    pub(crate) stride: usize,
}

impl<'a> ColumnMajor<'a> {
    /// Checks `batch` matrices that have this size once the operation is applied.
    #[inline]
    pub(crate) fn check(
        self,
        stream: &HipStream,
        [rows, cols, batch]: [usize; 3],
    ) -> Result<Operand<'a>> {
        let Self { buffer, operation, ld, stride } = self;
        let (rows, cols) = if operation == Operation::N { (rows, cols) } else { (cols, rows) };
        let Some(col_stride) = usize::try_from(ld).ok().filter(|&ld| ld >= rows) else {
            return Err(invalid(format!(
                "`ld{0}` is {ld}, but a column of `{0}` has {rows} elements; matrices are column-major",
                buffer.name
            )));
        };
        let layout = Layout { rows, cols, batch, row_stride: 1, col_stride, batch_stride: stride };
        buffer.check_matrix(stream, &layout)?;
        // The libraries refuse an `ld` of 0 even for a matrix with no rows.
        Ok(Operand::new(buffer, operation, ld.max(1), &layout))
    }
}

impl HipBlas {
    /// `c = alpha · op(a) · op(b) + beta · c`, for column-major matrices.
    ///
    /// ```
    /// use hip_blas::prelude::*;
    ///
    /// let stream = hip_core::HipContext::new(0)?.default_stream();
    /// let blas = HipBlas::new(stream.clone())?;
    /// let a = stream.clone_htod(&[1.0f32, 2.0, 3.0, 4.0])?;
    /// let mut c = stream.alloc_zeros::<f32>(4)?;
    /// let (transa, transb) = (Operation::T, Operation::N);
    /// let config =
    ///     GemmConfig { transa, transb, m: 2, n: 2, k: 2, alpha: 1.0, lda: 2, ldb: 2, beta: 0.0, ldc: 2 };
    /// blas.gemm(config, &a, &a, &mut c)?;
    /// assert_eq!(stream.clone_dtoh(&c)?, [5.0, 11.0, 11.0, 25.0]);
    ///
    /// let too_deep = blas.gemm(GemmConfig { lda: 3, ..config }, &a, &a, &mut c).unwrap_err();
    /// assert!(too_deep.to_string().starts_with("gemm: `a` has 4 elements, but"));
    /// # Ok::<(), hip_core::HipError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidInput`](ErrorKind::InvalidInput), naming the argument, for a negative size, a leading
    /// dimension that is less than a column, or a buffer that is too short or out of the device's reach.
    #[doc(alias = "sgemm", alias = "gemm_ex")]
    #[inline]
    pub fn gemm<In: GemmInput<Out>, Out: Element>(
        &self,
        config: GemmConfig<Out>,
        a: &impl DevicePtr<In>,
        b: &impl DevicePtr<In>,
        c: &mut impl DevicePtrMut<Out>,
    ) -> Result<()> {
        let config = StridedBatchedConfig {
            gemm: config,
            batch_size: 1,
            stride_a: 0,
            stride_b: 0,
            stride_c: 0,
        };
        let buffers = [Buffer::read("a", a), Buffer::read("b", b), Buffer::written("c", c)];
        self.check_and_multiply(&config.widened(), buffers).map_err(|error| error.context("gemm"))
    }

    /// [`gemm`](Self::gemm) for each of a batch of matrices that lie at equal distances.
    ///
    /// # Errors
    ///
    /// As for [`gemm`](Self::gemm); also for a negative stride, and if matrices of `c` overlap.
    #[inline]
    pub fn gemm_strided_batched<In: GemmInput<Out>, Out: Element>(
        &self,
        config: StridedBatchedConfig<Out>,
        a: &impl DevicePtr<In>,
        b: &impl DevicePtr<In>,
        c: &mut impl DevicePtrMut<Out>,
    ) -> Result<()> {
        let buffers = [Buffer::read("a", a), Buffer::read("b", b), Buffer::written("c", c)];
        let outcome = self.check_and_multiply(&config.widened(), buffers);
        outcome.map_err(|error| error.context("gemm_strided_batched"))
    }

    fn check_and_multiply(
        &self,
        config: &StridedBatchedConfig<Complex64>,
        [a, b, c]: [Buffer<'_>; 3],
    ) -> Result<()> {
        let GemmConfig { transa, transb, alpha, beta, lda, ldb, ldc, .. } = config.gemm;
        let m = non_negative("m", config.gemm.m)?;
        let n = non_negative("n", config.gemm.n)?;
        let k = non_negative("k", config.gemm.k)?;
        let batch = non_negative("batch_size", config.batch_size)?;
        let check = |buffer, operation, ld, stride, size| {
            ColumnMajor { buffer, operation, ld, stride }.check(&self.stream, size)
        };
        let product = Product {
            m: config.gemm.m,
            n: config.gemm.n,
            k: if alpha == Complex64::ZERO { 0 } else { config.gemm.k },
            batch: config.batch_size,
            alpha,
            beta,
            a: check(a, transa, lda, non_negative("stride_a", config.stride_a)?, [m, k, batch])?,
            b: check(b, transb, ldb, non_negative("stride_b", config.stride_b)?, [k, n, batch])?,
            c: check(
                c,
                Operation::N,
                ldc,
                non_negative("stride_c", config.stride_c)?,
                [m, n, batch],
            )?,
        };
        let output = product.c.layout(product.m, product.n, product.batch);
        if let Some(index) = output.first_overlap(output.col_stride) {
            return Err(invalid(format!(
                "`stride_c` is {}, so matrices 0 and {index} of `c` overlap",
                config.stride_c
            )));
        }
        if output.is_empty() { Ok(()) } else { self.multiply(&product) }
    }

    /// Runs a product whose types are those of a [`GemmInput`].
    #[inline]
    pub(crate) fn multiply(&self, product: &Product<'_>) -> Result<()> {
        let is_integer = product.a.buffer.kind == Kind::I8;
        match self.call_gemm(product) {
            // cuBLAS takes integers only in some shapes and alignments.
            Err(error) if is_integer && error.kind() == ErrorKind::Unsupported => {
                self.multiply_unfused(product, &Epilogue::default())
            }
            outcome => outcome,
        }
    }

    /// Gives rocBLAS a product whose types are those of a [`GemmInput`].
    pub(crate) fn call_gemm(&self, product: &Product<'_>) -> Result<()> {
        let Product { m, n, k, batch, a, b, c, .. } = product;
        let (input, output) = (a.buffer.kind, c.buffer.kind);
        let sums_in_f16 = self.allows_f16_sums && output == Kind::F16;
        let accumulator = if sums_in_f16 { Kind::F16 } else { input.accumulator() };
        let alpha = HostScalar::new(product.alpha, accumulator);
        let beta = HostScalar::new(product.beta, accumulator);
        let (input_type, output_type) = (input.for_rocblas(), output.for_rocblas());
        let blas = self.shared.blas;
        self.with_handle([a.buffer.access, b.buffer.access, c.buffer.access], false, |handle| {
            // SAFETY: by `Product`'s invariants each element lies in a buffer that is declared, and
            // the scalars have the accumulator's type.
            unsafe {
                call!(blas.rocblas_gemm_strided_batched_ex(
                    handle,
                    a.operation.for_rocblas(input),
                    b.operation.for_rocblas(input),
                    *m,
                    *n,
                    *k,
                    alpha.ptr(),
                    a.buffer.ptr(),
                    input_type,
                    a.ld,
                    a.stride,
                    b.buffer.ptr(),
                    input_type,
                    b.ld,
                    b.stride,
                    beta.ptr(),
                    c.buffer.ptr(),
                    output_type,
                    c.ld,
                    c.stride,
                    c.buffer.ptr(),
                    output_type,
                    c.ld,
                    c.stride,
                    *batch,
                    accumulator.for_rocblas(),
                    rocblas_gemm_algo::rocblas_gemm_algo_standard,
                    0,
                    0,
                ))
            }
        })
    }
}

impl<T: Element> StridedBatchedConfig<T> {
    /// The same arguments for any type, so that the code behind them is compiled once.
    #[inline]
    fn widened(self) -> StridedBatchedConfig<Complex64> {
        let Self { gemm, batch_size, stride_a, stride_b, stride_c } = self;
        let GemmConfig { transa, transb, m, n, k, alpha, lda, ldb, beta, ldc } = gemm;
        let (alpha, beta) = (alpha.to_number(), beta.to_number());
        let gemm = GemmConfig { transa, transb, m, n, k, alpha, lda, ldb, beta, ldc };
        StridedBatchedConfig { gemm, batch_size, stride_a, stride_b, stride_c }
    }
}
