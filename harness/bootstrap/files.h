/* The file sets of a bootstrap: the source, a stage's outputs, and the shipped files. */
#pragma once

#include "bootstrap/recipe.h"
#include "build/runner.h"
#include "model/check.h"

/* Returns the sources of each stage, which the caller owns. They exclude .git, the recipe and its
 * outputs, and also compiled files and escaping symlinks unless those are prebuilt. Fails unless
 * the source has the hash that the recipe pins. Sets that hash and the excluded files in
 * `recorded`; their names are not redacted yet. */
GPtrArray *files_load_source(const BootstrapRecipe *recipe, Workspace *workspace,
                             RecordedRecipe *recorded, GError **error);

/* Collects the recipe's shipped files as if they were the artifacts of a build, into the store of
 * `runner`. */
bool files_load_shipped(const BootstrapRecipe *recipe, const BuildRunner *runner,
                        OutputSet *shipped_outputs, GError **error);

/* Returns the `outputs` for which the recipe lists a shipped file or directory. The caller owns the
 * array, but not its elements. */
GPtrArray *files_filter_shipped(const BootstrapRecipe *recipe, const GPtrArray *outputs);

/* Adds `outputs` from the store of `runner` to `sources` under `subdirectory`, with their original
 * modes. */
void files_add_outputs(GPtrArray *sources, const char *subdirectory, const GPtrArray *outputs,
                       const BuildRunner *runner);

/* Returns the hash of a single output, or else the hash of the sha256sum listing of `outputs`. */
Sha256 files_compute_digest(const GPtrArray *outputs);
