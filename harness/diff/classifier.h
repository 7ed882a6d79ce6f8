/* Classifies a pair of differing values. */
#pragma once

#include "diff/findings.h"

/* Returns path, timestamp, address or order, based on the text around the first difference;
 * otherwise KIND_UNKNOWN. */
RootKind classifier_get_text_kind(Bytes a, Bytes b);

/* Whether both numbers, which differ in a run of `differing_size` bytes, look like pointers into a
 * running 64-bit process. */
bool classifier_are_stored_pointers(uint64_t a, uint64_t b, size_t differing_size);
