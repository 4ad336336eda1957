//! Raw cuSOLVER, on a handle of its own with the workspace allocated beforehand. It works in place, and
//! after a factorisation downloads `info` to pinned memory, as a program must to learn of a failure.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use anyhow::{Result, ensure};
use hip_core::sys::hipStream_t;
use hip_core::{DevicePtr, HipSlice, HipStream};

use crate::{Job, Run, SIDES, on_copy};

type Ptr = *mut c_void;
const LOWER: c_int = 0;

hip_library::cuda_functions! {
    mod cusolver;
    library: {
        name: "cuSOLVER", stems: &["cusolver"], majors: &[(12, 13), (11, 12)], marker: "cusolverDnCreate",
        wheel: "cusolver",
    };
    absent: 9;
    fn cusolverDnCreate(handle: *mut Ptr) -> c_int;
    fn cusolverDnSetStream(handle: Ptr, stream: hipStream_t) -> c_int;
    fn cusolverDnDpotrf(
        handle: Ptr, fill: c_int, n: c_int, a: Ptr, lda: c_int, work: Ptr, len: c_int, info: Ptr,
    ) -> c_int;
    fn cusolverDnDpotrs(
        handle: Ptr, fill: c_int, n: c_int, sides: c_int, a: Ptr, lda: c_int, b: Ptr, ldb: c_int,
        info: Ptr,
    ) -> c_int;
    fn cusolverDnDgetrf(
        handle: Ptr, m: c_int, n: c_int, a: Ptr, lda: c_int, work: Ptr, pivots: Ptr, info: Ptr,
    ) -> c_int;
    fn cusolverDnDgetrs(
        handle: Ptr, operation: c_int, n: c_int, sides: c_int, a: Ptr, lda: c_int, pivots: Ptr,
        b: Ptr, ldb: c_int, info: Ptr,
    ) -> c_int;
    fn cusolverDnDgeqrf(
        handle: Ptr, m: c_int, n: c_int, a: Ptr, lda: c_int, tau: Ptr, work: Ptr, len: c_int,
        info: Ptr,
    ) -> c_int;
    fn cusolverDnDorgqr(
        handle: Ptr, m: c_int, n: c_int, k: c_int, a: Ptr, lda: c_int, tau: Ptr, work: Ptr,
        len: c_int, info: Ptr,
    ) -> c_int;
    fn cusolverDnDsyevd(
        handle: Ptr, job: c_int, fill: c_int, n: c_int, a: Ptr, lda: c_int, w: Ptr, work: Ptr,
        len: c_int, info: Ptr,
    ) -> c_int;
    fn cusolverDnDgesvd(
        handle: Ptr, u_job: u8, vh_job: u8, m: c_int, n: c_int, a: Ptr, lda: c_int, s: Ptr, u: Ptr,
        ldu: c_int,
        vh: Ptr, ldvh: c_int, work: Ptr, len: c_int, real_work: Ptr, info: Ptr,
    ) -> c_int;
}

pub(crate) struct Raw {
    handle: Ptr,
    stream: Arc<HipStream>,
}

/// A call's memory besides its matrix.
struct Buffers {
    n: c_int,
    /// The pivots, `tau` or the values.
    vector: HipSlice<f64>,
    u: HipSlice<f64>,
    vh: HipSlice<f64>,
    work: HipSlice<f64>,
    info: HipSlice<i32>,
}

fn ptr<T>(buffer: &impl DevicePtr<T>) -> Ptr {
    buffer.read_access().ptr()
}

impl Raw {
    pub(crate) fn new(stream: &Arc<HipStream>) -> Result<Self> {
        cusolver::load()?;
        let (table, mut handle) = (cusolver::table(), null_mut());
        // SAFETY: `handle` is writable, and the stream outlives its use.
        unsafe {
            ensure!((table.cusolverDnCreate)(&mut handle) == 0);
            ensure!((table.cusolverDnSetStream)(handle, stream.hip_stream()) == 0);
        }
        Ok(Self { handle, stream: Arc::clone(stream) })
    }

