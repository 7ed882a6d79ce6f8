/* Tests the remedies that a configuration lists on the cells that differ. */
#pragma once

#include "experiment/e1/pair.h"

/* Adds `remedies` to the `differing` cells, which must all be built with the same flags and
 * environment. `row_cells` has all cells of the row. */
bool remedies_test(Task *task, const Row *row, CellArray differing, CellArray row_cells,
                   GError **error);
