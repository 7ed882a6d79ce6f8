/* Compares the sections of two programs, ELF or WebAssembly, and distinguishes roots from the
 * references that change with them. */
#pragma once

#include "diff/leaf.h"

typedef struct ProgramPair ProgramPair;

/* `a` and `b` have the same format. They and `path_changes` must outlive the result. */
ProgramPair *program_new(Findings *findings, const MemberPath *path, const Layout *a,
                         const Layout *b, PathChangeSet *path_changes);
void program_free(ProgramPair *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProgramPair, program_free)

/* Parts are compared in stages, so that a part is compared after the parts that it refers to. */
constexpr size_t PROGRAM_STAGE_COUNT = 6;
unsigned program_get_stage(const Part *part);

/* Compares the two differing versions of A's `part` in `leaf`. Returns false for a derived part,
 * whose bytes the caller must count as a consequence. */
bool program_compare_part(ProgramPair *program, const Part *part, LeafPair *leaf);

/* Handles a part that only one side has. Returns true if it contains only strings or path
 * fragments, which are reported individually; otherwise the caller must report the part. */
bool program_add_unpaired_part(ProgramPair *program, const Part *part, bool is_added);

/* Matches and reports the unmatched strings. Call it after the last part of `stage`. */
void program_end_stage(ProgramPair *program, unsigned stage);

/* Adds the roots that were deferred until all parts were compared. */
void program_finish(ProgramPair *program);
