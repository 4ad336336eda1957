// HIP's kernel language, on top of what NVRTC has built in.
#pragma once

#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_PLATFORM_NVIDIA__ 1

#define HIP_RS_BEGIN_DEVICE_CODE
#define HIP_RS_END_DEVICE_CODE
#define HIP_RS_LINE unsigned line = 0
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define abort() __trap()
#define __builtin_trap() __trap()
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd

#include <stdint.h>
#include <hip_rs/base.h>
#include <hip_rs/half.h>

namespace hip_rs {

inline unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// In place of a mask: whichever lanes are running together.
constexpr u64 active_lanes = 0;

inline unsigned lanes(u64 mask) { return mask == active_lanes ? __activemask() : (unsigned)mask; }
inline u64 vote(u64 mask, bool yes, unsigned) { return __ballot_sync(lanes(mask), yes); }

// Shuffles a value of any type, a word at a time.
template <class T, class F> inline T by_words(T value, F shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (unsigned& word : words) word = shuffle(word);
    memcpy(&value, words, sizeof(T));
    return value;
}

template <class T> inline T read_lane(u64 mask, T value, unsigned lane, unsigned) {
    return by_words(value, [=](unsigned word) { return __shfl_sync(lanes(mask), word, lane); });
}

template <class T> inline u64 lanes_with(u64 mask, T value, unsigned) {
    return __match_any_sync(lanes(mask), value);
}

// The driver gives a cooperative launch two words: a size, and a counter for the grid's barrier.
inline unsigned* grid_workspace() {
    unsigned high, low;
    asm("mov.u32 %0, %%envreg1;" : "=r"(high));
    asm("mov.u32 %0, %%envreg2;" : "=r"(low));
    return (unsigned*)((u64)high << 32 | low);
}

inline bool is_cooperative() { return grid_workspace() != nullptr; }
inline void sync_block(unsigned) { __syncthreads(); }

// The blocks' arrivals add up to 2^31, so the top bit flips at the last and the rest is as before.
inline void sync_grid(unsigned) {
    if (!is_cooperative()) __trap();
    __syncthreads();
    if (thread_rank() == 0) {
        unsigned* counter = grid_workspace() + 1;
        const unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
        const bool is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
        __threadfence();
        const unsigned before = atomicAdd(counter, is_first ? (1u << 31) - others : 1);
        while (*(volatile unsigned*)counter >> 31 == before >> 31) {}
        __threadfence();
    }
    __syncthreads();
}

}

