/* Compares the metadata of a file's parts: fields, flags, order and build IDs. */
#pragma once

#include "diff/leaf.h"

/* Compares two metadata values. The timestamps, owners and modes of one `format` form one group
 * each, in which all fields with the same `layout_id` count once. */
void metadata_compare_values(const LeafPair *leaf, PartKind part_kind, const char *format,
                             uint64_t layout_id);

/* Adds a root if the common parts of `a` and `b` are ordered differently. Skips the parts named in
 * the set `ignored`, which may be nullptr. */
void metadata_compare_order(Findings *findings, const MemberPath *path, const Layout *a,
                            const Layout *b, GHashTable *ignored);

/* Adds a root for a build ID that differs although the programs have no other root. */
void metadata_add_build_id_root(const LeafPair *leaf, const Layout *a, const Layout *b);

/* Adds a root for a reordering. `a` and `b` list the names from the first mismatch on, of which it
 * shows MAX_ORDER_NAMES. */
constexpr size_t MAX_ORDER_NAMES = 3;
void metadata_add_order_root(Findings *findings, const MemberPath *path, RootKind kind,
                             const GPtrArray *a, const GPtrArray *b, const char *note);
