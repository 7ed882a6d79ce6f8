/* Three-way comparison and binary search. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* -1, 0 or 1, for two numbers or pointers of one type. Evaluates each argument twice. */
#define THREE_WAY_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns the index of the first element for which `is_before(element, key)` is false, or the
 * length of the array. `sorted` must be partitioned by that predicate. */
static inline size_t order_find_lower_bound(GArray *sorted, const void *key,
                                            bool (*is_before)(const void *element, const void *key))
{
    const size_t element_size = g_array_get_element_size(sorted);
    size_t low = 0;
    for (size_t high = sorted->len; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (is_before(sorted->data + middle * element_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline bool order_starts_at_or_before(const void *element, const void *position)
{
    return *(const uint64_t *)element <= *(const uint64_t *)position;
}

/* Counts the elements at or before `position`. Each element starts with its own position, a
 * uint64_t, by which the array is sorted. */
static inline size_t order_count_up_to(GArray *sorted, uint64_t position)
{
    return order_find_lower_bound(sorted, &position, order_starts_at_or_before);
}
