/* Views of an E3 cell: one kernel under one flag set. The caller frees each returned string. */
#pragma once

#include "report-gen/view/report.h"

/* Formats the number of violations, and the first one; nullptr if the cell has none. */
char *e3_cell_format_violations(const Cell *cell);

/* Formats the certificate as a phrase that follows "The bound is"; nullptr if there is none. */
char *e3_cell_format_certificate(const Cell *cell);

/* Whether any result with ordinary inputs violates the cell's level. */
bool e3_cell_has_ordinary_violation(const Cell *cell);

/* Among the `cells` with `verdict`, returns the first with a violation on ordinary inputs, or else
 * the first; nullptr if there is none. */
const Cell *e3_cell_find_representative(CellArray cells, Verdict verdict);

/* Adds the machine-readable table of every cell's measurements. */
void e3_cell_add_data_table(Document *document, CellArray cells);
