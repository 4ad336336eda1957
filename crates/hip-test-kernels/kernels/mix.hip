// A thread for each element.
extern "C" __global__ void mix(unsigned* dst, const unsigned* src, unsigned key, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) dst[i] = dst[i] * 3 + (src[i] ^ key);
}
