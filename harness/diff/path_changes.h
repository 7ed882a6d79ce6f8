/* A changed file path may cause differences that cannot be traced to it. This module recognises
 * them, so that they are listed as undecided and not as independent causes. */
#pragma once

#include "diff/findings.h"

#define UNDECIDED_NOTE_PREFIX "cannot tell whether this follows from the path: "

/* The changed paths found so far in one file. Initialise with zeros. */
typedef struct {
    GArray *pairs;          /* the first few; their bytes must outlive the set */
    GHashTable *fragments;  /* n-grams of those paths, built lazily */
    char *reordered_symbol; /* the symbol that has a path among reordered strings */
} PathChangeSet;

void path_changes_clear(PathChangeSet *path_changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PathChangeSet, path_changes_clear)

/* Adds `a` and `b` if they are two versions of a path. Returns whether the set accepted them. */
bool path_changes_add_texts(PathChangeSet *path_changes, Bytes a, Bytes b);

bool path_changes_has_pair(const PathChangeSet *path_changes, Bytes a, Bytes b);

/* Returns the nonzero size change (B minus A) of smallest magnitude among the paths, or 0. */
int64_t path_changes_get_size_delta(const PathChangeSet *path_changes);

/* Whether `a` and `b` differ as much as two hash values would. */
bool path_changes_are_hashes(Bytes a, Bytes b);

/* Whether `value` occurs in `part_bytes`, near a changed path. */
bool path_changes_has_nearby_value(const PathChangeSet *path_changes, Bytes value,
                                   Bytes part_bytes);

/* If `root` may be just a consequence of a changed path, sets its kind to KIND_UNDECIDED and its
 * note to the reason. `a` and `b` are the parts that contain it. */
void path_changes_mark_undecided(PathChangeSet *path_changes, RootDifference *root, Bytes a,
                                 Bytes b);
