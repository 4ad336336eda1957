// A thread for each key, in blocks of a power of two, with a float of dynamic shared memory for each.
// Each block sorts its own run.
extern "C" __global__ void bitonic_sort(float* keys) {
    extern __shared__ float run[];
    const unsigned self = threadIdx.x;
    keys += blockIdx.x * blockDim.x;
    run[self] = keys[self];
    for (unsigned size = 2; size <= blockDim.x; size *= 2)
        for (unsigned distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            const unsigned other = self ^ distance;
            if (other > self && (run[self] > run[other]) == ((self & size) == 0)) {
                const float moved = run[self];
                run[self] = run[other];
                run[other] = moved;
            }
        }
    __syncthreads();
    keys[self] = run[self];
}
