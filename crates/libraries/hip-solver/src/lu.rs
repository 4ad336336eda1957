//! The LU factorisation with row pivoting, its solve, and the inverse.

use std::marker::PhantomData;
use std::sync::Arc;

use hip_blas::{ClassicFloat, Matrix};
use hip_core::{DevicePtr, DevicePtrMut, HipSlice, HipStream, Result};

use crate::backend::Routine;
use crate::condition::{Condition, Triangles};
use crate::handle::HipSolver;
use crate::kernels::{Input, Part, Scaling, Source, Test, Verdict};
use crate::matrices::{Kind, Matrices, Packed};

/// The factors of `P · A = L · U`, for each matrix of a batch. It comes from [`HipSolver::lu`].
#[derive(Debug)]
pub struct Lu<T> {
    solver: HipSolver,
    factors: Packed,
    /// A library trusts these as indices, so nothing else may write them.
    pivots: Packed,
    /// The powers of two that the columns were divided by, if they are complex. cuBLAS divides by a
    /// complex pivot by way of its square, so a very large one would give wrong factors and no error.
    exponents: Option<Packed>,
    condition: Condition,
    element: PhantomData<T>,
}

impl HipSolver {
    /// Factors a square matrix, for any number of solves.
    ///
    /// # Errors
    ///
    /// [`Singular`](crate::Cause::Singular), and [those of every call](crate#errors).
    #[doc(alias = "getrf")]
    pub fn lu<T: ClassicFloat>(&self, a: Matrix<&impl DevicePtr<T>>) -> Result<Lu<T>> {
        self.factor_lu(*self.input("a", a)?.square()?, |verdict| verdict != Verdict::Good)
    }

    /// Replaces `b` with the `x` of `a · x = b`, for a square `a`.
    ///
    /// # Errors
    ///
    /// As for [`lu`](Self::lu). `b` is then kept.
    #[doc(alias = "gesv")]
    pub fn solve<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        b: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.input("a", a)?.square()?;
        let b = self.output("b", b)?.right_of(*a)?.apart_from(&[a])?;
        self.factor_lu::<T>(*a, |_| false)?.substitute(*b, Some(*a))
    }

    /// Writes the inverse of `a`. To multiply by it, [`solve`](Self::solve) is faster and more accurate.
    ///
    /// # Errors
    ///
    /// As for [`lu`](Self::lu). `inverse` is then kept.
    #[doc(alias = "getri", alias = "inv")]
    pub fn inverse<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        inverse: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.input("a", a)?.square()?;
        let inverse = self.output("inverse", inverse)?.shaped(a.shape())?.apart_from(&[a])?;
        // cuSOLVER has no `getri`, and rocSOLVER's has a race on waves of 32 before ROCm 7.14.
        let lu = self.factor_lu::<T>(*a, |_| true)?;
        self.set_identity(*inverse)?;
        lu.substitute(*inverse, None)
    }

    /// `estimates_now` says, from the pivots' verdict, whether to estimate the condition before the first solve.
    fn factor_lu<T>(&self, a: Matrices<'_>, estimates_now: fn(Verdict) -> bool) -> Result<Lu<T>> {
        let exponents =
            a.kind.is_complex().then(|| self.exponents(a, Part::All, a.cols)).transpose()?;
        // NVIDIA's search for a pivot can lose a NaN, so the check looks for those in `a` itself.
        let source = exponents
            .iter()
            .fold(Source::new(a).finite(), |a, it| a.scaled(Scaling::Divide, it.read()));
        let mut factors = self.pack(source, Part::All)?;
        let mut pivots = Packed::new(self.stream(), Kind::I32, [a.rows, 1, a.batch])?;
        let mut info = Packed::new(self.stream(), Kind::I32, [1, 1, a.batch])?;
        let lu = factors.write();
        self.run(Routine::Lu, &[lu, pivots.write(), info.write()])?;
        let (swaps, condition) = (pivots.write(), Condition::default());
        if estimates_now(self.check(lu, Test::Lu { input: a, pivots: swaps }, lu.diagonal())?) {
            let input = input(a, &exponents);
            condition.estimate(self, Triangles::Lu { lu, pivots: swaps, input: Some(&input) })?;
        }
        Ok(Lu { solver: self.clone(), factors, pivots, exponents, condition, element: PhantomData })
    }
}

fn input<'a>(matrix: Matrices<'a>, exponents: &'a Option<Packed>) -> Input<'a> {
    Input { matrix, exponents: exponents.as_ref().map(Packed::read) }
}

impl<T: ClassicFloat> Lu<T> {
    /// Replaces `b` with the `x` of `A · x = b`. Only the first call can wait for the device.
    ///
    /// # Errors
    ///
    /// [`Singular`](crate::Cause::Singular) if `A` is too ill-conditioned for its precision, though no pivot
    /// showed that. `b` is then kept.
    #[doc(alias = "getrs")]
    pub fn solve(&self, b: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        self.substitute(*self.solver.output("b", b)?.right_of(self.factors.read())?, None)
    }

    /// Writes `U` on and above the diagonal, and below it `L`, whose own diagonal is of ones.
    pub fn factors(&self, lu: Matrix<&mut impl DevicePtrMut<T>>) -> Result<()> {
        let factors = self.factors.read();
        let lu = self.solver.output("lu", lu)?.shaped(factors.shape())?;
        self.solver.copy(factors, *lu, Part::All)?;
        self.exponents.as_ref().map_or(Ok(()), |exponents| {
            let upper = Source::new(factors.t()).scaled(Scaling::Multiply, exponents.read().t());
            self.solver.copy(upper, lu.t(), Part::Lower)
        })
    }

    /// A copy of `P` as LAPACK has it: for each row in turn, the one that it was swapped with, counted
    /// from 1. Those of a batch follow one another.
    pub fn pivots(&self) -> Result<HipSlice<i32>> {
        self.solver.stream().clone_dtod(&self.pivots.bytes.transmute()?)
    }

    /// Sends later calls to another stream of the same device.
    pub fn set_stream(&mut self, stream: Arc<HipStream>) -> Result<()> {
        self.solver.set_stream(stream)
    }

    /// `a` is the matrix that was factored, if it is still at hand.
    fn substitute(&self, b: Matrices<'_>, a: Option<Matrices<'_>>) -> Result<()> {
        let input = a.map(|a| input(a, &self.exponents));
        let [lu, pivots] = [&self.factors, &self.pivots].map(|it| it.read().repeated(b.batch));
        self.condition.solve(
            &self.solver,
            Triangles::Lu { lu, pivots, input: input.as_ref() },
            b,
        )?;
        self.exponents.as_ref().map_or(Ok(()), |exponents| {
            self.solver.copy(
                Source::new(b).scaled(Scaling::Divide, exponents.read().t()),
                b,
                Part::All,
            )
        })
    }
}
