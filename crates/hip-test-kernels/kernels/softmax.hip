// A block of one wave for each row.
template <class Combine> __device__ float across_wave(float value, Combine combine) {
    for (int bit = warpSize / 2; bit > 0; bit /= 2) value = combine(value, __shfl_xor(value, bit));
    return value;
}

extern "C" __global__ void softmax(float* out, const float* in, int width) {
    in += blockIdx.x * width, out += blockIdx.x * width;
    float top = -INFINITY, total = 0.0f;
    for (int i = threadIdx.x; i < width; i += warpSize) top = fmaxf(top, in[i]);
    top = across_wave(top, [](float a, float b) { return fmaxf(a, b); });
    for (int i = threadIdx.x; i < width; i += warpSize) total += __expf(in[i] - top);
    total = across_wave(total, [](float a, float b) { return a + b; });
    for (int i = threadIdx.x; i < width; i += warpSize) out[i] = __expf(in[i] - top) / total;
}
