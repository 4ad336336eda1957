// Each block of 128 sums its threads' numbers.
extern "C" __global__ void k(int* out) {
    __shared__ int sums[2];
    int sum = threadIdx.x;
    for (int step = 32; step; step /= 2) sum += __shfl_xor(sum, step);
    sums[threadIdx.x / 64] = sum;
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = sums[0] + sums[1];
}
