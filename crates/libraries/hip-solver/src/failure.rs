//! What is wrong with a matrix, and the word in which a kernel says so.

use std::error::Error;
use std::fmt;

use hip_core::{ErrorKind, HipError};

/// Why a matrix could not be factored or solved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// A pivot of Cholesky's is negative or NaN, or the matrix is singular to working precision.
    NotPositiveDefinite = 1,
    /// A square matrix is singular to working precision.
    Singular,
    /// A column is a combination of others, to within rounding.
    DependentColumn,
    /// A row of a wide matrix is a combination of others, to within rounding.
    DependentRow,
    /// The matrix holds a NaN or an infinity, or its factors overflow.
    NotFinite,
    /// The iteration for eigenvalues or singular values reached its limit.
    NoConvergence,
}

/// The particulars of an error of the kind [`Numerical`](ErrorKind::Numerical). Where several matrices
/// of a batch fail, it is of the first that is found.
///
/// ```
/// use hip_solver::{Cause, Failure, prelude::*};
///
/// # let stream = hip_core::HipContext::new(0)?.default_stream();
/// # let solver = HipSolver::new(stream.clone())?;
/// let a = stream.clone_htod(&[1.0f32, 2.0, 2.0, 4.0])?;
/// let error = solver.lu(Matrix::new(&a, 2, 2)).unwrap_err();
/// let failure = Failure::of(&error).unwrap();
/// assert_eq!((failure.cause(), failure.pivot()), (Cause::Singular, Some(1)));
/// # Ok::<(), hip_core::HipError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Failure {
    cause: Cause,
    pivot: usize,
    batch_member: Option<usize>,
}

/// A word is, from its top: 30 bits of batch member, 30 of pivot, this bit, and 3 of cause.
pub(crate) const IN_BATCH: u64 = 8;

impl Failure {
    /// The failure behind an error, if it is one of this crate's.
    pub fn of(error: &HipError) -> Option<Self> {
        error.source()?.downcast_ref().copied()
    }

    /// What went wrong.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The pivot, column or row that failed, counted from 0, where the cause has one. It is the first that
    /// is lost in rounding. If none is, and the matrix is ill-conditioned, it is the smallest for its scale.
    pub fn pivot(&self) -> Option<usize> {
        (!matches!(self.cause, Cause::NotFinite | Cause::NoConvergence)).then_some(self.pivot)
    }

    /// The matrix that failed, counted from 0.
    pub fn batch_member(&self) -> usize {
        self.batch_member.unwrap_or(0)
    }
}

/// The error that a kernel's word stands for.
pub(crate) fn error_of(word: u64) -> HipError {
    use Cause::*;
    let causes = [NotPositiveDefinite, Singular, DependentColumn, DependentRow, NotFinite];
    let cause =
        causes.into_iter().find(|&it| it as u64 == word % IN_BATCH).unwrap_or(NoConvergence);
    let batch_member = (word & IN_BATCH != 0).then_some((word >> 34) as usize);
    let failure = Failure { cause, pivot: (word >> 4) as usize % (1 << 30), batch_member };
    HipError::new(ErrorKind::Numerical, failure.to_string()).caused_by(failure)
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.batch_member {
            Some(index) => write!(f, "matrix {index} of the batch ")?,
            None => f.write_str("the matrix ")?,
        }
        let pivot = self.pivot;
        match self.cause {
            Cause::NotPositiveDefinite => write!(
                f,
                "is not positive definite: pivot {pivot} is negative, NaN, or too small for the \
                 precision; add to its diagonal, or use `lu` or a wider type"
            ),
            Cause::Singular => write!(
                f,
                "is singular: pivot {pivot} is zero, or too small for the precision; `svd` gives its \
                 rank, and a wider type or `allow_ill_conditioned` may solve it"
            ),
            Cause::DependentColumn | Cause::DependentRow => write!(
                f,
                "is rank-deficient: {} {pivot} is a combination of others, to within rounding; \
                 leave it out, or use `svd`",
                if self.cause == Cause::DependentRow { "row" } else { "column" }
            ),
            Cause::NotFinite => f.write_str("holds a NaN or an infinity, or its factors overflow"),
            Cause::NoConvergence => f.write_str("did not converge within the limit of iterations"),
        }
    }
}

impl Error for Failure {}
