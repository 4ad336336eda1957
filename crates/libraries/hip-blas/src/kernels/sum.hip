// `c = alpha · a + beta · b`, or if `IS_OUTER_PRODUCT`, `c += alpha · a · b` element by element. An element is
// `PARTS` numbers of the type `PART`. The structs are those of sum.rs.

typedef unsigned long long Index;

struct alignas(sizeof(PART) * PARTS) Element {
    PART parts[PARTS];
};

#if PARTS == 2
__device__ inline Element make_element(const double* it) { return {{PART(it[0]), PART(it[1])}}; }
__device__ inline Element operator+(Element a, Element b) {
    return {{a.parts[0] + b.parts[0], a.parts[1] + b.parts[1]}};
}
__device__ inline Element operator*(Element a, Element b) {
    return {{a.parts[0] * b.parts[0] - a.parts[1] * b.parts[1], a.parts[0] * b.parts[1] + a.parts[1] * b.parts[0]}};
}
__device__ inline Element conjugated_if(bool is_wanted, Element a) {
    return {{a.parts[0], is_wanted ? -a.parts[1] : a.parts[1]}};
}
#else
__device__ inline Element make_element(const double* it) { return {{PART(it[0])}}; }
__device__ inline Element operator+(Element a, Element b) { return {{a.parts[0] + b.parts[0]}}; }
__device__ inline Element operator*(Element a, Element b) { return {{a.parts[0] * b.parts[0]}}; }
__device__ inline Element conjugated_if(bool, Element a) { return a; }
#endif

struct Place {
    Index row, col, member;
};

struct Strided {
    Element* start;
    Index row_stride, col_stride, batch_stride, is_conjugated;

    __device__ Element* at(Place it) const {
        return start + it.row * row_stride + it.col * col_stride + it.member * batch_stride;
    }
    __device__ bool lies_by_rows() const { return col_stride != 0 && col_stride < row_stride; }
};

struct Sum {
    // `b` has a null start if it is left out.
    Strided a, b, c;
    double alpha[2], beta[2];
    Index rows, cols, batch;
    // The host's loops read this.
    Index is_outer_product;
    // How many tiles a matrix has down and across. With none, the threads take the elements in order.
    Index down, across;

    __device__ Element result(Element of_a, Element of_b, Element of_c) const {
        const Element first = make_element(alpha) * conjugated_if(a.is_conjugated, of_a);
        of_b = conjugated_if(b.is_conjugated, of_b);
        return IS_OUTER_PRODUCT ? of_c + first * of_b : b.start ? first + make_element(beta) * of_b : first;
    }
};

// A thread has one row of a tile, and every `STEP`th column.
constexpr unsigned STEP = BLOCK_SIZE / TILE, EACH = TILE / STEP;

// The part of a tile that is inside its matrix.
template <bool IS_WHOLE> struct Tile {
    Place corner;
    unsigned rows, cols;

    // If the matrix lies by rows, the thread gets its elements of the tile's transpose.
    __device__ void load(const Strided& matrix, Element (&own)[EACH]) const {
        const unsigned x = threadIdx.x % TILE, y = threadIdx.x / TILE;
        const bool turns = !IS_OUTER_PRODUCT && matrix.lies_by_rows();
        const Element* next = matrix.at({corner.row + (turns ? y : x), corner.col + (turns ? x : y), corner.member});
        const Index step = STEP * (turns ? matrix.row_stride : matrix.col_stride);
        const unsigned end = x >= (turns ? cols : rows) ? 0 : turns ? rows : cols;
#pragma unroll
        for (unsigned i = 0; i < EACH; ++i, next += step) own[i] = IS_WHOLE || y + i * STEP < end ? *next : Element{};
    }
};

__device__ inline void transpose(Element (&own)[EACH]) {
    __shared__ Element all[TILE][TILE + 1];
    const unsigned x = threadIdx.x % TILE, y = threadIdx.x / TILE;
#pragma unroll
    for (unsigned i = 0; i < EACH; ++i) all[y + i * STEP][x] = own[i];
    __syncthreads();
#pragma unroll
    for (unsigned i = 0; i < EACH; ++i) own[i] = all[x][y + i * STEP];
    __syncthreads();
}

template <bool IS_WHOLE> __device__ inline void add_tile(const Sum& job, Tile<IS_WHOLE> tile) {
    const Place corner = tile.corner;
    const unsigned x = threadIdx.x % TILE, y = threadIdx.x / TILE, end = x < tile.rows ? tile.cols : 0;
    Element *c = job.c.at({corner.row + x, corner.col + y, corner.member}), first[EACH], second[EACH] = {};
    // An outer product's `a` is the same all along a row.
    const Element of_row = IS_OUTER_PRODUCT && end > 0 ? *job.a.at({corner.row + x, 0, 0}) : Element{};
    tile.load(IS_OUTER_PRODUCT ? job.c : job.a, first);
    if (IS_OUTER_PRODUCT || job.b.start) tile.load(job.b, second);
    if (!IS_OUTER_PRODUCT && job.a.lies_by_rows()) transpose(first);
    if (!IS_OUTER_PRODUCT && job.b.lies_by_rows()) transpose(second);
#pragma unroll
    for (unsigned i = 0; i < EACH; ++i, c += STEP * job.c.col_stride)
        if (IS_WHOLE || y + i * STEP < end) *c = job.result(IS_OUTER_PRODUCT ? of_row : first[i], second[i], first[i]);
}

extern "C" __global__ void __launch_bounds__(BLOCK_SIZE) kernel(const Sum job) {
    for (Index tile = blockIdx.x; tile < job.down * job.across * job.batch; tile += gridDim.x) {
        const Index column = tile / job.down;
        const Place corner = {tile % job.down * TILE, column % job.across * TILE, column / job.across};
        const unsigned rows = min(job.rows - corner.row, Index(TILE)), cols = min(job.cols - corner.col, Index(TILE));
        if (rows == TILE && cols == TILE) {
            add_tile<true>(job, {corner, TILE, TILE});
        } else {
            add_tile<false>(job, {corner, rows, cols});
        }
    }
    const Index count = job.down > 0 ? 0 : job.rows * job.cols * job.batch;
    for (Index at = Index(blockIdx.x) * BLOCK_SIZE + threadIdx.x; at < count; at += Index(gridDim.x) * BLOCK_SIZE) {
        const Index column = at / job.rows;
        const Place place = {at % job.rows, column % job.cols, column / job.cols};
        Element* c = job.c.at(place);
        *c = job.result(*job.a.at(place), job.b.start ? *job.b.at(place) : Element{},
                        IS_OUTER_PRODUCT ? *c : Element{});
    }
}
