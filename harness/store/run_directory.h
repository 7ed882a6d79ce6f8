/* The output directory of a run. Until the run ends it contains `unfinished/journal`: the plan on
 * the first line, then one line for each finished cell. A killed run therefore loses no finished
 * cell, and run.json is either complete or absent. Any thread may store and get cells. */
#pragma once

#include "model/record.h"

/* The parent of a run's directory if --out is not given. */
#define RUN_DEFAULT_PARENT "results"
#define RUN_RECORD "run.json"
#define RUN_LOGS "logs"
/* The directory of the kept outputs, each named by its SHA-256. */
#define RUN_OUTPUTS "outputs"

typedef struct RunDirectory RunDirectory;

/* Creates the directory if necessary, and locks it. Fails if it contains a run, unless that run is
 * unfinished and `should_resume` is set. */
RunDirectory *run_directory_open(const char *path, bool should_resume, GError **error);

/* If the journal was never started, also removes what run_directory_open created. */
void run_directory_free(RunDirectory *directory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunDirectory, run_directory_free)

bool run_directory_is_finished(const char *path);

/* Removes the journal of a run that was killed just after it finished. */
bool run_directory_remove_stale_journal(const char *path, GError **error);

/* Creates a directory in `parent`, named after `experiment` and the current UTC time. The caller
 * frees the returned path. */
char *run_directory_create_unique(const char *parent, const char *experiment, GError **error);

/* Returns the path of the newest such directory that has an unfinished run, or nullptr. */
char *run_directory_find_unfinished(const char *parent, const char *experiment);

/* Returns the options with which the journal was started, or nullptr. `directory` owns them. */
const json_t *run_directory_get_request(const RunDirectory *directory);

/* Writes the plan of a new run: `request`, and `record` without its cells, machines and times. For
 * a resumed run, fails if `record` differs from the plan, since one record must never contain cells
 * of two plans. */
bool run_directory_start_journal(RunDirectory *directory, const json_t *request,
                                 const RunRecord *record, GError **error);

/* Appends `cell` to the journal. It supersedes an earlier cell of the same row and `column`. */
bool run_directory_store_cell(RunDirectory *directory, const Cell *cell, const char *column,
                              GError **error);

/* Returns a new deep copy of the stored cell, or nullptr. */
Cell *run_directory_get_cell(RunDirectory *directory, const char *configuration,
                             const char *program, const char *column);

/* Returns deep copies of all cells, sorted by row and column. The caller clears the array. */
CellArray run_directory_list_cells(RunDirectory *directory);

/* Appends to the journal that `configuration` measured the builds that `key` identifies. */
bool run_directory_store_builds_key(RunDirectory *directory, const char *key,
                                    const char *configuration, GError **error);

/* Returns the configuration last stored for `key`, which the caller frees, or nullptr. */
char *run_directory_find_builds_key(RunDirectory *directory, const char *key);

/* Atomically writes the file `name`, a relative path, and creates its parent directories. */
bool run_directory_write_file(RunDirectory *directory, const char *name, const void *data,
                              size_t size, GError **error);

/* Writes `text` as run.json, which ends the run, and removes the journal. */
bool run_directory_finish(RunDirectory *directory, const char *text, GError **error);
