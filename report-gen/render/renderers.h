/* The renderers: one file for each format. The caller frees each result. */
#pragma once

#include "report-gen/document/document.h"

/* Renders `table` as RFC 4180 CSV, escaped so that no spreadsheet evaluates a cell as a formula. */
char *csv_render(const Table *table);

/* Renders one HTML page of less than 5 MB, which loads no resources and needs no JavaScript. */
char *html_render(const Document *document);

/* Renders JUnit XML: a test case for the summary, and one for each verdict in a TABLE_GRID. */
char *junit_render(const Document *document);

/* Renders `table` for \input. The result is ASCII, and its first line lists the packages. */
char *latex_render(const Table *table);

/* Renders GitHub Flavored Markdown, truncated to the size limit of a GitHub job summary. */
char *markdown_render(const Document *document);

/* Renders aligned plain text with control characters escaped; `use_color` adds ANSI colours. */
char *terminal_render(const Document *document, bool use_color);
