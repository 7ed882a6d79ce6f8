/* The absolute paths inside the arguments of a unit. */
#pragma once

#include "config/import/roots.h"

/* The argument as a template, in which $BUILD stands for the base in each path within a root. */
char *argument_paths_create_template(const ProjectRoots *roots, const char *argument);

/* Adds a warning for each argument whose template still contains a root, or that may name an output
 * outside the project. */
void argument_paths_add_warnings(Unit *unit, const ProjectRoots *roots);
