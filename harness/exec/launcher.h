/* Static analysis of launchers: shell scripts on PATH that wrap another program, such as `exec
 * /opt/cc/bin/cc -O "$@"`. They are parsed, never executed. */
#pragma once

#include <glib.h>

/* Appends to `programs`, which owns the strings, the name or path of each program to which the
 * script `path` forwards its arguments, preceded only by options, by `exec` or as its last command.
 * Returns false if it forwards them in any other way, as a version manager's shim does. */
bool launcher_find_targets(const char *path, GPtrArray *programs);
