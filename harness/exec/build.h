/* Runs one plan. This is the only way in which rcec starts a build. */
#pragma once

#include "exec/log.h"
#include "exec/plan.h"
#include "trace/build_trace.h"

typedef struct {
    char *failure; /* nullptr if every step exited 0; else a phrase that describes the failure */
    int status;    /* the last step's wait status; -1 if it timed out or never started */
    bool timed_out;
    BuildLog log;           /* standard output and standard error together */
    BuildLog stdout_log;    /* standard output alone, with `splits_output` */
    double seconds;         /* wall time of the steps */
    double staging_seconds; /* wall time of copying the sources */
    double cpu_seconds;
    double total_cpu_seconds; /* including the supervisor and the sandbox */
    BuildTrace trace;
    /* From file_get_clock_ns(); a lower bound for the mtime of each written file. */
    int64_t start_ns;
    gint64 end_us; /* from g_get_monotonic_time() */
} BuildResult;

void build_result_clear(BuildResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildResult, build_result_clear)

/* Recreates the plan's directories, copies the sources and runs the steps. No process of the build
 * outlives the call. Returns false on a harness error or an interrupt; a failed build is reported
 * in `result`, which must be zero-initialized. */
bool build_run(const BuildPlan *plan, BuildResult *result, GError **error);

/* Removes the plan's directories. */
bool build_clean(const BuildPlan *plan, GError **error);

/* Returns the user and system time so far. `who` is RUSAGE_SELF or RUSAGE_CHILDREN. */
double build_get_cpu_seconds(int who);
