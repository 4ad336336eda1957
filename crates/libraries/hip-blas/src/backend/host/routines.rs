//! rocBLAS's routines for triangular and symmetric matrices, on the CPU.
//!
//! An entry turns its problem into one with a lower triangle on the left, for `triangles`. A triangle on
//! the right becomes that by transposing all matrices, and an upper one by mirroring it or by reversing
//! the order of the rows.

#![allow(clippy::too_many_arguments)]

use std::ffi::c_int;

use num_complex::{Complex32, Complex64};
use rocblas_sys::{
    rocblas_diagonal as Diagonal, rocblas_double_complex, rocblas_fill as Fill,
    rocblas_float_complex, rocblas_handle as Handle, rocblas_operation as Operation,
    rocblas_side as Side, rocblas_status,
};

use super::blas::{applied, enqueue};
use super::lines::Grid;
use super::triangles::{self, Field, Lower};
use crate::element::Sealed;

/// An element type of rocBLAS's.
trait Native: Copy + 'static {
    /// The Rust type with the same layout.
    type Rust: Field;
}

impl Native for f32 {
    type Rust = f32;
}

impl Native for f64 {
    type Rust = f64;
}

impl Native for rocblas_float_complex {
    type Rust = Complex32;
}

impl Native for rocblas_double_complex {
    type Rust = Complex64;
}

pub(super) fn fill(table: &mut rocblas_sys::Table) {
    macro_rules! set {
        ($($function:expr => $($entry:ident)*;)*) => {$($(table.$entry = $function;)*)*};
    }
    set! {
        trsm => rocblas_strsm rocblas_dtrsm rocblas_ctrsm rocblas_ztrsm;
        trsv => rocblas_strsv rocblas_dtrsv rocblas_ctrsv rocblas_ztrsv;
        trmm => rocblas_strmm rocblas_dtrmm rocblas_ctrmm rocblas_ztrmm;
        symm::<_, false> => rocblas_ssymm rocblas_dsymm rocblas_csymm rocblas_zsymm;
        symm::<_, true> => rocblas_chemm rocblas_zhemm;
        syrk::<_, _, false> => rocblas_ssyrk rocblas_dsyrk rocblas_csyrk rocblas_zsyrk;
        syrk::<_, _, true> => rocblas_cherk rocblas_zherk;
    }
}

fn grid<T: Native>(start: *const T, ld: c_int) -> Grid {
    Grid::new(start.cast(), T::Rust::KIND, ld as isize, 0)
}

/// Reads a factor, which may be real where the elements are complex.
///
/// # Safety
///
/// It must be readable now.
unsafe fn factor<W: Field>(address: *const impl Native) -> W {
    /// # Safety
    ///
    /// As for `factor`.
    unsafe fn read<T: Native>(address: *const T) -> Complex64 {
        // SAFETY: the factor is on the host.
        unsafe { address.cast::<T::Rust>().read() }.to_number()
    }
    // SAFETY: passed on to the caller.
    W::from_number(unsafe { read(address) })
}

/// # Safety
///
/// The handle must be one of ours, and what `work` uses be declared to the submission.
unsafe fn run(
    handle: Handle,
    work: impl Fn() -> Result<(), String> + Send + Sync + 'static,
) -> rocblas_status {
    // SAFETY: this crate declares all that a call uses.
    unsafe { enqueue(handle, work) }.err().unwrap_or(rocblas_status::rocblas_status_success)
}

/// A triangle times an `m` by `n` matrix, as a lower one on the left, with the number of columns that the
/// other matrices then have.
fn on_the_left<const N: usize>(
    (side, fill, operation, diagonal): (Side, Fill, Operation, Diagonal),
    [m, n]: [c_int; 2],
    a: Grid,
    mut others: [Grid; N],
) -> (Lower, usize, [Grid; N]) {
    let mut is_lower =
        (fill == Fill::rocblas_fill_lower) == (operation == Operation::rocblas_operation_none);
    let (mut grid, mut order, mut cols) = (applied(operation, a), m as usize, n as usize);
    if side == Side::rocblas_side_right {
        (grid, others) = (grid.transposed(), others.map(Grid::transposed));
        (is_lower, order, cols) = (!is_lower, cols, order);
    }
    if !is_lower {
        grid = grid.upside_down(order).transposed().upside_down(order).transposed();
        others = others.map(|it| it.upside_down(order));
    }
    (Lower { grid, order, is_unit: diagonal == Diagonal::rocblas_diagonal_unit }, cols, others)
}

/// The lower triangle of a symmetric or Hermitian matrix.
fn lower_half(fill: Fill, stored: Grid, order: c_int, is_hermitian: bool) -> Lower {
    let mirrored = stored.transposed().conjugated_if(is_hermitian);
    let grid = if fill == Fill::rocblas_fill_lower { stored } else { mirrored };
    Lower { grid, order: order as usize, is_unit: false }
}

