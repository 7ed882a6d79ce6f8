// Counts bytes in shared memory, and then adds each block's counts to the total.
constexpr int BIN_COUNT = 256;

__global__ void count_bytes(const unsigned char *bytes, int size, unsigned *totals)
{
    __shared__ unsigned counts[BIN_COUNT];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * BIN_COUNT + threadIdx.x; i < size; i += gridDim.x * BIN_COUNT)
        atomicAdd(&counts[bytes[i]], 1U);
    __syncthreads();
    atomicAdd(&totals[threadIdx.x], counts[threadIdx.x]);
}

void launch_count_bytes(const unsigned char *bytes, int size, unsigned *totals)
{
    count_bytes<<<64, BIN_COUNT>>>(bytes, size, totals);
}
