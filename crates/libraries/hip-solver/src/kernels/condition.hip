// The kernels of the condition estimate, which src/condition.rs explains.

// What is taken of each column k of a square matrix. `weights` has a number for each row j.
enum Norm {
    // The length, down to the diagonal.
    LENGTH,
    // The largest size, down to the diagonal.
    LARGEST,
    // The largest size over its weight, from the diagonal down.
    LARGEST_RATIO,
    // The length with each element times its weight, down to a diagonal of ones.
    WEIGHTED_LENGTH,
};

struct Norms {
    View<const Scalar> matrix;
    View<const Real> weights;
    View<Real> norms;
    // If there are any, row k gets random numbers of the size ε, times norm k if `scales_probes`.
    View<Scalar> probes;
    // If there are any, that row is the one that these swaps bring to row k.
    View<const int> swaps;
    Index norm, scales_probes;
};

// The expected square of a row of these is 1. With a probe for each row, they are the identity.
__device__ inline Real probe(Index row, Index col, Index rows) {
    return rows <= PROBES ? Real(row == col) : noise(row * PROBES + col) * sqrt(Real(3) / PROBES);
}

__device__ inline void write_probes(const Norms& job, Index member, Index k, Real norm) {
    Index row = k;
    for (Index j = job.swaps.first ? k + 1 : 0; j-- > 0;) {
        const Index other = job.swaps.member(member)(j, 0) - 1;
        row = row == j ? other : row == other ? j : row;
    }
    const auto probes = job.probes.member(member);
    const Real size = job.scales_probes ? EPSILON * norm : EPSILON;
    for (Index col = 0; col < probes.cols; ++col) probes(row, col) = make_scalar(size * probe(k, col, probes.rows));
}

// In doubles, whose range holds the square of any float.
template <Norm NORM> __device__ inline void add_rows(const Norms& job, Index member, Index first, double* own) {
    const auto a = job.matrix.member(member);
    const Index start = NORM == LARGEST_RATIO ? first : 0;
    const Index end = NORM == LARGEST_RATIO ? a.rows : min(first + PIVOTS, a.rows);
    for (Index j = start + threadIdx.x; j < end; j += blockDim.x) {
        double weight = NORM >= LARGEST_RATIO ? job.weights.member(member)(j, 0) : 1;
        if (NORM == LARGEST_RATIO) weight = 1 / fmax(weight, 0x1p-1022);
        const auto add = [&](int i, double size) {
            own[i] = NORM == LENGTH || NORM == WEIGHTED_LENGTH ? own[i] + size * size : size > own[i] ? size : own[i];
        };
        // Away from the diagonal and the edge, the row is in all of the block's norms.
        if (first + PIVOTS <= a.cols && (j < first || j >= first + PIVOTS)) {
#pragma unroll
            for (int i = 0; i < PIVOTS; ++i) add(i, weight * magnitude(a(j, first + i)));
            continue;
        }
#pragma unroll
        for (int i = 0; i < PIVOTS; ++i) {
            const Index k = first + i;
            if (k >= a.cols || (NORM == LARGEST_RATIO ? j < k : j > k)) continue;
            add(i, NORM == WEIGHTED_LENGTH && j == k ? weight : weight * magnitude(a(j, k)));
        }
    }
}

// A block takes `PIVOTS` columns at a time.
extern "C" __global__ void __launch_bounds__(CHECK_THREADS) norms(Norms job) {
    __shared__ double all[PIVOTS][CHECK_THREADS];
    const Index groups = (job.matrix.cols + PIVOTS - 1) / PIVOTS;
    const bool is_maximum = job.norm == LARGEST || job.norm == LARGEST_RATIO;
    for (Index task = blockIdx.x; task < groups * job.matrix.batch; task += gridDim.x) {
        const Index member = task / groups, first = task % groups * PIVOTS;
        double own[PIVOTS] = {};
        switch (job.norm) {
        case LENGTH: add_rows<LENGTH>(job, member, first, own); break;
        case LARGEST: add_rows<LARGEST>(job, member, first, own); break;
        case LARGEST_RATIO: add_rows<LARGEST_RATIO>(job, member, first, own); break;
        default: add_rows<WEIGHTED_LENGTH>(job, member, first, own);
        }
        combine(own, all, is_maximum);
        for (Index i = threadIdx.x; i < PIVOTS && first + i < job.matrix.cols; i += blockDim.x) {
            const Real norm = Real(is_maximum ? all[i][0] : sqrt(all[i][0]));
            job.norms.member(member)(first + i, 0) = norm;
            if (job.probes.first) write_probes(job, member, first + i, norm);
        }
        __syncthreads();
    }
}

