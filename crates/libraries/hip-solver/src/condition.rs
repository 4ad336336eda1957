//! Solving with triangular factors, unless rounding would make nonsense of the solution.
//!
//! Small pivots do not show every such matrix, so its condition is estimated. The factors are those of
//! `A + E`, where an element of `E` is about ε times a scale of its row and one of its column. Those
//! scales are norms of the factors. A solution is then wrong by about `ε · ‖C · A⁻¹ · R‖` of its size, with
//! the columns' scales in `C` and the rows' in `R`. So bad scaling alone does not count against a matrix.
//!
//! That Frobenius norm is estimated by solving for a few random right-hand sides, the *probes*. They go
//! beside the user's where they can, since one solve for all costs less than two.
//!
//! For a large LU that bound is ten times too high or more. So where it fails, and the matrix is at hand,
//! the error is measured on right-hand sides whose solutions are known.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hip_core::{ErrorKind, Result};

use crate::backend::Routine;
use crate::failure::Cause;
use crate::handle::HipSolver;
use crate::kernels::{Estimate, Input, Norm, PROBES, Part, Probes, Verdict};
use crate::matrices::{Matrices, Packed};

/// More right-hand sides than this are not copied to the probes' side.
const MAX_SIDES_WITH_PROBES: usize = 64;

/// From this side up, LU's error is measured. Below it the bound is close enough, and is the more reliable.
const MIN_MEASURED_SIDE: usize = 1024;

/// Square factors that have passed the test of their pivots.
#[derive(Clone, Copy)]
pub(crate) enum Triangles<'a> {
    Cholesky { l: Matrices<'a> },
    Lu { lu: Matrices<'a>, pivots: Matrices<'a>, input: Option<&'a Input<'a>> },
    Qr { r: Matrices<'a>, is_adjoint: bool },
}

impl<'a> Triangles<'a> {
    fn matrix(self) -> Matrices<'a> {
        match self {
            Self::Cholesky { l: it } | Self::Lu { lu: it, .. } | Self::Qr { r: it, .. } => it,
        }
    }

    pub(crate) fn cause(self) -> Cause {
        match self {
            Self::Cholesky { .. } => Cause::NotPositiveDefinite,
            Self::Lu { .. } => Cause::Singular,
            Self::Qr { is_adjoint: false, .. } => Cause::DependentColumn,
            Self::Qr { is_adjoint: true, .. } => Cause::DependentRow,
        }
    }
}

/// Whether the condition of some factors has been estimated, so that a solve need not.
#[derive(Debug, Default)]
pub(crate) struct Condition {
    is_estimated: AtomicBool,
}

impl Condition {
    /// Estimates it now. The triangles must be writes, as a deferred failure puts NaN on the diagonal.
    pub(crate) fn estimate(&self, solver: &HipSolver, triangles: Triangles<'_>) -> Result<()> {
        if self.needs_estimate(solver, triangles) {
            solver.judge_condition(triangles, None, triangles.matrix().diagonal())?;
            self.is_estimated.store(true, Relaxed);
        }
        Ok(())
    }

    /// Replaces `b` with its solution. If the estimate fails at once, `b` is kept.
    pub(crate) fn solve(
        &self,
        solver: &HipSolver,
        triangles: Triangles<'_>,
        b: Matrices<'_>,
    ) -> Result<()> {
        let substitute =
            || solver.as_column_major(b, Part::All, &|b| solver.substitute(triangles, b));
        if b.is_empty() || !self.needs_estimate(solver, triangles) {
            return substitute();
        }
        let is_beside = b.cols <= MAX_SIDES_WITH_PROBES;
        if solver.judge_condition(triangles, is_beside.then_some(b), b)? != Verdict::Deferred {
            self.is_estimated.store(true, Relaxed);
        }
        if is_beside { Ok(()) } else { substitute() }
    }

