//! rocBLAS's routines for triangular and symmetric matrices, over cuBLAS.
//!
//! Each pair of functions has the same parameters in the same order, and only the enums' numbers differ.

use std::ffi::{c_int, c_void};

use hip_library::{cuda_functions, forward_status};
use rocblas_sys::{
    rocblas_diagonal as Diagonal, rocblas_fill as Fill, rocblas_handle as Handle,
    rocblas_operation as Operation, rocblas_side as Side, rocblas_status,
};

use super::blas::{NAME, translated};
use super::{MAJORS, NOT_SUPPORTED, Status};

/// In cuBLAS's declarations, an element and a factor are of no type. Each entry has parameters of
/// these names, which take the types of its place in the table.
type Element = c_void;
type Factor = c_void;

/// An argument, as cuBLAS takes it.
trait Argument<For> {
    fn for_cublas(self) -> For;
}

impl Argument<c_int> for c_int {
    fn for_cublas(self) -> c_int {
        self
    }
}

impl<T, U> Argument<*const U> for *const T {
    fn for_cublas(self) -> *const U {
        self.cast()
    }
}

impl<T, U> Argument<*mut U> for *mut T {
    fn for_cublas(self) -> *mut U {
        self.cast()
    }
}

macro_rules! renumbered {
    ($($type:ident: |$value:ident| $number:expr;)*) => {$(
        impl Argument<$type> for $type {
            fn for_cublas(self) -> Self {
                let $value = self;
                Self($number)
            }
        }
    )*};
}

renumbered! {
    Operation: |it| super::operation(it).cast_unsigned();
    Fill: |it| (it == Fill::rocblas_fill_upper).into();
    Diagonal: |it| (it == Diagonal::rocblas_diagonal_unit).into();
    Side: |it| (it == Side::rocblas_side_right).into();
}

macro_rules! forward {
    ($table:ident.$entry:ident = $function:ident $generics:tt ($($argument:ident: $type:ty),* $(,)?)) => {
        forward!(@ $table, $entry, $function, $generics, $($argument: $type),*)
    };
    (@ $table:ident, $entry:ident, $function:ident, [$($generic:ident),*], $($argument:ident: $type:ty),*) => {{
        /// # Safety
        ///
        /// As for AMD's function of this name.
        unsafe extern "C" fn $entry<$($generic),*>($($argument: $type),*) -> rocblas_status {
            // SAFETY: the two functions have one contract.
            let status = unsafe { (cublas::table().$function)($($argument.for_cublas()),*) };
            let outcome = forward_status(NAME, stringify!($function), status);
            outcome.map_or_else(translated, |()| rocblas_status::rocblas_status_success)
        }
        $table.$entry = $entry;
    }};
}

macro_rules! routines {
    ($({$($entry:ident = $function:ident),* $(,)?} $generics:tt $parameters:tt;)*) => {
        cuda_functions! {
            mod cublas;
            library: {
                name: NAME, stems: &["cublas"], majors: MAJORS, marker: "cublasCreate_v2", wheel: "cublas",
            };
            absent: NOT_SUPPORTED;
            $($(fn $function $parameters -> Status;)*)*
        }

        pub(super) fn fill(table: &mut rocblas_sys::Table) {
            $($(forward!(table.$entry = $function $generics $parameters);)*)*
        }
    };
}

pub(super) fn load() -> hip_core::Result<()> {
    cublas::load().map(drop)
}

routines! {
    {
        rocblas_strsm = cublasStrsm_v2, rocblas_dtrsm = cublasDtrsm_v2,
        rocblas_ctrsm = cublasCtrsm_v2, rocblas_ztrsm = cublasZtrsm_v2,
    } [Element] (
        handle: Handle, side: Side, fill: Fill, operation: Operation, diagonal: Diagonal, m: c_int, n: c_int,
        alpha: *const Element, a: *const Element, lda: c_int, b: *mut Element, ldb: c_int,
    );
    {
        rocblas_strsv = cublasStrsv_v2, rocblas_dtrsv = cublasDtrsv_v2,
        rocblas_ctrsv = cublasCtrsv_v2, rocblas_ztrsv = cublasZtrsv_v2,
    } [Element] (
        handle: Handle, fill: Fill, operation: Operation, diagonal: Diagonal, n: c_int, a: *const Element,
        lda: c_int, x: *mut Element, incx: c_int,
    );
    {
        rocblas_strmm = cublasStrmm_v2, rocblas_dtrmm = cublasDtrmm_v2,
        rocblas_ctrmm = cublasCtrmm_v2, rocblas_ztrmm = cublasZtrmm_v2,
    } [Element] (
        handle: Handle, side: Side, fill: Fill, operation: Operation, diagonal: Diagonal, m: c_int, n: c_int,
        alpha: *const Element, a: *const Element, lda: c_int, b: *const Element, ldb: c_int,
        c: *mut Element, ldc: c_int,
    );
    {
        rocblas_ssymm = cublasSsymm_v2, rocblas_dsymm = cublasDsymm_v2, rocblas_csymm = cublasCsymm_v2,
        rocblas_zsymm = cublasZsymm_v2, rocblas_chemm = cublasChemm_v2, rocblas_zhemm = cublasZhemm_v2,
    } [Element] (
        handle: Handle, side: Side, fill: Fill, m: c_int, n: c_int, alpha: *const Element, a: *const Element,
        lda: c_int, b: *const Element, ldb: c_int, beta: *const Element, c: *mut Element, ldc: c_int,
    );
    {
        rocblas_ssyrk = cublasSsyrk_v2, rocblas_dsyrk = cublasDsyrk_v2, rocblas_csyrk = cublasCsyrk_v2,
        rocblas_zsyrk = cublasZsyrk_v2, rocblas_cherk = cublasCherk_v2, rocblas_zherk = cublasZherk_v2,
    } [Element, Factor] (
        handle: Handle, fill: Fill, operation: Operation, n: c_int, k: c_int, alpha: *const Factor,
        a: *const Element, lda: c_int, beta: *const Factor, c: *mut Element, ldc: c_int,
    );
}
