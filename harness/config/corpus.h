/* A corpus: a directory of programs, whose files manifest.json declares by path and hash. A
 * manifest may name a generator, which then writes the programs into the workspace. */
#pragma once

#include "exec/workspace.h"
#include "model/run.h"
#include "util/redactor.h"

/* The optional file in which a program gives its own arguments and working directory. */
#define PROGRAM_SETTINGS "rcec-program.json"

typedef struct {
    char *name;
    char *directory;
    GPtrArray *entries;              /* of TreeEntry */
    const RecordedProgram *settings; /* from PROGRAM_SETTINGS, not redacted; or nullptr */
} Program;

/* A new program of the same name with the files in `subdirectory`; nullptr if there are none. */
Program *program_select_subdirectory(const Program *program, const char *subdirectory);

/* A copy of `program` without the entries that match one of the nullptr-terminated `globs`. */
Program *program_exclude_entries(const Program *program, const char *const *globs);

void corpus_program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, corpus_program_free)

typedef struct {
    char *directory;             /* contains the manifest; set only by corpus_load */
    GPtrArray *programs;         /* of Program, sorted by name */
    StringMapMap hashes;         /* program to file to SHA-256 */
    GPtrArray *omitted;          /* PROGRAM/PATH of each hidden or backup entry that was skipped */
    GPtrArray *omitted_programs; /* the directories whose names a program cannot have */
} Corpus;

/* Fails if the files do not match the manifest; the error has the command to redeclare them. */
Corpus *corpus_load(const char *directory, Workspace *workspace, GError **error);
void corpus_free(Corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Corpus, corpus_free)

/* The redacted settings of each program that has any. The caller clears the map. */
RecordedProgramMap corpus_describe_settings(const Corpus *corpus, const Redactor *redactor);

/* Writes the manifest for the current files, and returns the corpus. `includes_all_files` includes
 * hidden and backup files, as does "all_files" in an existing manifest. */
Corpus *corpus_declare(const char *directory, bool includes_all_files, Workspace *workspace,
                       GError **error);
