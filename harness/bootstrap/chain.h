/* The stages that descend from one parent compiler. Every stage of every chain is built with all
 * inputs held, at the same build path and with the previous stage at the same path. */
#pragma once

#include "bootstrap/recipe.h"
#include "build/runner.h"
#include "experiment/run_statistics.h"

constexpr size_t LAST_STAGE = 3;

typedef struct {
    const BootstrapRecipe *recipe;
    const ParentCompiler *parent;
    GPtrArray *sources;
    RunStatistics *statistics;
    const char *workspace_root; /* the real path of the workspace */
    BuildRunner *runner;        /* its runs are the stages in order, then the repeat of stage 2 */
    InputAssignment assignment;
    unsigned current_stage; /* the stage that the next plan builds, counted from 1 */
    /* Set after a failure or difference with ordered mtimes; see stale_files.h. */
    bool uses_equal_mtimes;
    /* By stage number, the runs that were then redone with equal mtimes. */
    BuildRun *ordered_mtime_runs[LAST_STAGE + 1];
    GPtrArray *discarded_runs;     /* owns those runs */
    FileDigestArray compilers;     /* that the parent invoked in stage 1; see compilers.h */
    MtimeOrder stage1_mtime_order; /* alternates between chains */
    char *root; /* these three are paths inside the build; `root` contains the other two */
    char *build_directory;
    char *stage_directory;
} Chain;

/* Returns an array that owns one Chain for each parent of `recipe`. The chains share one output
 * store, and the first chain's redactor is valid for all. */
GPtrArray *chains_new(const BootstrapRecipe *recipe, GPtrArray *sources,
                      const HostCapabilities *host, const Redactor *redactor,
                      RunStatistics *statistics);

/* Builds each chain up to LAST_STAGE, or up to the first stage that fails. */
bool chains_build(Task *task, const GPtrArray *chains, GError **error);

/* Builds stage 2 again in each chain that reached LAST_STAGE. */
bool chains_repeat_stage2(Task *task, const GPtrArray *chains, GError **error);

/* Returns the run of a stage, counted from 1; nullptr if the stage was not reached. */
const BuildRun *chain_get_run(const Chain *chain, unsigned stage_number);

/* Like chain_get_run, but also returns nullptr if the run failed. */
const BuildRun *chain_get_successful_run(const Chain *chain, unsigned stage_number);

/* Whether the trace of `run` has an event of `kind` for `directory`/`name`. */
bool chain_has_traced_path(const BuildRun *run, TraceEventKind kind, const char *directory,
                           const char *name);

/* Returns the run that chains_repeat_stage2 made, or nullptr. */
const BuildRun *chain_get_repeat_run(const Chain *chain);
