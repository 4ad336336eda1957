//! Cholesky's factorisation, and its solve.

use std::marker::PhantomData;
use std::sync::Arc;

use hip_blas::{ClassicFloat, Matrix};
use hip_core::{DevicePtr, DevicePtrMut, HipStream, Result};

use crate::backend::Routine;
use crate::condition::{Condition, Triangles};
use crate::handle::HipSolver;
use crate::kernels::{Part, Test, Verdict};
use crate::matrices::{Kind, Matrices, Packed};

/// The factor `L` of `A = L · Lᴴ`, for each matrix of a batch. It comes from [`HipSolver::cholesky`].
#[derive(Debug)]
pub struct Cholesky<T> {
    solver: HipSolver,
    /// Only its lower triangle is written.
    factor: Packed,
    condition: Condition,
    element: PhantomData<T>,
}

impl HipSolver {
    /// Factors a symmetric or Hermitian matrix that is positive definite. Only the lower triangle of `a`
    /// is read.
    ///
    /// # Errors
    ///
    /// [`NotPositiveDefinite`](crate::Cause::NotPositiveDefinite), and [those of every call](crate#errors).
    #[doc(alias = "potrf", alias = "llt")]
    pub fn cholesky<T: ClassicFloat>(&self, a: Matrix<&impl DevicePtr<T>>) -> Result<Cholesky<T>> {
        let a = self.input("a", a)?.square()?;
        let mut factor = self.pack(*a, Part::Lower)?;
        let (l, condition) = (factor.write(), Condition::default());
        if self.factor_cholesky(l)? != Verdict::Good {
            condition.estimate(self, Triangles::Cholesky { l })?;
        }
        Ok(Cholesky { solver: self.clone(), factor, condition, element: PhantomData })
    }

    /// Replaces the lower triangle of `a` with `L`, and leaves the upper one alone. A column-major `a`
    /// is not copied.
    ///
    /// # Errors
    ///
    /// As for [`cholesky`](Self::cholesky). The lower triangle of a matrix that fails is lost.
    #[doc(alias = "potrf")]
    pub fn cholesky_in_place<T: ClassicFloat>(
        &self,
        a: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.output("a", a)?.square()?;
        self.as_column_major(*a, Part::Lower, &|l| match self.factor_cholesky(l)? {
            Verdict::Doubtful => Condition::default().estimate(self, Triangles::Cholesky { l }),
            Verdict::Good | Verdict::Deferred => Ok(()),
        })
    }

    fn factor_cholesky(&self, a: Matrices<'_>) -> Result<Verdict> {
        let mut info = Packed::new(self.stream(), Kind::I32, [1, 1, a.batch])?;
        self.run(Routine::Cholesky, &[a, info.write()])?;
        self.check(a, Test::Cholesky { info: info.read() }, a.diagonal())
    }
}

impl<T: ClassicFloat> Cholesky<T> {
    /// Replaces `b` with the `x` of `A · x = b`. Only the first call can wait for the device.
    ///
    /// # Errors
    ///
    /// [`NotPositiveDefinite`](crate::Cause::NotPositiveDefinite) if `A` is too ill-conditioned for its
    /// precision, though no pivot showed that. `b` is then kept.
    #[doc(alias = "potrs")]
    pub fn solve(&self, b: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        let Self { solver, factor, condition, .. } = self;
        let b = solver.output("b", b)?.right_of(factor.read())?;
        condition.solve(solver, Triangles::Cholesky { l: factor.read().repeated(b.batch) }, *b)
    }

    /// Writes `L`, with zeros above its diagonal.
    pub fn l(&self, l: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        let factor = self.factor.read();
        let l = self.solver.output("l", l)?.shaped(factor.shape())?;
        self.solver.copy(factor, *l, Part::LowerAndZeros)
    }

    /// Sends later calls to another stream of the same device.
    pub fn set_stream(&mut self, stream: Arc<HipStream>) -> Result<()> {
        self.solver.set_stream(stream)
    }
}
