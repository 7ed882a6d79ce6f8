/* Identifies the programs that compiled a stage, from their command lines and the process tree. */
#pragma once

#include "bootstrap/chain.h"

/* Whether `run` executed the command of `parent`: its executable with all its non-option arguments.
 * A launcher alone therefore does not count. */
bool compilers_has_parent_run(const BuildRun *run, const ParentCompiler *parent);

/* Sets chain->compilers to the path and size of each compiler that the parent invoked in stage 1:
 * the last programs in the process tree to receive most of the source. There is none if the parent
 * received no input. */
void compilers_identify_parent(Chain *chain);

/* Whether an executable of `previous`, or a descendant of one, received input in `run`. Unless
 * `requires_exec`, any program with an argument in $STAGE, such as an interpreter, counts as that
 * executable. */
bool compilers_has_previous_compiled(const Chain *chain, const BuildRun *run,
                                     const BuildRun *previous, bool requires_exec);

/* Returns the path of a compiler of `chain` that `run` executed, directly or as a copy; or
 * nullptr. */
const char *compilers_find_executed(const Chain *chain, const BuildRun *run);

/* Returns the path of a compiler of `chain` that `programs` contains, directly or as a copy; or
 * nullptr. */
const char *compilers_find_shared(const Chain *chain, FileDigestArray programs);
