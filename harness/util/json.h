/* JSON parsing, serialization and accessors, on top of jansson. */
#pragma once

#include "util/version.h"

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Reads a file that may start with a byte order mark. An error names the file and the line. */
json_t *json_read(const char *path, GError **error);

/* Like json_read, for file contents in memory. `path` is used only in error messages. */
json_t *json_parse(GBytes *bytes, const char *path, GError **error);

/* Serializes `value` for a record: sorted keys, indentation, final newline. The caller frees it. */
char *json_format(const json_t *value);

/* Writes the result of json_format to `path` atomically. */
bool json_write(const char *path, const json_t *value, GError **error);

/* Returns a new JSON string, escaped by text_escape. Unlike json_string, it never fails. */
json_t *json_from_string(const char *text);

/* Returns a new array with json_from_string of each element. `strings` may be nullptr. */
json_t *json_from_strv(const char *const *strings);

/* Copies the strings of `array`, without unescaping them. nullptr gives an empty vector. */
GStrv json_to_strv(const json_t *array);

/* Return the member `key`; nullptr, 0 or false if it is missing or has another type. */
const char *json_get_string(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
bool json_get_boolean(const json_t *object, const char *key);

/* Whether the member `key` is the string `text`. */
bool json_member_equals(const json_t *object, const char *key, const char *text);

/* Returns the sorted keys. The caller owns the array, and `object` owns the strings. */
GPtrArray *json_get_sorted_keys(const json_t *object);

/* Returns the sorted keys as a new JSON array. */
json_t *json_keys_to_array(const json_t *object);

/* Serializes `value` on one line, with sorted keys and no newline. The caller frees it. */
char *json_format_line(const json_t *value);

/* Whether an element of `array` equals `value`, or the string `text`. */
bool json_array_contains(const json_t *array, const json_t *value);
bool json_array_contains_string(const json_t *array, const char *text);

/* Returns a borrowed reference to the first element whose member `key` is `text`, or nullptr. */
json_t *json_array_find(const json_t *array, const char *key, const char *text);

/* Return a borrowed reference to the member `key`, after adding an empty one if it is missing. */
json_t *json_ensure_object(json_t *object, const char *key);
json_t *json_ensure_array(json_t *object, const char *key);
