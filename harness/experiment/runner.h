/* Runs an experiment over the selected configurations, and assembles its record. */
#pragma once

#include "store/run_directory.h"

/* Completes `given_request` from the journal or the defaults, measures each cell that is not stored
 * in `directory`, and returns the record. A `job_count` of 0 selects one job for each core. The
 * caller owns the record, and finalizes `directory` with it. */
RunRecord *experiment_run(const RunRequest *given_request, unsigned job_count,
                          RunDirectory *directory, GError **error);
