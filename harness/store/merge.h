/* Merges the shards of one run, or runs of disjoint configurations. */
#pragma once

#include "store/run_directory.h"
#include "store/stored_run.h"

/* Returns the merged record of an array of StoredRun, independent of their order. A shard that is
 * missing, duplicated or from another run is an error that names it. The caller owns the result. */
RunRecord *merge_records(const GPtrArray *runs, GError **error);

/* Copies the logs and outputs of `runs` into `directory`. */
bool merge_files(const GPtrArray *runs, RunDirectory *directory, GError **error);
