/* Measures the deviation of a kernel's results from the baseline and the oracle, and tests it
 * against an equivalence level. docs/e3.md gives the rules. */
#pragma once

#include "experiment/e3/reference.h"

/* Adds the verdict, the errors, and the first input that violates the level to `cell`, which must
 * have a `level`. `baseline_runs` and `runs` each hold a GArray of results per run, for at least
 * one run. Each result is measured by its farthest value in any run. */
void deviation_evaluate_cell(Cell *cell, const Kernel *kernel, const Reference *reference,
                             const GPtrArray *baseline_runs, const GPtrArray *runs);

/* Returns the deviation of all `runs` from the first. The caller owns it. */
ResultDeviation *deviation_describe_variation(const Kernel *kernel, const GPtrArray *runs);