struct Products {
    View<const Scalar> matrix;
    // If there are any, the matrix is divided by these powers of two.
    View<unsigned> exponents;
    // Each column is also divided by its norm.
    View<const Real> norms;
    // Of the size ε, which the products leave out.
    View<const Scalar> probes;
    View<Scalar> products;
};

// A thread takes a row at a time.
extern "C" __global__ void __launch_bounds__(CHECK_THREADS) products(Products job) {
    const Index n = job.matrix.rows;
    FOR_EACH(task, x, n * job.matrix.batch) {
        const Index member = task / n, row = task % n;
        Scalar own[PROBES] = {};
        for (Index k = 0; k < n; ++k) {
            const Real scale = factor(job.exponents.member(member), 0, k, job.exponents.first ? DIVIDE : UNSCALED);
            const Scalar element = job.matrix.member(member)(row, k) * scale / job.norms.member(member)(k, 0);
#pragma unroll
            for (int col = 0; col < PROBES; ++col) own[col] = own[col] + element * job.probes.member(member)(k, col);
        }
#pragma unroll
        for (int col = 0; col < PROBES; ++col) job.products.member(member)(row, col) = own[col] / EPSILON;
    }
}

struct Estimate {
    // The probes' solutions.
    View<const Scalar> solutions;
    // A number for each of their rows. None stands for ones.
    View<const Real> weights;
    // A failure names the pivot that is least, once it is divided by those of the scales that there are.
    View<const Scalar> diagonal;
    View<const Real> scales[2];
    // If there are any, they are set to NaN at a failure.
    View<Real> results;
    Report report;
    // If `are_known`, the weighted solutions should be the probes, and each row's error is judged.
    Index cause, are_known;
    double limit;
};

__device__ inline Index weakest_pivot(const Estimate& job, Index member) {
    Index weakest = 0;
    Real least = 0;
    for (Index k = 0; k < job.diagonal.rows; ++k) {
        Real size = magnitude(job.diagonal.member(member)(k, 0));
        for (const auto& scales : job.scales)
            if (scales.first) size /= scales.member(member)(k, 0);
        if (!(size > 0)) return k;
        if (k == 0 || size < least) weakest = k, least = size;
    }
    return weakest;
}

static_assert(PROBES == PIVOTS, "`combine` takes a sum for each probe");

// A block takes a matrix at a time.
extern "C" __global__ void __launch_bounds__(CHECK_THREADS) estimate(Estimate job) {
    __shared__ Real all[PROBES][CHECK_THREADS];
    for (Index member = blockIdx.x; member < job.solutions.batch; member += gridDim.x) {
        const auto solutions = job.solutions.member(member);
        Real own[PROBES] = {}, total = 0;
        for (Index row = threadIdx.x; row < solutions.rows; row += blockDim.x) {
            const Real weight = job.weights.first ? job.weights.member(member)(row, 0) : 1;
            if (job.are_known) {
                Real error = 0;
                for (int col = 0; col < solutions.cols; ++col)
                    error += squared(solutions(row, col) * weight - make_scalar(probe(row, col, solutions.rows)));
                // One bad row takes the total past the limit.
                own[0] += !(error < Real(job.limit * job.limit));
                continue;
            }
#pragma unroll
            for (int col = 0; col < PROBES; ++col)
                if (col < solutions.cols) own[col] += squared(solutions(row, col) * weight);
        }
        combine(own, all);
        for (int col = 0; col < PROBES; ++col) total += all[col][0];
        const bool has_failed = !(total < Real(job.limit * job.limit));
        if (has_failed && threadIdx.x == 0) job.report.add(member, weakest_pivot(job, member), job.cause);
        // The results may be the diagonal.
        __syncthreads();
        const auto results = job.results.member(member);
        for (Index row = threadIdx.x; has_failed && row < results.rows; row += blockDim.x)
            for (Index col = 0; col < results.cols; ++col) results(row, col) = not_a_number();
    }
    job.report.finish();
}
