//! Launches the kernel of `check.hip`, and returns what it finds.

use bytemuck::{Pod, Zeroable};
use hip_core::Result;

use super::report::{PIVOTS, Report, Verdict};
use super::{Kernel, View};
use crate::failure::Cause;
use crate::handle::HipSolver;
use crate::matrices::Matrices;

/// What the factors are, and what else tells of them.
#[derive(Clone, Copy)]
pub(crate) enum Test<'a> {
    Cholesky {
        info: Matrices<'a>,
    },
    /// `input` is what was factored. The pivots are also forced into their range.
    Lu {
        input: Matrices<'a>,
        pivots: Matrices<'a>,
    },
    /// With no `dependence`, any rank is good.
    Qr {
        exponents: Matrices<'a>,
        dependence: Option<Cause>,
    },
    /// The factors are the vectors, which may have no rows.
    Spectrum {
        exponents: Matrices<'a>,
        info: Matrices<'a>,
    },
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CheckJob {
    factors: View,
    others: View,
    results: View,
    exponents: View,
    info: View,
    swaps: View,
    report: Report,
    test: u64,
    small_pivot_cause: u64,
    tolerance: f64,
    margin: f64,
}

impl HipSolver {
    /// Judges each column of `factors`, and sets the same row of `results` to NaN if it fails.
    ///
    /// It waits, and returns the first failure. In a capture, or if errors are deferred, it leaves that to
    /// the next wait.
    pub(crate) fn check(
        &self,
        factors: Matrices<'_>,
        test: Test<'_>,
        results: Matrices<'_>,
    ) -> Result<Verdict> {
        let [rows, cols, batch] = factors.shape();
        if cols == 0 || batch == 0 {
            return Ok(Verdict::Good);
        }
        let (number, cause, exponents, info, swaps) = match test {
            Test::Cholesky { info } => {
                (0, Some(Cause::NotPositiveDefinite), None, Some(info), None)
            }
            Test::Lu { pivots, .. } => (1, Some(Cause::Singular), None, None, Some(pivots)),
            Test::Qr { exponents, dependence } => (2, dependence, Some(exponents), None, None),
            Test::Spectrum { exponents, info } => (3, None, Some(exponents), Some(info), None),
        };
        let others = match test {
            Test::Lu { input, .. } => Some(input),
            Test::Spectrum { .. } => Some(factors),
            _ => None,
        };
        assert!(others.is_none_or(|it| it.shape() == factors.shape()));
        let exponents = exponents.map(|it| it.broadcast([1, cols, batch]));
        assert!(
            results.rows == cols
                && results.access().is_write()
                && (cause.is_none() || rows >= cols)
        );
        assert!([results].iter().chain(&info).chain(&swaps).all(|it| it.batch == batch));

        // The rounding error of a sum, as a part of its terms' total size. The usual bound grows with their
        // number. In single precision it would soon refuse matrices whose solutions are good, so it is capped.
        let epsilon = factors.kind.epsilon();
        let tolerance = (4.0 * rows.max(1) as f64 * epsilon).min(2e-6);
        let job = |report| CheckJob {
            factors: factors.into(),
            others: others.into(),
            results: results.real_parts().into(),
            exponents: exponents.into(),
            info: info.into(),
            swaps: swaps.into(),
            report,
            test: number,
            small_pivot_cause: cause.map_or(0, |cause| cause as u64),
            tolerance,
            margin: 4.0 * epsilon.sqrt() / tolerance,
        };
        let config = self.summing(factors, cols.div_ceil(PIVOTS) * batch, rows.min(cols));
        let matrices =
            [Some(factors), Some(results), others, exponents, info, swaps].into_iter().flatten();
        // SAFETY: the shapes agree.
        unsafe { self.judge((Kernel::Check, factors), config, matrices.map(|it| it.access()), job) }
    }
}
