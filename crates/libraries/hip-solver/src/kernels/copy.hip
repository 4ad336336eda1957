// Copies between layouts, and scaling by powers of two. Threads run along a column in x, over the columns
// in y and over the batch in z.

enum Part { ALL, LOWER, LOWER_AND_ZEROS, HERMITIAN, IDENTITY };
enum Scaling { UNSCALED, DIVIDE, MULTIPLY };

struct Copy {
    View<const Scalar> from;
    View<Scalar> to;
    // The exponent field of each element's scale.
    View<unsigned> exponents;
    Index part, scaling, conjugates, keeps_only_finite, dithers;
};

#define FOR_EACH(index, axis, count) \
    for (Index index = Index(blockIdx.axis) * blockDim.axis + threadIdx.axis; index < count; \
         index += Index(gridDim.axis) * blockDim.axis)

__device__ inline Real factor(View<unsigned> exponents, Index row, Index col, Index scaling) {
    if (scaling == UNSCALED) return 1;
    // Within these, a power of two and its reciprocal are both normal numbers.
    unsigned exponent = min(max(exponents(row, col), 1u), NOT_FINITE - 2);
    if (scaling == DIVIDE) exponent = NOT_FINITE - 1 - exponent;
    if (IS_DOUBLE) return Real(__longlong_as_double((long long)exponent << 52));
    return Real(__uint_as_float(exponent << 23));
}

__device__ inline Scalar converted(const Copy& job, Scalar value, Real factor) {
    const bool is_dropped = job.keeps_only_finite & !(magnitude(value * Real(0)) == 0);
    const Real sign = job.conjugates ? -1 : 1;
    return is_dropped ? make_scalar(0) : make_scalar(real_part(value), imaginary_part(value) * sign) * factor;
}

// What is all zeros has an exponent of 0, and stays as it is.
__device__ inline Scalar dithered(Scalar value, Index row, Index col, unsigned exponent) {
    const Index seed = row << 33 | col << 1;
    const Real floor = exponent > 0 ? EPSILON * EPSILON * noise(seed) : 0;
    return value + (value * (Real(1.5) * EPSILON * noise(seed + 1)) + make_scalar(floor));
}

// The usual case: a column from the row `first` down, with one scale.
__device__ inline void copy_column(const Copy& job, Index member, Index col, Index first) {
    const Scalar* from = &job.from.member(member)(0, col);
    Scalar* to = &job.to.member(member)(0, col);
    const auto exponents = job.exponents.member(member);
    const Real own_factor = factor(exponents, 0, col, job.scaling);
    const Index rows = job.to.rows, threads = Index(gridDim.x) * blockDim.x;
    // On a CPU a thread has a whole column, and this loop is vectorised.
    if (threads == 1 && job.from.row_stride == 1 && job.to.row_stride == 1 && !job.dithers) {
        for (Index row = first; row < rows; ++row) to[row] = converted(job, from[row], own_factor);
        return;
    }
    // A thread's loads are under way together, and a block's are neighbours.
    const unsigned exponent = job.dithers ? exponents(0, col) : 0;
    for (Index top = Index(blockIdx.x) * blockDim.x * RUN + threadIdx.x; top < rows; top += threads * RUN) {
        Scalar own[RUN];
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            const Index row = top + i * blockDim.x;
            own[i] = first <= row && row < rows ? from[row * job.from.row_stride] : Scalar{};
        }
#pragma unroll
        for (int i = 0; i < RUN; ++i) {
            const Index row = top + i * blockDim.x;
            if (row < first || row >= rows) continue;
            const Scalar value = converted(job, own[i], own_factor);
            to[row * job.to.row_stride] = job.dithers ? dithered(value, row, col, exponent) : value;
        }
    }
}

template <Part PART> __device__ inline void copy_part(const Copy job) {
    FOR_EACH(member, z, job.to.batch) FOR_EACH(col, y, job.to.cols) {
        const auto from = job.from.member(member);
        const auto to = job.to.member(member);
        const auto exponents = job.exponents.member(member);
        if (PART <= LOWER && exponents.row_stride == 0) {
            copy_column(job, member, col, PART == LOWER ? col : 0);
            continue;
        }
        FOR_EACH(row, x, to.rows) {
            if (PART == LOWER && row < col) continue;
            if (PART == IDENTITY || (PART == LOWER_AND_ZEROS && row < col)) {
                to(row, col) = make_scalar(row == col);
                continue;
            }
            Scalar value = PART == HERMITIAN && row < col ? conjugate(from(col, row)) : from(row, col);
            if (PART == HERMITIAN && row == col) value = make_scalar(real_part(value));
            value = converted(job, value, factor(exponents, row, col, job.scaling));
            // Both sides of the diagonal get the same noise.
            to(row, col) = job.dithers ? dithered(value, max(row, col), min(row, col), exponents(row, col)) : value;
        }
    }
}

extern "C" __global__ void copy(Copy job) {
    switch (job.part) {
    case ALL: return copy_part<ALL>(job);
    case LOWER: return copy_part<LOWER>(job);
    case LOWER_AND_ZEROS: return copy_part<LOWER_AND_ZEROS>(job);
    case HERMITIAN: return copy_part<HERMITIAN>(job);
    default: return copy_part<IDENTITY>(job);
    }
}

// Raises each column's exponent to that of its largest element.
extern "C" __global__ void measure(Copy job) {
    FOR_EACH(member, z, job.from.batch) FOR_EACH(col, y, job.from.cols) {
        const auto from = job.from.member(member);
        const Index first_row = job.part == HERMITIAN ? col : 0;
        unsigned largest = 0;
        FOR_EACH(row, x, from.rows - first_row)
            largest = max(largest, exponent_of(from(first_row + row, col)));
        if (largest) atomicMax(&job.exponents.member(member)(0, col), largest);
    }
}

struct Addresses {
    Index* table;
    Index first, stride, count;
};

extern "C" __global__ void addresses(Addresses job) {
    FOR_EACH(member, x, job.count) job.table[member] = job.first + member * job.stride;
}
