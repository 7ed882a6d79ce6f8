#include "serial.cuh"

__device__ NUMBER compute_result(const NUMBER *x)
{
    NUMBER maximum = x[0];
    for (int term = 1; term < TERMS; term++)
        maximum = x[term] > maximum ? x[term] : maximum;
    return maximum;
}
