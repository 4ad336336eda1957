// Everything that the manual calls portable in CUDA source, laid out as language.hip is.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuComplex.h>
#include <cuda.h>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/cmath>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <math_constants.h>

#if !defined(__CUDACC__) || defined(__HIPCC__) || __CUDA_ARCH__ < 800 || __CUDACC_VER_MAJOR__ < 12 || CUDART_VERSION < 12000 || CUDA_VERSION < 12000
#error "a source must see CUDA"
#endif

// CUDA 13 calls `double4` deprecated.
#pragma nv_diag_suppress 1444

namespace cg = cooperative_groups;

#define CHECK(...) do { if (!(__VA_ARGS__)) *failed = __LINE__; } while (0)
#define NEAR(a, b) CHECK(fabs((double)(a) - (double)(b)) < 1e-3)
#define PART(name) extern "C" __global__ void __launch_bounds__(128, 2) name(int* failed, int one)

// What CUDA lacks, its sources define.
__device__ float2 operator*(float2 a, float2 b) { return make_float2(a.x * b.x + 1, a.y * b.y); }
__device__ void operator+=(float2& a, float2 b) { a.x += b.x, a.y -= b.y; }
__device__ float atomicMax(float* at, float x) { return __int_as_float(atomicMax((int*)at, __float_as_int(x))); }
__device__ unsigned __lanemask_lt() { return (1u << threadIdx.x % 32) - 1; }

PART(vectors) {
    static_assert(alignof(double4) == 16 && alignof(char4) == 4 && sizeof(int3) == 12, "");
    const float4 zeros = {0}, two[2] = {1, 2, 3, 4, 5, 6, 7, 8};
    float2 v = make_float2(one, 2) * make_float2(3, 4);
    v += v;
    CHECK(zeros.w == 0 && two[one].y == 6 && v.x == 8 && v.y == 0);
    const cuFloatComplex a = make_cuFloatComplex(3 * one, 4);
    CHECK(cuCimagf(cuCmulf(a, a)) == 24 && cuCreal(cuConj(cuComplexFloatToDouble(a))) == 3);
    NEAR(cuCabsf(cuCdivf(cuCmulf(a, a), a)), 5);
}

PART(c_names) {
    constexpr float lowest = -INFINITY;
    CHECK(lowest == -CUDART_INF_F && (uint8_t)(INT_MAX * one) == UINT8_MAX && FLT_MAX * one > (float)INT64_MAX && failed != NULL);
    NEAR(M_PI * one, CUDART_PI_F); NEAR(std::sqrt(4.0f * one), 2);
    CHECK(min(-one, 1u) == 1 && __ffs(one - 1) - 1 < 0 && __saturatef(CUDART_NAN_F * one) == 0 && umax(one, 2) == 2);
    assert(one == 1);
}

PART(rounding) {
    const float x = one, tiny = 1e-30f, above = 1 + FLT_EPSILON;
    CHECK(__fadd_ru(x, tiny) == above && __fadd_rd(x, tiny) == 1 && __fsub_rz(x, tiny) < 1 && __fmaf_ru(tiny, tiny, x) == above);
    CHECK(__fmul_ru(tiny, tiny * x) > 0 && __fmul_rz(FLT_MAX, 2 * x) == FLT_MAX && __fdiv_rd(x, 3) < __fdiv_ru(x, 3));
    CHECK(__fsqrt_rd(2 * x) < __fsqrt_ru(2 * x) && __fsqrt_ru(4 * x) == 2 && __frcp_rz(-3 * x) > __frcp_rd(-3 * x));
    CHECK(__dadd_ru(x, 1e-300) == 1 + DBL_EPSILON && __dmul_ru(1e-300, 1e-300 * x) > 0 && __ddiv_rd(x, 3) < __ddiv_ru(x, 3));
    CHECK(__dsqrt_rd(2 * x) < __dsqrt_ru(2 * x) && __dmul_rd(DBL_MAX, 2 * x) == DBL_MAX && __ddiv_ru(6 * x, 3) == 2);
}

