/* Finds the causes of the E1 cells that differ. */
#pragma once

#include "experiment/e1/pair.h"

/* Adds causes and remedies to each differing cell of `row` that lacks them, and stores the cell
 * again. */
bool diagnose_row(Task *task, const Row *row, GError **error);
