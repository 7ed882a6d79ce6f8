/* Aligns two byte sequences in linear time. The hunks cover every difference, but need not be a
 * minimal edit script. */
#pragma once

#include "format/bytes.h"

/* A byte range of A and the range of B that replaces it. */
typedef struct {
    size_t a_offset;
    size_t a_size;
    size_t b_offset;
    size_t b_size;
} Hunk;

typedef struct {
    /* Called for each differing range, in order. */
    void (*visit_hunk)(const Hunk *hunk, void *user_data);
    /* Optional. Called first at each pair of differing bytes. Returns how many bytes from these
     * offsets on to treat as equal. */
    size_t (*match_relocated_bytes)(size_t a_offset, size_t b_offset, void *user_data);
    void *user_data;
} AlignVisitor;

/* Aligns `range` of `a` and `b`. Offsets are relative to the start of `a` and `b`. */
void alignment_find_hunks(Bytes a, Bytes b, Hunk range, const AlignVisitor *visitor);

static inline Hunk hunk_span_all(Bytes a, Bytes b)
{
    return (Hunk){0, a.size, 0, b.size};
}
