/* The output formats of a document. */
#pragma once

#include "report-gen/document/document.h"

/* Renders `document` in the named `format`; the caller frees the result. With a `table_id`, or in a
 * format for single tables, `document` is first reduced to that table (by default, its first). For
 * an unknown format or id, `error` lists the valid ones. */
char *output_format_render(Document *document, const char *format, const char *table_id,
                           GError **error);

typedef bool FileWriter(void *user_data, const char *name, const char *text, GError **error);

/* Calls `write` for report.md and report.html; with `all_formats`, also for junit.xml, and for each
 * table as tables/ID.csv and tables/ID.tex. Returns false at the first write that fails. */
bool output_format_write_files(const Document *document, bool all_formats, FileWriter *write,
                               void *user_data, GError **error);
