// A thread for each pair of elements: y += a * x in half precision, and a bfloat16 copy of the result.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

extern "C" __global__ void half_axpy(__half2* y, __hip_bfloat16* copy, const __half2* x, __half a, int pairs) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pairs) return;
    y[i] = __hfma2(__half2half2(a), x[i], y[i]);
    copy[2 * i] = __float2bfloat16(__low2float(y[i]));
    copy[2 * i + 1] = __float2bfloat16(__high2float(y[i]));
}
