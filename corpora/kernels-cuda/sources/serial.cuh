// Computes each result in one thread, so the order of its operations is that of the source.
#include "driver.cuh"

// `x` holds the TERMS * OPERANDS inputs of one result.
__device__ NUMBER compute_result(const NUMBER *x);

__global__ void compute_results(const NUMBER *inputs, NUMBER *results)
{
    results[blockIdx.x] = compute_result(inputs + blockIdx.x * TERMS * OPERANDS);
}

static void launch_kernel(const NUMBER *inputs, NUMBER *results)
{
    compute_results<<<RESULTS, 1>>>(inputs, results);
}
