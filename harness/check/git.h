/* Read-only queries of a git checkout. */
#pragma once

#include "exec/sources.h"

/* Returns the root of the checkout that contains `directory`; nullptr if there is none, or if
 * `directory` is a subdirectory without tracked files. The caller frees it. */
char *git_find_root(const char *directory);

/* The committer date of HEAD in seconds, or 0 if there is no commit. */
int64_t git_get_commit_time(const char *directory);

typedef enum {
    GIT_TRACKED,
    GIT_IGNORED, /* a wholly ignored directory is listed without its contents */
} GitPathKind;

/* Adds the paths of `kind` in the checkout at `root`/`subdirectory` to the set `paths`, relative to
 * `root`. */
bool git_list_paths(GHashTable *paths, const char *root, const char *subdirectory, GitPathKind kind,
                    GError **error);

/* Adds to `sources` a standalone `subdirectory`/.git that shares the objects of the real
 * repository, whose directory is appended to `shared_directories`. The files are first copied to
 * `snapshot_directory`, since an editor may run git at any time. */
bool git_add_repository(GPtrArray *sources, GPtrArray *shared_directories, const char *root,
                        const char *subdirectory, const char *snapshot_directory, GError **error);
