/* The sections that the reports of check and bootstrap share. */
#pragma once

#include "report-gen/view/report.h"

/* Adds `heading` and a table of `artifacts`, unless there are none. */
void build_view_add_artifacts(Document *document, FileDigestArray artifacts, const char *heading);

/* Adds the differing sections of each of `files`, under headings of `level`. */
void build_view_add_files(Document *document, FileLayoutArray files, int level);

/* Adds a finding for each attempt to use a forbidden tool. */
void build_view_add_forbidden_uses(Document *document, ForbiddenUseArray uses);

/* Adds the finding that the forbidden `tools`, if any, were not used. `label` is the subject of the
 * sentence, e.g. "No build". */
void build_view_add_unused_tools(Document *document, const char *label, StringArray tools);

/* Formats `entries` as " LABEL: a and b (reason)." for each distinct reason. The caller frees the
 * result. */
char *build_view_format_reasons(InputReasonArray entries, const char *label);