PART(warps) {
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int own = threadIdx.x;
    CHECK(warpSize == 32 && __shfl_sync(~0u, own, 3 * one) == warp * 32 + 3 && __shfl_sync(~0u, own, 33, 8) == own / 8 * 8 + 1);
    CHECK(__shfl_up_sync(0xffffffff, own, 2) == (lane < 2 ? own : own - 2));
    CHECK(__shfl_down_sync(0xffffffff, own * 0.5, 16) == (lane < 16 ? own + 16 : own) * 0.5);
    CHECK(__shfl_xor_sync(0xffffffff, (long long)own << 40, 21) == (long long)(own ^ 21) << 40);
    CHECK(__half2float(__shfl_xor_sync(~0u, __int2half_rn(own), 1)) == (own ^ 1));
    CHECK(__ballot_sync(~0u, lane == warp) == 1u << warp && __popc(__lanemask_lt()) == lane);
    const int any = __any_sync(~0u, own == 40), all = __all_sync(~0u, own != 40);
    CHECK(any == (warp == 1) && all == (warp != 1));
    CHECK(__match_any_sync(~0u, lane / 8) == 0xffu << lane / 8 * 8);
    int are_equal;
    CHECK(__match_all_sync(~0u, warp, &are_equal) == ~0u && are_equal);
    CHECK(__reduce_add_sync(~0u, own) == 496 + 1024 * warp && __reduce_max_sync(~0u, (unsigned)own) == warp * 32 + 31);
    // Only one warp of a wave comes, and only some of its lanes.
    if (warp % 2 && lane < 3) CHECK(__reduce_or_sync(7, 1u << lane) == 7 && __shfl_sync(7, own, 2) == warp * 32 + 2);
    __syncwarp();
    CHECK(__activemask() >> lane & 1);
}

PART(simd) {
    const unsigned a = 0x807f01ffu * one, b = 0x01ff0280u * one;
    CHECK(__vadd4(a, b) == 0x817e037f && __vsub4(a, b) == 0x7f80ff7f && __vadd2(a, b) == 0x827e047f);
    CHECK(__vmaxs4(a, b) == 0x017f02ff && __vminu4(a, b) == 0x017f0180 && __vmins2(a, b) == 0x807f01ff);
    CHECK(__vcmpeq4(a, a ^ 1) == 0xffffff00 && __vcmpgts4(a, b) == 0x00ff00ff && __vsetltu2(a, b) == 1);
    CHECK(__vavgs4(a, b) == 0xc03f02bf);
    CHECK(__vabsdiffu4(a, b) == 0x7f80017f && __vsadu4(a, b) == 383 && __vsads4(a, b) == 385 && __vsadu2(a, b) == 32513);
    CHECK(__dp4a((int)a, (int)b, 5) == -120 && __dp4a(a, b, 5u) == 65160);
    CHECK(__dp2a_lo((int)a, (int)b, 0) == -130690 && __dp2a_hi(a, b, 0u) == 163200);
    CHECK(__dp4a(make_char4(one, 2, 3, 4), make_char4(-1, 1, 1, 1), 0) == 8 && __fns(0x1010, 0, 2 * one) == 12);
}

__device__ __half table[2];
__managed__ int managed = 5;

PART(memory) {
    __shared__ unsigned words[2];
    __shared__ float best;
    __shared__ int count;
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    if (threadIdx.x == 0) best = count = 0;
    __syncthreads();
    atomicAdd((__half*)words + 1, __float2half(one));
    atomicAdd((__nv_bfloat16*)words + 2, __float2bfloat16(one));
    atomicCAS((unsigned short*)words + 3, 0, 7);
    atomicMax(&best, (float)threadIdx.x);
    atomicAdd_block(&count, one);
    __nanosleep(10);
    __syncthreads();
    CHECK(words[0] == 0x58000000 && words[1] == 0x00074300);
    CHECK(best == 127 && count == 128 && __half2float(__ldg(&table[one])) + __half2float(__ldcs(table)) == 0 && __ldcg(&managed) == 5);
}

