//! LAPACK's routines on each platform. Only this module knows which platforms there are.
//!
//! The three libraries differ in how they batch and in how they get their workspace, and each routine has
//! four types. So a back end is given a [`Routine`] as a value, and does not fill rocSOLVER's table.

mod amd;
#[cfg(feature = "host")]
mod host;
#[cfg(feature = "nvidia")]
mod nvidia;

use std::sync::Arc;

use hip_core::{HipContext, HipStream, Result};
use hip_library::Provider;

use crate::handle::HipSolver;
use crate::matrices::{Kind, Matrices, Raw};

/// A routine of LAPACK, with the operands that it takes. All are column-major, and of one batch size.
/// Pivots, `tau`, values and `info` have no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Routine {
    /// `potrf` of the lower triangle: `[a, info]`.
    Cholesky,
    /// `potrs`: `[l, b]`.
    CholeskySolve,
    /// `getrf` of a square matrix: `[a, pivots, info]`. `info` may be left unwritten.
    Lu,
    /// `getrs`: `[lu, pivots, b]`.
    LuSolve,
    /// `geqrf`: `[a, tau]`.
    Qr,
    /// `orgqr`: `[q, tau]`, where `q` starts with the vectors.
    FormQ,
    /// `ormqr` from the left: `[vectors, tau, b]`.
    ApplyQ { is_adjoint: bool },
    /// `trsm` from the left, with an upper triangle: `[r, b]`.
    SolveR { is_adjoint: bool },
    /// `syevd` of a whole matrix, which the vectors replace: `[a, values, info]`.
    Eigen { has_vectors: bool },
    /// The thin `gesvd` of a matrix that is not wide: `[a, values, info, u, vh]`.
    Svd { has_vectors: bool },
}

/// One device's handles of a library.
pub(crate) trait Backend: Send + Sync {
    /// Enqueues a routine on the solver's stream.
    ///
    /// # Safety
    ///
    /// The operands must be as [`Routine::fits`] asks, and no matrix that is factored or solved be empty.
    unsafe fn run(
        &self,
        solver: &HipSolver,
        routine: Routine,
        operands: &[Matrices<'_>],
    ) -> Result<()>;
}

/// How a platform's library must be called.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) is_cpu: bool,
    /// Whether a Householder reflection is made from unscaled squares. Where those are subnormal it is not
    /// orthogonal, and the factors or values are wrong.
    pub(crate) has_unscaled_reflections: bool,
    /// The rows of `tau`, for a matrix of these rows and columns.
    pub(crate) tau_rows: fn(usize, usize) -> usize,
}

impl Rules {
    const GPU: Self = Self { is_cpu: false, has_unscaled_reflections: true, tau_rows: |_, _| 1 };
}

type Open = Box<dyn FnOnce(&Arc<HipStream>) -> Result<Box<dyn Backend>>>;

/// The library that serves a device.
pub(crate) struct Library {
    pub(crate) name: &'static str,
    pub(crate) description: String,
    pub(crate) rules: Rules,
    pub(crate) open: Open,
}

impl Library {
    pub(crate) fn of(context: &HipContext) -> Result<Self> {
        match Provider::of(context.runtime(), "hip-solver")? {
            Provider::Rocm(runtime) => amd::load(runtime),
            #[cfg(feature = "nvidia")]
            Provider::Cuda => nvidia::load(),
            #[cfg(feature = "host")]
            Provider::Host => Ok(host::load()),
            other => Err(other.not_built("hip-solver")),
        }
    }
}

