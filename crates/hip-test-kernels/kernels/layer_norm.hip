// A block for each row, of a power of two threads, with a float of dynamic shared memory for each.
#include <hip/hip_cooperative_groups.h>

__device__ float block_sum(float value) {
    extern __shared__ float partial[];
    auto block = cooperative_groups::this_thread_block();
    const unsigned rank = block.thread_rank();
    partial[rank] = value;
    for (unsigned step = block.size() / 2; step > 0; step /= 2) {
        block.sync();
        if (rank < step) partial[rank] += partial[rank + step];
    }
    block.sync();
    value = partial[0];
    block.sync();
    return value;
}

extern "C" __global__ void layer_norm(float* out, const float* in, int width, float epsilon) {
    in += blockIdx.x * width, out += blockIdx.x * width;
    float sum = 0.0f, squares = 0.0f;
    for (int i = threadIdx.x; i < width; i += blockDim.x) sum += __ldg(&in[i]);
    const float mean = block_sum(sum) / width;
    for (int i = threadIdx.x; i < width; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
    const float scale = rsqrtf(block_sum(squares) / width + epsilon);
    for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] = (in[i] - mean) * scale;
}
