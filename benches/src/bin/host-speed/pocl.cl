// The test kernels of the same names, in OpenCL C.

kernel void matmul(global float* c, global const float* a, global const float* b, int m, int n, int k) {
    local float a_tile[16][16], b_tile[16][16];
    int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), column = get_global_id(0);
    float sum = 0.0f;
    for (int start = 0; start < k; start += 16) {
        a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
        b_tile[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 16; ++i) sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

kernel void reduce(volatile global int* total, global const float* values, int n) {
    local float partial[256];
    int i = get_global_id(0), self = get_local_id(0);
    partial[self] = i < n ? values[i] : 0.0f;
    for (unsigned step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (self < step) partial[self] += partial[self + step];
    }
    if (self == 0)
        for (int old = *total; atomic_cmpxchg(total, old, as_int(as_float(old) + partial[0])) != old;) old = *total;
}
