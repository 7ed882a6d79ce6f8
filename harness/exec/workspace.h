/* The temporary directory in which one command runs all its builds. */
#pragma once

#include "exec/log.h"

typedef struct Workspace Workspace;

/* Creates the directory, at a canonical path outside any git checkout. First removes the stale
 * workspaces of this user's killed commands. */
Workspace *workspace_new(GError **error);

/* Removes the directory recursively. */
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

const char *workspace_get_path(const Workspace *workspace);

/* Returns a new, unused path in the workspace, which the caller frees. All such paths have the same
 * length. */
char *workspace_reserve_path(Workspace *workspace);

/* Returns 0 for the first call, then 1, and so on, for round-robin allocation among builds. */
unsigned workspace_get_next_index(Workspace *workspace);

/* Fails if the disk is full, or if `failure_log` (of a failed build, else nullptr) shows that it
 * was. Such a build is no evidence about the compiler. */
bool workspace_check_disk_space(const Workspace *workspace, const BuildLog *failure_log,
                                GError **error);