impl Routine {
    /// Whether the operands have the shapes that the routine takes, and are declared as it uses them.
    fn fits(self, operands: &[Matrices<'_>], rules: Rules) -> bool {
        let (a, last) = (operands[0], operands[operands.len() - 1]);
        let (m, n, k) = (a.rows, a.cols, a.rows.min(a.cols));
        let (square, info, sides) = ([n, n], [1, 1], [m, last.cols]);
        let tau = [(rules.tau_rows)(m, n), k];
        let (shapes, first_written): (&[_], _) = match self {
            Self::Cholesky => (&[square, info], 0),
            Self::CholeskySolve | Self::SolveR { .. } => (&[square, sides], 1),
            Self::Lu | Self::Eigen { .. } => (&[square, [n, 1], info], 0),
            Self::LuSolve => (&[square, [n, 1], sides], 2),
            Self::Qr => (&[[m, n], tau], 0),
            Self::FormQ => (&[[m, k], [last.rows, last.cols.min(k)]], 0),
            Self::ApplyQ { .. } => (&[[m, k], [operands[1].rows, k], sides], 0),
            Self::Svd { has_vectors: true } => (&[[m, k], [n, 1], info, [m, n], square], 0),
            Self::Svd { has_vectors: false } => (&[[m, k], [n, 1], info, [0, n], [0, n]], 0),
        };
        operands.iter().map(Matrices::shape).eq(shapes.iter().map(|&[m, n]| [m, n, a.batch]))
            && operands.iter().all(|it| it.suits_libraries())
            && operands[first_written..].iter().all(|it| it.access().is_write())
    }

    /// Whether the library waits for the device as it iterates.
    fn waits(self) -> bool {
        matches!(self, Self::Eigen { .. } | Self::Svd { .. })
    }
}

/// Whether a batch is done faster with a block of threads for each matrix, than one matrix after another.
fn is_many_small(a: Matrices<'_>) -> bool {
    a.batch > 1 && a.rows * a.cols <= 512 * 512 && a.rows <= 16 * a.batch
}

impl HipSolver {
    pub(crate) fn run(&self, routine: Routine, operands: &[Matrices<'_>]) -> Result<()> {
        /// Libraries put the batch on a side of the grid, and its offsets in 32 bits.
        const MAX_BATCH: usize = 1 << 15;
        const MAX_SPAN: usize = 1 << 27;

        let (a, last, inner) = (operands[0], operands[operands.len() - 1], &self.inner);
        assert!(routine.fits(operands, inner.rules), "{routine:?} of {operands:?}");
        if a.is_empty() || last.cols == 0 {
            return Ok(());
        }
        if routine.waits() && !inner.rules.is_cpu {
            // The library then waits only for its own work while it holds the submission lock.
            self.stream().synchronize()?;
        }
        let stride = operands.iter().map(|it| it.batch_stride).fold(1, usize::max);
        let step = (MAX_SPAN / stride).clamp(1, MAX_BATCH);
        (0..a.batch).step_by(step).try_for_each(|first| {
            let members = first..a.batch.min(first + step);
            let piece: Vec<_> = operands.iter().map(|it| it.members(members.clone())).collect();
            // SAFETY: the operands were checked above.
            unsafe { inner.backend.run(self, routine, &piece) }
        })
    }

    /// Whether our kernels do better with these matrices than a library that takes one at a time.
    pub(crate) fn prefers_own_kernel(&self, a: Matrices<'_>) -> bool {
        !self.inner.rules.is_cpu && is_many_small(a)
    }
}

/// The operands without their borrows.
fn raw(operands: &[Matrices<'_>]) -> Vec<Raw> {
    operands.iter().map(|it| **it).collect()
}

/// A real number as a scalar argument of BLAS, for any of the four types.
#[repr(C, align(16))]
struct Number([u8; 16]);

impl Number {
    fn new(kind: Kind, value: f32) -> Self {
        let mut bytes = [0; 16];
        match kind.real() {
            Kind::F32 => bytes[..4].copy_from_slice(&value.to_ne_bytes()),
            _ => bytes[..8].copy_from_slice(&f64::from(value).to_ne_bytes()),
        }
        Self(bytes)
    }

    fn ptr<T>(&self) -> *const T {
        self.0.as_ptr().cast()
    }
}

/// Calls the one of a routine's four functions that is for `kind`.
macro_rules! typed {
    ($library:ident, $kind:expr, [$s:ident $d:ident $c:ident $z:ident] $arguments:tt) => {
        match $kind {
            Kind::F32 => call!($library.$s $arguments),
            Kind::F64 => call!($library.$d $arguments),
            Kind::C32 => call!($library.$c $arguments),
            _ => call!($library.$z $arguments),
        }
    };
}
use typed;
