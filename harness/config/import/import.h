/* Turns a compile_commands.json into corpora, with a toolchain file for each. */
#pragma once

#include "config/import/database.h"
#include "config/import/roots.h"
#include "exec/workspace.h"
#include "model/model.h"
#include "util/scheduler.h"

typedef struct {
    const char *database_path;
    const char *output_directory; /* gets configs/ and corpora/ */
    const char *name;             /* nullptr uses the name of the project's directory */
    StringArray compilers; /* each builds every unit; with none, a unit keeps its own compiler */
    DatabaseFilter filter;
    bool keeps_going; /* writes the usable units even if others fail */
} ImportOptions;

/* The units that have the same compilers. */
typedef struct {
    char *name;
    GPtrArray *compilers; /* borrowed strings */
    GPtrArray *units;     /* borrowed; each was usable before its program was written */
} ImportedCorpus;

/* Must be zero-initialised. After an error, it has the partial results. */
typedef struct {
    GPtrArray *units;     /* of Unit, with the rejected ones */
    GPtrArray *corpora;   /* of ImportedCorpus */
    GPtrArray *compilers; /* those of the options, with absolute paths */
    ProjectRoots *roots;
} ImportResult;

void import_result_clear(ImportResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportResult, import_result_clear)

/* Replaces no file, and moves the corpora into the output directory only once all are declared. */
bool import_run(Task *task, const ImportOptions *options, Workspace *workspace,
                ImportResult *result, GError **error);

/* How many elements of an array of Unit have the status. */
guint import_count_units(const GPtrArray *units, UnitStatus status);
