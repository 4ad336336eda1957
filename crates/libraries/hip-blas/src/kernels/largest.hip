// The index of a vector's largest element. An element is `PARTS` numbers of the type `PART`. The struct is
// that of largest.rs.

typedef unsigned long long Index;

// The bits of a magnitude order as it does, with NaN above infinity. The sum of a complex number's parts is
// a double, which does not overflow.
template <bool IS_FLOAT> struct BitsOf { typedef Index Type; };
template <> struct BitsOf<true> { typedef unsigned Type; };
typedef BitsOf<sizeof(PART) * PARTS == 4>::Type Bits;

struct Candidate {
    Index bits, index;

    __device__ void merge(Candidate other) {
        if (other.bits > bits || (other.bits == bits && other.index < index)) *this = other;
    }
};

struct alignas(sizeof(PART) * PARTS) Element {
    PART parts[PARTS];

    __device__ Bits magnitude_bits() const {
        if (sizeof(Bits) == 4) return min(__float_as_uint(float(parts[0])) & 0x7fffffffu, 0x7f800001u);
        const double magnitude = fabs(double(parts[0])) + (PARTS == 2 ? fabs(double(parts[PARTS - 1])) : 0.0);
        return magnitude != magnitude ? ~Bits(0) : Bits(__double_as_longlong(magnitude));
    }
};

struct Search {
    // Null in a second launch, which merges the first one's `count` blocks.
    const Element* x;
    Index count, stride;
    // One for each block. A launch of one block writes `result` instead.
    Candidate* candidates;
    int* result;
};

extern "C" __global__ void __launch_bounds__(BLOCK_SIZE) kernel(Search job) {
    __shared__ Candidate candidates[BLOCK_SIZE];
    Candidate own = {0, ~Index(0)};
    const Index start = Index(blockIdx.x) * BLOCK_SIZE + threadIdx.x, step = Index(gridDim.x) * BLOCK_SIZE;
    // Loads that do not depend on each other are under way together. More would take so many registers that
    // the blocks would not all run at once.
    constexpr int LOADS = 32 / sizeof(Element);
    for (Index first = start; job.x && first < job.count; first += LOADS * step) {
        const Element* next = job.x + first * job.stride;
        Element elements[LOADS];
        for (int i = 0; i < LOADS; ++i, next += step * job.stride)
            elements[i] = first + i * step < job.count ? *next : Element{};
        Bits largest = elements[0].magnitude_bits();
        int place = 0;
        for (int i = 1; i < LOADS; ++i) {
            const Bits bits = elements[i].magnitude_bits();
            if (bits > largest) largest = bits, place = i;
        }
        own.merge({largest, first + place * step});
    }
    for (Index i = start; !job.x && i < job.count; i += step) own.merge(job.candidates[i]);
    for (unsigned half = BLOCK_SIZE / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half) candidates[threadIdx.x] = own;
        __syncthreads();
        if (threadIdx.x < half) own.merge(candidates[threadIdx.x + half]);
    }
    if (threadIdx.x > 0) return;
    if (gridDim.x > 1) {
        job.candidates[blockIdx.x] = own;
    } else {
        *job.result = int(own.index);
    }
}
