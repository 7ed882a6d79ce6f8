#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    NUMBER sums[4] = {};
    for (int term = 0; term < TERMS; term += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += x[term + lane];
    return sums[0] + sums[1] + sums[2] + sums[3];
}
