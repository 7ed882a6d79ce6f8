/* Runs a compiler's preprocessor to list the files that a translation unit reads. */
#pragma once

#include "config/import/unit.h"
#include "exec/workspace.h"

typedef struct {
    const char *compiler;
    const char *directory;
    const GPtrArray *arguments;
    const char *context; /* the prefix of the unit's reason if the preprocessor fails */
} DependencyQuery;

/* Appends a new string to `paths` for each file, as the compiler spells it. The compiler cannot
 * modify the project. Rejects the unit if the compiler fails or lists no file. False means an error
 * of the harness. */
bool dependencies_list(Unit *unit, const DependencyQuery *query, Workspace *workspace,
                       GPtrArray *paths, GError **error);
