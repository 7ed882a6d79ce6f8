/* Code shared by the audits. An audit has one cell per row, and one summary per configuration. */
#pragma once

#include "experiment/row.h"

/* Adds the measurements and the verdict to `cell`. It is called only if the row's tool is
 * installed. */
typedef bool CellEvaluator(const Row *row, Cell *cell, GError **error);

/* Adds the row's cell to the progress total, with an estimated `build_count`, and validates its
 * recipe. */
bool audit_prepare_row(const Row *row, unsigned build_count, GError **error);

/* The row's new cell, as it is stored if the tool is not installed. */
Cell *audit_new_cell(const Row *row);

/* Evaluates and stores `cell`, which is from audit_new_cell, unless the journal already has it. */
bool audit_measure_cell(const Row *row, Cell *cell, unsigned build_count, CellEvaluator *evaluate,
                        GError **error);

/* Sets the cell's `digest` to the SHA-256 of `data`. `rcec compare` uses it to test whether two
 * runs made the same observation. */
void audit_set_digest(Cell *cell, const char *description, const void *data, size_t size);

/* Sets the hypothesis, and the audit's own fields, in the `summary` of `configuration`. */
typedef void CellSummarizer(AuditSummary *summary, const RecordedConfiguration *configuration,
                            CellArray cells);

/* Sets `summary` in each configuration, and `hypothesis` in `record`. */
void audit_finalize_record(RunRecord *record, CellSummarizer *summarize);

/* Calls schema_read on `file_name` in the directory of `program`. The caller owns the result. */
json_t *audit_load_program_file(const Program *program, const char *file_name,
                                const char *schema_name, GError **error);
