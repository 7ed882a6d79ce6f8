/* Heuristics for project files that may be stale outputs of an earlier build. Each candidate must
 * be verified by a build. */
#pragma once

#include "check/project.h"

typedef enum {
    STALE_EVIDENCE_NONE,
    STALE_EVIDENCE_MTIME,  /* only its mtime, in a tree that was built or is a git checkout */
    STALE_EVIDENCE_SCRIPT, /* a build script appears to write it */
    STALE_EVIDENCE_BINARY, /* it has a format that compilers and archivers write */
} StaleEvidence;

typedef struct {
    const Source *source;
    StaleEvidence evidence;
} StaleCandidate;

/* Returns an array of StaleCandidate, sorted by strongest evidence and then by newest mtime. A
 * source that is among `artifacts`, because a link points to it, is also a candidate. */
GArray *stale_outputs_find_candidates(const Project *project, const GPtrArray *artifacts);

/* Whether `path` has the extension of an object file. */
bool stale_outputs_is_object_file(const char *path);

typedef enum {
    BINARY_FORMAT_NONE,
    BINARY_FORMAT_ELF,
    BINARY_FORMAT_ARCHIVE, /* a static library that is neither thin nor empty */
    BINARY_FORMAT_OTHER,   /* any other format that compilers and archivers write */
} BinaryFormat;

/* Identifies the file at `path` by its magic number; BINARY_FORMAT_NONE if it is unreadable. */
BinaryFormat stale_outputs_detect_format(const char *path);
