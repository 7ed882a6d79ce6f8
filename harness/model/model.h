/* Operations on the types of the model. A struct's fields have the names of its JSON keys, which
 * docs/records.md and docs/schema describe. Strings are record text: escaped and redacted.
 *
 * An object owns its fields, and a container its elements. Wherever a value is stored, a string or
 * a container is copied, and the reference to an object or a json_t is stolen. Objects have atomic
 * reference counts, and g_autoptr(NAME) releases one; g_auto(NAME) clears a local container.
 *
 * A field that is zero is left out of the JSON, unless it is required, was set by MODEL_SET or was
 * decoded. */
#pragma once

#include "model/types.h"

#include <stddef.h>

typedef struct Redactor Redactor;

/* A new object with these designated initializers. */
#define MODEL_NEW(Name, ...) ((Name *)model_new(&model_type_##Name, &(Name){__VA_ARGS__}))
#define MODEL_REF(object) ((typeof_unqual(*(object)) *)model_ref(object))
/* A new object that shares the objects in the fields of `object`. */
#define MODEL_COPY(object) ((typeof_unqual(*(object)) *)model_copy(object))

/* `object`, or a zeroed one if it is nullptr, of which only the fields may be read. */
#define OR_EMPTY(object) ((object) ? (object) : &(const typeof(*(object))){})

/* Replace a field. A scalar may also be assigned directly, if a zero need not be encoded. */
#define MODEL_SET(object, field, ...)                                                              \
    model_set(object, MODEL_OFFSET(object, field), (typeof((object)->field)[]){__VA_ARGS__})
/* The same with a string that it frees, which may be nullptr. */
#define MODEL_TAKE(object, field, text)                                                            \
    model_take_string(object, MODEL_OFFSET(object, field), &(object)->field, text)
#define MODEL_UNSET(object, field) model_unset(object, MODEL_OFFSET(object, field))
/* Whether the JSON has that key. `object` may be nullptr. */
#define MODEL_HAS(object, field) model_has(object, MODEL_OFFSET(object, field))

/* An enum's value as it is written in JSON, or "" for 0; and the value for a name, or 0. */
#define ENUM_NAME(value) model_get_enum_name(MODEL_TYPE_OF(value), value)
#define ENUM_PARSE(Name, text) ((Name)model_parse_enum(&model_type_##Name, text))

/* Declares `item`, a copy of each element in turn; for a map, of each {key, value} in key order. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names. */
#define FOR_EACH(item, container)                                                                  \
    for (typeof(*(container).items) *item##_cursor = (container).items, item;                      \
         item##_cursor && item##_cursor < (container).items + (container).count &&                 \
         (item = *item##_cursor, true);                                                            \
         item##_cursor++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* An array that is not empty has a zeroed element after its last, so a StringArray is a vector. */
#define ARRAY_INSERT(array, index, ...)                                                            \
    model_insert(MODEL_TYPE_OF(*(array)), array, index, (typeof (*(array)->items)[]){__VA_ARGS__})
#define ARRAY_APPEND(array, ...) ARRAY_INSERT(array, SIZE_MAX, __VA_ARGS__)
/* Inserts `object` into an array that is sorted by the string `field`, after any equal ones. */
#define ARRAY_INSERT_SORTED(array, field, object)                                                  \
    model_insert_sorted(MODEL_TYPE_OF(*(array)), array, MODEL_OFFSET((array)->items[0], field),    \
                        (typeof (*(array)->items)[]){object})
#define ARRAY_REMOVE(array, index) model_remove(MODEL_TYPE_OF(*(array)), array, index)
/* The first object whose string `field` equals `text`, or nullptr. */
#define ARRAY_FIND(array, field, text)                                                             \
    ((typeof(*(array).items))model_find_object((void *const *)(array).items, (array).count,        \
                                               MODEL_OFFSET((array).items[0], field), text))

/* The entry with that key, or nullptr; its value, or a zeroed one; and a pointer to its value,
 * after adding a zeroed one if needed, which is valid until the map changes. */
#define MAP_FIND(map, key)                                                                         \
    ((typeof((map).items))model_find_entry(MODEL_TYPE_OF(map), (map).items, (map).count, key))
#define MAP_GET(map, key)                                                                          \
    (((typeof((map).items))model_choose(MAP_FIND(map, key), &(typeof(*(map).items)){}))->value)
#define MAP_ENSURE(map, key)                                                                       \
    ((typeof(&(map)->items->value))model_ensure_entry(MODEL_TYPE_OF(*(map)), map, key))
#define MAP_PUT(map, key, ...)                                                                     \
    model_assign(MODEL_TYPE_OF((map)->items->value), MAP_ENSURE(map, key),                         \
                 (typeof((map)->items->value)[]){__VA_ARGS__})

/* A view of a nullptr-terminated vector, which may be nullptr. It must not be cleared. */
StringArray string_array_borrow(const char *const *strings);
bool string_array_contains(StringArray array, const char *text);
/* Appends `text` unless the array contains it. */
void string_array_add_unique(StringArray *array, const char *text);
/* Appends `text`, and frees it. */
void string_array_take(StringArray *array, char *text);
/* Redacts each element in place. */
void string_array_redact(StringArray *array, const Redactor *redactor);
void string_array_sort(StringArray *array);
/* The caller frees the result. */
char *string_array_join(StringArray array, const char *separator);

/* Returns the new JSON value of an object. */
json_t *model_encode(const void *object);
#define MODEL_ENCODE_VALUE(value) model_encode_value(MODEL_TYPE_OF(value), &(value))
/* Returns a new object, or nullptr if `json` is no object. It keeps each member that is not a field
 * or has another type, and encodes it again. Only the schema guarantees the required fields. */
#define MODEL_DECODE(Name, json) ((Name *)model_decode(&model_type_##Name, json))
/* Compares the JSON texts of two objects: an arbitrary order that depends only on their values. */
int model_compare(const void *a, const void *b);
/* Return `text` as a JSON string literal; and the text of a JSON string or number, or else nullptr.
 * The caller frees each result. */
char *model_quote_string(const char *text);
char *model_format_scalar(const json_t *value);

/* The functions behind the macros. */
#define MODEL_OFFSET(object, field) offsetof(typeof(*(object)), field)
void *model_new(const ModelType *type, const void *initial);
void *model_ref(const void *object);
void *model_copy(const void *object);
void model_assign(const ModelType *type, void *target, const void *value);
void model_set(void *object, size_t offset, const void *value);
void model_take_string(void *object, size_t offset, const char **field, char *text);
void model_unset(void *object, size_t offset);
bool model_has(const void *object, size_t offset);
const char *model_get_enum_name(const ModelType *type, uint8_t value);
uint8_t model_parse_enum(const ModelType *type, const char *text);
void model_insert(const ModelType *type, void *array, size_t index, const void *value);
void model_insert_sorted(const ModelType *type, void *array, size_t offset, const void *value);
void model_remove(const ModelType *type, void *container, size_t index);
void *model_find_object(void *const *objects, size_t count, size_t offset, const char *text);
void *model_find_entry(const ModelType *type, const void *entries, size_t count, const char *key);
void *model_ensure_entry(const ModelType *type, void *map, const char *key);
void *model_choose(void *preferred, void *fallback);
json_t *model_encode_value(const ModelType *type, const void *value);
void *model_decode(const ModelType *type, const json_t *json);
