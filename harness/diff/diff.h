/* The engine that compares two files or directories. All functions are thread-safe. docs/diff.md
 * describes the record. */
#pragma once

#include "diff/options.h"
#include "model/difference.h"

/* Compares two files or two directories. The caller owns the record, which contains neither path.
 * Fails only if an operand cannot be read or just one is a directory. */
DiffRecord *diff_paths(const char *a, const char *b, const DiffOptions *options, GError **error);

/* Like diff_paths, for two files in memory. */
DiffRecord *diff_bytes(GBytes *a, GBytes *b, const DiffOptions *options);

typedef enum {
    DIFF_CONTENT,
    DIFF_METADATA, /* readable text: an mtime, an owner, a mode, the order of members */
    DIFF_DERIVED,  /* offsets, sizes, checksums, build IDs, padding, compressed streams */
} DiffRole;

/* The argument of a DiffVisitor. It is valid only during the call. */
typedef struct {
    /* nullptr-terminated, and unique in the file. A root's `path` has the same names, escaped. It
     * is empty for a file with no parts, and may be a prefix of another leaf's path. */
    const char *const *path;
    const void *data;
    size_t size;
    DiffRole role;
} DiffLeaf;

typedef void DiffVisitor(const DiffLeaf *leaf, void *user_data);

/* Visits every leaf of a file, after recursive unpacking and decompression. A change in any byte of
 * the file changes, adds or removes a leaf. Unparsable data is one DIFF_CONTENT leaf. */
bool diff_walk_file(const char *path, DiffVisitor *visit, void *user_data, GError **error);

/* Like diff_walk_file, for a file in memory. */
void diff_walk_bytes(GBytes *file, const DiffOptions *options, DiffVisitor *visit, void *user_data);

/* Returns the SHA-256 of each top-level section of a file, keyed like the record's `sections`. The
 * caller clears the map. */
StringMap diff_hash_sections(GBytes *file);
