// Small tools that the other headers share.
#pragma once

#ifndef hipThreadIdx_x
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace hip_rs {

typedef unsigned long long u64;

template <class T> struct identity { typedef T type; };
// A parameter of this type takes no part in deducing `T`.
template <class T> using same = typename identity<T>::type;

template <bool, class T> struct enable {};
template <class T> struct enable<true, T> { typedef T type; };

// Converts a whole number as a GPU does: NaN gives 0, and what is out of range the nearest limit.
template <class I> inline I saturate(double x) {
    constexpr I top = I(-1) < 0 ? I(~0ull >> (65 - 8 * sizeof(I))) : I(-1), bottom = ~top;
    return x != x ? 0 : x >= (double)top ? top : x <= (double)bottom ? bottom : (I)x;
}

}
