extern "C" __global__ void square(int* x, int n) {
    if (threadIdx.x < n) x[threadIdx.x] *= x[threadIdx.x];
}
