/* Causes and root differences, as all reports show them. The caller frees each string. */
#pragma once

#include "report-gen/view/report.h"

/* Formats the location of `root`: its path, and its symbol, attribute or line. */
char *cause_view_format_location(const Root *root);

/* Appends both values of `root` as two cells. Each is truncated, to the width for `detail`, around
 * the first character that differs from the other. */
void cause_view_add_values(Table *table, const Root *root, DetailLevel detail);

/* Adds a table of `roots`, unless there are none. The record omits `left_out_count` more. */
void cause_view_add_roots(Document *document, RootArray roots, int64_t left_out_count,
                          DetailLevel detail);

/* Adds `earliest` with its roots, unless it is nullptr. */
void cause_view_add_earliest_file(Document *document, const EarliestFile *earliest,
                                  DetailLevel detail);

/* Adds `cause` under a heading of `level`. */
void cause_view_add_cause(Document *document, const RecordedCause *cause, int level,
                          DetailLevel detail);

/* Lists the inputs of the causes of `cells`, as "clock, pid". The suffix "?" means suspected.
 * Omits `excluded_input`, which may be nullptr. */
char *cause_view_format_inputs(CellArray cells, const char *excluded_input);
