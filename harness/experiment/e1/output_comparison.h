/* Compares the outputs of a pair's two builds, and describes them in a cell. */
#pragma once

#include "build/run.h"
#include "model/cell.h"
#include "util/redactor.h"

typedef struct {
    const BuildRun *run;
    const char *directory; /* the build directory, as the build saw it */
} BuildSide;

typedef struct {
    BuildSide a;
    BuildSide b;
    const char *scratch_directory;
    const Redactor *redactor;
    bool hashes_sections; /* `rcec compare` locates a difference by these hashes */
} OutputComparison;

/* Adds `outputs`, `unpaired_outputs` and `differing_bytes` to `cell`, from the declared files. */
bool output_describe_declared(const OutputComparison *comparison, Cell *cell, GError **error);

/* Sets `undeclared_outputs` in `cell`, if either build wrote an undeclared file. Once it lists a
 * difference, later calls leave it unchanged. */
void output_describe_undeclared(const OutputComparison *comparison, Cell *cell);
