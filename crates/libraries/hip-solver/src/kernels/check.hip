// Judges a factorisation, and reports the first pivot that fails. A block takes `PIVOTS` of them at a time.
//
// A pivot is what is left of a sum. It fails if it is no larger than that sum's rounding error, which is
// the sum of the terms' sizes times `tolerance`. Scaling a row or a column changes both alike. Every element
// of the factors is in one of the sums, so they also show any NaN or infinity.

enum Test { CHOLESKY, LU, QR, SPECTRUM };

struct Check {
    View<const Scalar> factors;
    // Matrices of the same shape that need only be finite: LU's input, or a spectrum's vectors.
    View<const Scalar> others;
    // Row k is set to NaN if pivot k fails. For a spectrum, these are its values.
    View<Real> results;
    View<const unsigned> exponents;
    View<const int> info;
    View<int> swaps;
    Report report;
    Index test, small_pivot_cause;
    double tolerance;
    // A pivot within this many times its rounding error is doubtful.
    double margin;
};

// The size of term j of pivot k's sum.
template <Test TEST> __device__ inline Real term(View<const Scalar> a, Index j, Index k, Real tolerance) {
    if (TEST == CHOLESKY) return tolerance * squared(a(k, j));
    if (TEST == LU) return tolerance * (j == k ? 1 : magnitude(a(k, j))) * magnitude(a(j, k));
    if (TEST == QR) return tolerance * tolerance * squared(a(j, k));
    // Any other sum is of whole columns, and is 0 if they are finite.
    return magnitude(a(j, k) * Real(0));
}

template <Test TEST>
__device__ inline void add_terms(View<const Scalar> a, Index first, Real tolerance, Real* sums) {
    const Index end = TEST == SPECTRUM ? a.rows : min(first + PIVOTS, a.rows);
    // These terms are in all of the block's sums, so they need no test.
    const Index shared_end = first + PIVOTS > a.cols ? 0 : TEST == SPECTRUM ? end : min(first, end);
    Index j = threadIdx.x;
    for (; j < shared_end; j += blockDim.x)
#pragma unroll
        for (int i = 0; i < PIVOTS; ++i) sums[i] += term<TEST>(a, j, first + i, tolerance);
    for (; j < end; j += blockDim.x)
#pragma unroll
        for (int i = 0; i < PIVOTS; ++i)
            if (first + i < a.cols && (TEST == SPECTRUM || j <= first + i))
                sums[i] += term<TEST>(a, j, first + i, tolerance);
}

__device__ inline Index judge_size(const Check& job, Real pivot, Real rounding_error) {
    if (job.report.doubt && pivot < rounding_error * Real(job.margin)) *job.report.doubt = 1;
    return pivot > rounding_error ? GOOD : job.small_pivot_cause;
}

__device__ inline Index judge(const Check& job, Index member, Index k, Real rounding_error) {
    const auto a = job.factors.member(member);
    const int info = job.info.first ? job.info.member(member)(0, 0) : 0;
    if (job.test == CHOLESKY) {
        // After a failure, a library leaves the other columns in any state.
        if (info) return Index(info) == k + 1 ? job.small_pivot_cause : GOOD;
        const Real root = real_part(a(k, k));
        return judge_size(job, root > 0 ? root * root : 0, rounding_error);
    }
    if (job.exponents.first && job.exponents.member(member)(0, k) == NOT_FINITE) return NOT_FINITE_CAUSE;
    if (job.test == SPECTRUM) {
        const Real total = rounding_error + job.results.member(member)(k, 0);
        return info || exponent_of(total) == NOT_FINITE ? NO_CONVERGENCE : GOOD;
    }
    if (exponent_of(rounding_error) == NOT_FINITE) return NOT_FINITE_CAUSE;
    if (job.small_pivot_cause == GOOD) return GOOD;
    return judge_size(job, job.test == LU ? magnitude(a(k, k)) : squared(a(k, k)), rounding_error);
}

__device__ inline void check_pivot(const Check& job, Index member, Index k, Real rounding_error) {
    if (job.swaps.first) {
        // A solve trusts these as indices, whatever a NaN did to the search for them.
        int& row = job.swaps.member(member)(k, 0);
        if (Index(row) <= k || Index(row) > job.swaps.rows) row = int(k + 1);
    }
    const Index cause = judge(job, member, k, rounding_error);
    if (cause == GOOD) return;
    const auto results = job.results.member(member);
    for (Index col = 0; col < results.cols; ++col) results(k, col) = not_a_number();
    job.report.add(member, k, cause);
}

extern "C" __global__ void __launch_bounds__(CHECK_THREADS) check(Check job) {
    __shared__ Real sums[PIVOTS][CHECK_THREADS];
    const Index groups = (job.factors.cols + PIVOTS - 1) / PIVOTS;
    for (Index task = blockIdx.x; task < groups * job.factors.batch; task += gridDim.x) {
        // The longest sums start first.
        const Index member = task / groups, first = (groups - 1 - task % groups) * PIVOTS;
        const auto a = job.factors.member(member);
        Real own[PIVOTS] = {};
        switch (job.test) {
        case CHOLESKY: add_terms<CHOLESKY>(a, first, Real(job.tolerance), own); break;
        case LU: add_terms<LU>(a, first, Real(job.tolerance), own); break;
        case QR: add_terms<QR>(a, first, Real(job.tolerance), own); break;
        }
        add_terms<SPECTRUM>(job.others.member(member), first, 0, own);
        combine(own, sums);
        for (Index i = threadIdx.x; i < PIVOTS && first + i < a.cols; i += blockDim.x)
            check_pivot(job, member, first + i, sums[i][0]);
        __syncthreads();
    }
    job.report.finish();
}
