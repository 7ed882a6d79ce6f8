/* Finds, hashes and stores the files that a build wrote. */
#pragma once

#include "build/output_set.h"
#include "exec/build.h"

/* Which files of a build are its artifacts. */
typedef struct {
    const char *const *patterns;
    const char *const *ignored; /* patterns of files that are no intermediates; or nullptr */
    const char *store;          /* an existing directory; with nullptr, no contents are stored */
    bool needs_all_patterns;    /* build_execute fails a build in which a pattern is unmatched */
    /* The rule of a toolchain's "outputs": only links and written files match, the path of a file
     * selects its contents even through a link, and a pattern that matches an external link is
     * unmatched, since no build may have written the target. */
    bool needs_written_files;
    /* A pattern is unmatched if each of its files is empty or, after a failed step, starts with
     * zeros: a compiler may create its output before it fails. */
    bool needs_contents;
    /* Names and patterns are relative to the build directory, whatever the working directory is,
     * and links and the files in .git are intermediates too. */
    bool covers_build_directory;
} OutputRules;

/* Initializes `outputs`, and stores each artifact, and each intermediate file up to a size limit,
 * under its hash. A symbolic link is stored as text that names its target; a target inside the
 * build directory is an artifact too. `result` is that of the build that ran `plan`. */
bool output_set_collect(OutputSet *outputs, const BuildPlan *plan, const BuildResult *result,
                        const OutputRules *rules, GError **error);
