/* The comparison of two files: an output of a cell, or the record of rcec diff. */
#pragma once

#include "report-gen/document/document.h"

/* Adds the section map of the first file, and a table of the differing bytes in each section. If
 * `id` is nullptr, the table sums up the minor sections in one row. */
void output_view_add_sections(Document *document, IntegerMap sections, SectionRowArray layout,
                              const char *id);

/* Appends `label`, and the size and hash of `file`. */
void output_view_add_digest_row(Table *table, const char *label, const FileDigest *file);

/* Adds a table of the size and hash of both files. */
void output_view_add_hashes(Document *document, const FileDigest *a, const FileDigest *b,
                            const char *id);
