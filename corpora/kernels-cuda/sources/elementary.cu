#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    return APPLY(x[0]);
}
