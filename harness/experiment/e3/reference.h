/* The reference value and the error bound of each kernel result. docs/e3.md gives the rules. */
#pragma once

#include "experiment/e3/kernel.h"

typedef struct {
    GArray *oracle;       /* of NumberBits: the exact value rounded once, or the external result */
    GArray *ordered_sums; /* of NumberBits: in the declared order; nullptr without "lanes" */
    GArray *intervals;    /* of AllowedInterval: the values within the bound */
} Reference;

/* `external_results` holds the results of the external reference, or is nullptr if the kernel has a
 * formula. */
Reference *reference_new(const Kernel *kernel, GArray *external_results);
void reference_free(Reference *reference);

/* Whether the bound applies to this result. It does not if a sum might overflow. */
bool reference_has_bound(const Reference *reference, size_t result_index);

/* Whether `bits` satisfies the bound of this result; true if no bound applies. */
bool reference_is_within_bound(const Reference *reference, const NumberType *type,
                               size_t result_index, NumberBits bits);

/* Whether the oracle has a value for this result. If not, reference_has_bound is false too. */
bool reference_has_value(const Reference *reference, size_t result_index);
