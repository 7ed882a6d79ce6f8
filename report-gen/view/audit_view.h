/* The sections that the reports of E2, E3 and conformance suites share. The caller frees each
 * non-const string. */
#pragma once

#include "report-gen/view/run_view.h"

/* Returns "holds", "is refuted" or "is undecided". */
const char *audit_view_describe_hypothesis(Hypothesis hypothesis);

/* Returns a verdict or class with spaces instead of hyphens; "not stated" for nullptr. */
char *audit_view_format_verdict(const char *verdict);

/* Adds the finding "PREFIX: a, b and c.", unless `names` is empty. */
void audit_view_add_name_list(Document *document, const char *prefix, StringArray names);

/* Adds a finding for each reason why a configuration, or one of its cells, was not measured. */
void audit_view_add_unmeasured(Document *document, const RunRecord *record);

/* Adds `cell` to the group for its program and `text`, so that one sentence can describe all cells
 * of the group. */
void audit_view_group_cell(CellGroups *groups, const Cell *cell, const char *text);

/* Formats such a group as "a and b (program)". */
char *audit_view_format_group(CellArray cells);

/* Adds the heading and the summary of a cell's evidence, and the failure log if there is one. */
void audit_view_begin_evidence(Document *document, const Cell *cell);

/* In these three, `result` may be nullptr. */

/* Formats how the compiler terminated, e.g. "exit 1". */
char *audit_view_format_termination(const CompileResult *result);

/* Lists the files that it wrote, with "(empty)" after each empty one. */
char *audit_view_format_files(const CompileResult *result);

/* Adds both in a sentence that starts with `label`, then the diagnostic. */
void audit_view_add_compile_result(Document *document, const char *label,
                                   const CompileResult *result);
