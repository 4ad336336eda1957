//! rocBLAS's entries over cuBLAS.

use std::ffi::{c_int, c_void};
use std::sync::LazyLock;

use hip_core::sys::hipStream_t;
use hip_library::{cuda_functions, fill_entries, forward_status};
use hipblaslt_sys::hipDataType;
use rocblas_sys::{
    rocblas_bfloat16, rocblas_datatype as Type, rocblas_double_complex, rocblas_float_complex,
    rocblas_gemm_algo, rocblas_half, rocblas_handle as Handle, rocblas_math_mode,
    rocblas_operation, rocblas_pointer_mode, rocblas_status,
};

use super::{
    ALLOC_FAILED, ARCH_MISMATCH, INVALID_VALUE, MAJORS, NOT_SUPPORTED, Status, compute, operation,
};
use crate::backend::{Found, GemmGrouped};
use crate::element::Kind;
use crate::matmul::Groups;
use crate::problem::HostScalar;

pub(super) const NAME: &str = "cuBLAS";

const DEFAULT_ALGORITHM: c_int = -1;
const TF32_MATH: c_int = 3;
/// Without this flag, cuBLAS may add up partial sums in the output's type.
const FULL_PRECISION_REDUCTION: c_int = 16;

type In = *const c_void;
type Out = *mut c_void;
/// A number for each group, on the host.
type Each = *const c_int;

/// Declares cuBLAS's functions, with a `gemv` and an `asum` for each type.
macro_rules! functions {
    (gemv: $($gemv:ident)*; batched: $($batched:ident)*; asum: $($asum:ident)*; dot: $($dot:ident)*;) => {
        cuda_functions! {
            mod cublas;
            library: {
                name: NAME, stems: &["cublas"], majors: MAJORS, marker: "cublasCreate_v2", wheel: "cublas",
            };
            absent: NOT_SUPPORTED;
            fn cublasGetProperty(which: c_int, value: *mut c_int) -> Status;
            fn cublasCreate_v2(handle: *mut Handle) -> Status;
            fn cublasDestroy_v2(handle: Handle) -> Status;
            fn cublasSetStream_v2(handle: Handle, stream: hipStream_t) -> Status;
            fn cublasSetWorkspace_v2(handle: Handle, workspace: Out, size: usize) -> Status;
            fn cublasSetPointerMode_v2(handle: Handle, mode: rocblas_pointer_mode) -> Status;
            fn cublasSetMathMode(handle: Handle, mode: c_int) -> Status;
            fn cublasSgemm_v2(
                handle: Handle, transa: c_int, transb: c_int, m: c_int, n: c_int, k: c_int, alpha: In,
                a: In, lda: c_int, b: In, ldb: c_int, beta: In, c: Out, ldc: c_int,
            ) -> Status;
            fn cublasGemmEx(
                handle: Handle, transa: c_int, transb: c_int, m: c_int, n: c_int, k: c_int, alpha: In,
                a: In, a_type: hipDataType, lda: c_int, b: In, b_type: hipDataType, ldb: c_int,
                beta: In, c: Out, c_type: hipDataType, ldc: c_int, compute: c_int, algorithm: c_int,
            ) -> Status;
            fn cublasGemmStridedBatchedEx(
                handle: Handle, transa: c_int, transb: c_int, m: c_int, n: c_int, k: c_int, alpha: In,
                a: In, a_type: hipDataType, lda: c_int, stride_a: i64,
                b: In, b_type: hipDataType, ldb: c_int, stride_b: i64, beta: In,
                c: Out, c_type: hipDataType, ldc: c_int, stride_c: i64,
                batch: c_int, compute: c_int, algorithm: c_int,
            ) -> Status;
            fn cublasGemmGroupedBatchedEx(
                handle: Handle, transa: Each, transb: Each, m: Each, n: Each, k: Each, alpha: In,
                a: *const Out, a_type: hipDataType, lda: Each, b: *const Out, b_type: hipDataType, ldb: Each,
                beta: In, c: *const Out, c_type: hipDataType, ldc: Each, groups: c_int, batch: Each,
                compute: c_int,
            ) -> Status;
            fn cublasAxpyEx(
                handle: Handle, n: c_int, alpha: In, alpha_type: hipDataType, x: In, x_type: hipDataType,
                incx: c_int, y: Out, y_type: hipDataType, incy: c_int, wide: hipDataType,
            ) -> Status;
            fn cublasScalEx(
                handle: Handle, n: c_int, alpha: In, alpha_type: hipDataType, x: Out, x_type: hipDataType,
                incx: c_int, wide: hipDataType,
            ) -> Status;
            fn cublasNrm2Ex(
                handle: Handle, n: c_int, x: In, x_type: hipDataType, incx: c_int, result: Out,
                result_type: hipDataType, wide: hipDataType,
            ) -> Status;
            $(fn $gemv(
                handle: Handle, trans: c_int, m: c_int, n: c_int, alpha: In, a: In, lda: c_int, x: In,
                incx: c_int, beta: In, y: Out, incy: c_int,
            ) -> Status;)*
            $(fn $batched(
                handle: Handle, trans: c_int, m: c_int, n: c_int, alpha: In, a: In, lda: c_int,
                stride_a: i64, x: In, incx: c_int, stride_x: i64, beta: In, y: Out, incy: c_int,
                stride_y: i64, batch: c_int,
            ) -> Status;)*
            $(fn $asum(handle: Handle, n: c_int, x: In, incx: c_int, result: Out) -> Status;)*
            $(fn $dot(
                handle: Handle, n: c_int, x: In, x_type: hipDataType, incx: c_int, y: In,
                y_type: hipDataType, incy: c_int, result: Out, result_type: hipDataType, wide: hipDataType,
            ) -> Status;)*
        }
    };
}

