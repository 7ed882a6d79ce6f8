#include "shape.h"

void kernel(const NUMBER *restrict in, NUMBER *restrict out)
{
    for (int i = 0; i < RESULTS; i++) {
        const NUMBER *x = in + i * TERMS * OPERANDS;
        WORK sums[4] = {0};
        for (int k = 0; k < TERMS; k += 4)
            for (int lane = 0; lane < 4; lane++)
                sums[lane] += (WORK)x[k + lane];
        out[i] = sums[0] + sums[1] + sums[2] + sums[3];
    }
}
