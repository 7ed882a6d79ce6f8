/* Compares two directories. Symbolic links are not followed, and only regular files are opened. */
#pragma once

#include "diff/findings.h"

/* Adds `a`, `b` and the positional counts to `record`, and the differences to `findings`. A
 * directory's digest covers each entry's name, type and permissions, each file's bytes and each
 * link's target. */
bool directory_compare_trees(const char *a, const char *b, Findings *findings, DiffRecord *record,
                             GError **error);
