#include "shape.h"

#include <stdint.h>

void kernel(const NUMBER *restrict in, NUMBER *restrict out)
{
    for (int i = 0; i < RESULTS; i++) {
        const NUMBER *x = in + i * TERMS * OPERANDS;
        out[i] = (x[0] * x[1] + x[2]) / 7 - x[0] * 3;
    }
}
