/* One build, with its outputs. */
#pragma once

#include "build/collector.h"
#include "input/host_capabilities.h"
#include "model/common.h"
#include "util/redactor.h"

typedef struct {
    InputAssignment assignment;
    char *values[INPUT_COUNT]; /* a description of each input's value */
    BuildResult result;
    bool lacks_output; /* all steps succeeded, and `result.failure` names an unmatched pattern */
    OutputSet outputs; /* of a failed build too */
    const char *store; /* the directory that holds the contents of its outputs */
    const HostCapabilities *host;
} BuildRun;

void build_run_clear(BuildRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildRun, build_run_clear)

/* Runs `plan`, and sets the result and the outputs of `run`. If `rules` is nullptr, no outputs are
 * collected. A failed build is a result, and a full disk is an error. The plan's directories
 * remain.
 */
bool build_execute(BuildRun *run, const BuildPlan *plan, const OutputRules *rules,
                   const Workspace *workspace, GError **error);

/* Whether a step failed, as opposed to a build that only lacks an output. */
bool build_run_has_failed_step(const BuildRun *run);

/* The redacted reason and log tail of a failed build. The caller owns the result. */
Failure *build_describe_failure(const BuildResult *result, const Redactor *redactor);

/* Maps the stored contents of `file`, an artifact of `run`. */
GBytes *build_run_map_output(const BuildRun *run, const OutputFile *file, GError **error);

/* Whether any artifact differs, or exists on one side only. */
bool build_runs_differ(const BuildRun *a, const BuildRun *b);

/* Whether sleeps advanced the pinned clocks of two builds by different amounts. The builds then
 * differ in the clock, whatever their assignments say. */
bool build_runs_have_unequal_sleeps(const BuildRun *a, const BuildRun *b);

/* The runs with that assignment that failed, or those that succeeded. They are borrowed. */
GPtrArray *build_runs_select(const GPtrArray *runs, const InputAssignment *assignment,
                             bool has_failed);

/* The size of the largest group of runs with equal artifacts. */
guint build_runs_count_largest_group(const GPtrArray *runs);
