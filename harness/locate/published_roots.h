/* The parts of a DiffRecord, shortened and redacted for another record. Each function leaves its
 * arguments unchanged, and returns a new container, which the caller clears. */
#pragma once

#include "model/difference.h"
#include "util/redactor.h"

/* Returns the first few of `roots`, and sets *left_out_count to the number of the others. */
RootArray roots_publish(RootArray roots, const Redactor *redactor, int64_t *left_out_count);

/* Returns the `layout` of `diff`, in which adjacent small, equal sections share a row. */
SectionRowArray layout_publish(const DiffRecord *diff, const Redactor *redactor);

/* Return the `sections` of a DiffRecord, or a result of diff_hash_sections, with redacted keys. */
IntegerMap sections_publish(IntegerMap sections, const Redactor *redactor);
StringMap section_digests_publish(StringMap digests, const Redactor *redactor);
