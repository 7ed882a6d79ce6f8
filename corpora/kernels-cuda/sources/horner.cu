#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    return 1 + x[0] * (0.75f + x[0] * (0.3125f + x[0] * (0.15625f + x[0] * 0.046875f)));
}