functions! {
    gemv: cublasSgemv_v2 cublasDgemv_v2 cublasCgemv_v2 cublasZgemv_v2;
    batched: cublasHSHgemvStridedBatched cublasTSTgemvStridedBatched;
    asum: cublasSasum_v2 cublasDasum_v2 cublasScasum_v2 cublasDzasum_v2;
    dot: cublasDotEx cublasDotcEx;
}

pub(super) fn load() -> Found<rocblas_sys::Table> {
    static TABLE: LazyLock<rocblas_sys::Table> = LazyLock::new(table);
    let file = super::routines::load().and_then(|()| cublas::load());
    let found = Found::blas(NAME, file.map(|file| (&*TABLE, Some(file))));
    // SAFETY: `value` is writable.
    let property =
        |which, value: &mut _| unsafe { (cublas::table().cublasGetProperty)(which, value) };
    Found { version: super::version(property), ..found }
}

/// Calls cuBLAS, and gives a failure rocBLAS's number.
macro_rules! cublas {
    ($name:ident($($argument:expr),* $(,)?)) => {
        forward_status(NAME, stringify!($name), (cublas::table().$name)($($argument),*)).map_err(translated)
    };
}

pub(super) fn translated(status: Status) -> rocblas_status {
    match status {
        ALLOC_FAILED => rocblas_status::rocblas_status_memory_error,
        INVALID_VALUE => rocblas_status::rocblas_status_invalid_value,
        ARCH_MISMATCH | NOT_SUPPORTED => rocblas_status::rocblas_status_not_implemented,
        _ => rocblas_status::rocblas_status_internal_error,
    }
}

#[inline]
fn cuda(element: Type) -> Result<hipDataType, rocblas_status> {
    Kind::from_rocblas(element).map(Kind::for_lt)
}

fn table() -> rocblas_sys::Table {
    let mut table = rocblas_sys::Table::UNSUPPORTED;
    fill_handles(&mut table);
    fill_products(&mut table);
    fill_vectors(&mut table);
    super::routines::fill(&mut table);
    table
}

/// Products of different shapes as one kernel, which cuBLAS has from 12.5 on.
pub(super) fn gemm_grouped() -> Option<GemmGrouped> {
    /// # Safety
    ///
    /// The table must be as [`GemmGrouped`] says, for products that have passed their checks.
    unsafe fn run(
        handle: Handle,
        groups: &Groups,
        table: *const Out,
    ) -> Result<(), rocblas_status> {
        let (element, wide) = (groups.kind.for_lt(), groups.kind.accumulator());
        let (len, count) = (groups.numbers.len() / 9, groups.addresses.len() / 3);
        // cuBLAS's numbers for plain and transposed are 0 and 1.
        let [transa, transb, m, n, k, batch, lda, ldb, ldc] =
            std::array::from_fn(|list| &groups.numbers[list * len..]);
        // Words of 64 bits keep either type of factor aligned.
        let [alpha, beta] =
            groups.factors.map(|it| vec![HostScalar::factor(it, wide).repeated(wide); len]);
        let compute = if wide == Kind::F64 { compute::F64 } else { compute::F32 };
        // SAFETY: each array has an entry for each group, and the caller vouches for the table.
        unsafe {
            let (b, c) = (table.wrapping_add(count), table.wrapping_add(2 * count));
            cublas!(cublasGemmGroupedBatchedEx(
                handle,
                transa.as_ptr(),
                transb.as_ptr(),
                m.as_ptr(),
                n.as_ptr(),
                k.as_ptr(),
                alpha.as_ptr().cast(),
                table,
                element,
                lda.as_ptr(),
                b,
                element,
                ldb.as_ptr(),
                beta.as_ptr().cast(),
                c,
                element,
                ldc.as_ptr(),
                len as c_int,
                batch.as_ptr(),
                compute,
            ))
        }
    }
    (cublas::load().is_ok() && cublas::table().supports("cublasGemmGroupedBatchedEx"))
        .then_some(run)
}

