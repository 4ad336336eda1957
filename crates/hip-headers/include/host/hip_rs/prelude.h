// What every kernel sees without including anything. It avoids the C++ standard library, which
// would take longer to parse than a small kernel takes to compile.
#pragma once

#define __HIPCC__ 1
#define __HIPCC_RTC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_RS_HOST__ 1

// The first of the two passes lists the kernels, and leaves marks for that in its object file.
#ifdef HIP_RS_LISTING
#define __global__ __attribute__((visibility("protected")))
#ifdef __clang__
#define __launch_bounds__(threads, ...) \
    __attribute__((aligned(4096), annotate("hip_rs_bounds", (int)(threads))))
#else
#define __launch_bounds__(threads, ...) __attribute__((patchable_function_entry(threads, threads)))
#endif
#else
#define __global__
#define __launch_bounds__(...)
#endif

#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
// A block runs on one thread of the operating system from start to end.
#define __shared__ thread_local
#define __forceinline__ inline
#define __align__(bytes) __attribute__((aligned(bytes)))
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
// Not an attribute, since the standard library's headers write `__attribute__((__noinline__))`.
#define __noinline__

#define HIP_RS_BEGIN_DEVICE_CODE
#define HIP_RS_END_DEVICE_CODE
#define HIP_RS_INLINE inline __attribute__((always_inline))

#include <stddef.h>

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;

#include <hip_rs/base.h>

namespace hip_rs {

template <class To, class From> inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From), "the sizes must agree");
    To to;
    __builtin_memcpy((void*)&to, &from, sizeof to);
    return to;
}

}

#include "vector.h"
#include "fiber.h"
#include "wave.h"
#include <hip_rs/library.h>
#include "system.h"
#include "entry.h"
