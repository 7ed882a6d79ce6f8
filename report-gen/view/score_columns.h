/* The columns of the scorecard. Each aggregates some experiments' results for one compiler. */
#pragma once

#include "report-gen/view/report.h"

/* One configuration in one run. */
typedef struct {
    const RunRecord *record;
    const RecordedConfiguration *configuration;
    CellArray cells;
} ScoreEntry;

/* A borrowed range. */
typedef struct {
    ScoreEntry *items;
    size_t count;
} ScoreEntries;

typedef struct {
    const char *header;
    const char *experiments[4]; /* nullptr-terminated */
    /* Appends the cell for `entries`: one or more installed configurations of `experiments`. */
    void (*add_cell)(Table *table, ScoreEntries entries);
    /* Whether `cells`, one matrix column of `configuration`, have priority as evidence. */
    bool (*is_relevant)(const RecordedConfiguration *configuration, CellArray cells);
} ScoreColumn;

/* Terminated by an element whose `header` is nullptr. */
extern const ScoreColumn score_columns[];
