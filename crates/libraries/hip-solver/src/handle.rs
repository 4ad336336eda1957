//! The handle and its settings.

use std::fmt;
use std::sync::Arc;

use hip_blas::HipBlas;
use hip_core::{HipContext, HipStream, Result};

use crate::backend::{Backend, Library, Rules};
use crate::kernels::Kernels;

/// A solver library's handle, and the stream that its calls go to.
///
/// Threads can share it, and it can be dropped while its work is pending or a graph holds its calls.
/// Calls of one handle and its clones take turns, also on different streams. For calls that should
/// overlap, make a handle for each stream.
#[derive(Clone)]
#[doc(alias = "DnHandle", alias = "cusolver", alias = "rocsolver", alias = "lapack")]
pub struct HipSolver {
    blas: HipBlas,
    pub(crate) inner: Arc<Inner>,
    pub(crate) defers_errors: bool,
    pub(crate) allows_ill_conditioned: bool,
    pub(crate) forces_jacobi: bool,
    pub(crate) max_sweeps: u32,
}

/// What the clones of a handle share.
pub(crate) struct Inner {
    name: &'static str,
    pub(crate) backend: Box<dyn Backend>,
    pub(crate) rules: Rules,
    pub(crate) kernels: Kernels,
}

/// One line that names the library behind [`HipSolver`] on this device, with its version and file.
///
/// # Errors
///
/// Why that library cannot be loaded, with the remedy.
pub fn describe(context: &HipContext) -> Result<String> {
    Ok(Library::of(context)?.description)
}

impl HipSolver {
    /// Loads the libraries of the stream's platform, and makes a handle whose calls go to `stream`.
    ///
    /// # Errors
    ///
    /// [`Load`](hip_core::ErrorKind::Load) if rocSOLVER or cuSOLVER is missing, and those of
    /// [`HipBlas::new`].
    pub fn new(stream: Arc<HipStream>) -> Result<Self> {
        let Library { name, rules, open, .. } = Library::of(stream.context())?;
        let blas = HipBlas::new(Arc::clone(&stream))?;
        let inner = Inner { name, backend: open(&stream)?, rules, kernels: Kernels::new(&stream)? };
        let inner = Arc::new(inner);
        Ok(Self {
            blas,
            inner,
            defers_errors: false,
            allows_ill_conditioned: false,
            forces_jacobi: false,
            max_sweeps: 60,
        })
    }

    /// The stream that calls go to.
    #[inline]
    pub fn stream(&self) -> &Arc<HipStream> {
        self.blas.stream()
    }

    /// Sends later calls to another stream.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if the stream is of another device.
    pub fn set_stream(&mut self, stream: Arc<HipStream>) -> Result<()> {
        self.blas.set_stream(stream)
    }

    /// A clone whose calls go to another stream, such as that of a capture. It is cheap to make.
    ///
    /// # Errors
    ///
    /// `InvalidInput` if the stream is of another device.
    pub fn on_stream(&self, stream: &Arc<HipStream>) -> Result<Self> {
        Ok(Self { blas: self.blas.on_stream(stream)?, inner: Arc::clone(&self.inner), ..*self })
    }

    /// A BLAS handle on the same stream. On AMD, its `submit` gives the raw handle that the functions
    /// of [`sys`](crate::sys) take.
    pub fn blas(&self) -> &HipBlas {
        &self.blas
    }

    /// Lets a call return before its matrix is known to be good, as it does in a capture. The next wait
    /// for the device then returns any [`Failure`](crate::Failure). It is off at first.
    ///
    /// A failed matrix's solutions or values then hold a NaN, and the rest of its batch is right.
    pub fn defer_errors(&mut self, is_deferred: bool) {
        self.defers_errors = is_deferred;
    }

    /// Leaves out the estimate of the condition, so that a matrix fails only at a pivot that is lost in
    /// rounding. A solution then has a small residual, but may have no right digit. It is off at first.
    ///
    /// This suits inverse iteration, and saves time where the matrices are known to be good.
    pub fn allow_ill_conditioned(&mut self, is_allowed: bool) {
        self.allows_ill_conditioned = is_allowed;
    }

    /// Finds all eigenvalues and singular values by Jacobi's method, which a GPU otherwise uses only in
    /// a capture and for batches of small matrices. A call then gives the same bits inside a graph and
    /// outside it, and need not wait for the device. It is off at first.
    pub fn force_jacobi(&mut self, is_forced: bool) {
        self.forces_jacobi = is_forced;
    }

    /// Sets how many sweeps Jacobi's method may make before it fails with
    /// [`NoConvergence`](crate::Cause::NoConvergence). It is 60 at first, and about 10 are needed.
    pub fn set_max_sweeps(&mut self, sweeps: u32) {
        self.max_sweeps = sweeps;
    }
}

impl fmt::Debug for HipSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HipSolver({} on {:?})", self.inner.name, self.stream())
    }
}
