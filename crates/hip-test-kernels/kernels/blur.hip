// A thread for each RGBA pixel, in blocks of 16 x 16.
constexpr int TILE = 16, RADIUS = 3, SIDE = TILE + 2 * RADIUS, WINDOW = 2 * RADIUS + 1;

extern "C" __global__ void blur(uchar4* out, const uchar4* in, int width, int height) {
    __shared__ uchar4 tile[SIDE][SIDE];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int i = threadIdx.y * TILE + threadIdx.x; i < SIDE * SIDE; i += TILE * TILE) {
        const int x = min(max(left + i % SIDE - RADIUS, 0), width - 1);
        const int y = min(max(top + i / SIDE - RADIUS, 0), height - 1);
        tile[i / SIDE][i % SIDE] = in[(size_t)y * width + x];
    }
    __syncthreads();

    const int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x >= width || y >= height) return;
    uint4 sum = make_uint4(0, 0, 0, 0);
    for (int i = 0; i < WINDOW * WINDOW; ++i) {
        const uchar4 pixel = tile[threadIdx.y + i / WINDOW][threadIdx.x + i % WINDOW];
        sum += make_uint4(pixel.x, pixel.y, pixel.z, pixel.w);
    }
    sum /= (unsigned)(WINDOW * WINDOW);
    out[(size_t)y * width + x] = make_uchar4(sum.x, sum.y, sum.z, sum.w);
}
