/* The measurement of one row in one run: the unit that `rcec compare` compares. */
#pragma once

#include "store/stored_run.h"

/* The run's record owns everything except the array `cells`. */
typedef struct {
    size_t run_index; /* among the compared runs */
    const RunRecord *record;
    const RecordedConfiguration *configuration;
    const char *program;
    const StringMap *source_hashes; /* or nullptr */
    CellArray cells;                /* one for each column, in the order of the record */
    /* The cell whose builds are compared: "remapped" if the configuration has a remapping, else
     * "same-dir"; or an audit's only one. It is zeroed if the record lacks it. */
    const Cell *cell;
} RowSample;

/* Returns, for each row of any run, a GPtrArray of its RowSample in run order. Rows are sorted by
 * configuration and program. The outer array owns everything in it. */
GPtrArray *row_sample_group_by_row(const GPtrArray *runs);

/* Returns the cell in `column`, or a zeroed one. */
const Cell *row_sample_find_cell(const RowSample *sample, const char *column);

/* Returns the reason why `sample` has no outputs to compare, or nullptr. */
const char *row_sample_get_exclusion_reason(const RowSample *sample);

/* Whether two builds in the same directory, with the flags of the compared cell, differed. */
bool row_sample_is_nondeterministic(const RowSample *sample);

/* Whether a cell of the row had identical builds before one differed. */
bool row_sample_is_intermittent(const RowSample *sample);

/* Returns the reason why the row's outputs vary even on one machine, or nullptr. */
const char *row_sample_get_unstable_reason(const RowSample *sample);
