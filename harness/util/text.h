/* String escaping, formatting and matching. The caller frees each returned string. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Reversibly encodes any bytes as valid UTF-8: NUL, invalid UTF-8 and the backslash of a literal
 * "\xHH" each become "\xHH". Every name and message in a record is escaped by this. */
char *text_escape(const void *data, size_t size);

/* The same for a string. Returns nullptr for nullptr. */
char *text_escape_string(const char *text);

/* The inverse of text_escape. */
GString *text_unescape(const char *text);

/* Makes `text` safe for one line of a terminal: control characters, direction marks and invalid
 * UTF-8 become "\xHH". */
char *text_make_printable(const char *text);

/* The half-open range of byte offsets [start, end). */
typedef struct {
    size_t start;
    size_t end;
} TextRange;

/* Returns the characters of `text` between its common prefix and suffix with `other`. */
TextRange text_find_difference(const char *text, const char *other);

/* Formats 1697 as "1,697". */
char *text_format_number(uint64_t number);

/* Formats "1 byte" or "1,697 bytes". The plural of `noun` must be formed with "s". */
char *text_format_count(uint64_t number, const char *noun);

/* A qsort comparator for `char *` elements, in strcmp order. */
int text_compare_elements(const void *a, const void *b);

/* Returns the sorted string keys as a nullptr-terminated vector. `table` owns the strings. */
const char **text_get_sorted_keys(GHashTable *table);

/* Concatenates `strings`, with `separator` between them. */
char *text_join(const GPtrArray *strings, const char *separator);

/* Returns a line that a shell splits into `argv`. Arguments are quoted only if necessary. */
char *text_quote_argv(const char *const *argv);

/* Whether `text` matches a pattern of the nullptr-terminated `globs`, which may be nullptr. */
bool text_matches_any(const char *text, const char *const *globs);

/* Whether `text` starts with `path`, and no file name character follows it. */
bool text_starts_with_path(const char *text, const char *path);

/* Whether `path` is `directory` or a descendant of it. Both must be canonical. */
bool text_path_is_within(const char *path, const char *directory);
bool text_path_is_within_any(const char *path, const GPtrArray *directories);

/* Returns " Did you mean 'NAME'?" if `input` is a prefix or a likely typo of a name, else "". */
char *text_suggest_name(const char *input, const GPtrArray *names);
