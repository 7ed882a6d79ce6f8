/* Runs one kernel on raw bits, and tells the state of the floating-point unit. */
#include "shape.h"

#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static NUMBER inputs[RESULTS * TERMS * OPERANDS];
static NUMBER results[RESULTS];

#ifdef LOOP_FREE
/* In another file, so that the function which is certified is the one that runs. */
NUMBER formula(NUMBER x0, NUMBER x1, NUMBER x2);

static void kernel(const NUMBER *in, NUMBER *out)
{
    for (size_t i = 0; i < RESULTS; i++) {
        NUMBER x[3] = {0};
        memcpy(x, in + i * OPERANDS, OPERANDS * sizeof *x);
        out[i] = formula(x[0], x[1], x[2]);
    }
}
#else
void kernel(const NUMBER *in, NUMBER *out);
#endif

/* By its bits, since a comparison would take a subnormal for zero in one of the two modes. */
static const char *on_if_zero(double a, double b)
{
    volatile double left = a;
    volatile double right = b;
    const double product = left * right;
    uint64_t bits;
    memcpy(&bits, &product, sizeof bits);
    return bits == 0 ? "on" : "off";
}

int main(void)
{
    FILE *in = fopen("inputs.bin", "rb");
    if (!in || fread(inputs, sizeof inputs, 1, in) != 1)
        return 1;
    kernel(inputs, results);
    printf("flush-to-zero %s\n", on_if_zero(DBL_MIN, 0.5));
    printf("denormals-are-zero %s\n", on_if_zero(0x1p-1030, 0x1p100));
    FILE *out = fopen("results.bin", "wb");
    return !out || fwrite(results, sizeof results, 1, out) != 1 || fclose(out) != 0;
}
