// What hiprtc lacks, or has in only one of ROCm 6 and 7.
#pragma once

#define HIP_RS_BEGIN_DEVICE_CODE _Pragma("clang force_cuda_host_device begin")
#define HIP_RS_END_DEVICE_CODE _Pragma("clang force_cuda_host_device end")

#include <assert.h>
#include <stdint.h>

#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif
#ifndef NAN
#define NAN (__builtin_nanf(""))
#endif

HIP_RS_BEGIN_DEVICE_CODE
#include <hip_rs/base.h>
HIP_RS_END_DEVICE_CODE

// Templates, so that the compiler's own win where it has them.
template <class = void> __device__ inline void __trap() { __builtin_trap(); }

// A wave's lanes run in step, so only the compiler must be kept from moving accesses across this.
template <class = void> __device__ inline void __syncwarp(unsigned long long = ~0ull) {
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
}
