//! Launches the kernels of `condition.hip`.

use bytemuck::{Pod, Zeroable};
use hip_core::Result;

use super::report::{PIVOTS, Report, Verdict};
use super::{Kernel, View};
use crate::failure::Cause;
use crate::handle::HipSolver;
use crate::matrices::{Matrices, Packed};

/// How many random right-hand sides an estimate solves for. With so many, about one estimate in ten
/// thousand is under a quarter of the true value.
pub(crate) const PROBES: usize = 8;

/// The estimate at which a matrix fails. Solutions are then wrong by a few percent, and singular matrices
/// give 0.1 to 100.
const LIMIT: f64 = 1.0 / 16.0;

/// What is taken of each column of a square matrix. The weights are a column.
#[derive(Clone, Copy)]
pub(crate) enum Norm<'a> {
    /// The length, down to the diagonal.
    Length,
    /// The largest size, down to the diagonal.
    Largest,
    /// The largest size over its row's weight, from the diagonal down.
    LargestRatio(Matrices<'a>),
    /// The length with each element times its row's weight, down to a diagonal of ones.
    WeightedLength(Matrices<'a>),
}

/// Right-hand sides to fill with random numbers of the size ε.
#[derive(Clone, Copy)]
pub(crate) struct Probes<'a> {
    pub(crate) sides: Matrices<'a>,
    /// Whether each row is multiplied by its norm.
    pub(crate) are_scaled: bool,
    /// LU's pivots, if the norms are in the order that they give the rows.
    pub(crate) swaps: Option<Matrices<'a>>,
}

/// The matrix that was factored.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) matrix: Matrices<'a>,
    /// The powers of two that its columns were divided by first.
    pub(crate) exponents: Option<Matrices<'a>>,
}

/// The probes' solutions, and what a failure needs.
#[derive(Clone, Copy)]
pub(crate) struct Estimate<'a> {
    pub(crate) solutions: Matrices<'a>,
    /// What each row of the solutions is multiplied by.
    pub(crate) weights: Option<Matrices<'a>>,
    /// Whether the right-hand sides came from [`HipSolver::products`].
    pub(crate) are_known: bool,
    /// A failure names the pivot that is least, once it is divided by the `scales`.
    pub(crate) diagonal: Matrices<'a>,
    pub(crate) scales: [Option<Matrices<'a>>; 2],
    /// Those of a matrix that fails are set to NaN, if the failure is deferred.
    pub(crate) results: Matrices<'a>,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct NormsJob {
    matrix: View,
    weights: View,
    norms: View,
    probes: View,
    swaps: View,
    norm: u64,
    scales_probes: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ProductsJob {
    matrix: View,
    exponents: View,
    norms: View,
    probes: View,
    products: View,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct EstimateJob {
    solutions: View,
    weights: View,
    diagonal: View,
    scales: [View; 2],
    results: View,
    report: Report,
    cause: u64,
    are_known: u64,
    limit: f64,
}

impl HipSolver {
    /// Gives a column with the norm of each of the matrix's columns, and fills any `probes`.
    pub(crate) fn norms(
        &self,
        matrix: Matrices<'_>,
        norm: Norm<'_>,
        probes: Option<Probes<'_>>,
    ) -> Result<Packed> {
        let [n, cols, batch] = matrix.shape();
        let mut packed = Packed::new(self.stream(), matrix.kind.real(), [n, 1, batch])?;
        let (number, weights) = match norm {
            Norm::Length => (0, None),
            Norm::Largest => (1, None),
            Norm::LargestRatio(weights) => (2, Some(weights)),
            Norm::WeightedLength(weights) => (3, Some(weights)),
        };
        let (sides, swaps) = (probes.map(|it| it.sides), probes.and_then(|it| it.swaps));
        let norms = packed.write();
        let all = [Some(matrix), weights, Some(norms), sides, swaps].into_iter().flatten();
        assert!(
            n == cols && all.clone().all(|it| (it.rows, it.batch) == (n, batch) && it.cols > 0)
        );
        assert!(sides.is_none_or(|it| it.kind == matrix.kind && it.access().is_write()));
        let job = NormsJob {
            matrix: matrix.into(),
            weights: weights.into(),
            norms: norms.into(),
            probes: sides.into(),
            swaps: swaps.into(),
            norm: number,
            scales_probes: probes.is_some_and(|it| it.are_scaled).into(),
        };
        let (config, accesses) =
            (self.summing(matrix, n.div_ceil(PIVOTS) * batch, n), all.map(|it| it.access()));
        // SAFETY: the shapes agree, and `check` has forced any swaps into their range.
        unsafe { self.launch((Kernel::Norms, matrix.kind), config, accesses, &job) }?;
        Ok(packed)
    }

    /// Fills `sides` so that their solutions are known, and gives the weights that turn those into the probes.
    pub(crate) fn products(
        &self,
        Input { matrix, exponents }: Input<'_>,
        lu: Matrices<'_>,
        sides: Matrices<'_>,
    ) -> Result<Packed> {
        let [n, _, batch] = lu.shape();
        let matrix = matrix.repeated(batch);
        let exponents = exponents.map(|it| it.broadcast(matrix.shape()));
        assert!(matrix.shape() == lu.shape() && sides.shape() == [n, PROBES, batch]);
        assert!(sides.kind == matrix.kind && sides.access().is_write());
        let mut probes = Packed::new(self.stream(), matrix.kind, sides.shape())?;
        let unscaled = Probes { sides: probes.write(), are_scaled: false, swaps: None };
        let norms = self.norms(lu, Norm::Largest, Some(unscaled))?;
        let job = ProductsJob {
            matrix: matrix.into(),
            exponents: exponents.into(),
            norms: norms.read().into(),
            probes: probes.read().into(),
            products: sides.into(),
        };
        let all = [matrix, norms.read(), probes.read(), sides].into_iter().chain(exponents);
        let config = self.summing(matrix, (n * batch).div_ceil(32), 32);
        // SAFETY: the shapes agree.
        unsafe {
            self.launch((Kernel::Products, matrix.kind), config, all.map(|it| it.access()), &job)
        }?;
        Ok(norms)
    }

    /// Fails, as `check` does, if the weighted solutions of a matrix are too large, or too far from known ones.
    pub(crate) fn check_estimate(&self, estimate: Estimate<'_>) -> Result<Verdict> {
        let Estimate { solutions, weights, are_known, diagonal, scales, results, cause } = estimate;
        let [n, _, batch] = solutions.shape();
        let inputs = [Some(solutions), weights, Some(diagonal)].into_iter().chain(scales).flatten();
        assert!(inputs.clone().all(|it| (it.rows, it.batch) == (n, batch) && it.cols > 0));
        assert!(results.batch == batch && results.access().is_write());
        let job = |report: Report| EstimateJob {
            solutions: solutions.into(),
            weights: weights.into(),
            diagonal: diagonal.into(),
            scales: scales.map(View::from),
            results: report.is_deferred().then(|| results.real_parts()).into(),
            report,
            cause: cause as u64,
            are_known: are_known.into(),
            limit: LIMIT,
        };
        let accesses = inputs.chain([results]).map(|it| it.access());
        // SAFETY: the shapes agree.
        unsafe {
            self.judge(
                (Kernel::Estimate, solutions),
                self.summing(solutions, batch, n),
                accesses,
                job,
            )
        }
    }
}
