/* Invariants of the diff engine for any input. A violation aborts. */
#pragma once

#include "model/difference.h"

/* Compares the files and checks the record against a naive byte comparison: the verdict, the sums
 * of "sections" and "layout", and that a difference has a root. The caller owns the record. */
DiffRecord *diff_check_comparison(GBytes *a, GBytes *b);

/* Walks the file and checks that leaf paths are unique. Returns a digest of all paths and leaves,
 * which the caller frees. */
char *diff_check_walk(GBytes *file);
