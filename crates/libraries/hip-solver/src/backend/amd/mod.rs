//! rocSOLVER, on the handle of hip-blas.

mod blocked;
mod reflections;

use std::ffi::CStr;
use std::path::Path;

use hip_core::{DevicePtrMut, ErrorKind, Result};
use hip_library::call;
use rocblas_sys::{
    rocblas_diagonal, rocblas_fill, rocblas_handle, rocblas_operation, rocblas_side, rocblas_status,
};
use rocsolver_sys::{rocblas_evect, rocblas_svect, rocblas_workmode};

use super::{Backend, Library, Number, Routine, Rules, raw, typed};
use crate::handle::HipSolver;
use crate::matrices::{Kind, Matrices, Packed, Raw};

/// The first versions whose `getrf` and `potrf` have no race between waves, which gives wrong factors
/// and no error (ROCm/rocm-libraries#3743, #10909). They are those of ROCm 7.12 and 7.13.
const SOUND_LU: [u32; 2] = [3, 33];
const SOUND_CHOLESKY: [u32; 2] = [3, 34];

/// rocBLAS's products use what workspace rocSOLVER leaves, and with none at all it would allocate.
const SPARE_WORKSPACE: usize = 4 << 20;

const LEFT: rocblas_side = rocblas_side::rocblas_side_left;
const LOWER: rocblas_fill = rocblas_fill::rocblas_fill_lower;
const PLAIN: rocblas_operation = rocblas_operation::rocblas_operation_none;
const NON_UNIT: rocblas_diagonal = rocblas_diagonal::rocblas_diagonal_non_unit;

#[derive(Clone, Copy)]
struct Rocsolver {
    solver: hip_library::Library<rocsolver_sys::Table>,
    blas: hip_library::Library<rocblas_sys::Table>,
    version: [u32; 2],
}

pub(super) fn load(runtime: &Path) -> Result<Library> {
    // SAFETY: the process runs this file's code already, so its folder is trusted.
    let (blas, solver) =
        unsafe { (rocblas_sys::library_beside(runtime)?, rocsolver_sys::library_beside(runtime)?) };
    let (blas, solver) = (
        library("rocBLAS", blas.table(), blas.path()),
        library("rocSOLVER", solver.table(), solver.path()),
    );

    let mut text = [0u8; 256];
    // SAFETY: the call writes no more than it is told.
    unsafe { call!(solver.rocsolver_get_version_string(text.as_mut_ptr().cast(), 255)) }?;
    let text = CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy();
    let mut numbers = text.split('.').map(|number| number.parse().unwrap_or(0));
    let backend =
        Rocsolver { solver, blas, version: [(); 2].map(|()| numbers.next().unwrap_or(0)) };
    Ok(Library {
        name: solver.name,
        description: solver.describe(Some(text.trim_end_matches('.'))),
        rules: Rules::GPU,
        open: Box::new(move |_| Ok(Box::new(backend))),
    })
}

fn library<T>(
    name: &'static str,
    table: &'static T,
    file: &'static Path,
) -> hip_library::Library<T> {
    let explain = |_: &T, status| {
        let (kind, meaning) = match rocblas_status(status) {
            rocblas_status::rocblas_status_size_increased
            | rocblas_status::rocblas_status_size_unchanged
            | rocblas_status::rocblas_status_perf_degraded => return None,
            rocblas_status::rocblas_status_memory_error => {
                (ErrorKind::OutOfMemory, "out of memory")
            }
            rocblas_status::rocblas_status_not_implemented => {
                (ErrorKind::Unsupported, "not supported")
            }
            _ => (ErrorKind::Other, "internal error"),
        };
        Some((kind, meaning.to_owned()))
    };
    hip_library::Library { name, table, file: Some(file), explain }
}

/// A real routine refuses the conjugate transpose.
fn operation(kind: Kind, is_adjoint: bool) -> rocblas_operation {
    match (is_adjoint, kind.is_complex()) {
        (false, _) => PLAIN,
        (true, false) => rocblas_operation::rocblas_operation_transpose,
        (true, true) => rocblas_operation::rocblas_operation_conjugate_transpose,
    }
}

fn stride(matrices: Raw) -> i64 {
    matrices.batch_stride as i64
}

