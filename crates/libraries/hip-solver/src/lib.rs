//! Safe dense solvers: rocSOLVER on AMD, cuSOLVER on NVIDIA, and `faer` on the CPU.
//!
//! ```
//! use hip_solver::prelude::*;
//!
//! let stream = hip_core::HipContext::new(0)?.default_stream();
//! let solver = HipSolver::new(stream.clone())?;
//! let a = stream.clone_htod(&[2.0f64, 1.0, 4.0, 4.0])?;
//! let mut b = stream.clone_htod(&[4.0f64, 12.0])?;
//!
//! solver.solve(Matrix::new(&a, 2, 2), Matrix::new(&mut b, 2, 1))?;
//! assert_eq!(stream.clone_dtoh(&b)?, [1.0, 2.0]);
//! # Ok::<(), hip_core::HipError>(())
//! ```
//!
//! Each call is a method of [`HipSolver`]. It takes `f32`, `f64` or complex numbers of either, and
//! matrices that are described as for hip-blas's `matmul`: in any layout, and alone or in a batch.
//! Calls are ordered against other uses of their buffers, and can be captured into graphs.
//!
//! # Errors
//!
//! - [`Numerical`](hip_core::ErrorKind::Numerical), with a [`Failure`], for a matrix that is singular,
//!   not positive definite or not finite, or whose iteration does not converge. A call waits for the
//!   device to learn that, unless it is captured or [errors are deferred](HipSolver::defer_errors).
//! - [`InvalidInput`](hip_core::ErrorKind::InvalidInput), naming the argument, if the shapes disagree, a
//!   buffer is too short or out of the device's reach, or an output overlaps itself or another argument.
//!   Also for a matrix of 2³¹ elements, or a side or a batch of 2²⁹. Such a call has run nothing.
//! - [`OutOfMemory`](hip_core::ErrorKind::OutOfMemory) if the copies and the workspace do not fit.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `nvidia` | yes | cuSOLVER |
//! | `host` | yes | The CPU |

#![deny(unsafe_code)]

// A call checks its arguments (`argument`), and copies its input to a column-major matrix of its own
// (`matrices`). So a library sees one layout, and the input is kept. It then runs LAPACK's routines
// (`backend`), has a kernel judge the result (`kernels::check`), and copies that out. A solve
// also estimates the matrix's condition (`condition`).
mod argument;
#[allow(unsafe_code)]
mod backend;
mod cholesky;
mod condition;
mod failure;
mod handle;
#[allow(unsafe_code)]
mod kernels;
mod lu;
#[allow(unsafe_code)]
mod matrices;
mod qr;
mod spectrum;

pub use cholesky::Cholesky;
pub use failure::{Cause, Failure};
pub use handle::{HipSolver, describe};
pub use hip_blas::{ClassicFloat, Matrix, num_complex};
pub use lu::Lu;
pub use qr::Qr;
pub use {hip_blas, hip_core, rocsolver_sys as sys};

/// What solving needs in scope.
pub mod prelude {
    pub use crate::{HipSolver, Matrix};
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/solvers.md")]
mod manual {}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/ndarray.md")]
mod ndarray_manual {}
