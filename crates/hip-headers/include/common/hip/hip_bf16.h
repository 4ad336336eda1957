// bfloat16, with the arithmetic of hip_rs/narrow.h.
#pragma once

HIP_RS_BEGIN_DEVICE_CODE

#include <hip_rs/narrow.h>

struct __hip_bfloat16_raw { unsigned short x; };

namespace hip_rs {

struct Bfloat16 {
    typedef __hip_bfloat16_raw Raw;

    static float widen(unsigned short bits) { return __uint_as_float((unsigned)bits << 16); }

    static unsigned short narrow(float x) {
        unsigned bits = __float_as_uint(x);
        bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
        return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

}

typedef hip_rs::Narrow<hip_rs::Bfloat16> __hip_bfloat16;
typedef hip_rs::NarrowPair<hip_rs::Bfloat16> __hip_bfloat162;
HIP_RS_NARROW_CONVERSIONS(hip_rs::Bfloat16, bfloat16)

HIP_RS_END_DEVICE_CODE
