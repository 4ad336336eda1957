//! The other routines, beside raw calls of cuBLAS on the same handle and memory.

use std::cell::RefCell;
use std::ffi::c_void;

use anyhow::Result;
use cudarc::cublas::sys::cublasDiagType_t::{CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT};
use cudarc::cublas::sys::cublasFillMode_t::CUBLAS_FILL_MODE_LOWER as LOWER;
use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N as N, CUBLAS_OP_T as T};
use cudarc::cublas::sys::cublasSideMode_t::CUBLAS_SIDE_LEFT as LEFT;
use cudarc::cublas::sys::{self, cublasStatus_t};
use half::bf16;
use hip_benches::{median, rounds, spell};
use hip_blas::prelude::*;
use hip_core::{DevicePtr, HipContext, HipSlice, Platform};

use crate::{near_identity, random, repeat};

pub(crate) fn run() -> Result<()> {
    let context = HipContext::on_platform(Platform::Nvidia, 0)?;
    println!("{}\n| Call | Raw cuBLAS | hip-blas | ÷ raw |", context.name());
    let blas = HipBlas::new(context.default_stream())?;
    for side in [256, 512, 1024, 4096] {
        single(&blas, side)?;
    }
    for (groups, side) in [(4, 256), (8, 256), (64, 256), (8, 512), (16, 1024), (8, 2048)] {
        grouped(&blas, groups, side, |x| x, sys::cudaDataType::CUDA_R_32F)?;
        grouped(&blas, groups, side, bf16::from_f32, sys::cudaDataType::CUDA_R_16BF)?;
    }
    [256, 512, 1024, 4096].into_iter().try_for_each(|side| double(&blas, side))
}

fn compare(
    blas: &HipBlas,
    name: String,
    mut ours: impl FnMut() -> hip_core::Result<()>,
    mut raw: impl FnMut(sys::cublasHandle_t) -> cublasStatus_t,
) -> Result<()> {
    let wait = || Ok(blas.stream().synchronize()?);
    let mut ours = || Ok(ours()?);
    // A first call compiles kernels, and sets the handle's stream.
    repeat(1, &mut ours, wait)?;
    let calls = (1.5e-3 / repeat(1, &mut ours, wait)?.as_secs_f64()).ceil() as usize;
    let mut raw = || Ok(raw(blas.handle().cast()).result()?);
    let [raw, ours] = rounds(
        41,
        [&mut || repeat(calls, &mut raw, wait), &mut || repeat(calls, &mut ours, wait)],
    )?;
    let (ratio, error) = median(ours.iter().zip(&raw).map(|(ours, raw)| ours / raw));
    let [each_raw, each] = [raw, ours].map(|times| spell(median(times).0 / calls as f64));
    println!("| {name} | {each_raw} | {each} | {ratio:.3} ± {error:.3} |");
    Ok(())
}

macro_rules! routines {
    ($name:ident: $type:ty, $trsm:ident $trsv:ident $trmm:ident $symm:ident $syrk:ident $geam:ident $ger:ident $iamax:ident) => {
        fn $name(blas: &HipBlas, side: usize) -> Result<()> {
            let a = blas.stream().clone_htod(&near_identity(side, |x| x as $type))?;
            let (b, mut c) = (a.try_clone()?, a.try_clone()?);
            let mut index = blas.stream().alloc_zeros::<i32>(1)?;
            let [at_a, at_b, at_c] = [&a, &b, &c].map(|it| it.read_access().ptr().cast::<$type>());
            let (n, one, zero, at_index) =
                (side as i32, &1.0, &0.0, index.read_access().ptr().cast());
            let (x, a, matrix_b) =
                (b.slice(..side), Matrix::new(&a, side, side).t(), Matrix::new(&b, side, side).t());
            let name = |routine: &str| format!("{routine}, {side}, {}", stringify!($type));
            // SAFETY: all matrices are of this type and side, and each contender waits for its own work.
            unsafe {
                for (routine, triangle, diagonal) in [
                    ("", a.lower(), CUBLAS_DIAG_NON_UNIT),
                    (", unit", a.lower().unit(), CUBLAS_DIAG_UNIT),
                ] {
                    let ours = || blas.trsm(1.0, triangle, square(&mut c, side));
                    let raw =
                        |it| sys::$trsm(it, LEFT, LOWER, N, diagonal, n, n, one, at_a, n, at_c, n);
                    compare(blas, name(&format!("trsm{routine}")), ours, raw)?;
                    let ours = || blas.trsv(triangle, &mut c.slice_mut(..side));
                    let raw = |it| sys::$trsv(it, LOWER, N, diagonal, n, at_a, n, at_c, 1);
                    compare(blas, name(&format!("trsv{routine}")), ours, raw)?;
                }
                let ours = || blas.trmm(1.0, a.lower(), matrix_b, square(&mut c, side));
                let raw = |it| {
                    sys::$trmm(
                        it,
                        LEFT,
                        LOWER,
                        N,
                        CUBLAS_DIAG_NON_UNIT,
                        n,
                        n,
                        one,
                        at_a,
                        n,
                        at_b,
                        n,
                        at_c,
                        n,
                    )
                };
                compare(blas, name("trmm"), ours, raw)?;
                let ours = || blas.symm(1.0, a.lower(), matrix_b, 0.0, square(&mut c, side));
                let raw =
                    |it| sys::$symm(it, LEFT, LOWER, n, n, one, at_a, n, at_b, n, zero, at_c, n);
                compare(blas, name("symm"), ours, raw)?;
                let ours = || blas.syrk(1.0, a, 0.0, square(&mut c, side).lower());
                compare(blas, name("syrk"), ours, |it| {
                    sys::$syrk(it, LOWER, N, n, n, one, at_a, n, zero, at_c, n)
                })?;
                let ours = || blas.geam(1.0, a.t(), 1.0, matrix_b, square(&mut c, side));
                let raw = |it| sys::$geam(it, T, N, n, n, one, at_a, n, one, at_b, n, at_c, n);
                compare(blas, name("geam"), ours, raw)?;
                let ours = || blas.ger(1.0, &x, &x, square(&mut c, side));
                compare(blas, name("ger"), ours, |it| {
                    sys::$ger(it, n, n, one, at_b, 1, at_b, 1, at_c, n)
                })?;
                // This leaves the handle with its results on the device.
                blas.asum(Whole, &x, &mut c)?;
                let ours = || blas.iamax(Whole, &b, &mut index);
                compare(blas, name("iamax"), ours, |it| sys::$iamax(it, n * n, at_b, 1, at_index))
            }
        }
    };
}

