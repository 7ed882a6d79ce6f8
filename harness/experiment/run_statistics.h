/* The build count and the CPU and wall time of one command. Counting is thread-safe. */
#pragma once

#include "exec/build.h"
#include "model/common.h"

typedef struct RunStatistics RunStatistics;

RunStatistics *run_statistics_new();
void run_statistics_free(RunStatistics *statistics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunStatistics, run_statistics_free)

/* Counts a build. Returns the build count, including this build. */
size_t run_statistics_count_build(RunStatistics *statistics, const BuildResult *result);

/* Like run_statistics_count_build, for a build that searches for causes or tests a remedy. It is
 * also added to the "tracing" subtotal. */
void run_statistics_count_diagnosis_build(RunStatistics *statistics, const BuildResult *result);

/* Adds a build that repeats a pair beyond --repeat to the "repeats" subtotal. The build must also
 * be passed to run_statistics_count_build. */
void run_statistics_count_repeat(RunStatistics *statistics, const BuildResult *result);

/* Adds the CPU time of the calling task, which must be about to end, to the "tracing" subtotal. */
void run_statistics_count_diagnosis_task(RunStatistics *statistics);

/* The new `times` of a record, until now. No verdict depends on them. */
Times *run_statistics_get_times(const RunStatistics *statistics);

/* The `machines` of a record that ran with `job_count` slots. The caller clears the array. */
MachineArray run_statistics_list_machines(unsigned job_count);
