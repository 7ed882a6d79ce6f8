// y = a * x + y, with one thread for each element.
__global__ void saxpy(int count, float a, const float *x, float *y)
{
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        y[index] = a * x[index] + y[index];
}

void launch_saxpy(int count, float a, const float *x, float *y)
{
    saxpy<<<(count + 255) / 256, 256>>>(count, a, x, y);
}