fn fill_handles(table: &mut rocblas_sys::Table) {
    fill_entries! {
        table -> rocblas_status;
        fn rocblas_create_handle(handle: *mut Handle) {
            // SAFETY: the two functions have one contract, as in each entry of this file.
            unsafe { cublas!(cublasCreate_v2(handle)) }
        }
        fn rocblas_destroy_handle(handle: Handle) {
            // SAFETY: the same contract.
            unsafe { cublas!(cublasDestroy_v2(handle)) }
        }
        fn rocblas_set_stream(handle: Handle, stream: hipStream_t) {
            // SAFETY: the same contract.
            unsafe { cublas!(cublasSetStream_v2(handle, stream)) }
        }
        fn rocblas_set_workspace(handle: Handle, workspace: Out, size: usize) {
            // SAFETY: the same contract.
            unsafe { cublas!(cublasSetWorkspace_v2(handle, workspace, size)) }
        }
        fn rocblas_set_pointer_mode(handle: Handle, mode: rocblas_pointer_mode) {
            // SAFETY: the same contract, and the same numbers.
            unsafe { cublas!(cublasSetPointerMode_v2(handle, mode)) }
        }
        fn rocblas_set_math_mode(handle: Handle, mode: rocblas_math_mode) {
            let tf32 = if mode == rocblas_math_mode::rocblas_xf32_xdl_math_op { TF32_MATH } else { 0 };
            // SAFETY: the same contract.
            unsafe { cublas!(cublasSetMathMode(handle, tf32 | FULL_PRECISION_REDUCTION)) }
        }
    }
}

fn fill_products(table: &mut rocblas_sys::Table) {
    fill_entries! {
        table -> rocblas_status;
        fn rocblas_gemm_strided_batched_ex(
            handle: Handle, transa: rocblas_operation, transb: rocblas_operation, m: c_int, n: c_int,
            k: c_int, alpha: In, a: In, a_type: Type, lda: c_int, stride_a: i64, b: In, _b_type: Type,
            ldb: c_int, stride_b: i64, beta: In, _c: In, _c_type: Type, _ldc: c_int, _stride_c: i64,
            d: Out, d_type: Type, ldd: c_int, stride_d: i64, batch: c_int, accumulator: Type,
            _algorithm: rocblas_gemm_algo, _solution: i32, _flags: u32,
        ) {
            let (transa, transb) = (operation(transa), operation(transb));
            if batch == 1 && a_type == Type::rocblas_datatype_f32_r {
                // This takes the host less time than `cublasGemmEx`.
                // SAFETY: the same contract, since all else in a product of `f32` is of that type too.
                return unsafe {
                    cublas!(cublasSgemm_v2(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, d, ldd))
                };
            }
            let (input, output) = (cuda(a_type)?, cuda(d_type)?);
            let compute = match Kind::from_rocblas(accumulator)? {
                Kind::F16 => compute::F16,
                Kind::F64 | Kind::C64 => compute::F64,
                Kind::I32 => compute::I32,
                _ => compute::F32,
            };
            // SAFETY: the same contract, since this crate gives `c` as `d`, and inputs of one type.
            unsafe {
                if batch == 1 {
                    return cublas!(cublasGemmEx(
                        handle, transa, transb, m, n, k, alpha, a, input, lda, b, input, ldb, beta,
                        d, output, ldd, compute, DEFAULT_ALGORITHM,
                    ));
                }
                cublas!(cublasGemmStridedBatchedEx(
                    handle, transa, transb, m, n, k, alpha, a, input, lda, stride_a, b, input, ldb,
                    stride_b, beta, d, output, ldd, stride_d, batch, compute, DEFAULT_ALGORITHM,
                ))
            }
        }
    }

    macro_rules! gemv {
        ($($entry:ident = $function:ident of $type:ty;)*) => {$(fill_entries! {
            table -> rocblas_status;
            fn $entry(
                handle: Handle, trans: rocblas_operation, m: c_int, n: c_int, alpha: *const $type,
                a: *const $type, lda: c_int, x: *const $type, incx: c_int, beta: *const $type,
                y: *mut $type, incy: c_int,
            ) {
                // SAFETY: the same contract.
                unsafe {
                    cublas!($function(
                        handle, operation(trans), m, n, alpha.cast(), a.cast(), lda, x.cast(), incx,
                        beta.cast(), y.cast(), incy,
                    ))
                }
            }
        })*};
    }
    gemv! {
        rocblas_sgemv = cublasSgemv_v2 of f32;
        rocblas_dgemv = cublasDgemv_v2 of f64;
        rocblas_cgemv = cublasCgemv_v2 of rocblas_float_complex;
        rocblas_zgemv = cublasZgemv_v2 of rocblas_double_complex;
    }

    macro_rules! batched_gemv {
        ($($entry:ident = $function:ident of $type:ty;)*) => {$(fill_entries! {
            table -> rocblas_status;
            fn $entry(
                handle: Handle, trans: rocblas_operation, m: c_int, n: c_int, alpha: *const f32,
                a: *const $type, lda: c_int, stride_a: i64, x: *const $type, incx: c_int, stride_x: i64,
                beta: *const f32, y: *mut $type, incy: c_int, stride_y: i64, batch: c_int,
            ) {
                // SAFETY: the same contract.
                unsafe {
                    cublas!($function(
                        handle, operation(trans), m, n, alpha.cast(), a.cast(), lda, stride_a, x.cast(),
                        incx, stride_x, beta.cast(), y.cast(), incy, stride_y, batch,
                    ))
                }
            }
        })*};
    }
    batched_gemv! {
        rocblas_hshgemv_strided_batched = cublasHSHgemvStridedBatched of rocblas_half;
        rocblas_tstgemv_strided_batched = cublasTSTgemvStridedBatched of rocblas_bfloat16;
    }
}

