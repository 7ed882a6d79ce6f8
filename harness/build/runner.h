/* Builds one target with given input assignments, and retains every run. Only one task may use a
 * runner at a time; the runner runs that task's builds in parallel. */
#pragma once

#include "build/oracle.h"
#include "util/redactor.h"

typedef struct {
    PlanInitializer *initialize_plan;
    const void *data;
    const char *const *artifacts; /* patterns, which a runner copies */
    bool needs_all_artifacts;     /* a build fails if a pattern matches no file */
    double timeout;
    /* Called from any thread after each build. */
    void (*report)(const BuildRun *run, void *listener);
    void *listener;
} BuildTarget;

typedef struct {
    const HostCapabilities *host;
    BuildTarget target;
    char *store;           /* the directory that stores the contents of output files */
    char *fixed_directory; /* used by every build if there is no sandbox */
    Redactor *redactor;    /* also redacts the directories of these builds */
    GPtrArray *runs;
    GHashTable *diffs;          /* DiffRecord by the two hashes, since a search repeats its diffs */
    char *build_directories[2]; /* as a build sees them, at levels 0 and 1 of the build path */
    bool needs_written_files;   /* see OutputRules */
} BuildRunner;

BuildRunner *build_runner_new(const HostCapabilities *host, const BuildTarget *target,
                              const Redactor *redactor);
/* A runner for another target, whose builds can be compared with those of `original`: they share
 * its store and, if there is no sandbox, its fixed directory. */
BuildRunner *build_runner_new_sibling(const BuildRunner *original, const BuildTarget *target);
/* Also removes the store. */
void build_runner_free(BuildRunner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildRunner, build_runner_free)

/* Runs one build for each of `assignments`, and appends them to `runs` in that order. After an
 * error, only the completed builds are appended. */
bool build_runner_run(Task *task, BuildRunner *runner, const InputAssignment *assignments,
                      size_t count, GError **error);

/* The first run with `assignment`, which is built if there is none. The run may have failed, and is
 * borrowed. Returns nullptr after an error. */
const BuildRun *build_runner_get_or_build(Task *task, BuildRunner *runner,
                                          const InputAssignment *assignment, GError **error);

/* How many builds can run at once. */
unsigned build_runner_get_concurrency(const Task *task, const BuildRunner *runner);

/* The diff record of two versions of a file, or nullptr if one is nullptr or was not stored. The
 * runner owns it. */
const DiffRecord *build_runner_diff_files(const BuildRunner *runner, const OutputFile *a,
                                          const OutputFile *b);

/* An oracle that builds with this runner, from `task`. */
BuildOracle build_runner_get_oracle(Task *task, BuildRunner *runner);
