/* Finds printable strings in binary data. */
#pragma once

#include "diff/pairing.h"

constexpr size_t STRINGS_MIN_SIZE = 4;

/* The composition of a byte range. */
typedef struct {
    size_t text_size; /* total of its strings, which may extend beyond it */
    size_t max_string_size;
    size_t binary_size; /* nonzero bytes outside the strings */
} StringStats;

/* Returns the maximal run of possibly printable bytes around `offset`; `cached_run` if that
 * contains `offset`. */
Bytes strings_find_run(Bytes bytes, size_t offset, Bytes cached_run);

/* Replaces the contents of `strings` with a TextItem for each string that overlaps or adjoins the
 * range. A very long string is truncated around the range. */
StringStats strings_find_in_range(Bytes bytes, size_t offset, size_t size, GArray *strings);
