/* Reads a compile_commands.json. */
#pragma once

#include "config/import/unit.h"

/* Each list is nullptr-terminated, or nullptr if it is empty. */
typedef struct {
    const char *const *only;     /* globs for a source's absolute path; an empty list takes all */
    const char *const *excluded; /* likewise */
    const char *const *dropped_options;
} DatabaseFilter;

/* The distinct entries that pass the filter, as Unit, sorted by source; rejected ones included.
 * `path` is the file, or the directory that holds it. A glob that matches no source is an error. */
GPtrArray *database_read(const char *path, const DatabaseFilter *filter, GError **error);