    fn needs_estimate(&self, solver: &HipSolver, triangles: Triangles<'_>) -> bool {
        !(solver.allows_ill_conditioned
            || self.is_estimated.load(Relaxed)
            || triangles.matrix().is_empty())
    }
}

impl HipSolver {
    fn substitute(&self, triangles: Triangles<'_>, b: Matrices<'_>) -> Result<()> {
        match triangles {
            Triangles::Cholesky { l } => self.run(Routine::CholeskySolve, &[l, b]),
            Triangles::Lu { lu, pivots, .. } => self.run(Routine::LuSolve, &[lu, pivots, b]),
            Triangles::Qr { r, is_adjoint } => self.run(Routine::SolveR { is_adjoint }, &[r, b]),
        }
    }

    /// Probes for the bound, for the measured error, or for one and then the other.
    fn judge_condition(
        &self,
        triangles: Triangles<'_>,
        b: Option<Matrices<'_>>,
        results: Matrices<'_>,
    ) -> Result<Verdict> {
        let probe = |input| self.probe(triangles, input, b, results);
        let input = match triangles {
            Triangles::Lu { lu, input, .. } if lu.rows >= MIN_MEASURED_SIDE => input.copied(),
            _ => None,
        };
        if !self.can_wait() {
            return probe(input);
        }
        match probe(None) {
            Err(error) if input.is_some() && error.kind() == ErrorKind::Numerical => probe(input),
            outcome => outcome,
        }
    }

    /// Solves for the probes, and judges them. Any `b` is solved for with them, and replaced if they pass.
    /// A deferred failure puts NaN in its `b`, or else in its `results`. With an `input`, the error is measured.
    fn probe(
        &self,
        triangles: Triangles<'_>,
        input: Option<Input<'_>>,
        b: Option<Matrices<'_>>,
        results: Matrices<'_>,
    ) -> Result<Verdict> {
        let factors = triangles.matrix();
        let ([n, _, batch], count) = (factors.shape(), b.map_or(0, |b| b.cols));
        let mut work = Packed::new(self.stream(), factors.kind, [n, count + n.min(PROBES), batch])?;
        let work = work.write();
        let (sides, solutions) = (work.block(0..n, 0..count), work.block(0..n, count..work.cols));
        b.map_or(Ok(()), |b| self.copy(b, sides, Part::All))?;

        let probes = |are_scaled, swaps| Some(Probes { sides: solutions, are_scaled, swaps });
        let (norms, of_rows) = match (triangles, input) {
            (_, Some(input)) => (self.products(input, factors, solutions)?, None),
            (Triangles::Cholesky { l }, _) => {
                (self.norms(l.t(), Norm::Length, probes(true, None))?, None)
            }
            (Triangles::Qr { r, is_adjoint }, _) => {
                (self.norms(r, Norm::Length, probes(is_adjoint, None))?, None)
            }
            (Triangles::Lu { lu, pivots, .. }, _) => {
                let of_cols = self.norms(lu, Norm::Largest, None)?;
                let of_u = self.norms(lu.t(), Norm::LargestRatio(of_cols.read()), None)?;
                let length = Norm::WeightedLength(of_u.read());
                (of_cols, Some(self.norms(lu.t(), length, probes(true, Some(pivots)))?))
            }
        };
        self.substitute(triangles, work)?;

        let is_adjoint = matches!(triangles, Triangles::Qr { is_adjoint: true, .. });
        let verdict = self.check_estimate(Estimate {
            solutions,
            weights: (!is_adjoint).then(|| norms.read()),
            are_known: input.is_some(),
            diagonal: factors.diagonal(),
            scales: [Some(norms.read()), of_rows.as_ref().map(Packed::read)],
            results: b.map_or(results, |_| sides),
            cause: triangles.cause(),
        })?;
        b.map_or(Ok(()), |b| self.copy(sides, b, Part::All)).map(|()| verdict)
    }
}
