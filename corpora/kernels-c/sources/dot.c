#include "shape.h"

void kernel(const NUMBER *restrict in, NUMBER *restrict out)
{
    for (int i = 0; i < RESULTS; i++) {
        const NUMBER *x = in + i * TERMS * OPERANDS;
        WORK sum = 0;
        for (int k = 0; k < TERMS; k++)
            sum += (WORK)x[2 * k] * (WORK)x[2 * k + 1];
        out[i] = sum;
    }
}