inline unsigned __lane_id() { return hip_rs::thread_rank() & 31; }
inline hip_rs::u64 __lanemask_eq() { return 1ull << __lane_id(); }
inline hip_rs::u64 __lanemask_lt() { return __lanemask_eq() - 1; }
inline hip_rs::u64 __lanemask_gt() { return ~1u << __lane_id(); }
inline long long wall_clock64() {
    long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

// HIP's masks have 64 bits, and it keeps the forms without one. Macros steer calls past NVRTC's own.
#define HIP_RS_SHUFFLE(name)                                                                        \
    template <class T> inline T hip_rs##name##_sync(hip_rs::u64 mask, T value, int by, int width = 32) { \
        return hip_rs::by_words(value, [=](unsigned word) { return name##_sync((unsigned)mask, word, by, width); }); \
    }                                                                                               \
    template <class T> inline T hip_rs##name(T value, int by, int width = 32) {                     \
        return hip_rs##name##_sync(__activemask(), value, by, width);                               \
    }
HIP_RS_SHUFFLE(__shfl)
HIP_RS_SHUFFLE(__shfl_up)
HIP_RS_SHUFFLE(__shfl_down)
HIP_RS_SHUFFLE(__shfl_xor)
#define __shfl hip_rs__shfl
#define __shfl_up hip_rs__shfl_up
#define __shfl_down hip_rs__shfl_down
#define __shfl_xor hip_rs__shfl_xor
#define __shfl_sync hip_rs__shfl_sync
#define __shfl_up_sync hip_rs__shfl_up_sync
#define __shfl_down_sync hip_rs__shfl_down_sync
#define __shfl_xor_sync hip_rs__shfl_xor_sync
#define __ballot_sync(mask, ...) ((hip_rs::u64)__ballot_sync((unsigned)(mask), __VA_ARGS__))
#define __any_sync(mask, ...) __any_sync((unsigned)(mask), __VA_ARGS__)
#define __all_sync(mask, ...) __all_sync((unsigned)(mask), __VA_ARGS__)
#define __ballot(...) __ballot_sync(__activemask(), __VA_ARGS__)
#define __any(...) __any_sync(__activemask(), __VA_ARGS__)
#define __all(...) __all_sync(__activemask(), __VA_ARGS__)
#define __match_any(...) __match_any_sync(__activemask(), __VA_ARGS__)
#define __match_all(...) __match_all_sync(__activemask(), __VA_ARGS__)

// HIP has these atomics on floats too.
#define HIP_RS_FLOAT_ATOMIC(T, Bits, name, changed)                                    \
    inline T name(T* address, T value) {                                               \
        union { T number; Bits bits; } old = {*address}, next;                         \
        for (Bits seen;; old.bits = seen) {                                            \
            next.number = changed;                                                     \
            seen = atomicCAS((Bits*)address, old.bits, next.bits);                     \
            if (seen == old.bits) return old.number;                                   \
        }                                                                              \
    }
#define HIP_RS_FLOAT_ATOMICS(T, Bits)                                                  \
    HIP_RS_FLOAT_ATOMIC(T, Bits, atomicMin, value < old.number ? value : old.number)   \
    HIP_RS_FLOAT_ATOMIC(T, Bits, atomicMax, value > old.number ? value : old.number)   \
    inline T atomicSub(T* address, T value) { return atomicAdd(address, -value); }
HIP_RS_FLOAT_ATOMICS(float, unsigned)
HIP_RS_FLOAT_ATOMICS(double, hip_rs::u64)

// HIP's vectors have arithmetic. Those that the kernel defines for itself win over these templates.
namespace hip_rs {
template <class V> struct vector {};
#define HIP_RS_VECTORS(name, T)                                                        \
    template <> struct vector<name##2> { typedef name##2 type; typedef T element; };   \
    template <> struct vector<name##3> { typedef name##3 type; typedef T element; };   \
    template <> struct vector<name##4> { typedef name##4 type; typedef T element; };
HIP_RS_VECTORS(float, float)
HIP_RS_VECTORS(int, int)
HIP_RS_VECTORS(uint, unsigned)
template <> struct vector<double2> { typedef double2 type; typedef double element; };
template <> struct vector<double3> { typedef double3 type; typedef double element; };
}

#define HIP_RS_VECTOR_OPERATOR(op)                                                     \
    template <class V, class T = typename hip_rs::vector<V>::element>                  \
    inline V operator op(V a, V b) {                                                   \
        for (unsigned i = 0; i < sizeof(V) / sizeof(T); ++i) ((T*)&a)[i] op## = ((T*)&b)[i]; \
        return a;                                                                      \
    }                                                                                  \
    template <class V, class T = typename hip_rs::vector<V>::element>                  \
    inline V operator op(V a, hip_rs::same<T> b) {                                     \
        for (unsigned i = 0; i < sizeof(V) / sizeof(T); ++i) ((T*)&a)[i] op## = b;     \
        return a;                                                                      \
    }                                                                                  \
    template <class V, class T = typename hip_rs::vector<V>::element>                  \
    inline V operator op(hip_rs::same<T> a, V b) {                                     \
        for (unsigned i = 0; i < sizeof(V) / sizeof(T); ++i) ((T*)&b)[i] = a op((T*)&b)[i]; \
        return b;                                                                      \
    }                                                                                  \
    template <class V, class B, class = typename hip_rs::vector<V>::type>              \
    inline V& operator op##=(V& a, B b) { return a = a op b; }
HIP_RS_VECTOR_OPERATOR(+)
HIP_RS_VECTOR_OPERATOR(-)
HIP_RS_VECTOR_OPERATOR(*)
HIP_RS_VECTOR_OPERATOR(/)
