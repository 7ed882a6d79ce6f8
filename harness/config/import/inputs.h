/* The files and directories of the project that one translation unit needs. */
#pragma once

#include "config/import/roots.h"
#include "util/memo.h"

typedef struct {
    GHashTable *files;       /* each canonical path, to a spelling that opens the file */
    GHashTable *directories; /* a set of canonical paths; they may have none of those files */
} UnitInputs;

/* Collects the files that the compilers read, that the arguments name, and that any include
 * directive in those may name under other macros. Rejects the unit if a copy cannot have that
 * layout. `memo` caches the directives of each file. */
UnitInputs *unit_inputs_collect(Unit *unit, const ProjectRoots *roots, Memo *memo);
void unit_inputs_free(UnitInputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnitInputs, unit_inputs_free)