    pub(crate) fn run<'a>(&'a self, job: Job, a: &'a HipSlice<f64>, n: usize) -> Result<Run<'a>> {
        let stream = &self.stream;
        // More than any of the routines asks for.
        let (work, info) = (stream.alloc_zeros(8 * n * n + (1 << 24))?, stream.alloc_zeros(1)?);
        let (vector, u, vh) = (stream.alloc_zeros(n)?, a.try_clone()?, a.try_clone()?);
        let buffers = Buffers { n: n as c_int, vector, u, vh, work, info };
        let earlier = match job {
            Job::CholeskySolve => Some(Job::Cholesky),
            Job::LuSolve => Some(Job::Lu),
            Job::FormQ => Some(Job::Qr),
            _ => None,
        };
        earlier.map_or(Ok(()), |job| self.call(job, ptr(&buffers.u), &buffers))?;
        let mut on_host = stream.context().alloc_pinned::<i32>(1)?;
        // `orgqr` turns the factors into Q, so they are what each of its runs must start from.
        let input =
            if job == Job::FormQ { &*Box::leak(Box::new(buffers.u.try_clone()?)) } else { a };
        on_copy(input, move |a| {
            self.call(job, ptr(a), &buffers)?;
            if earlier.is_none() {
                stream.memcpy_dtoh(&buffers.info, &mut on_host)?;
            }
            Ok(())
        })
    }

    /// `a` is the matrix, or the right-hand sides for the factors in `u`.
    fn call(&self, job: Job, a: Ptr, buffers: &Buffers) -> Result<()> {
        let (table, handle, n, sides) = (cusolver::table(), self.handle, buffers.n, SIDES as c_int);
        let [vector, u, vh, work] =
            [&buffers.vector, &buffers.u, &buffers.vh, &buffers.work].map(ptr);
        let (len, info) = (buffers.work.len() as c_int, ptr(&buffers.info));
        // SAFETY: the buffers are large enough, and all work is on one stream.
        let status = unsafe {
            match job {
                Job::CholeskyInPlace | Job::Cholesky => {
                    (table.cusolverDnDpotrf)(handle, LOWER, n, a, n, work, len, info)
                }
                Job::CholeskySolve => {
                    (table.cusolverDnDpotrs)(handle, LOWER, n, sides, u, n, a, n, info)
                }
                Job::Lu => (table.cusolverDnDgetrf)(handle, n, n, a, n, work, vector, info),
                Job::LuSolve => {
                    (table.cusolverDnDgetrs)(handle, 0, n, sides, u, n, vector, a, n, info)
                }
                Job::Solve => {
                    match (table.cusolverDnDgetrf)(handle, n, n, a, n, work, vector, info) {
                        0 => {
                            (table.cusolverDnDgetrs)(handle, 0, n, sides, a, n, vector, u, n, info)
                        }
                        failure => failure,
                    }
                }
                Job::Qr => (table.cusolverDnDgeqrf)(handle, n, n, a, n, vector, work, len, info),
                Job::FormQ => {
                    (table.cusolverDnDorgqr)(handle, n, n, n, a, n, vector, work, len, info)
                }
                Job::Eigen | Job::EigenByJacobi => {
                    (table.cusolverDnDsyevd)(handle, 1, LOWER, n, a, n, vector, work, len, info)
                }
                Job::Svd => (table.cusolverDnDgesvd)(
                    handle,
                    b'S',
                    b'S',
                    n,
                    n,
                    a,
                    n,
                    vector,
                    u,
                    n,
                    vh,
                    n,
                    work,
                    len,
                    null_mut(),
                    info,
                ),
            }
        };
        ensure!(status == 0, "cuSOLVER's {job:?} failed with status {status}");
        Ok(())
    }
}
