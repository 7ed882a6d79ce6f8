// Runs one kernel on the GPU, and prints the device's name and floating-point modes.
#include "shape.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <type_traits>
#ifdef FP8
#include <cuda_fp8.h>
#endif

constexpr int INPUT_COUNT = RESULTS * TERMS * OPERANDS;

// Both arrays are in device memory, and `results` is zeroed.
static void launch_kernel(const NUMBER *inputs, NUMBER *results);

static void check_status(cudaError_t status, const char *operation)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s failed: %s\n", operation, cudaGetErrorString(status));
    exit(1);
}

#define CHECK(call) check_status(call, #call)

template <typename T> static T *copy_to_device(const T *values, size_t size)
{
    T *copy;
    CHECK(cudaMalloc(&copy, size));
    CHECK(cudaMemcpy(copy, values, size, cudaMemcpyHostToDevice));
    return copy;
}

// Also reports the failure of an earlier launch.
static void copy_to_host(void *values, const void *copy, size_t size)
{
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(values, copy, size, cudaMemcpyDeviceToHost));
}

#ifdef FP8
// Rounds each floating-point operand to E4M3, which saturates at 448.
__global__ void quantize_inputs(NUMBER *inputs)
{
    if constexpr (std::is_floating_point_v<NUMBER>)
        inputs[blockIdx.x] = NUMBER(__nv_fp8_e4m3(inputs[blockIdx.x]));
}
#endif

__global__ void multiply_pairs(float *factors)
{
    factors[2 * threadIdx.x] *= factors[2 * threadIdx.x + 1];
}

// These are the modes of binary32 multiplication. A GPU never flushes in binary64.
static void print_modes()
{
    float factors[] = {0x1p-126f, 0.5f, 0x1p-130f, 0x1p100f};
    float *device_factors = copy_to_device(factors, sizeof factors);
    multiply_pairs<<<1, 2>>>(device_factors);
    copy_to_host(factors, device_factors, sizeof factors);
    printf("flush-to-zero %s\n", factors[0] == 0 ? "on" : "off");
    printf("denormals-are-zero %s\n", factors[2] == 0 ? "on" : "off");
}

int main()
{
    static NUMBER inputs[INPUT_COUNT];
    static NUMBER results[RESULTS];
    FILE *input_file = fopen("inputs.bin", "rb");
    if (!input_file || fread(inputs, sizeof inputs, 1, input_file) != 1) {
        fprintf(stderr, "cannot read %zu bytes from inputs.bin\n", sizeof inputs);
        return 1;
    }

    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    printf("device: %s\n", device.name);

    NUMBER *device_inputs = copy_to_device(inputs, sizeof inputs);
    NUMBER *device_results = copy_to_device(results, sizeof results);
#ifdef FP8
    quantize_inputs<<<INPUT_COUNT, 1>>>(device_inputs);
#endif
    launch_kernel(device_inputs, device_results);
    copy_to_host(results, device_results, sizeof results);
    if constexpr (std::is_same_v<NUMBER, float>)
        print_modes();

    FILE *result_file = fopen("results.bin", "wb");
    return !result_file || fwrite(results, sizeof results, 1, result_file) != 1 ||
           fclose(result_file) != 0;
}
