// A thread for each cell, in a 2-D grid.
extern "C" __global__ void stencil(float* next, const float* field, int width, int height, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    int at = y * width + x;
    float value = field[at];
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
        value += rate * (field[at - 1] + field[at + 1] + field[at - width] + field[at + width] - 4.0f * value);
    next[at] = value;
}
