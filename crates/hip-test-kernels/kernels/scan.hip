// A thread for each element, in blocks of whole waves. Each block scans its own run.
extern "C" __global__ void scan(unsigned* out, const unsigned* in, int n) {
    __shared__ unsigned wave_totals[32];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;
    unsigned total = i < n ? in[i] : 0;
    for (int by = 1; by < warpSize; by *= 2) {
        unsigned earlier = __shfl_up(total, by);
        if (lane >= by) total += earlier;
    }
    if (lane == warpSize - 1) wave_totals[wave] = total;
    __syncthreads();
    for (int earlier = 0; earlier < wave; ++earlier) total += wave_totals[earlier];
    if (i < n) out[i] = total;
}
