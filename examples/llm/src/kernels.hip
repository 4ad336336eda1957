// Everything but the matrix products. The model's sizes are macros, and so is `Weight`, the type of
// the weights and of what is multiplied by them. All else is float.
//
// A grid's y is the token within a batch, whose first token is at `*position`.
#include <float.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <math.h>
#include <stddef.h>

constexpr int QKV_WIDTH = (HEADS + 2 * KV_HEADS) * HEAD_DIM;

// Combines one value from each of a block's THREADS threads, and gives all of them the result.
template <int THREADS, class T, class Combine> __device__ T reduce(T value, Combine combine) {
    __shared__ T values[THREADS];
    values[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x < 16) {
        for (int i = threadIdx.x + 16; i < THREADS; i += 16) value = combine(value, values[i]);
        values[threadIdx.x] = value;
    }
    __syncthreads();
    value = values[0];
    for (int i = 1; i < 16; ++i) value = combine(value, values[i]);
    __syncthreads();
    return value;
}

template <class Stored> __global__ void convert(Weight* out, const Stored* in, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = Weight(float(in[i]));
}

extern "C" __global__ void embed(float* x, const Weight* table, const unsigned* tokens, const unsigned* position) {
    unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    size_t token = tokens[*position + blockIdx.y];
    if (i < HIDDEN) x[blockIdx.y * HIDDEN + i] = float(table[token * HIDDEN + i]);
}

// One block for each token.
extern "C" __global__ void rms_norm(Weight* out, const float* x, const Weight* gain, float epsilon) {
    constexpr int EACH = (HIDDEN + BLOCK - 1) / BLOCK;
    float scaled[EACH], squares = 0;
#pragma unroll
    for (int k = 0; k < EACH; ++k) {
        int i = k * BLOCK + threadIdx.x;
        float value = i < HIDDEN ? x[blockIdx.y * HIDDEN + i] : 0;
        scaled[k] = i < HIDDEN ? value * float(gain[i]) : 0;
        squares += value * value;
    }
    squares = reduce<BLOCK>(squares, [](float a, float b) { return a + b; });
    float scale = rsqrtf(squares / HIDDEN + epsilon);
#pragma unroll
    for (int k = 0; k < EACH; ++k) {
        int i = k * BLOCK + threadIdx.x;
        if (i < HIDDEN) out[blockIdx.y * HIDDEN + i] = Weight(scaled[k] * scale);
    }
}

// A layer's cache has a row for each position: the keys of each head, and then their values.
constexpr size_t CACHE_WIDTH = 2 * KV_HEADS * HEAD_DIM;

// Turns queries in place, and puts turned keys and values in the cache. A block is a head, and a
// thread a pair of its elements.
extern "C" __global__ void rotate_and_cache(float* qkv, float* cache, const float* frequencies,
                                            const unsigned* position) {
    int head = blockIdx.x, low = threadIdx.x, high = low + HEAD_DIM / 2;
    unsigned at = *position + blockIdx.y;
    float* in = qkv + blockIdx.y * QKV_WIDTH + head * HEAD_DIM;
    float* out = head < HEADS ? in : cache + at * CACHE_WIDTH + (head - HEADS) * HEAD_DIM;
    float a = in[low], b = in[high], sine = 0, cosine = 1;
    if (head < HEADS + KV_HEADS) sincosf(at * frequencies[low], &sine, &cosine);
    out[low] = a * cosine - b * sine;
    out[high] = b * cosine + a * sine;
}

// A block is one head of one token. Teams of threads share out the positions, and a team's members a
// head's elements. Each team keeps a running softmax, relative to the top score that it has met.
constexpr int TEAM = 16, TEAMS = WIDE_BLOCK / TEAM, SHARE = (HEAD_DIM + TEAM - 1) / TEAM;
// Memory's latency is the cost here, so a team asks for this many positions before it uses any.
constexpr int AHEAD = SHARE <= 4 ? 8 : 2;

