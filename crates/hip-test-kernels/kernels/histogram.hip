// Any grid, so long as a block sees fewer than 2^32 bytes. `counts` has 256 elements, and is added to.
#include <hip/hip_runtime.h>
#include <stdint.h>

extern "C" __global__ void histogram(unsigned long long* counts, const uint8_t* bytes, size_t n) {
    __shared__ uint32_t local[256];
    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x) local[bin] = 0;
    __syncthreads();

    const size_t share = (n + gridDim.x - 1) / gridDim.x, start = blockIdx.x * share;
    const size_t end = start + share < n ? start + share : n;
    for (size_t i = start + threadIdx.x; i < end; i += blockDim.x) atomicAdd(&local[bytes[i]], 1u);
    __syncthreads();

    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x)
        if (local[bin]) atomicAdd(&counts[bin], (unsigned long long)local[bin]);
}
