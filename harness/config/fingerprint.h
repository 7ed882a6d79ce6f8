/* A toolchain's fingerprint: the hash of each file that a build executed or read outside its own
 * directories. It comes from the trace and not from the tool's name, so it includes wrappers and
 * unexpected libraries. */
#pragma once

#include "exec/build.h"
#include "model/run.h"
#include "util/redactor.h"

/* Caches the hash of each file across builds. Thread-safe. */
typedef struct Fingerprinter Fingerprinter;

/* Files below `workspace` are excluded. `redactor` must outlive the fingerprinter. */
Fingerprinter *fingerprinter_new(const char *workspace, const Redactor *redactor);
void fingerprinter_free(Fingerprinter *fingerprinter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fingerprinter, fingerprinter_free)

/* A new fingerprint of a build whose opens were traced. It has a `problem` if it is incomplete. */
Fingerprint *fingerprint_compute(Fingerprinter *fingerprinter, const BuildResult *result);

/* Sets `lacks_tool` in the complete `fingerprint` of a build that did not execute the file `tool`,
 * by any path. */
void fingerprint_check_tool(Fingerprint *fingerprint, const BuildResult *result, const char *tool);

/* The target architecture of an ELF or WebAssembly file; nullptr for any other file. */
char *fingerprint_detect_target(const char *path);

/* Moves the `files` of the cells' fingerprints into the record's `toolchain_files`, which stores
 * each distinct list once, under a prefix of its hash. */
void fingerprint_deduplicate_file_lists(RunRecord *record);
