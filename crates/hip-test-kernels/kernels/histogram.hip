// A block of 256 threads for each `share` bytes. `counts` has 256 elements, and is added to.
#include <hip/hip_runtime.h>
#include <stdint.h>

extern "C" __global__ void histogram(unsigned long long* counts, const uint8_t* bytes, size_t n, uint32_t share) {
    __shared__ uint32_t local[256];
    local[threadIdx.x] = 0;
    __syncthreads();

    const size_t start = (size_t)blockIdx.x * share;
    const uint32_t own = n - start < share ? n - start : share;
    // Using the old count also avoids a form of the instruction that rocjitsu 0.2.0 gets wrong.
    for (uint32_t i = threadIdx.x; i < own; i += 256)
        if (atomicAdd(&local[bytes[start + i]], 1u) >= own) __builtin_trap();
    __syncthreads();

    atomicAdd(&counts[threadIdx.x], (unsigned long long)local[threadIdx.x]);
}