impl Backend for Rocsolver {
    unsafe fn run(
        &self,
        solver: &HipSolver,
        routine: Routine,
        operands: &[Matrices<'_>],
    ) -> Result<()> {
        match (routine, operands) {
            (Routine::Cholesky, &[a, info]) if self.version < SOUND_CHOLESKY => {
                return self.blocked_cholesky(solver, a, info);
            }
            (Routine::Lu, &[a, pivots, _]) if self.version < SOUND_LU => {
                return self.blocked_lu(solver, a, pivots);
            }
            (Routine::Qr, &[a, tau]) if a.kind.is_complex() => {
                return self.complex_qr(solver, a, tau);
            }
            (Routine::Eigen { has_vectors: true }, &[a, values, info])
                if a.kind.is_complex() && a.cols > 1 =>
            {
                return self.complex_eigen(solver, a, values, info);
            }
            _ => {}
        }
        // The iterations keep a second diagonal beside the values.
        let (a, count) = (operands[0], if routine.waits() { operands[0].cols } else { 0 });
        let mut off_diagonal = Packed::new(solver.stream(), a.kind.real(), [count, 1, a.batch])?;
        let (raw, off_diagonal) = (raw(operands), off_diagonal.write());
        // SAFETY: the caller vouches for the operands, which are declared.
        let enqueue = |handle| unsafe { self.enqueue(handle, routine, &raw, *off_diagonal) };
        self.with_workspace(solver, &[operands, &[off_diagonal]].concat(), &enqueue)
    }
}

impl Rocsolver {
    /// Runs `enqueue` twice: first with the handle set to only add up the workspace, and then for real.
    fn with_workspace(
        &self,
        solver: &HipSolver,
        operands: &[Matrices<'_>],
        enqueue: &dyn Fn(rocblas_handle) -> Result<()>,
    ) -> Result<()> {
        let (blas, mut size) = (self.blas, 0);
        // SAFETY: the handle is this thread's alone, and the query is ended whatever happens in it.
        solver.blas().submit(&[], |handle, _| unsafe {
            call!(blas.rocblas_start_device_memory_size_query(handle))?;
            enqueue(handle)
                .and(call!(blas.rocblas_stop_device_memory_size_query(handle, &mut size)))
        })?;
        // SAFETY: only the library uses it, which writes what it reads.
        let mut workspace = unsafe { solver.stream().alloc::<u8>(size + SPARE_WORKSPACE) }?;
        let workspace = workspace.write_access().overwriting();
        let accesses: Vec<_> = operands.iter().map(Matrices::access).chain([workspace]).collect();
        solver.blas().submit(&accesses, |handle, _| {
            // SAFETY: it is declared, and hip-blas puts its own back before the handle's next call.
            unsafe {
                call!(blas.rocblas_set_workspace(handle, workspace.ptr(), workspace.num_bytes()))
            }?;
            enqueue(handle)
        })
    }

    /// # Safety
    ///
    /// As for [`Backend::run`], within a submission that declares the operands.
    #[rustfmt::skip]
    unsafe fn enqueue(
        &self, handle: rocblas_handle, routine: Routine, operands: &[Raw], e: Raw,
    ) -> Result<()> {
        let (solver, a) = (self.solver, operands[0]);
        let (kind, m, n, batch) = (a.kind, a.rows as i32, a.cols as i32, a.batch as i32);
        // SAFETY: passed on to the caller.
        unsafe { match (routine, &operands[1..]) {
            (Routine::Cholesky, &[info]) => typed!(solver, kind,
                [rocsolver_spotrf_strided_batched rocsolver_dpotrf_strided_batched
                 rocsolver_cpotrf_strided_batched rocsolver_zpotrf_strided_batched]
                (handle, LOWER, n, a.ptr(), a.ld(), stride(a), info.ptr(), batch)),
            (Routine::CholeskySolve, &[b]) => typed!(solver, kind,
                [rocsolver_spotrs_strided_batched rocsolver_dpotrs_strided_batched
                 rocsolver_cpotrs_strided_batched rocsolver_zpotrs_strided_batched]
                (handle, LOWER, n, b.cols as i32, a.ptr(), a.ld(), stride(a), b.ptr(), b.ld(),
                 stride(b), batch)),
            (Routine::Lu, &[pivots, info]) => typed!(solver, kind,
                [rocsolver_sgetrf_strided_batched rocsolver_dgetrf_strided_batched
                 rocsolver_cgetrf_strided_batched rocsolver_zgetrf_strided_batched]
                (handle, n, n, a.ptr(), a.ld(), stride(a), pivots.ptr(), stride(pivots), info.ptr(), batch)),
            (Routine::LuSolve, &[pivots, b]) => typed!(solver, kind,
                [rocsolver_sgetrs_strided_batched rocsolver_dgetrs_strided_batched
                 rocsolver_cgetrs_strided_batched rocsolver_zgetrs_strided_batched]
                (handle, PLAIN, n, b.cols as i32, a.ptr(), a.ld(), stride(a), pivots.ptr(), stride(pivots),
                 b.ptr(), b.ld(), stride(b), batch)),
            (Routine::Qr, &[tau]) => typed!(solver, kind,
                [rocsolver_sgeqrf_strided_batched rocsolver_dgeqrf_strided_batched
                 rocsolver_cgeqrf_strided_batched rocsolver_zgeqrf_strided_batched]
                (handle, m, n, a.ptr(), a.ld(), stride(a), tau.ptr(), stride(tau), batch)),
            (Routine::FormQ, &[tau]) => (0..a.batch).try_for_each(|i| typed!(solver, kind,
                [rocsolver_sorgqr rocsolver_dorgqr rocsolver_cungqr rocsolver_zungqr]
                (handle, m, n, tau.cols as i32, a.member(i).ptr(), a.ld(), tau.member(i).ptr()))),
            (Routine::ApplyQ { is_adjoint }, &[tau, b]) => (0..a.batch).try_for_each(|i| typed!(solver, kind,
                [rocsolver_sormqr rocsolver_dormqr rocsolver_cunmqr rocsolver_zunmqr]
                (handle, LEFT, operation(kind, is_adjoint), m, b.cols as i32, n, a.member(i).ptr(), a.ld(),
                 tau.member(i).ptr(), b.member(i).ptr(), b.ld()))),
            (Routine::SolveR { is_adjoint }, &[b]) => {
                let form = (LEFT, rocblas_fill::rocblas_fill_upper, operation(kind, is_adjoint), NON_UNIT);
                self.trsm(handle, form, a, b)
            }
            (Routine::Eigen { has_vectors }, &[values, info]) => {
                let job = match has_vectors {
                    true => rocblas_evect::rocblas_evect_original,
                    false => rocblas_evect::rocblas_evect_none,
                };
                typed!(solver, kind,
                    [rocsolver_ssyevd_strided_batched rocsolver_dsyevd_strided_batched
                     rocsolver_cheevd_strided_batched rocsolver_zheevd_strided_batched]
                    (handle, job, LOWER, n, a.ptr(), a.ld(), stride(a), values.ptr(), stride(values),
                     e.ptr(), stride(e), info.ptr(), batch))
            }
            (Routine::Svd { has_vectors }, &[values, info, u, vh]) => {
                let job = match has_vectors {
                    true => rocblas_svect::rocblas_svect_singular,
                    false => rocblas_svect::rocblas_svect_none,
                };
                typed!(solver, kind,
                    [rocsolver_sgesvd_strided_batched rocsolver_dgesvd_strided_batched
                     rocsolver_cgesvd_strided_batched rocsolver_zgesvd_strided_batched]
                    (handle, job, job, m, n, a.ptr(), a.ld(), stride(a), values.ptr(), stride(values),
                     u.ptr(), u.ld(), stride(u), vh.ptr(), vh.ld(), stride(vh), e.ptr(), stride(e),
                     rocblas_workmode::rocblas_outofplace, info.ptr(), batch))
            }
            _ => unreachable!("the operands were checked"),
        } }
    }

    /// # Safety
    ///
    /// `a` must be square, and as large as that side of `b`. Both must be declared to this submission.
    #[rustfmt::skip]
    unsafe fn trsm(
        &self,
        handle: rocblas_handle,
        (side, fill, operation, diagonal): (rocblas_side, rocblas_fill, rocblas_operation, rocblas_diagonal),
        a: Raw,
        b: Raw,
    ) -> Result<()> {
        let (blas, one) = (self.blas, Number::new(a.kind, 1.0));
        // SAFETY: passed on to the caller.
        unsafe { typed!(blas, a.kind,
            [rocblas_strsm_strided_batched rocblas_dtrsm_strided_batched
             rocblas_ctrsm_strided_batched rocblas_ztrsm_strided_batched]
            (handle, side, fill, operation, diagonal, b.rows as i32, b.cols as i32, one.ptr(),
             a.ptr(), a.ld(), stride(a), b.ptr(), b.ld(), stride(b), b.batch as i32)) }
    }
}
