#include "shape.h"

#include <tgmath.h>

void kernel(const NUMBER *restrict in, NUMBER *restrict out)
{
    for (int i = 0; i < RESULTS; i++) {
        const NUMBER *x = in + i * TERMS * OPERANDS;
        out[i] = APPLY((WORK)x[0]);
    }
}
