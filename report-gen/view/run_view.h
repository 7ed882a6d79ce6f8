/* The sections that the reports of all experiments share. */
#pragma once

#include "report-gen/view/groups.h"
#include "report-gen/view/phrase.h"
#include "report-gen/view/report_internal.h"

/* Each returns STYLE_MUTED for a value that is not a result. */
CellStyle run_view_get_verdict_style(Verdict verdict);
CellStyle run_view_get_hypothesis_style(Hypothesis hypothesis);

/* Appends a cell with the name and the style of `verdict`. */
void run_view_add_verdict(Table *table, Verdict verdict);

/* Describes the two builds of `pair`, e.g. "in the same directory"; nullptr for PAIR_KIND_NONE. */
const char *run_view_describe_pair(PairKind pair);

/* Adds `title` as the first heading, with the run's label and shard index. */
void run_view_add_title(Document *document, const RunRecord *record, const char *title);

/* Adds the log tail of `failure`, which may be nullptr, if there is one. */
void run_view_add_log_tail(Document *document, const Failure *failure);

/* Appends one table cell for the `cells` of a configuration and a column, which may be empty. */
typedef void MatrixCellWriter(Table *table, const RunRecord *record, CellArray cells);

/* Adds a table of all configurations against all columns, both sorted. */
Table *run_view_add_matrix(Document *document, const RunRecord *record, const char *id,
                           MatrixCellWriter *write_cell);

/* Adds the machine-readable table "cells", with a row for each cell of the run. */
void run_view_add_cell_table(Document *document, const RunRecord *record);

/* Adds the failed builds, each with the tail of its log. Adds nothing if there are none. */
void run_view_add_failures(Document *document, const RunRecord *record, DetailLevel detail);

/* Formats the variables and flags of a remapping or remedy as a command line. The caller frees the
 * result. */
char *run_view_format_change(StringMap environment, StringArray flags);

/* Appends a cell for each of MACHINE_HEADERS. */
#define MACHINE_HEADERS "System", "Kernel", "Architecture", "CPU"
void run_view_add_machine_cells(Table *table, const Machine *machine);

/* `times` may be nullptr. */
void run_view_add_machines(Document *document, MachineArray machines, const Times *times);

/* Adds the toolchains and the machines. */
void run_view_add_environment(Document *document, const RunRecord *record);
