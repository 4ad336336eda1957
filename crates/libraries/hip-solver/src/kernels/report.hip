// What the kernels that judge factors share: sums over a block, and the report of the first failure.

// As in failure.rs, which has the causes of a small pivot between these.
enum Cause { GOOD, NOT_FINITE_CAUSE = 5, NO_CONVERGENCE };

struct Report {
    // The complement of the first failure's word, and the number of blocks that are done. Both start and
    // end as 0.
    Index* progress;
    // Gets that word with `flags`, unless it holds an earlier one.
    volatile Index* word;
    // Is set to 1 at a pivot that passes narrowly. It may be null.
    volatile Index* doubt;
    Index flags;

    __device__ void add(Index member, Index pivot, Index cause) const {
        atomicMax(&progress[0], ~(member << 34 | pivot << 4 | cause));
        __threadfence();
    }

    // Each thread ends with this, after a barrier. The last block to do so writes the word.
    __device__ void finish() const {
        if (threadIdx.x > 0 || atomicAdd(&progress[1], Index(1)) + 1 < gridDim.x) return;
        __threadfence();
        atomicExch(&progress[1], Index(0));
        const Index failure = atomicExch(&progress[0], Index(0));
        if (failure && !*word) *word = ~failure | flags;
    }
};

__device__ inline Real not_a_number() { return Real(__uint_as_float(0x7fc00000)); }

// Combines the threads' `own[i]` into `all[i][0]`, by their sum or their maximum. The block's size is a power
// of two.
template <class T>
__device__ inline void combine(const T* own, T (*all)[CHECK_THREADS], bool is_maximum = false) {
#pragma unroll
    for (int i = 0; i < PIVOTS; ++i) all[i][threadIdx.x] = own[i];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        for (unsigned at = threadIdx.x; at < half * PIVOTS; at += blockDim.x) {
            T* left = &all[at >> (__ffs(half) - 1)][at & (half - 1)];
            left[0] = !is_maximum ? left[0] + left[half] : left[0] > left[half] ? left[0] : left[half];
        }
        __syncthreads();
    }
}
