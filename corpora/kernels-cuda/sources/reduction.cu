// A sum, or with two operands a dot product. By default one thread adds the terms in order. With
// SPLIT or ATOMIC, each block adds WARP_SIZE terms as a tree, and the two differ only in how these
// partial sums are added: SPLIT in index order, ATOMIC in the order in which the blocks finish.
#if defined SPLIT || defined ATOMIC
#include "driver.cuh"
#else
#include "serial.cuh"
#endif

__device__ NUMBER compute_term(const NUMBER *x, int term)
{
    return OPERANDS == 2 ? x[2 * term] * x[2 * term + 1] : x[term];
}

#if defined SPLIT || defined ATOMIC
constexpr int WARP_SIZE = 32;
constexpr int BLOCK_COUNT = TERMS / WARP_SIZE; // for each result
static_assert(TERMS % WARP_SIZE == 0);

// The sum of the block's terms, which is valid in thread 0. blockIdx.y is the result's index.
__device__ NUMBER reduce_block(const NUMBER *inputs)
{
    NUMBER sum =
        compute_term(inputs + blockIdx.y * TERMS * OPERANDS, blockIdx.x * WARP_SIZE + threadIdx.x);
    for (int offset = WARP_SIZE / 2; offset > 0; offset /= 2)
        sum += __shfl_down_sync(~0u, sum, offset);
    return sum;
}
#endif

#if defined SPLIT
__device__ NUMBER partial_sums[RESULTS][BLOCK_COUNT];

__global__ void store_partial_sums(const NUMBER *inputs)
{
    const NUMBER sum = reduce_block(inputs);
    if (threadIdx.x == 0)
        partial_sums[blockIdx.y][blockIdx.x] = sum;
}

__global__ void add_partial_sums(NUMBER *results)
{
    for (const NUMBER sum : partial_sums[blockIdx.x])
        results[blockIdx.x] += sum;
}

static void launch_kernel(const NUMBER *inputs, NUMBER *results)
{
    store_partial_sums<<<dim3(BLOCK_COUNT, RESULTS), WARP_SIZE>>>(inputs);
    add_partial_sums<<<RESULTS, 1>>>(results);
}
#elif defined ATOMIC
// atomicAdd has no overload for a signed 64-bit integer, whose sum has the same bits.
using Addend = std::conditional_t<std::is_integral_v<NUMBER>, unsigned long long, NUMBER>;

__global__ void add_atomically(const NUMBER *inputs, NUMBER *results)
{
    const NUMBER sum = reduce_block(inputs);
    if (threadIdx.x == 0)
        atomicAdd(reinterpret_cast<Addend *>(results + blockIdx.y), Addend(sum));
}

static void launch_kernel(const NUMBER *inputs, NUMBER *results)
{
    add_atomically<<<dim3(BLOCK_COUNT, RESULTS), WARP_SIZE>>>(inputs, results);
}
#else
__device__ NUMBER compute_result(const NUMBER *x)
{
    NUMBER sum = 0;
    for (int term = 0; term < TERMS; term++)
        sum += compute_term(x, term);
    return sum;
}
#endif
