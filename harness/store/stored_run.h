/* Loads and validates stored records and runs. */
#pragma once

#include "model/record.h"

/* Loads and validates the record at `path`, which is its file, directory or bundle. An error names
 * the file and the key. The caller clears `record`. */
bool record_load(const char *path, Record *record, GError **error);

/* A record of `rcec run`, with the other files of the run. */
typedef struct {
    char *path;           /* as passed to stored_run_open */
    char *canonical_path; /* of its directory, else of its bundle or record file */
    RunRecord *record;
    GHashTable *files; /* name to GBytes, of the files loaded so far */
    char *directory;   /* of the files not yet loaded, or nullptr */
} StoredRun;

/* Like record_load, but requires the kind "run" and validates the references within the record. */
StoredRun *stored_run_open(const char *path, GError **error);
void stored_run_free(StoredRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredRun, stored_run_free)

/* Opens a StoredRun for each of the nullptr-terminated `paths`. The array owns them. */
GPtrArray *stored_runs_open(const char *const *paths, GError **error);

/* Loads the record, reports, logs and outputs. Returns a table of name to GBytes, owned by
 * `run`. */
GHashTable *stored_run_get_files(StoredRun *run, GError **error);

/* Sets `*output` to the verified output with the digest `sha256`, which `run` owns, or to nullptr
 * if it was not kept. */
bool stored_run_get_output(StoredRun *run, const char *sha256, GBytes **output, GError **error);
