// `__half`, which only hiprtc has built in.
#pragma once

#include <hip_rs/narrow.h>

struct __half_raw { unsigned short x; };

namespace hip_rs {

struct Half {
    typedef __half_raw Raw;

    static float widen(unsigned short bits) {
#ifdef __CUDACC_RTC__
        float result;
        asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
        return result;
#else
        unsigned magnitude = bits & 0x7fff;
        float result = magnitude >= 0x7c00  ? __uint_as_float(magnitude << 13 | 0x7f800000)
                       : magnitude >= 0x400 ? __uint_as_float((magnitude << 13) + (112 << 23))
                                            : magnitude / 16777216.0f;
        return __uint_as_float(__float_as_uint(result) | (bits & 0x8000u) << 16);
#endif
    }

    static unsigned short narrow(float x) {
#ifdef __CUDACC_RTC__
        unsigned short bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
        return bits;
#else
        unsigned sign = __float_as_uint(x) >> 16 & 0x8000, bits = __float_as_uint(x) & 0x7fffffff;
        if (bits > 0x7f800000) return sign | 0x7e00;
        if (bits >= 0x47800000) return sign | 0x7c00;
        if (bits < 0x38800000) return sign | (unsigned)rintf(fabsf(x) * 16777216.0f);
        return sign | (bits - (112 << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
#endif
    }
};

}

typedef hip_rs::Narrow<hip_rs::Half> __half, half;
typedef hip_rs::NarrowPair<hip_rs::Half> __half2, half2;
HIP_RS_NARROW_CONVERSIONS(hip_rs::Half, half)
