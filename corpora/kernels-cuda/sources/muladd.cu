#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    return x[0] * x[1] + x[2];
}
