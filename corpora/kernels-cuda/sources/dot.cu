#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    NUMBER sum = 0;
    for (int term = 0; term < TERMS; term++)
        sum += x[2 * term] * x[2 * term + 1];
    return sum;
}