extern "C" __global__ void __launch_bounds__(WIDE_BLOCK, 1)
attend(Weight* out, const float* qkv, const float* cache, const unsigned* position) {
    unsigned team = threadIdx.x / TEAM, member = threadIdx.x % TEAM, last = *position + blockIdx.y;
    cache += blockIdx.x / (HEADS / KV_HEADS) * HEAD_DIM;
    float query[SHARE], sum[SHARE] = {}, top = -FLT_MAX, total = 0;
#pragma unroll
    for (int k = 0; k < SHARE; ++k) {
        unsigned i = k * TEAM + member;
        query[k] = i < HEAD_DIM ? qkv[blockIdx.y * QKV_WIDTH + blockIdx.x * HEAD_DIM + i] * rsqrtf(HEAD_DIM) : 0;
    }

    for (unsigned start = 0; start <= last; start += AHEAD * TEAMS) {
        float keys[AHEAD][SHARE], values[AHEAD][SHARE], scores[AHEAD] = {}, new_top = top;
#pragma unroll
        for (int n = 0; n < AHEAD; ++n) {
            const float* row = cache + min(start + n * TEAMS + team, last) * CACHE_WIDTH;
#pragma unroll
            for (int k = 0; k < SHARE; ++k) {
                unsigned i = min(k * TEAM + member, HEAD_DIM - 1u);
                keys[n][k] = row[i];
                values[n][k] = row[KV_HEADS * HEAD_DIM + i];
            }
        }
#pragma unroll
        for (int n = 0; n < AHEAD; ++n) {
            for (int k = 0; k < SHARE; ++k) scores[n] += query[k] * keys[n][k];
            for (int other = TEAM / 2; other > 0; other /= 2) scores[n] += __shfl_xor(scores[n], other);
            if (start + n * TEAMS + team > last) scores[n] = -INFINITY;
            new_top = fmaxf(new_top, scores[n]);
        }
        float fade = expf(top - new_top);
        top = new_top;
        total *= fade;
        for (int k = 0; k < SHARE; ++k) sum[k] *= fade;
#pragma unroll
        for (int n = 0; n < AHEAD; ++n) {
            float weight = expf(scores[n] - top);
            total += weight;
            for (int k = 0; k < SHARE; ++k) sum[k] += weight * values[n][k];
        }
    }

    __shared__ float tops[TEAMS], totals[TEAMS], sums[TEAMS][SHARE * TEAM];
    if (member == 0) tops[team] = top;
    __syncthreads();
    float block_top = top;
    for (int other = 0; other < TEAMS; ++other) block_top = fmaxf(block_top, tops[other]);
    float fade = expf(top - block_top);
    if (member == 0) totals[team] = total * fade;
    for (int k = 0; k < SHARE; ++k) sums[team][k * TEAM + member] = sum[k] * fade;
    __syncthreads();
    for (unsigned i = threadIdx.x; i < HEAD_DIM; i += WIDE_BLOCK) {
        float block_sum = 0, block_total = 0;
        for (int other = 0; other < TEAMS; ++other) {
            block_sum += sums[other][i];
            block_total += totals[other];
        }
        out[(blockIdx.y * HEADS + blockIdx.x) * HEAD_DIM + i] = Weight(block_sum / block_total);
    }
}

extern "C" __global__ void swiglu(Weight* out, const float* gate_and_up) {
    unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= INTERMEDIATE) return;
    const float* row = gate_and_up + blockIdx.y * 2 * INTERMEDIATE;
    out[blockIdx.y * INTERMEDIATE + i] = Weight(row[i] / (1 + expf(-row[i])) * row[INTERMEDIATE + i]);
}

// Gumbel's trick: with this noise, the largest logit is a draw from their softmax.
extern "C" __global__ void add_noise(float* logits, const float* uniform, float temperature) {
    unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < VOCABULARY) logits[i] -= temperature * logf(-logf(uniform[i]));
}

struct Candidate { float logit; unsigned token; };

// Moves past a batch of `count`, and writes the token that follows it. One block of WIDE_BLOCK.
extern "C" __global__ void __launch_bounds__(WIDE_BLOCK, 1)
choose(unsigned* tokens, unsigned* position, const float* logits, unsigned count) {
    Candidate best = {-INFINITY, 0};
#pragma unroll 32
    for (unsigned start = 0; start < VOCABULARY; start += WIDE_BLOCK) {
        unsigned token = min(start + threadIdx.x, VOCABULARY - 1u);
        if (logits[token] > best.logit) best = {logits[token], token};
    }
    best = reduce<WIDE_BLOCK>(best, [](Candidate a, Candidate b) {
        return b.logit > a.logit || (b.logit == a.logit && b.token < a.token) ? b : a;
    });
    if (threadIdx.x == 0) tokens[*position += count] = best.token;
}
