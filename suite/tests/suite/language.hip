// Everything that the manual calls portable in HIP source. Each kernel checks one part, and
// leaves the line of a failed check in `failed`.
#include <algorithm>
#include <array>
#include <assert.h>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <float.h>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>
#include <limits>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <type_traits>
#include <utility>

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
    const float sides[] = {3, 8 * x};
    NEAR(cyl_bessel_i0f(2 * x), 1.266066); NEAR(cyl_bessel_i1(-2 * y), -0.565159); NEAR(normf(2, sides), 5);
    CHECK(__isnanf(sqrtf(-x)) && !__isinf(y) && __signbitf(-x));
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
    // From gfx10.3 on, the counter has 20 bits and wraps.
    const long long after = clock64();
    CHECK(after >= before || before < 1 << 20);
}

PART(vectors) {
    const short4 v = (make_short4(one, 2, 3, 4) << make_short4(1, 1, 1, 1)) % make_short4(5, 5, 5, 5);
    CHECK(v == make_short4(2, 4, 1, 3) && v != make_short4(2, 4, 1, 0) && (-v).w == -3 && (~v).x == -3);
    double3 wide = make_double3(one, 2, 3) / 2.0;
    ++wide;
    CHECK(wide.x == 1.5 && (2 * make_longlong2(one, 3)).y == 6 && (make_uchar2(6, one) & make_uchar2(3, 3)).x == 2);
    CHECK(amd_mixed_dot(make_char4(one, -2, 3, 4), make_char4(5, 6, 7, 8), 100, false) == 146);
    CHECK(amd_mixed_dot(__floats2half2_rn(one, 2), __floats2half2_rn(0.25f, 0.125f), 0.25f, false) == 0.75f);
}

PART(complex_numbers) {
    const hipFloatComplex a = make_hipFloatComplex(3 * one, 4), square = hipCmulf(a, a);
    CHECK(hipCrealf(square) == -7 && hipCimagf(square) == 24 && hipCsqabsf(hipConjf(a)) == 25);
    NEAR(hipCabsf(a), 5); NEAR(hipCdivf(square, a).y, 4);
    const hipDoubleComplex b = hipComplexFloatToDouble(a);
    CHECK(hipCfma(b, b, hipCsub(hipCadd(b, b), b)).y == 28);
    NEAR(HIP_PI_F * one, 2 * HIP_PIO2); NEAR(HIP_L2E * HIP_LN2_F, one);
    CHECK(HIP_INF_F > HIP_MAX_NORMAL_F * one && isnan(HIP_NAN_F));
}

PART(narrow_floats) {
    const hip_bfloat16 old(257.0f * one), cut(259.0f * one, hip_bfloat16::truncate);
    CHECK(float(old + old) == 512 && float(cut) == 258 && old.data == 0x4380 && old < cut);
    const __half2 a = __floats2half2_rn(one, 2), b = __floats2half2_rn(one, 3);
    CHECK(!__hbne2(a, b) && a != b && !(a == b) && __high2float(::__hmax2(a, b)) == 3 && __low2float(__half2(0)) == 0);
    CHECK(__half2float(hsqrt(9.0f * one)) == 3 && __high2float(__shfl_xor(b, 1)) == 3);
    const __hip_bfloat162 both = __floats2bfloat162_rn(threadIdx.x, one);
    CHECK(__low2float(__shfl_xor(both, 1)) == (threadIdx.x ^ 1) && __bfloat162int_rz(__float2bfloat16(-2.75f * one)) == -2);
    CHECK(float(__hip_fp8_e4m3_fnuz(2.99f * one)) == 3 && float(__hip_fp8_e5m2_fnuz(1e9f * one)) == 57344);
    const float2 pair = __hip_fp8x2_e4m3_fnuz(make_float2(one, -0.3f));
    CHECK(pair.x == 1 && pair.y == -0.3125f);
    CHECK(__hip_cvt_float_to_fp8(300.0f * one, __HIP_NOSAT, __HIP_E4M3_FNUZ) == 0x80);
}

__device__ __half table[2];
__managed__ int managed = 5;