/// # Safety
///
/// As for rocBLAS's function, with scalars on the host and increments of 1.
#[rustfmt::skip]
unsafe extern "C" fn trsm<T: Native>(
    handle: Handle, side: Side, fill: Fill, operation: Operation, diagonal: Diagonal, m: c_int, n: c_int,
    alpha: *const T, a: *const T, lda: c_int, b: *mut T, ldb: c_int,
) -> rocblas_status {
    let (a, cols, [b]) = on_the_left((side, fill, operation, diagonal), [m, n], grid(a, lda), [grid(b, ldb)]);
    // SAFETY: the same elements as in rocBLAS's contract, as in each entry of this file.
    unsafe {
        let alpha = factor::<T::Rust>(alpha);
        run(handle, move || triangles::trsm(alpha, a, b, cols))
    }
}

/// # Safety
///
/// As for rocBLAS's function, with scalars on the host and increments of 1.
#[rustfmt::skip]
unsafe extern "C" fn trsv<T: Native>(
    handle: Handle, fill: Fill, operation: Operation, diagonal: Diagonal, n: c_int, a: *const T, lda: c_int,
    x: *mut T, _incx: c_int,
) -> rocblas_status {
    let form = (Side::rocblas_side_left, fill, operation, diagonal);
    let (a, cols, [x]) = on_the_left(form, [n, 1], grid(a, lda), [grid(x, n)]);
    // SAFETY: the same elements.
    unsafe { run(handle, move || triangles::trsm(T::Rust::one(), a, x, cols)) }
}

/// # Safety
///
/// As for rocBLAS's function, with scalars on the host and increments of 1.
#[rustfmt::skip]
unsafe extern "C" fn trmm<T: Native>(
    handle: Handle, side: Side, fill: Fill, operation: Operation, diagonal: Diagonal, m: c_int, n: c_int,
    alpha: *const T, a: *const T, lda: c_int, b: *const T, ldb: c_int, c: *mut T, ldc: c_int,
) -> rocblas_status {
    let form = (side, fill, operation, diagonal);
    let (a, cols, b_c) = on_the_left(form, [m, n], grid(a, lda), [grid(b, ldb), grid(c, ldc)]);
    // SAFETY: the same elements.
    unsafe {
        let alpha = factor::<T::Rust>(alpha);
        run(handle, move || triangles::trmm(alpha, a, b_c, cols))
    }
}

/// # Safety
///
/// As for rocBLAS's function, with scalars on the host and increments of 1.
#[rustfmt::skip]
unsafe extern "C" fn symm<T: Native, const IS_HERMITIAN: bool>(
    handle: Handle, side: Side, fill: Fill, m: c_int, n: c_int, alpha: *const T, a: *const T, lda: c_int,
    b: *const T, ldb: c_int, beta: *const T, c: *mut T, ldc: c_int,
) -> rocblas_status {
    let (a, b_c) = (grid(a, lda), [grid(b, ldb), grid(c, ldc)]);
    // The transpose of a Hermitian matrix is its conjugate.
    let (a, order, cols, b_c) = match side {
        Side::rocblas_side_left => (a, m, n, b_c),
        _ => (a.conjugated_if(IS_HERMITIAN), n, m, b_c.map(Grid::transposed)),
    };
    let a = lower_half(fill, a, order, IS_HERMITIAN);
    // SAFETY: the same elements.
    unsafe {
        let factors = [factor::<T::Rust>(alpha), factor(beta)];
        run(handle, move || triangles::symm(factors, a, IS_HERMITIAN, b_c, cols as usize))
    }
}

/// # Safety
///
/// As for rocBLAS's function, with scalars on the host and increments of 1.
#[rustfmt::skip]
unsafe extern "C" fn syrk<T: Native, Factor: Native, const IS_HERMITIAN: bool>(
    handle: Handle, fill: Fill, operation: Operation, n: c_int, k: c_int, alpha: *const Factor, a: *const T,
    lda: c_int, beta: *const Factor, c: *mut T, ldc: c_int,
) -> rocblas_status {
    let is_conjugate = IS_HERMITIAN && fill == Fill::rocblas_fill_upper;
    let a = applied(operation, grid(a, lda)).conjugated_if(is_conjugate);
    let c = lower_half(fill, grid(c, ldc), n, false);
    // SAFETY: the same elements.
    unsafe {
        let factors = [factor::<T::Rust>(alpha), factor(beta)];
        run(handle, move || triangles::syrk(factors, a, k as usize, c, IS_HERMITIAN))
    }
}
