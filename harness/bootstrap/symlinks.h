/* A symlink is pinned and compared only by its target path, so it must not resolve to a file that
 * is neither pinned nor compared. */
#pragma once

#include "build/output_set.h"

/* Returns the set of the symlinks in `sources` that resolve outside a copy of `sources`. The caller
 * owns the set, but not its elements. */
GHashTable *symlinks_find_escaping(const GPtrArray *sources);

/* Returns the first symlink among the `outputs` of a build in `build_directory` that does not
 * resolve to an output, and that no pattern of `prebuilt` covers; or nullptr. */
const OutputFile *symlinks_find_unverified(const GPtrArray *outputs, const char *build_directory,
                                           GStrv prebuilt);
