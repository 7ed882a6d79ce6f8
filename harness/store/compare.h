/* Compares runs, using only their records. docs/compare.md gives the rules. */
#pragma once

#include "store/stored_run.h"

/* Returns a new record for an array of StoredRun. `names` has a string for each run. */
CompareRecord *compare_runs(const GPtrArray *runs, StringArray names);

/* The stages of compare_runs. `samples` is the array of RowSample of one row. */

/* Returns a new element of the record's `rows`. */
ComparedRow *compare_row(const GPtrArray *samples, size_t run_count);

/* Appends to `verdict_changes` each verdict that differs from that of the preceding run. */
void compare_history(MovedVerdictArray *verdict_changes, const GPtrArray *samples);

/* Merges `row` into its configuration's entry in `h1`. The rows of one configuration must be passed
 * consecutively. */
void compare_h1(ComparedH1Array *h1, const GPtrArray *samples, const ComparedRow *row);