fn fill_vectors(table: &mut rocblas_sys::Table) {
    fill_entries! {
        table -> rocblas_status;
        fn rocblas_axpy_ex(
            handle: Handle, n: c_int, alpha: In, alpha_type: Type, x: In, x_type: Type, incx: c_int,
            y: Out, y_type: Type, incy: c_int, wide: Type,
        ) {
            // SAFETY: the same contract.
            unsafe {
                cublas!(cublasAxpyEx(
                    handle, n, alpha, cuda(alpha_type)?, x, cuda(x_type)?, incx, y, cuda(y_type)?, incy,
                    cuda(wide)?,
                ))
            }
        }
        fn rocblas_scal_ex(
            handle: Handle, n: c_int, alpha: In, alpha_type: Type, x: Out, x_type: Type, incx: c_int,
            wide: Type,
        ) {
            // SAFETY: the same contract.
            unsafe {
                cublas!(cublasScalEx(handle, n, alpha, cuda(alpha_type)?, x, cuda(x_type)?, incx, cuda(wide)?))
            }
        }
        fn rocblas_nrm2_ex(
            handle: Handle, n: c_int, x: In, x_type: Type, incx: c_int, result: Out, result_type: Type,
            wide: Type,
        ) {
            // SAFETY: the same contract.
            unsafe {
                cublas!(cublasNrm2Ex(handle, n, x, cuda(x_type)?, incx, result, cuda(result_type)?, cuda(wide)?))
            }
        }
    }

    macro_rules! dot {
        ($($entry:ident = $function:ident;)*) => {$(fill_entries! {
            table -> rocblas_status;
            fn $entry(
                handle: Handle, n: c_int, x: In, x_type: Type, incx: c_int, y: In, y_type: Type,
                incy: c_int, result: Out, result_type: Type, wide: Type,
            ) {
                // SAFETY: the same contract.
                unsafe {
                    cublas!($function(
                        handle, n, x, cuda(x_type)?, incx, y, cuda(y_type)?, incy, result,
                        cuda(result_type)?, cuda(wide)?,
                    ))
                }
            }
        })*};
    }
    dot! {
        rocblas_dot_ex = cublasDotEx;
        rocblas_dotc_ex = cublasDotcEx;
    }

    macro_rules! asum {
        ($($entry:ident = $function:ident of $type:ty => $real:ty;)*) => {$(fill_entries! {
            table -> rocblas_status;
            fn $entry(handle: Handle, n: c_int, x: *const $type, incx: c_int, result: *mut $real) {
                // SAFETY: the same contract.
                unsafe { cublas!($function(handle, n, x.cast(), incx, result.cast())) }
            }
        })*};
    }
    asum! {
        rocblas_sasum = cublasSasum_v2 of f32 => f32;
        rocblas_dasum = cublasDasum_v2 of f64 => f64;
        rocblas_scasum = cublasScasum_v2 of rocblas_float_complex => f32;
        rocblas_dzasum = cublasDzasum_v2 of rocblas_double_complex => f64;
    }
}
