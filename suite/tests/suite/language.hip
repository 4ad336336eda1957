// Each kernel checks one part of the language, and leaves the line of a failed check in `failed`.
#include <assert.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <float.h>
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

namespace cg = cooperative_groups;

#define CHECK(...) do { if (!(__VA_ARGS__)) *failed = __LINE__; } while (0)
#define NEAR(a, b) CHECK(fabs((double)(a) - (double)(b)) < 1e-3)
// `one` is 1, which the compiler cannot fold. Each runs as two blocks of 128.
#define PART(name) extern "C" __global__ void name(int* failed, int one)

PART(types) {
    static_assert(sizeof(uint8_t) + sizeof(int16_t) + sizeof(uint32_t) + sizeof(int64_t) + sizeof(uintptr_t) == 23, "");
    static_assert(alignof(float4) == 16 && alignof(int2) == 8 && sizeof(float3) == 12, "");
    float4 v = make_float4(one, 2, 3, 4) * 2.0f + make_float4(1, 1, 1, 1);
    v -= make_float4(0, 0, 0, one);
    CHECK(v.x == 3 && v.y == 5 && v.z == 7 && v.w == 8);
    CHECK(make_uchar2(one, 255).y == UINT8_MAX && make_double2(one, 0.5).y == 0.5 && INT_MAX - one == 2147483646);
    CHECK(FLT_MAX * one < INFINITY && hipThreadIdx_x == threadIdx.x);
    assert(one == 1);
}

PART(maths) {
    const float x = 0.5f * one;
    const double y = 0.5 * one;
    NEAR(sinf(x), 0.479426); NEAR(__cosf(x), 0.877583); NEAR(tanh(y), 0.462117); NEAR(atan2f(x, x), M_PI / 4);
    NEAR(__expf(x), 1.648721); NEAR(exp2(y), 1.414214); NEAR(__logf(x), -0.693147); NEAR(log1p(y), 0.405465);
    NEAR(rsqrtf(x), 1.414214); NEAR(sqrt(y), 0.707107); NEAR(__powf(x, 3), 0.125); NEAR(erff(x), 0.520500);
    NEAR(__fdividef(x, 4), 0.125); NEAR(fmaf(x, 4, 1), 3); NEAR(__saturatef(3 * x), 1); NEAR(__frcp_rn(x), 2);
    NEAR(std::sqrt(x) + std::exp(y) + std::abs(-x) + (std::uint8_t)(std::size_t)one, 3.855828);
    float sine, cosine;
    sincosf(x, &sine, &cosine);
    NEAR(sine * sine + cosine * cosine, 1);
    CHECK(floorf(-x) == -1 && rint(5 * y) == 2 && roundf(5 * x) == 3 && __float2int_rd(-x) == -1);
    CHECK(min(one, -2) == -2 && max(x, 0.25f) == x && abs(-one) == 1 && isnan(sqrtf(-x)) && !isinf(y));
}

PART(bits) {
    const unsigned word = 0x00f00001u * one;
    CHECK(__popc(word) == 5 && __clz(word) == 8 && __ffs(word - 1) == 21 && __brev(word) == 0x80000f00);
    CHECK(__popcll(~0ull * one) == 64 && __clzll(one) == 63 && __umulhi(word, 1u << 16) == 0xf0 && __mul24(one, -3) == -3);
    CHECK(__byte_perm(0x03020100u * one, 0x07060504, 0x0257) == 0x00020507 && __funnelshift_l(word, 0, 12) == 0xf);
    CHECK(__float_as_uint(one) == 0x3f800000 && __int_as_float(one << 30) == 2);
    CHECK(__longlong_as_double(__double_as_longlong(one) + (1ll << 52)) == 2);
}

PART(atomics) {
    __shared__ int count, low, flags;
    __shared__ unsigned ring, swapped;
    __shared__ unsigned long long wide;
    __shared__ float sum, top;
    __shared__ double fine;
    if (threadIdx.x == 0) count = low = flags = ring = swapped = wide = sum = top = fine = 0;
    __syncthreads();
    atomicAdd(&count, 3 * one); atomicSub(&count, one); atomicMin(&low, -(int)threadIdx.x);
    atomicOr(&flags, 1 << threadIdx.x % 4); atomicInc(&ring, 99u); atomicCAS(&swapped, 0u, 7u);
    atomicAdd(&wide, 1ull << 33); atomicAdd(&sum, 0.5f); atomicMax(&top, (float)threadIdx.x); atomicAdd(&fine, 0.25);
    __threadfence();
    __syncthreads();
    CHECK(count == 256 && low == -127 && flags == 15 && ring == 28 && swapped == 7);
    CHECK(wide == 1ull << 40 && sum == 64 && top == 127 && fine == 32);
}

PART(halves) {
    const __half a = __float2half(1.5f * one), b = __int2half_rn(2 * one);
    CHECK(__half2float(a * b + a) == 4.5f && __hgt(b, a) && __half2float(__hneg(a)) == -1.5f);
    CHECK(__half_as_ushort(__float2half(65520.0f * one)) == 0x7c00 && __half_as_ushort(__float2half(6e-8f * one)) == 1);
    const __half2 pair = __hmul2(__floats2half2_rn(one, 2), __half2half2(a));
    CHECK(__half22float2(pair).x == 1.5f && __high2float(pair + pair) == 6);
    NEAR(__half2float(hsqrt(b)), 1.4141);
    const __hip_bfloat16 c = __float2bfloat16(257.0f * one);
    CHECK(__bfloat162float(c) == 256 && __bfloat162float(__hfma(c, c, c)) == 65536 && c + c > c);
    const __hip_bfloat162 both = __floats2bfloat162_rn(one, 3);
    CHECK(__high2float(__hadd2(both, both)) == 6);
}

PART(waves) {
    const int lane = threadIdx.x % warpSize;
    const unsigned long long all = ~0ull >> (64 - warpSize);
    CHECK(__shfl(lane, 3 * one) == 3 && __shfl(lane, 1, 8) == lane / 8 * 8 + 1);
    CHECK(__shfl_up(lane, 2) == (lane < 2 ? lane : lane - 2));
    CHECK(__shfl_down_sync(all, lane * 0.5, 1, 16) == (lane % 16 == 15 ? lane : lane + 1) * 0.5);
    CHECK(__shfl_xor_sync(all, (long long)lane << 40, 5) == (long long)(lane ^ 5) << 40);
    CHECK(__ballot(lane % 2 == 0) == (0x5555555555555555ull & all) && __ballot_sync(all, lane == 4) == 16);
    CHECK(__any(lane == 7) && !__all(lane == 7) && __all_sync(all, one) && !__any_sync(all, !one));
    if (lane < 8) CHECK(__ballot(one) == 0xff);
    __syncwarp();
    CHECK(__syncthreads_count(threadIdx.x % 4 == 0) == 32);
    CHECK(__syncthreads_or(threadIdx.x == 99) && !__syncthreads_and(threadIdx.x != 99));
}

PART(groups) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    int sum = tile.thread_rank() * one;
    for (int by = tile.size() / 2; by > 0; by /= 2) sum += tile.shfl_down(sum, by);
    CHECK(tile.shfl(sum, 0) == 120 && tile.shfl_xor((int)tile.thread_rank(), 1) == ((threadIdx.x % 16) ^ 1));
    tile.sync();
    block.sync();
    CHECK(block.size() == 128 && block.group_index().x == blockIdx.x && tile.meta_group_rank() == threadIdx.x / 16);
}

PART(clocks) {
    const long long before = clock64();
    __syncthreads();
    CHECK(clock64() >= before);
}
