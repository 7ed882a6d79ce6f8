/* The options and limits of a comparison. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A root's "a" and "b" are truncated beyond this many bytes, and it then has "cut": true. */
constexpr size_t DIFF_MAX_VALUE_SIZE = 4096;

/* A zeroed struct, or a null pointer to it, selects the defaults. */
typedef struct {
    const char *const *exclude_globs; /* nullptr-terminated, or nullptr */
    bool is_verbose;                  /* list many more roots, and every path of a group */
    uint64_t max_decompressed_size;   /* bytes per file, summed over all nesting levels */
} DiffOptions;
