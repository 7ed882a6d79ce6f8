/* One build for an audit, in which a failure may be the expected result. The build directory exists
 * until the CompileRun is freed, so that its outputs can be read and executed. */
#pragma once

#include "experiment/row.h"

typedef struct {
    const Row *row;
    Recipe recipe;
    BuildDirectories directories;
    BuildPlan *plan;
    /* compile_run_execute sets the remaining fields. */
    BuildRun build; /* has no failure if it exited 0 and wrote every declared output */
    CompileOutcome outcome;
    const char *first_output; /* its first regular output file; not nullptr without a failure */
} CompileRun;

typedef struct {
    StringArray list;
    bool replaces_own; /* the configuration's own "flags" are omitted */
} CompileFlags;

/* Plans a build of `program`, which must outlive the result. */
CompileRun *compile_run_new(const Row *row, const Program *program, CompileFlags flags);
void compile_run_free(CompileRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompileRun, compile_run_free)

/* Runs the build and sets the result fields. A failed build is a result, not an error. */
bool compile_run_execute(CompileRun *run, GError **error);

/* Runs `command` in the build directory of a finished `run`, limited by row_get_run_timeout. */
bool compile_run_execute_followup(const CompileRun *run, const json_t *command, BuildRun *followup,
                                  GError **error);

/* Returns `relative_path` prefixed with the build directory. The caller frees the result. */
char *compile_run_get_path(const CompileRun *run, const char *relative_path);

/* Returns what a record stores for `run`. The caller owns it. */
CompileResult *compile_run_describe(const CompileRun *run);
