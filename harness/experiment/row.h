/* One program under one configuration, and the operations of an experiment on it. All functions are
 * thread-safe. */
#pragma once

#include "build/runner.h"
#include "config/fingerprint.h"
#include "config/recipe.h"
#include "experiment/experiment.h"
#include "experiment/run_statistics.h"
#include "store/run_directory.h"
#include "util/memo.h"
#include "util/progress.h"

/* The minimum time between two plain builds that are compared. Without it, a compiler that reads
 * the clock would pass whenever both builds run in the same second. */
constexpr int64_t BUILD_GAP_US = 1100 * 1000;

/* The state that all rows of a run share. */
typedef struct {
    const Experiment *experiment;
    const RunRequest *request; /* with every default filled in */
    RunDirectory *directory;
    Workspace *workspace;
    const HostCapabilities *host; /* nullptr if no cause is searched for */
    Progress *progress;
    RunStatistics *statistics;
    Memo *memo; /* results that one row computes and others reuse */
    Redactor *redactor;
    Fingerprinter *fingerprinter; /* nullptr with --no-fingerprint */
} Session;

/* Whether the run searches for the causes of differences. */
bool session_finds_causes(const Session *session);

struct Row {
    Session *session;
    const Configuration *configuration;
    const Installation *installation;
    const Program *program;
    const Corpus *corpus;
    RecordedConfiguration *record_entry; /* only `prepare_row` may modify it */
};

/* The paths for builds without a sandbox. None of the directories has been created. */
typedef struct {
    char *root; /* the parent of the others */
    char *build;
    char *scratch;
    Redactor *redactor; /* also redacts these paths */
} BuildDirectories;

BuildDirectories row_reserve_directories(const Row *row);
void build_directories_clear(BuildDirectories *directories);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BuildDirectories, build_directories_clear)

/* A new cell with the row's names, `column` and `verdict`. */
Cell *row_new_cell(const Row *row, const char *column, Verdict verdict);

/* The stored cell in `column`, or nullptr. The caller owns it. */
Cell *row_get_stored_cell(const Row *row, const char *column);

/* Adds a progress step of about `build_count` builds, unless `column` is already stored. */
void row_add_progress_step(const Row *row, const char *column, unsigned build_count);

/* Stores a finished cell in the journal, and completes the step that row_add_progress_step added
 * for it. */
bool row_store_cell(const Row *row, const Cell *cell, unsigned build_count, GError **error);

/* The timeouts in seconds of a build, and of a command that runs after it. */
double row_get_timeout(const Row *row);
double row_get_run_timeout(const Row *row);

/* Calls build_execute, and counts the build in the session's statistics. */
bool row_run_build(const Row *row, const BuildPlan *plan, const OutputRules *rules, BuildRun *run,
                   GError **error);

/* A runner that builds `recipe`, which must outlive it, under the assignments of a search for
 * causes. Sets the recipe's two directories. */
BuildRunner *row_create_runner(const Row *row, Recipe *recipe);

/* Writes the log of the failed build `result` to the run directory, under a name with `column`.
 * Returns the new description of the failure, or nullptr after an error. */
Failure *row_describe_failure(const Row *row, const char *column, const BuildResult *result,
                              const Redactor *redactor, GError **error);

/* Sets the verdict of `cell`, and its failure from row_describe_failure. */
bool row_fail_cell(const Row *row, Cell *cell, Verdict verdict, const BuildResult *result,
                   const Redactor *redactor, GError **error);