PART(narrow_memory) {
    __shared__ unsigned words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    __syncthreads();
    __half* halves = (__half*)words;
    unsigned short* shorts = (unsigned short*)words;
    atomicAdd(&halves[1], __float2half(one));
    atomicAdd((__hip_bfloat16*)&shorts[2], __float2bfloat16(one));
    atomicCAS(&shorts[3], (unsigned short)0, (unsigned short)7);
    __syncthreads();
    CHECK(words[0] == 0x58000000 && words[1] == 0x00074300);
    CHECK(__half2float(__ldg(&table[one])) == 0 && managed == 5);
}

struct Padded { char first; int second; };

PART(c_library) {
    constexpr float lowest = -INFINITY;
    static_assert(offsetof(Padded, second) == 4 && sizeof(int_least16_t) == 2 && sizeof(intmax_t) == 8, "");
    static_assert(LONG_MAX > CHAR_MAX && ULONG_MAX > LONG_MAX && INTPTR_MAX == PTRDIFF_MAX && UINT8_C(1) == 1, "");
    static_assert(FLT_MANT_DIG == 24 && DBL_MAX_EXP == 1024 && FLT_TRUE_MIN < FLT_MIN && EOF < 0, "");
    CHECK(failed != NULL && lowest == -HUGE_VALF && (uint_fast32_t)one == 1);
    CHECK(fpclassify(1e-40 * one) == FP_NORMAL && fpclassify(0.0f * one) == FP_ZERO && std::isnormal(1.0f * one));
    CHECK(isgreater(2.0f, 1.0f * one) && isunordered(NAN, 1.0f * one));
}

PART(cxx_library) {
    static_assert(std::is_same_v<std::make_unsigned_t<long long>, unsigned long long> && std::is_signed_v<float>, "");
    static_assert(std::is_same_v<std::decay_t<const int (&)[2]>, const int*> && std::is_integral_v<const short>, "");
    static_assert(std::is_same_v<std::common_type_t<char, int, float>, float> && !std::is_unsigned_v<Padded>, "");
    static_assert(std::is_trivially_copyable_v<Padded> && std::is_pointer_v<int* const> && std::is_rvalue_reference_v<int&&>, "");
    static_assert(std::conditional_t<std::is_convertible_v<int, float>, std::true_type, void>::value, "");
    static_assert(std::numeric_limits<int64_t>::min() == INT64_MIN && std::numeric_limits<uint8_t>::max() == 255, "");
    static_assert(std::numeric_limits<int>::digits10 == 9 && std::numeric_limits<bool>::digits == 1, "");
    static_assert(std::numeric_limits<double>::infinity() > DBL_MAX && std::make_index_sequence<11>::size() == 11, "");
    std::array<int, 3> three = {{one, 2, 3}};
    std::swap(three[0], three[2]);
    CHECK(three[0] == 3 && std::make_pair(one, 2.5f).second == 2.5f && std::min(one, 0) == 0 && std::clamp(9, 0, one) == 1);
    CHECK(std::numeric_limits<float>::lowest() == -FLT_MAX * one && std::to_integer<int>(std::byte(one) << 2) == 4);
}

// NVIDIA keeps CUDA's meanings of these, as hipcc does there.
PART(as_on_amd) {
#ifndef __HIP_PLATFORM_NVIDIA__
    static_assert(alignof(double4) == 32, "");
    CHECK(min(-one, 1u) == -1 && max(-one, 1u) == 1 && min(size_t(5), -one) < 0 && isnan(__saturatef(NAN * one)));
#endif
}

PART(beyond_the_emulator) {
    __shared__ unsigned words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd((__half2*)words, __floats2half2_rn(one, 2));
    atomicAdd((__hip_bfloat162*)words + 1, __floats2bfloat162_rn(one, 2));
    __syncthreads();
    CHECK(words[0] == 0x5c005800 && words[1] == 0x43804300);
    CHECK(amd_mixed_dot(make_short2(32767, one), make_short2(32767, 1), INT_MAX, true) == INT_MAX);
}
