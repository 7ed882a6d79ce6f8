/* Matches the parts of two files by name, recursively, and compares each pair. */
#pragma once

#include "diff/findings.h"

/* Adds the differences of two files: none if they are equal, otherwise at least one root or
 * exclusion. `path` is nullptr, or the files' path in a directory. Returns the layout of A, or
 * nullptr if it has none or the files are equal. The caller frees it. It borrows `limits`, which
 * this function initializes. */
Layout *comparison_diff_files(Findings *findings, const MemberPath *path, Bytes a, Bytes b,
                              DecompressionLimit limits[2]);