routines!(single: f32, cublasStrsm_v2 cublasStrsv_v2 cublasStrmm_v2 cublasSsymm_v2 cublasSsyrk_v2 cublasSgeam cublasSger_v2 cublasIsamax_v2);
routines!(double: f64, cublasDtrsm_v2 cublasDtrsv_v2 cublasDtrmm_v2 cublasDsymm_v2 cublasDsyrk_v2 cublasDgeam cublasDger_v2 cublasIdamax_v2);

fn square<B>(buffer: B, side: usize) -> Matrix<B> {
    Matrix::new(buffer, side, side).t()
}

/// Products by one square matrix, whose other inputs have from `side` columns up.
fn grouped<E: hip_blas::Float>(
    blas: &HipBlas,
    groups: usize,
    side: usize,
    convert: fn(f32) -> E,
    element: sys::cudaDataType,
) -> Result<()> {
    let (stream, cols) =
        (blas.stream(), Vec::from_iter((0..groups).map(|group| side + 8 * (group % 8))));
    let input = stream.clone_htod(&random(side * (side + 64), convert))?;
    let outputs = cols.iter().map(|cols| stream.alloc_zeros::<E>(side * cols));
    let outputs = RefCell::new(outputs.collect::<hip_core::Result<Vec<_>>>()?);
    let address = |buffer: &HipSlice<E>| buffer.read_access().ptr() as usize;
    let inputs = stream.clone_htod(&vec![address(&input); groups])?;
    let table = stream.clone_htod(&Vec::from_iter(outputs.borrow().iter().map(address)))?;
    let [inputs, table] = [&inputs, &table].map(|it| it.read_access().ptr().cast::<*mut c_void>());
    let ours = || {
        let mut outputs = outputs.borrow_mut();
        let products = outputs.iter_mut().zip(&cols).map(|(c, &cols)| {
            (
                square(&input, side),
                Matrix::new(&input, cols, side).t(),
                Matrix::new(c, cols, side).t(),
            )
        });
        blas.matmul_grouped(products, &MatmulOptions::new())
    };
    let (plain, sides, n) = (
        vec![N; groups],
        vec![side as i32; groups],
        Vec::from_iter(cols.iter().map(|&it| it as i32)),
    );
    let (ones, zeros, batches) = (vec![1f32; groups], vec![0f32; groups], vec![1; groups]);
    let (plain, sides) = (plain.as_ptr(), sides.as_ptr());
    // SAFETY: each array has an entry for each group, and the matrices have these sizes.
    let raw = |it| unsafe {
        sys::cublasGemmGroupedBatchedEx(
            it,
            plain,
            plain,
            sides,
            n.as_ptr(),
            sides,
            ones.as_ptr().cast(),
            inputs.cast(),
            element,
            sides,
            inputs.cast(),
            element,
            sides,
            zeros.as_ptr().cast(),
            table,
            element,
            sides,
            groups as i32,
            batches.as_ptr(),
            sys::cublasComputeType_t::CUBLAS_COMPUTE_32F,
        )
    };
    compare(blas, format!("{groups} groups, {side}, {} bits", 8 * size_of::<E>()), ours, raw)
}
