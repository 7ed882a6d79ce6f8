/* Formats lists and counts as English phrases. The caller frees each result. */
#pragma once

#include "model/model.h"

/* "a, b and c"; with more than `max_names` names, "a, b and 7 more". */
char *phrase_format_list(StringArray names, size_t max_names);

/* "3 of 1,200 rows". */
char *phrase_format_fraction(size_t part, size_t total, const char *noun);

/* Returns the keys of `counts`, by descending count. */
StringArray phrase_sort_by_count(IntegerMap counts);

/* The keys and counts in that order, as "a 1,200; b 7". */
char *phrase_format_counts(IntegerMap counts);