PART(narrow_floats) {
    const half a = 1.5f * one, nan = __ushort_as_half(0x7e00 * one), raw = __half_raw{0x3c00};
    CHECK(float(a * a + raw) == 3.25f && int(a) == 1 && float(::__hfma_relu(a, -a, raw)) == 0 && float(a / half(4)) == 0.375f);
    CHECK(__hisinf(-a / half(0)) == -1 && !__hne(a, nan) && __hneu(a, nan) && __hisnan(__hmax_nan(a, nan)) && __hmax(a, nan) == a);
    volatile half kept = a;
    kept = raw;
    CHECK(__half_as_ushort(half(kept)) == 0x3c00);
    const half2 pair = make_half2(a, raw);
    const float2 wide = __half22float2(__hmax2(pair, __float22half2_rn(make_float2(0, 2))));
    CHECK(wide.x == 1.5f && wide.y == 2 && __hgt2_mask(pair, __half2half2(raw)) == 0xffff && __half2_raw(pair).y == 0x3c00);
    NEAR(__half2float(hexp(raw)), 2.71875); NEAR(__low2float(h2log(pair)), 0.40552);
    const nv_bfloat16 b = 257.0f * one;
    CHECK(float(b + b) == 512 && __bfloat16_as_ushort(__float2bfloat16_ru(257.0f * one)) == 0x4381 && float(hsqrt(b)) == 16);
    CHECK(__bfloat1622float2(__hmul2(__bfloat162bfloat162(b), __floats2bfloat162_rn(1, 2))).y == 512);
    const __nv_fp8_e4m3 small(2.99f * one);
    CHECK(float(small) == 3 && int(small) == 3 && float(__half(small)) == 3 && __nv_fp8_e5m2(a).__x == 0x3e);
    CHECK(__half2float(__nv_cvt_fp8_to_halfraw(small.__x, __NV_E4M3)) == 3 && float(__nv_fp8_e4m3(1e9 * one)) == 448);
    CHECK(float4(__nv_fp8x4_e4m3(make_float4(one, 2, 3, -4))).w == -4 && float2(__nv_fp8x2_e5m2(pair)).x == 1.5f);
}

PART(groups) {
    const cg::thread_block block = cg::this_thread_block();
    const auto warp = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(warp);
    const int own = threadIdx.x * one, lane = own % 32;
    CHECK(cg::reduce(warp, own, cg::plus<int>()) == 496 + 1024 * warp.meta_group_rank());
    CHECK(cg::reduce(eight, 1.0f * own, cg::greater<float>()) == (own | 7) && eight.ballot(own % 2) == 0xaa);
    CHECK(cg::inclusive_scan(warp, one) == lane + 1 && cg::exclusive_scan(eight, one) == own % 8);
    CHECK(cg::coalesced_threads().size() <= 32);
    __shared__ int copy;
    cg::memcpy_async(block, &copy, &managed, sizeof copy);
    cg::wait(block);
    CHECK(copy == 5 && cg::this_grid().thread_rank() == blockIdx.x * 128 + own);
}

PART(cuda_std) {
    static_assert(cuda::std::is_same_v<cuda::std::conditional_t<true, cuda::std::uint32_t, void>, unsigned>, "");
    static_assert(::cuda::std::numeric_limits<cuda::std::int16_t>::lowest() == -32768, "");
    cuda::std::array<float, 2> two = {{1.0f * one, 4}};
    cuda::std::swap(two[0], two[1]);
    CHECK(cuda::std::sqrt(two[0]) == 2 && cuda::std::plus<>()(one, 2) == 3 && cuda::std::popcount(7u * one) == 3);
    CHECK(float(cuda::std::numeric_limits<__half>::max()) == 65504 && cuda::std::numeric_limits<__nv_bfloat16>::digits == 8);
}

PART(beyond_the_emulator) {
    __shared__ unsigned words[2];
    if (threadIdx.x < 2) words[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd((__half2*)words, __floats2half2_rn(one, 2));
    atomicAdd((__nv_bfloat162*)words + 1, __floats2bfloat162_rn(one, 2));
    __syncthreads();
    CHECK(words[0] == 0x5c005800 && words[1] == 0x43804300);
    const unsigned a = 0x807f01ffu * one, b = 0x01ff0280u * one;
    CHECK(__vsubss2(a, b) == 0x8000ff7f && __vsubus2(a, b) == 0x7e800000);
    CHECK(__vavgu4(a, b) == 0x41bf02c0 && __vhaddu4(a, b) == 0x40bf01bf);
    CHECK(__vaddss4(a, b) == 0x817e0380 && __vsubss4(a, b) == 0x807fff7f);
    CHECK(__vaddus4(a, b) == 0x81ff03ff && __vsubus4(a, b) == 0x7f00007f);
    CHECK(__vabs4(a) == 0x807f0101 && __vabsss4(a) == 0x7f7f0101 && __vnegss4(a) == 0x7f81ff01 && __vneg2(b) == 0xfe01fd80);
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const int lane = warp.thread_rank();
    CHECK(cg::labeled_partition(warp, lane / 4).thread_rank() == lane % 4);
    const cg::coalesced_group alike = cg::binary_partition(warp, lane % 4 == 0);
    CHECK(alike.size() == (lane % 4 ? 24 : 8) && cg::reduce(alike, lane, cg::less<int>()) == (lane % 4 != 0));
}
