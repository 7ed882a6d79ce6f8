/* Detects the reuse of stale outputs, which makes identical builds meaningless. Each function
 * appends the names of such files to `reused_files`. */
#pragma once

#include "build/runner.h"
#include "check/project.h"

/* Finds project files that the reference build did not modify, and that a build without them
 * writes. This may run a few more builds, which are reported through the runner's target. Likely
 * candidates that remain at the build limit are appended to `untested_files`. */
bool reuse_find_in_tree(Task *task, const BuildRunner *runner, const Project *project,
                        GPtrArray *reused_files, GPtrArray *untested_files, GError **error);

/* Finds files outside the copy that changed between builds in a --writable path, or that are
 * outputs. */
void reuse_find_external(const BuildRunner *runner, const Project *project,
                         GPtrArray *reused_files);
