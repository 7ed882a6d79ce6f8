/* Git-ignored files that the build requires: it looks them up, and never writes them. */
#pragma once

#include "build/runner.h"
#include "check/project.h"

/* Returns the ignored paths that `run`, a build with watches_lookups, required and did not find, in
 * order of first lookup; paths that were only absent from a directory listing come first. They are
 * relative to project->root, and the array owns them. */
GPtrArray *ignored_files_find_required(const Project *project, const BuildRun *run);

/* Whether `run`, a build with watches_lookups, wrote or removed `path`, which is relative to
 * project->root. */
bool ignored_files_is_written(const Project *project, const BuildRun *run, const char *path);
