#include "shape.h"

void kernel(const NUMBER *restrict in, NUMBER *restrict out)
{
    for (int i = 0; i < RESULTS; i++) {
        const NUMBER *x = in + i * TERMS * OPERANDS;
        WORK most = (WORK)x[0];
        for (int k = 1; k < TERMS; k++)
            most = (WORK)x[k] > most ? (WORK)x[k] : most;
        out[i] = most;
    }
}
