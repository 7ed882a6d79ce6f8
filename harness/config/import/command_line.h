/* Parses the command of a compilation database entry. */
#pragma once

#include "config/import/unit.h"

/* Splits `command` as a POSIX shell does. Rejects the unit and returns nullptr if that fails, or if
 * it is more than one simple command. */
GStrv command_line_split(Unit *unit, const char *command);

/* Sets the unit's compiler, arguments and output, or rejects it. Launchers are removed, and
 * response files are expanded. An option, launcher or variable that matches one of `dropped_globs`
 * is removed with its value. */
void command_line_parse(Unit *unit, char *const *argv, const char *const *dropped_globs);
