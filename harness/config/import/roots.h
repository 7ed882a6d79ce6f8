/* The trees that make up a project, such as its sources and a build directory elsewhere. A program
 * holds copies of files in these; all other files belong to the toolchain. */
#pragma once

#include "config/import/unit.h"

typedef struct {
    GPtrArray *directories; /* canonical, and none within another */
    char *base;             /* their common ancestor, for which a program's directory stands */
} ProjectRoots;

/* From the usable elements of `units`, of which there must be one, with their dependencies. */
ProjectRoots *project_roots_new(const GPtrArray *units);
void project_roots_free(ProjectRoots *roots);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProjectRoots, project_roots_free)

/* The part of a canonical `path` below the base; nullptr if it is not within that. */
const char *project_roots_relativize(const ProjectRoots *roots, const char *path);

/* Whether `path` is in a directory whose files belong to the toolchain. */
bool project_roots_is_system_path(const char *path);
