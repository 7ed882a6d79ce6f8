/* Finds the files that differ between two toolchain fingerprints. */
#pragma once

#include "store/row_sample.h"

/* Whether `sample` has a complete fingerprint. */
bool toolchain_is_known(const RowSample *sample);

/* Whether both fingerprints are complete and equal, paths included. */
bool toolchain_is_same(const RowSample *a, const RowSample *b);

/* Returns the changes, sorted by path; none if either sample has no fingerprint. A file that `b`
 * has in another directory also has `other_path`. The caller clears the array. */
ToolchainFileChangeArray toolchain_diff_files(const RowSample *a, const RowSample *b);

/* Adds each `path` and `other_path` of `changes` to `paths`, which is sorted and has no duplicates.
 */
void toolchain_add_paths(StringArray *paths, ToolchainFileChangeArray changes);
