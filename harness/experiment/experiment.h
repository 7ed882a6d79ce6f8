/* An experiment measures rows: one program under one configuration. Each experiment is one
 * subdirectory, and one row of the table in experiment.c. */
#pragma once

#include "config/catalog.h"
#include "util/scheduler.h"

typedef struct Row Row;

/* The field that tells the cells of a configuration's matrix row apart. */
typedef enum {
    COLUMN_PROGRAM, /* a Row has one cell */
    COLUMN_PAIR,
    COLUMN_INPUT,
} ColumnKind;

typedef struct {
    const char *name;
    const char *matrix; /* the "experiment" of its configurations: its name, or another's */
    ColumnKind column_kind;
    /* It takes --repeat and --keep-outputs, and searches for causes without --no-trace. */
    bool compares_builds;
    bool varies_all_inputs; /* so it needs the host's capabilities even with --no-trace */
    bool is_suite;          /* the command fails unless the record's hypothesis holds */
    bool appends_flags;     /* "flag_sets" are allowed with a command that does not use $FLAGS */
    /* Without --repeat, a cheap cell is repeated within these limits; 0 if none is. */
    unsigned max_builds;
    double repeat_cpu_seconds;
    /* Calls row_add_progress_step for each cell that the row will have. Fails for an invalid row.
     */
    bool (*prepare_row)(Row *row, GError **error);
    /* Calls row_store_cell for each cell that row_get_stored_cell does not return. Its `data` is a
     * Row. */
    TaskFunction *measure_row;
    /* Adds the results that derive from all cells to `record`. May be nullptr. */
    void (*finalize_record)(RunRecord *record);
} Experiment;

/* With a nullptr `name`, returns the default. An unknown name is an error that lists the known
 * ones.
 */
const Experiment *experiment_find(const char *name, GError **error);

/* The names of all experiments as a phrase for --help. The caller frees it. */
char *experiment_describe_all();

/* Fails if "experiment" is no experiment's `matrix`, or the builds would not use the flag sets. */
ConfigurationCheck experiment_check_configuration;
