#include "util/json.h"

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "util/version.h"

#include <string.h>

json_t *json_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_map(path, error);
    return bytes ? json_parse(bytes, path, error) : nullptr;
}

json_t *json_parse(GBytes *bytes, const char *path, GError **error)
{
    static const char bom[] = "\xef\xbb\xbf";
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    if (size == 0) {
        fail(error, "%s: the file is empty", path);
        return nullptr;
    }
    if (memchr(text, '\0', size)) {
        fail(error, "%s: this is not UTF-8 text (UTF-16?); save it as UTF-8", path);
        return nullptr;
    }
    const size_t bom_size =
        size >= strlen(bom) && !memcmp(text, bom, strlen(bom)) ? strlen(bom) : 0;
    json_error_t parse_error;
    json_t *value =
        json_loadb(text + bom_size, size - bom_size, JSON_REJECT_DUPLICATES, &parse_error);
    if (!value)
        fail(error, "%s:%d: not valid JSON: %s", path, parse_error.line, parse_error.text);
    return value;
}

static int append_chunk(const char *chunk, size_t size, void *text)
{
    g_string_append_len(text, chunk, (gssize)size);
    return 0;
}

static GString *serialize_value(const json_t *value, size_t flags)
{
    GString *text = g_string_new(nullptr);
    json_dump_callback(value, append_chunk, text, flags | JSON_SORT_KEYS | JSON_REAL_PRECISION(6));
    return text;
}

char *json_format(const json_t *value)
{
    return g_string_free(g_string_append_c(serialize_value(value, JSON_INDENT(1)), '\n'), FALSE);
}

bool json_write(const char *path, const json_t *value, GError **error)
{
    g_autofree char *text = json_format(value);
    return file_write(path, text, strlen(text), error);
}

json_t *json_from_string(const char *text)
{
    g_autofree char *escaped = text_escape_string(text);
    return json_string_nocheck(escaped);
}

json_t *json_from_strv(const char *const *strings)
{
    json_t *array = json_array();
    for (; strings && *strings; strings++)
        json_array_append_new(array, json_from_string(*strings));
    return array;
}

GStrv json_to_strv(const json_t *array)
{
    GStrv strings = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        strings[i] = g_strdup(json_string_value(json_array_get(array, i)));
    return strings;
}

const char *json_get_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

bool json_get_boolean(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

bool json_member_equals(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(json_get_string(object, key), text) == 0;
}

GPtrArray *json_get_sorted_keys(const json_t *object)
{
    GPtrArray *keys = g_ptr_array_new();
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        g_ptr_array_add(keys, (char *)key);
    g_ptr_array_sort(keys, text_compare_elements);
    return keys;
}

char *json_format_line(const json_t *value)
{
    return g_string_free(serialize_value(value, JSON_ENCODE_ANY), FALSE);
}

bool json_array_contains(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

bool json_array_contains_string(const json_t *array, const char *text)
{
    g_autoptr(json_t) value = json_string(text);
    return json_array_contains(array, value);
}

json_t *json_array_find(const json_t *array, const char *key, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_member_equals(json_array_get(array, i), key, text))
            return json_array_get(array, i);
    return nullptr;
}

json_t *json_ensure_object(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *json_ensure_array(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *json_keys_to_array(const json_t *object)
{
    g_autoptr(GPtrArray) keys = json_get_sorted_keys(object);
    json_t *array = json_array();
    for (guint i = 0; i < keys->len; i++)
        json_array_append_new(array, json_string_nocheck(keys->pdata[i]));
    return array;
}
