/* Names for imported programs, corpora and compilers, in the form that the schemas require. */
#pragma once

#include <glib.h>

/* A corpus's name joins a project's and a compiler's, and must fit 100 characters. */
constexpr size_t MAX_NAME_PART_LENGTH = 45;
constexpr size_t MAX_PROGRAM_NAME_LENGTH = 90;

/* The last `max_length` bytes of `text` at most, with "_" for each that a name cannot have. */
char *name_sanitize(const char *text, size_t max_length);

/* The same with "-2", "-3" and so on appended if the set `used` has it. The set owns the result. */
const char *name_reserve(GHashTable *used, const char *text, size_t max_length);

/* An empty set for name_reserve. */
GHashTable *name_set_new();
