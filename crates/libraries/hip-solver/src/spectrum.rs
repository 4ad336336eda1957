//! Eigenvalues of symmetric matrices, and the singular value decomposition.
//!
//! The libraries iterate, and some hang or fault on a NaN or after an overflow. So a matrix is first
//! scaled by a power of two to about 1, and what is not finite is replaced with 0 and reported afterwards.

use hip_blas::{ClassicFloat, Matrix};
use hip_core::{DevicePtr, DevicePtrMut, Result};

use crate::backend::Routine;
use crate::handle::HipSolver;
use crate::kernels::{Part, Scaling, Source, Test};
use crate::matrices::{Kind, Matrices, Packed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Problem {
    Eigenvalues,
    SingularValues,
}

/// The decomposition of matrices that are not wide. Vectors that were not asked for are empty.
pub(crate) struct Spectrum {
    pub(crate) values: Packed,
    /// The eigenvectors, or `U`.
    pub(crate) left: Packed,
    /// `Vᴴ`.
    pub(crate) right: Packed,
    /// For each matrix, 0 if it converged.
    pub(crate) info: Packed,
}

impl HipSolver {
    /// Writes the eigenvalues of a symmetric or Hermitian matrix in ascending order. Only the lower
    /// triangle of `a` is read. The values of a batch follow one another.
    ///
    /// # Errors
    ///
    /// [`NotFinite`](crate::Cause::NotFinite), [`NoConvergence`](crate::Cause::NoConvergence), and
    /// [those of every call](crate#errors). The outputs are then kept.
    #[doc(alias = "eigvalsh")]
    pub fn symmetric_eigenvalues<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        values: &mut impl DevicePtrMut<T::Real>,
    ) -> Result<()> {
        let a = self.input("a", a)?.square()?;
        let values = self.values(values.write_access(), a)?.apart_from(&[a])?;
        self.decompose(Problem::Eigenvalues, Source::new(*a), *values, false).map(drop)
    }

    /// [`symmetric_eigenvalues`](Self::symmetric_eigenvalues), and for each one a column of `vectors`.
    /// Those are orthonormal, and their signs differ between platforms.
    #[doc(alias = "eigh", alias = "syevd", alias = "heevd")]
    pub fn symmetric_eigen<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        values: &mut impl DevicePtrMut<T::Real>,
        vectors: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.input("a", a)?.square()?;
        let values = self.values(values.write_access(), a)?.apart_from(&[a])?;
        let vectors =
            self.output("vectors", vectors)?.shaped(a.shape())?.apart_from(&[a, values])?;
        let found = self.decompose(Problem::Eigenvalues, Source::new(*a), *values, true)?;
        self.copy(found.left.read(), *vectors, Part::All)
    }

    /// Writes the min(m, n) singular values of an m×n matrix in descending order. The values of a batch
    /// follow one another.
    ///
    /// # Errors
    ///
    /// As for [`symmetric_eigenvalues`](Self::symmetric_eigenvalues).
    #[doc(alias = "svdvals")]
    pub fn singular_values<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        values: &mut impl DevicePtrMut<T::Real>,
    ) -> Result<()> {
        let a = self.input("a", a)?;
        let values = self.values(values.write_access(), a)?.apart_from(&[a])?;
        self.decompose(Problem::SingularValues, upright(*a), *values, false).map(drop)
    }

    /// Writes the thin decomposition `a = u · diag(values) · vh`. With k = min(m, n), `u` is m×k and has
    /// orthonormal columns, and `vh` is k×n and has orthonormal rows, whatever the rank.
    ///
    /// # Errors
    ///
    /// As for [`symmetric_eigenvalues`](Self::symmetric_eigenvalues).
    #[doc(alias = "gesvd")]
    pub fn svd<T: ClassicFloat>(
        &self,
        a: Matrix<&impl DevicePtr<T>>,
        u: Matrix<&mut impl DevicePtrMut<T>>,
        values: &mut impl DevicePtrMut<T::Real>,
        vh: Matrix<&mut impl DevicePtrMut<T>>,
    ) -> Result<()> {
        let a = self.input("a", a)?;
        let ([rows, cols, batch], count) = (a.shape(), a.rows.min(a.cols));
        let values = self.values(values.write_access(), a)?.apart_from(&[a])?;
        let u = self.output("u", u)?.shaped([rows, count, batch])?.apart_from(&[a, values])?;
        let vh =
            self.output("vh", vh)?.shaped([count, cols, batch])?.apart_from(&[a, values, u])?;

        let found = self.decompose(Problem::SingularValues, upright(*a), *values, true)?;
        let (left, right) = (found.left.read(), found.right.read());
        let [own_u, own_vh] = if rows >= cols {
            [left, right].map(Source::new)
        } else {
            [right, left].map(Source::adjoint)
        };
        self.copy(own_u, *u, Part::All)?;
        self.copy(own_vh, *vh, Part::All)
    }

    /// Writes `values`, and gives the vectors.
    fn decompose(
        &self,
        problem: Problem,
        a: Source<'_>,
        values: Matrices<'_>,
        has_vectors: bool,
    ) -> Result<Spectrum> {
        let part = if problem == Problem::Eigenvalues { Part::Hermitian } else { Part::All };
        let exponents = self.exponents(a.matrices, part, 1)?;
        let dithers = self.inner.rules.has_unscaled_reflections && !self.uses_jacobi(a.matrices);
        let a = a.finite().scaled(Scaling::Divide, exponents.read()).dithered_if(dithers);
        let mut found = self.iterate(problem, self.pack(a, part)?, has_vectors)?;

        let (own, info, exponents) = (found.values.write(), found.info.read(), exponents.read());
        self.check(found.left.read(), Test::Spectrum { exponents, info }, own)?;
        self.copy(Source::new(own).scaled(Scaling::Multiply, exponents), values, Part::All)?;
        Ok(found)
    }

    fn uses_jacobi(&self, a: Matrices<'_>) -> bool {
        // The GPUs' libraries wait for the device as they iterate, so they cannot be captured.
        self.forces_jacobi
            || self.prefers_own_kernel(a)
            || !self.inner.rules.is_cpu && self.stream().is_capturing()
    }

    fn iterate(&self, problem: Problem, mut a: Packed, has_vectors: bool) -> Result<Spectrum> {
        let (stream, kind, [rows, cols, batch]) = (self.stream(), a.read().kind, a.read().shape());
        let uses_jacobi = self.uses_jacobi(a.read());
        let is_svd = problem == Problem::SingularValues;
        let vectors = |rows, is_needed| {
            Packed::new(stream, kind, [if is_needed { rows } else { 0 }, cols, batch])
        };
        let mut found = Spectrum {
            values: Packed::new(stream, kind.real(), [cols, 1, batch])?,
            left: vectors(rows, has_vectors && (is_svd || uses_jacobi))?,
            right: vectors(cols, has_vectors && is_svd)?,
            info: Packed::new(stream, Kind::I32, [1, 1, batch])?,
        };
        if uses_jacobi {
            return self.jacobi(problem, a.write(), &mut found).map(|()| found);
        }
        let Spectrum { values, left, right, info } = &mut found;
        let operands = [a.write(), values.write(), info.write(), left.write(), right.write()];
        match problem {
            Problem::Eigenvalues => self.run(Routine::Eigen { has_vectors }, &operands[..3])?,
            Problem::SingularValues => self.run(Routine::Svd { has_vectors }, &operands)?,
        }
        if has_vectors && !is_svd {
            found.left = a;
        }
        Ok(found)
    }
}

/// `a`, or its adjoint if it is wide. cuSOLVER takes no wide matrix, and rocSOLVER reads past the end of
/// one's bidiagonal form before ROCm 7.14.
fn upright(a: Matrices<'_>) -> Source<'_> {
    if a.rows >= a.cols { Source::new(a) } else { Source::adjoint(a) }
}
