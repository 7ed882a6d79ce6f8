/* Writes one translation unit as a program of a corpus. Thread-safe. */
#pragma once

#include "config/import/roots.h"
#include "exec/workspace.h"
#include "util/memo.h"

typedef struct {
    const ProjectRoots *roots;
    Workspace *workspace;
    Memo *memo;
    const char *store; /* an existing directory on the corpus's file system, for shared files */
} ProgramWriter;

/* Copies the unit's files into the absolute `directory`, with its settings. Rejects the unit, and
 * leaves no directory, unless `compiler` reads the same files there as in the project. False means
 * an error of the harness. */
bool program_writer_write(const ProgramWriter *writer, Unit *unit, const char *compiler,
                          const char *directory, GError **error);
